"""Rolling statistics on arrays. Row t of a result depends only on the rows up to t."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import packed
from ._errors import DataError
from ._values import whole_number

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class RollingFit:
    """A regression for every row. Column 0 is the intercept, and NaN means no value."""

    params: Floats
    """The coefficients: n × (k + 1)."""
    bse: Floats
    """Their classic standard errors."""
    tvalues: Floats
    """Their t-scores."""
    rsquared: Floats
    """R²: one for each row."""


def rolling_ols(y: ArrayLike, X: ArrayLike, window: int | None = None) -> RollingFit:
    """Regresses `y` on an intercept and the columns of `X`, in the window that ends at each row.

    Row t is the fit on rows t - window + 1 to t, or on all rows so far if `window` is None. A
    rolling window that holds a missing value gives NaN; an expanding one leaves such rows out. A
    column that is constant or a combination of earlier ones in a window is NaN there.
    """
    target, features = _column(y, "y"), _floats(X, "X")
    if features.ndim == 1:
        features = features[:, np.newaxis]
    if features.ndim != 2 or len(features) != len(target):
        raise DataError(
            f"X has the shape {features.shape}, but y has {len(target)} rows\n"
            "  help: give X a row for each of y's, and a column for each feature"
        )
    _check_alignment(y, X)
    terms = features.shape[1] + 1
    if window is not None:
        window = _window(window, terms, len(target))
    # Pages of `spare` that are never touched cost nothing.
    spare, results = np.empty(features.shape[::-1]), np.empty((3 * terms + 1, len(target)))
    if len(target):
        _native.rolling_ols(target, features, window, spare, results)
    params, bse, tvalues = (results[at : at + terms].T for at in range(0, 3 * terms, terms))
    return RollingFit(params, bse, tvalues, results[-1])


def rolling_moments(x: ArrayLike, window: int) -> Floats:
    """The six features of `moments(x, window)`, as an n × 6 array.

    They are the mean, the sample standard deviation, skew and excess kurtosis, and the tail ratios
    at 0.95 and 0.75. A window that is short or holds a missing value gives NaN.
    """
    values = _column(x, "x")
    results = np.empty((6, len(values)))
    _native.rolling_moments(values, _window(window, 1, len(values)), results)
    return results.T


def _floats(values: Any, name: str) -> Floats:
    try:
        if hasattr(values, "iloc"):
            values = values.to_numpy(na_value=np.nan)
        array = np.asarray(values)
        if array.dtype.kind not in "fiubO":
            raise TypeError(f"its type is {array.dtype}")
        array = np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold real numbers: {error}") from error
    return np.where(values.mask, np.nan, array) if np.ma.isMaskedArray(values) else array


def _column(values: ArrayLike, name: str) -> Floats:
    array = _floats(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise DataError(f"{name} has the shape {array.shape}\n  help: pass a single column")
    return packed(array.reshape(-1), np.float64)


def _check_alignment(y: Any, X: Any) -> None:
    if hasattr(y, "iloc") and hasattr(X, "iloc") and not y.index.equals(X.index):
        raise DataError(
            "y and X have different indexes\n"
            "  help: align them, or pass X.to_numpy() to pair the rows by position"
        )


def _window(window: Any, least: int, rows: int) -> int:
    # Any window longer than the data gives the same: nothing.
    return min(whole_number(window, "window", least), rows + least)
