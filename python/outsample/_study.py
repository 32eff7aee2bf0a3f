"""A study: the document that the engine checks, and the frames and estimators that it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

import outsample

from . import _native, _sources
from ._errors import StudyError
from ._progress import Watcher, watching
from ._result import Result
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

    `data` is a frame, a path or a `Data`, or a list of these to join. The other arguments are the
    sections of a study file. Keys and formulas are checked when the study is run.
    """

    def __init__(
        self,
        data: Any,
        target: str,
        models: outsample.Model | Sequence[outsample.Model],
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

    def _model(self, model: outsample.Model | Mapping[str, Any]) -> Any:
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

        Paths stay as they were written. A frame or an estimator appears only by its name.
        """
        text = self._document.to_toml()
        if path is not None:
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
        study = object.__new__(type(self))
        vars(study).update(vars(self))
        study._document = self._document.with_values(plain({**(values or {}), **parameters}, ""))
        return study

    def with_data(self, *sources: Any) -> Self:
        """A copy that reads these frames or paths, one for each of its `[[data]]` sections."""
        count = len(self._document.paths())
        if len(sources) != count:
            raise StudyError(f"the study has {count} [[data]], but was given {len(sources)}")
        paths = [
            os.path.abspath(it) if _sources.is_path(it) else _sources.split(it, at)[0]["path"]
            for at, it in enumerate(sources)
        ]
        # A lone section may be spelt [data], which has no number.
        keys = ["data.path"] if count == 1 else [f"data.{at + 1}.path" for at in range(count)]
        study = self.with_values(dict(zip(keys, paths, strict=True)))
        study._frames = [None if _sources.is_path(it) else it for it in sources]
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
        frames = [None if it is None else _take_apart(it) for it in self._frames]
        flavour = next((frame.flavour for frame in frames if frame), None)
        tables = _native.Tables.read(self._document, self._folder, frames)
        inputs = Inputs(self._document, list(self._trainers.items()), tables)
        names = None if outputs is None else listed(outputs)
        with ExitStack() as stack:
            means = Means(
                _count(threads, "threads"), stack.enter_context(watching(progress, label))
            )
            if executor is not None:
                from ._executors import Dispatcher

                dispatcher = stack.enter_context(closing(Dispatcher(executor, inputs, threads)))
                means = means._replace(dispatch=dispatcher.results)
            return Result(task(inputs, means, names, *arguments), flavour)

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


def _take_apart(frame: Any) -> Frame:
    from ._frames import take_apart

    return take_apart(frame)
