"""What a study gives. Frames are built when they are first asked for."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._errors import StudyError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from ._columns import Frame
    from ._flavour import Flavour

T = TypeVar("T")


class _Copy:
    """All that an `Outcome` can tell, in a form that pickles."""

    def __init__(self, outcome: "_native.Outcome | _Copy") -> None:
        self._summary: dict[str, Any] = outcome.summary()
        self._text: str = outcome.text()
        self._tables: dict[str, Any] = {name: outcome.table(name) for name in outcome.table_names()}
        self._charts: list[tuple[str, str]] | None = outcome.charts()
        page: str | None = outcome.html()
        # The script takes megabytes, and comes with the package.
        self._page: list[str] | None = page.split(_native.plotly_script()) if page else None

    def summary(self) -> dict[str, Any]:
        from copy import deepcopy

        return deepcopy(self._summary)

    def text(self) -> str:
        return self._text

    def table_names(self) -> list[str]:
        return list(self._tables)

    def table(self, name: str) -> Any:
        return [(*head, values.copy(), texts) for *head, values, texts in self._tables[name]]

    def charts(self) -> list[tuple[str, str]] | None:
        return self._charts

    def html(self) -> str | None:
        return _native.plotly_script().join(self._page) if self._page else None


class Report:
    """The page of `Result.to_html`, as a notebook shows it."""

    def __init__(self, page: str) -> None:
        # Otherwise its links to its own sections would lead to the notebook's address.
        self._page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)

    def _repr_html_(self) -> str:
        frame = (
            'sandbox="allow-scripts allow-downloads" style="width: 100%; height: 80vh; border: 0"'
        )
        return f'<iframe {frame} srcdoc="{_escaped(self._page)}"></iframe>'


class Result:
    """The results of a study. Its frames are of the kind that went in, and pandas for files."""

    def __init__(self, outcome: _native.Outcome | _Copy, flavour: "Flavour | None") -> None:
        self._outcome = outcome
        self._flavour = flavour
        self._frames: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (_Copy(self._outcome), self._flavour)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return self._outcome.summary()

    @property
    def answer(self) -> str:
        """The result in plain words."""
        return str(self.summary["answer"])

    @property
    def notes(self) -> list[str]:
        """What was left out of the data, reordered or otherwise worth knowing."""
        return list(self.summary["data_notes"])

    @cached_property
    def scores(self) -> Any:
        """A row for each model, and a column for each of its single values in the summary."""
        from . import _frames, _scores

        return _frames.put_together(_scores.columns(self.summary["models"]), self._flavour)

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return self._outcome.table_names()

    def table(self, name: str) -> Any:
        """A table, with the columns of the file of that name that the command line writes."""
        from ._columns import Column
        from ._frames import put_together

        if name not in self._frames:
            if name not in self.tables:
                raise StudyError(
                    f"this result has no table `{name}`\n"
                    f"  help: it has {', '.join(self.tables) or 'none'}; the rest need a strategy, "
                    "a panel or a sweep, or were left out of `outputs`"
                )
            columns = [Column(*column) for column in self._outcome.table(name)]
            self._frames[name] = put_together(columns, self._flavour)
        return self._frames[name]

    @property
    def forecasts(self) -> Any:
        """Every forecast, with its interval, outcome and benchmark. Live ones have no outcome."""
        return self.table("forecasts")

    @property
    def coefficients(self) -> Any:
        """Each fit's coefficients, standard errors and t-scores."""
        return self.table("coefficients")

    @property
    def fits(self) -> Any:
        """Each fit's training dates and statistics."""
        return self.table("fits")

    @property
    def fitted(self) -> Any:
        """The values of one fit on all pairs, which is hindsight."""
        return self.table("fitted")

    @property
    def strategies(self) -> Any:
        """With a strategy, each model's weights and returns by date."""
        return self.table("strategies")

    @property
    def entities(self) -> Any:
        """In a panel, each entity's scores."""
        return self.table("entities")

    @property
    def cells(self) -> Any:
        """After a sweep, each cell's parameters and scores. The other tables are the best cell's."""
        return self.table("sweep")

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Writes the report, one page that works offline, to `path`. With none, returns it."""
        page = _drawn(self._outcome.html())
        if path is None:
            return page
        with open(os.path.expanduser(path), "wb") as file:
            file.write(page.encode())
        return None

    @property
    def report(self) -> Report:
        """The whole report, for a notebook to show. It adds about 5 MB to the notebook."""
        return Report(_drawn(self._outcome.html()))

    @property
    def charts(self) -> list[str]:
        """The names that `chart` takes, in the report's order."""
        return list(self._charts)

    @cached_property
    def _charts(self) -> dict[str, str]:
        return dict(_drawn(self._outcome.charts()))

    def chart(self, name: str) -> "Figure":
        """A chart as a plotly figure. `scatter` stands for the first `scatter:MODEL`, the best's."""
        import json

        from plotly.graph_objects import Figure

        found = [it for it in self._charts if it == name or it.startswith(f"{name}:")]
        if not found:
            raise StudyError(f"there is no chart `{name}`\n  help: choose from {self.charts}")
        figure = json.loads(self._charts[name if name in found else found[0]])
        return Figure(figure["data"], figure["layout"] | {"template": "none"})

    def __repr__(self) -> str:
        return "\n".join([self._outcome.text().rstrip(), *(f"note: {it}" for it in self.notes)])

    def _repr_html_(self) -> str:
        return f'<pre style="line-height: 1.3">{_escaped(repr(self))}</pre>'


def result_of(outcome: _native.Outcome, frames: "Sequence[Frame | None]") -> Result:
    """The result of a study that read these frames, with None for each file."""
    result = Result(outcome, None)
    if first := next(filter(None, frames), None):
        from . import _flavour

        # Only tables hold dates, and finding their type takes a pass over the frame's.
        is_dated = bool(result.tables)
        result._flavour = (
            _flavour.of(frames, result.summary) if is_dated else _flavour.Flavour(first.library)
        )
    return result


def _drawn(part: T | None) -> T:
    if part is None:
        raise StudyError("the report needs tables that were not kept\n  help: leave out `outputs`")
    return part


def _escaped(text: str) -> str:
    import html

    return html.escape(text)
