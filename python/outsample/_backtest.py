"""A study in one call."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import outsample

from . import _native
from ._progress import Watcher
from ._result import Result
from ._study import Study, listed
from ._tasks import Regressor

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
    models = [_with_features(it, features) for it in listed(model)]
    study = Study(data, target, models, series=series, parameters=parameters)
    given = {"window": window, "test": test, **keys}
    study = study.with_values({_DOTTED.get(key, key): value for key, value in given.items()})
    return study.run(outputs=outputs, executor=executor, threads=threads, progress=progress)


def _with_features(model: Any, features: Sequence[str] | None) -> Any:
    if model is None or isinstance(model, str):
        return {"kind": model, "features": None if model in _BASELINES else features}
    import dataclasses

    from ._models import Estimator, Model, Trained

    if not isinstance(model, Model):
        return Estimator(model, features)
    if isinstance(model, Trained | Estimator) and model.features is None:
        return dataclasses.replace(model, features=features)
    return model
