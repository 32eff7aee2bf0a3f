"""A study: the document that the engine checks, and the frames and estimators that it names."""

import copy
import os
import tomllib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from . import _frames, _native
from ._columns import Flavour
from ._errors import StudyError
from ._estimators import Trainer
from ._models import Estimator, Model, Regressor
from ._progress import Watcher, watching
from ._result import Result
from ._sections import Backtest, Calendar, Data, Score, Strategy, Sweep
from ._tasks import Inputs, Means
from ._values import plain, settings, whole_number


class Options(TypedDict, total=False):
    """The keywords that `Study.run`, `Study.audit` and `Study.sweep` share."""

    outputs: Sequence[str] | None
    """The tables to keep, such as `["forecasts"]`; by default, all."""
    executor: Executor | None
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
        models: Model | Sequence[Model],
        *,
        backtest: Backtest | None = None,
        calendar: Calendar | None = None,
        score: Score | None = None,
        strategy: Strategy | None = None,
        sweep: Sweep | None = None,
        series: Mapping[str, str] | None = None,
        parameters: Mapping[str, float | str] | None = None,
        seed: int | None = None,
    ) -> None:
        sources = [it if isinstance(it, Data) else Data(it) for it in listed(data)]
        self._folder = ""
        self._frames = [None if _is_path(it.source) else it.source for it in sources]
        self._trainers: dict[str, Trainer] = {}
        # Parameters come last, or one named like a key would be set in its place.
        sections = {
            "target": target,
            "seed": seed,
            "data": [
                {"path": _path(it, at), **settings(it, ("source", "name"))}
                for at, it in enumerate(sources)
            ],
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

    def _model(self, model: Model | Mapping[str, Any]) -> Any:
        if isinstance(model, Mapping):
            return model
        if not isinstance(model, Model):
            raise StudyError(
                f"a {type(model).__name__} is not one of outsample's models\n"
                "  help: wrap an estimator as outsample.Estimator(estimator, features)"
            )
        if not isinstance(model, Estimator):
            return {"kind": model.kind, **settings(model)}
        kind = type(model.estimator).__name__
        if kind in self._trainers or kind in _native.model_kinds():
            kind = f"{kind}-{len(self._trainers) + 1}"
        self._trainers[kind] = Trainer(model.estimator)
        return {"kind": kind, **settings(model, ("estimator",))}

    @classmethod
    def from_toml(
        cls, path: str | os.PathLike[str], *, estimators: Mapping[str, Regressor] | None = None
    ) -> Self:
        """Reads a study file. Each of `estimators` becomes a `kind` that its models can name."""
        study = cls.__new__(cls)
        study._document = _native.Document.read(Path(path))
        study._folder = str(Path(path).absolute().parent)
        study._frames = []
        study._trainers = {kind: Trainer(it) for kind, it in (estimators or {}).items()}
        if taken := study._trainers.keys() & _native.model_kinds():
            raise StudyError(f"`{min(taken)}` is a built-in kind\n  help: rename the estimator")
        return study

    def to_toml(self, path: str | os.PathLike[str] | None = None) -> str:
        """The study as a study file, which is also written to `path` if that is given.

        Paths stay as they were written. A frame or an estimator appears only by its name.
        """
        text = self._document.to_toml()
        if path is not None:
            Path(path).write_text(text, encoding="utf-8")
        return text

    def to_dict(self) -> dict[str, Any]:
        """The keys and values of `to_toml`."""
        return tomllib.loads(self.to_toml())

    def with_values(self, values: Mapping[str, Any] | None = None, /, **parameters: Any) -> Self:
        """A copy with other values for parameters or dotted keys, as `--set` gives them.

        For example `study.with_values({"backtest.window": 100}, back=12)`.
        """
        study = copy.copy(self)
        study._document = self._document.with_values(plain({**(values or {}), **parameters}, ""))
        return study

    def with_data(self, *sources: Any) -> Self:
        """A copy that reads these frames or paths, one for each of its `[[data]]` sections."""
        count = len(self._document.paths())
        if len(sources) != count:
            raise StudyError(f"the study has {count} [[data]], but was given {len(sources)}")
        paths = [
            os.path.abspath(source) if _is_path(source) else _path(Data(source), at)
            for at, source in enumerate(sources)
        ]
        # A lone section may be spelt [data], which has no number.
        keys = ["data.path"] if count == 1 else [f"data.{at + 1}.path" for at in range(count)]
        study = self.with_values(dict(zip(keys, paths, strict=True)))
        study._frames = [None if _is_path(source) else source for source in sources]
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
        executor: Executor | None = None,
        threads: int | None = None,
        progress: bool | Watcher | None = None,
    ) -> Result:
        frames = [None if it is None else _frames.take_apart(it) for it in self._frames]
        flavour = next((frame.flavour for frame in frames if frame), Flavour())
        tables = _native.Tables.read(self._document, self._folder, frames)
        inputs = Inputs(self._document, list(self._trainers.items()), tables)
        names = None if outputs is None else listed(outputs)
        with ExitStack() as stack:
            means = Means(
                _count(threads, "threads"), stack.enter_context(watching(progress, label))
            )
            if executor is not None:
                # Its imports would slow every script's start.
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


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _path(data: Data, at: int) -> str:
    """What stands in the document: a file's path, or a frame's name."""
    if _is_path(data.source):
        return os.path.expanduser(os.fsdecode(data.source))
    if data.source is None:
        raise StudyError("the data is None\n  help: pass a frame or a path")
    return data.name or ("frame" if at == 0 else f"frame {at + 1}")
