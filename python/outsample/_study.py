"""A study: the document that the engine checks, and the frames and estimators that it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

import outsample

from . import _hints, _native, _sources
from ._errors import DataError, StudyError
from ._progress import Watcher, watching
from ._result import Result, result_of
from ._tasks import Inputs, Means, Regressor
from ._values import plain, settings, whole_number

if TYPE_CHECKING:
    from ._columns import Frame
    from ._estimators import Trainer


class Options(TypedDict, total=False):
    """The keywords that `Study.run`, `Study.audit` and `Study.sweep` share."""

    outputs: Sequence[str] | None
    """The tables to keep, such as `["forecasts"]`; by default, all."""
    executor: outsample.Executor | None
    """Where to share out entities, placebos or cells, such as Dask's `client.get_executor()`."""
    threads: int | None
    """By default one for each core, and one for each of an executor's jobs."""
    progress: bool | Watcher | None
    """Whether to draw a bar, or a function to call with the share that is done."""


class Study:
    """A target, the data, the models and how to test them. A study never changes.

    `data` is a frame, a path or a `Data`, or a list of these to join. A model is a typed one, or
    just a kind such as `"naive"`. The other arguments are the sections of a study file. Keys and
    formulas are checked when the study is run.
    """

    def __init__(
        self,
        data: Any,
        target: str,
        models: outsample.Model | str | Sequence[outsample.Model | str],
        *,
        backtest: outsample.Backtest | None = None,
        calendar: outsample.Calendar | None = None,
        score: outsample.Score | None = None,
        strategy: outsample.Strategy | None = None,
        sweep: outsample.Sweep | None = None,
        series: Mapping[str, str] | None = None,
        parameters: Mapping[str, float | str] | None = None,
        seed: int | None = None,
    ) -> None:
        sources = [_sources.split(it, at) for at, it in enumerate(listed(data))]
        self._folder = ""
        self._frames = [frame for _, frame in sources]
        self._trainers: dict[str, Trainer] = {}
        # Parameters come last, or one named like a key would be set in its place.
        sections = {
            "target": target,
            "seed": seed,
            "data": [section for section, _ in sources],
            "calendar": calendar,
            "series": series,
            "backtest": backtest,
            "model": [self._model(model) for model in listed(models)],
            "score": score,
            "strategy": strategy,
            "sweep": sweep,
            "parameters": parameters,
        }
        self._document = _native.Document().with_values(plain(sections, "study"))

    def _model(self, model: outsample.Model | str | Mapping[str, Any]) -> Any:
        if isinstance(model, str):
            return {"kind": model}
        if isinstance(model, Mapping):
            return model
        if not isinstance(model, outsample.Model):
            raise StudyError(
                f"a {type(model).__name__} is not one of outsample's models\n"
                "  help: wrap an estimator as outsample.Estimator(estimator, features)"
            )
        if not isinstance(model, outsample.Estimator):
            return {"kind": model.kind, **settings(model)}
        kind = type(model.estimator).__name__
        if kind in self._trainers or kind in _native.model_kinds():
            kind = f"{kind}-{len(self._trainers) + 1}"
        self._trainers[kind] = _trainer(model.estimator)
        return {"kind": kind, **settings(model, ("estimator",))}

    @classmethod
    def from_toml(
        cls, path: str | os.PathLike[str], *, estimators: Mapping[str, Regressor] | None = None
    ) -> Self:
        """Reads a study file. Each of `estimators` becomes a `kind` that its models can name."""
        study = cls.__new__(cls)
        study._document = _native.Document.read(path)
        study._folder = os.path.dirname(os.path.join(os.getcwd(), path))
        study._frames = []
        study._trainers = {kind: _trainer(it) for kind, it in (estimators or {}).items()}
        if taken := study._trainers.keys() & _native.model_kinds():
            raise StudyError(f"`{min(taken)}` is a built-in kind\n  help: rename the estimator")
        return study

    def to_toml(self, path: str | os.PathLike[str] | None = None) -> str:
        """The study as a study file, which is also written to `path` if that is given.

        In a file, relative paths are spelt from its folder. A frame or an estimator appears only
        by its name.
        """
        if path is None:
            return self._document.to_toml()
        moved = {}
        for at, (old, frame) in enumerate(zip_longest(self._document.paths(), self._frames)):
            new = _sources.relocated(old, self._folder, os.path.dirname(path))
            if frame is None and new != old:
                moved[_path_key(at)] = new
        text = self._document.with_values(moved).to_toml()
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        return text

    def to_dict(self) -> dict[str, Any]:
        """The keys and values of `to_toml`."""
        import tomllib

        return tomllib.loads(self.to_toml())

    def with_values(self, values: Mapping[str, Any] | None = None, /, **parameters: Any) -> Self:
        """A copy with other values for parameters or dotted keys, as `--set` gives them.

        For example `study.with_values({"backtest.window": 100}, back=12)`.
        """
        from copy import copy

        given = {**(values or {}), **parameters}
        for key, value in given.items():
            if value is None:
                raise StudyError(
                    f"`{key}` cannot be set to None\n"
                    '  help: spell out the value that you want, such as "expanding" for a window, '
                    "or build the study without that key"
                )
        study = copy(self)
        with _hints.added(is_from_file=bool(self._folder)):
            study._document = self._document.with_values(plain(given, ""))
        if any(key == "data" or key.endswith(".path") for key in given):
            # A frame stands in only for the path that it was given for.
            both = zip(self._frames, self._document.paths(), study._document.paths(), strict=False)
            study._frames = [frame if old == new else None for frame, old, new in both]
        return study

    def with_data(self, *sources: Any) -> Self:
        """A copy that reads these frames or paths, one for each of its `[[data]]` sections."""
        count = len(self._document.paths())
        if len(sources) != count:
            raise StudyError(f"the study has {count} [[data]], but was given {len(sources)}")
        if any(not _sources.is_path(it) and isinstance(it, outsample.Data) for it in sources):
            raise StudyError(
                "with_data keeps the study's own [[data]] keys, so it takes no Data\n"
                "  help: pass the frame or the path itself, and set keys with with_values"
            )
        parts = [_sources.split(it, at) for at, it in enumerate(sources)]
        paths = {
            _path_key(at): os.path.abspath(section["path"]) if frame is None else section["path"]
            for at, (section, frame) in enumerate(parts)
        }
        study = self.with_values(paths)
        study._frames = [frame for _, frame in parts]
        return study

    def run(self, **options: Unpack[Options]) -> Result:
        """Backtests and scores every model, and forecasts from the latest row.

        The options are `outputs`, `executor`, `threads` and `progress`: see `Options`.
        """
        return self._do("Backtesting", _native.run, **options)

    def audit(self, placebos: int | None = None, **options: Unpack[Options]) -> Result:
        """Does what `run` does, then tests each model against luck and gives it a verdict.

        `placebos` is 999 by default, or 99 where a learner or an estimator must be refitted.
        """
        return self._do("Auditing", _native.audit, _count(placebos, "placebos"), **options)

    def sweep(self, placebos: int | None = None, **options: Unpack[Options]) -> Result:
        """Scores every cell of the study's `Sweep`, and runs the best one.

        The result's `cells` hold the scores. `placebos` tests the whole search against luck.
        """
        return self._do("Sweeping", _native.sweep, _count(placebos, "placebos"), **options)

    def _do(
        self,
        label: str,
        task: Callable[..., _native.Outcome],
        *arguments: Any,
        outputs: Sequence[str] | None = None,
        executor: outsample.Executor | None = None,
        threads: int | None = None,
        progress: bool | Watcher | None = None,
    ) -> Result:
        names = None if outputs is None else listed(outputs)
        with _hints.added(is_from_file=bool(self._folder)), ExitStack() as stack:
            frames = [self._taken_apart(at) for at in range(len(self._frames))]
            tables = _native.Tables.read(self._document, self._folder, frames)
            inputs = Inputs(self._document, list(self._trainers.items()), tables)
            means = Means(
                _count(threads, "threads"), stack.enter_context(watching(progress, label))
            )
            if executor is not None:
                from ._executors import Dispatcher

                dispatcher = stack.enter_context(closing(Dispatcher(executor, inputs, threads)))
                means = means._replace(dispatch=dispatcher.results)
            return result_of(task(inputs, means, names, *arguments), frames)

    def _taken_apart(self, at: int) -> Frame | None:
        if self._frames[at] is None:
            return None
        from ._frames import take_apart

        frame = take_apart(self._frames[at])
        if frame.unnamed is not None:
            section = listed(self.to_dict()["data"])[at]
            if "entity" not in section:
                raise DataError(
                    "a level of the index has no name, so it is unclear whether the rows are one "
                    f"series or several\n  --> {section['path']}, {frame.unnamed}\n"
                    f'  help: for a panel, pass entity="{frame.unnamed}"; for one series, remove '
                    "the level with droplevel()"
                )
        return frame

    def __repr__(self) -> str:
        return f"<outsample.Study\n{self.to_toml()}>"


def listed(items: Any) -> list[Any]:
    """The items of a list or tuple. Anything else counts as a list of one."""
    return list(items) if isinstance(items, list | tuple) else [items]


def _count(value: Any, name: str) -> int | None:
    return None if value is None else whole_number(value, name, 1)


def _trainer(estimator: Regressor) -> Trainer:
    from ._estimators import Trainer

    return Trainer(estimator)


def _path_key(at: int) -> str:
    return f"data.{at + 1}.path"
