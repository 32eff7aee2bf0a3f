"""Fits a user's estimator for the engine, which chooses the rows."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import StudyError
from ._tasks import Regressor

Floats = NDArray[np.float64]


class Trainer:
    """Makes a fresh clone of an estimator for each fit."""

    def __init__(self, estimator: Regressor) -> None:
        if isinstance(estimator, type):
            name = estimator.__name__
            raise StudyError(f"{name} is a class, not an estimator\n  help: write {name}()")
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise StudyError(
                f"a {type(estimator).__name__} is not a model\n"
                "  help: pass one such as outsample.OLS(), or an estimator with `fit` and `predict`"
            )
        self.template = _clone(estimator)
        parameters: dict[str, Any] = getattr(self.template, "get_params", dict)()
        self.unseeded = [
            name
            for name, value in parameters.items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]

    def fit(self, features: Floats, target: Floats, seed: int) -> "Fit":
        estimator = _clone(self.template)
        if self.unseeded:
            # Some libraries keep their seed in 32 signed bits.
            estimator.set_params(**dict.fromkeys(self.unseeded, seed % 2**31))
        estimator.fit(features, target)
        return Fit(estimator)


class Fit:
    """An estimator that has been fitted to one window."""

    def __init__(self, estimator: Regressor) -> None:
        self.estimator = estimator

    def forecast(self, features: Floats) -> Floats:
        """Asks for one row at a time, since the later rows were not yet known at the first."""
        return np.concatenate([self.hindsight(row[np.newaxis].copy()) for row in features])

    def hindsight(self, features: Floats) -> Floats:
        values = np.array(self.estimator.predict(features), np.float64).reshape(-1)
        if len(values) != len(features):
            raise StudyError(
                f"{type(self.estimator).__name__}.predict gave {len(values)} values where "
                f"{len(features)} were wanted\n  help: return one forecast for each row"
            )
        return values


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "get_params"):
        try:
            from sklearn.base import clone
        except ImportError:
            pass
        else:
            return clone(estimator)
    return copy.deepcopy(estimator)
