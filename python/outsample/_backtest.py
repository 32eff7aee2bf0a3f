"""A study in one call."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import outsample

from . import _native, _sources
from ._errors import StudyError
from ._progress import Watcher
from ._result import Result
from ._study import Study, listed
from ._tasks import Regressor
from ._values import plain

_DOTTED = {key: f"{section}.{key}".lstrip(".") for section, key in _native.study_keys()}
_DOTTED["from_"] = _DOTTED["from"]
_BASELINES = ("mean", "naive", "drift", "seasonal-naive")


def backtest(
    data: Any,
    target: str,
    features: Sequence[str] | None = None,
    *,
    model: outsample.Model
    | Regressor
    | str
    | Sequence[outsample.Model | Regressor | str]
    | None = None,
    window: int | str | None = None,
    test: int | datetime.date | str | None = None,
    series: Mapping[str, str] | None = None,
    parameters: Mapping[str, float | str] | None = None,
    outputs: Sequence[str] | None = None,
    executor: outsample.Executor | None = None,
    threads: int | None = None,
    progress: bool | Watcher | None = None,
    **keys: Any,
) -> Result:
    """Forecasts `target` from `features` at every row, using only what was known by then.

    `data` is a pandas, polars or Arrow frame, a path or a `Data`, or a list of these to join.
    `target` is a formula such as `"future_return(SPY, 5)"`, and so is each feature. `model` is
    least squares by default; it may be a kind such as `"ridge"`, a typed model, a scikit-learn
    estimator, or a list of these. `window` trains on the latest N pairs rather than on all, and
    `test` scores only the last N origins, or the outcomes from a date on.

    Any other key of a study can be given by its own name, as on the command line: `select="t"`,
    `entity="ticker"`, `weight="sign(forecast)"`. The rest is as for `Study.run`.
    """
    sources, models = listed(data), listed(model)
    given = {"window": window, "test": test, **keys}
    values = {_DOTTED.get(key, key): value for key, value in given.items() if value is not None}
    _check_own_values("data", [it for it in sources if not _sources.is_path(it)], values)
    _check_own_values("model", [it for it in models if not isinstance(it, str | None)], values)
    if features is not None and not any(map(_lacks_features, models)):
        raise StudyError(
            "no model would use `features`: each has its own, or takes none\n"
            "  help: leave `features` out, or leave out a model's own"
        )
    models = [_with_features(it, features) for it in models]
    study = Study(sources, target, models, series=series, parameters=parameters).with_values(values)
    return study.run(outputs=outputs, executor=executor, threads=threads, progress=progress)


def _check_own_values(section: str, items: list[Any], values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        head, _, key = name.partition(".")
        for item in items if head == section else ():
            is_typed = isinstance(item, outsample.Data if section == "data" else outsample.Model)
            own = vars(item).get(key) if is_typed else None
            if own is not None and plain(own, key) != plain(value, key):
                raise StudyError(
                    f"{key}={value!r} would replace the {type(item).__name__}'s own {key}={own!r}\n"
                    f"  help: give `{key}` to each {type(item).__name__} that needs it, and not "
                    "to backtest"
                )


def _lacks_features(model: Any) -> bool:
    if model is None or isinstance(model, str):
        return model not in _BASELINES
    return not isinstance(model, outsample.Model) or vars(model).get("features", ()) is None


def _with_features(model: Any, features: Sequence[str] | None) -> Any:
    if not _lacks_features(model):
        return model
    if model is None or isinstance(model, str):
        return {"kind": model, "features": features}
    if not isinstance(model, outsample.Model):
        return outsample.Estimator(model, features)
    import dataclasses

    return dataclasses.replace(model, features=features)  # type: ignore[call-arg]
