"""Fits a user's estimator for the engine, which chooses the rows."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import StudyError
from ._parts import parts, sign_of_fit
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
        _refuse_fitted(self.template)
        self.is_unseeded = bool(_unseeded(self.template))

    def fit(self, features: Floats, target: Floats, seed: int) -> "Fit":
        estimator = _clone(self.template)
        # Some libraries keep their seed in 32 signed bits.
        seed %= 2**31
        for part in _unseeded(estimator) if self.is_unseeded else ():
            if _is_sklearns(part):
                part.set_params(random_state=seed)
            else:
                part.random_state = seed
        try:
            estimator.fit(features, target)
        except ValueError as error:
            if "dataframe" in str(error).lower():
                error.add_note(
                    "  help: outsample passes a NumPy array with the features in their order, "
                    "so pick columns by position: [0, 2]"
                )
            raise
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
        # The engine would take these for missing, and score only the rows that suit the estimator.
        for row in np.flatnonzero(~np.isfinite(values)):
            if np.isfinite(features[row]).all():
                raise StudyError(
                    f"{type(self.estimator).__name__}.predict gave {values[row]} for the features "
                    f"{np.array2string(features[row], threshold=8)}\n"
                    "  help: return a finite forecast for every row; where the model has none, "
                    "fall back on one, such as the mean of its training outcomes"
                )
        return values


def _refuse_fitted(clone: Any) -> None:
    for part, is_fresh in parts(clone):
        if not is_fresh and (sign := sign_of_fit(part)):
            within = "" if part is clone else f" in the {type(clone).__name__}"
            raise StudyError(
                f"the {type(part).__name__}{within} is already fitted ({sign}), so it may have "
                "seen the outcomes that it is to forecast\n"
                "  help: pass one that was never fitted, or score forecasts that were made "
                "elsewhere with outsample.Column"
            )


def _unseeded(estimator: Any) -> list[Any]:
    return [part for part, _ in parts(estimator) if _settings(part).get("random_state", 0) is None]


def _is_sklearns(part: Any) -> bool:
    return hasattr(part, "get_params") and hasattr(part, "set_params")


def _settings(part: Any) -> Any:
    """SVR has a `random_state` that is no parameter, and a splitter has no `get_params`."""
    return part.get_params(deep=False) if _is_sklearns(part) else getattr(part, "__dict__", {})


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "get_params"):
        try:
            from sklearn.base import clone
        except ImportError:
            pass
        else:
            return clone(estimator)
    return copy.deepcopy(estimator)
