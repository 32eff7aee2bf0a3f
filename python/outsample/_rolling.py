"""Rolling statistics on arrays. Row t of a result depends only on the rows up to t."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import packed
from ._errors import DataError
from ._values import whole_number

Floats = NDArray[np.float64]

# In numbers.
_HUGE_PAGE = 2**18
_MOMENTS = ["mean", "std", "skew", "kurt", "tail_ratio_95", "tail_ratio_75"]


@dataclass(frozen=True, eq=False)
class RollingFit:
    """A regression for every row. Column 0 is the intercept, and NaN means no value.

    The fields are pandas, polars or Arrow objects if `y` was one, and otherwise NumPy arrays.
    """

    params: Any
    """The coefficients: n × (k + 1)."""
    bse: Any
    """Their classic standard errors."""
    tvalues: Any
    """Their t-scores."""
    rsquared: Any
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
    spare, results = _room(terms - 1, len(target)), _room(3 * terms + 1, len(target))
    if len(target):
        _native.rolling_ols(target, features, window, spare, results)
    names = ["intercept", *_names(X, terms - 1)]
    params, bse, tvalues = (
        _like(y, results[at : at + terms].T, names) for at in range(0, 3 * terms, terms)
    )
    return RollingFit(params, bse, tvalues, _like(y, results[-1]))


def rolling_moments(x: ArrayLike, window: int) -> Any:
    """The six features of `moments(x, window)`, as an n × 6 array, or a frame like `x`.

    They are the mean, the sample standard deviation, skew and excess kurtosis, and the tail ratios
    at 0.95 and 0.75. A window that is short or holds a missing value gives NaN.
    """
    values = _column(x, "x")
    results = _room(6, len(values))
    _native.rolling_moments(values, _window(window, 1, len(values)), results)
    return _like(x, results.T, _MOMENTS)


def _room(columns: int, rows: int) -> Floats:
    """An unset row for each column. A large array lies on whole huge pages, for which NumPy asks
    the system, since its ends would otherwise take a fault for every small one."""
    size = columns * rows
    if size < 4 * _HUGE_PAGE:
        return np.empty((columns, rows))
    padded = np.empty(size + 2 * _HUGE_PAGE)
    start = -padded.ctypes.data // padded.itemsize % _HUGE_PAGE
    return padded[start : start + size].reshape(columns, rows)


def _is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def _columnar(values: Any) -> Any:
    """A polars or Arrow frame or column as a narwhals frame, and anything else as None."""
    if type(values).__module__.partition(".")[0] not in ("polars", "pyarrow"):
        return None
    import narwhals as nw

    frame = nw.from_native(values, pass_through=True, eager_only=True, allow_series=True)
    if isinstance(frame, nw.Series):
        return frame.to_frame()
    return frame if isinstance(frame, nw.DataFrame) else None


def _like(given: Any, results: Floats, columns: Sequence[Hashable] | None = None) -> Any:
    if _is_pandas(given):
        from ._pandas import labelled

        return labelled(results, given, columns)
    if _columnar(given) is not None:
        from ._narwhals import shaped_like

        return shaped_like(given, results, None if columns is None else list(map(str, columns)))
    return results


def _names(X: Any, count: int) -> list[Hashable]:
    if _is_pandas(X):
        return list(X.columns) if X.ndim == 2 else [X.name or "x1"]
    if (frame := _columnar(X)) is not None:
        return [name or "x1" for name in frame.columns]
    return [f"x{at + 1}" for at in range(count)]


def _floats(values: Any, name: str) -> Floats:
    if _is_pandas(values):
        _check_order(values.index, name)
    elif (frame := _columnar(values)) is not None:
        _check_no_dates(frame.schema, name)
    try:
        array = np.asarray(values)
        if array.dtype == object and _is_pandas(values):
            array = values.to_numpy(object, na_value=np.nan)
        if array.dtype.kind not in "fiubO":
            raise TypeError(f"its type is {array.dtype}")
        array = np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold real numbers: {error}") from error
    return np.where(values.mask, np.nan, array) if isinstance(values, np.ma.MaskedArray) else array


def _column(values: ArrayLike, name: str) -> Floats:
    array = _floats(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise DataError(f"{name} has the shape {array.shape}\n  help: pass a single column")
    return packed(array.reshape(-1), np.float64)


def _check_order(index: Any, name: str) -> None:
    from ._pandas import rises

    if not rises(index):
        raise DataError(
            f"the index of {name} does not rise from date to date, so a window would hold later "
            "rows or another entity's\n"
            "  help: call sort_index() first, and keep one row for each date; in a panel, take one "
            "entity at a time"
        )


def _check_no_dates(schema: Any, name: str) -> None:
    """Beside numbers, these libraries would turn dates into numbers too."""
    for column, dtype in schema.items():
        if dtype.is_temporal():
            raise DataError(
                f"{name} must hold real numbers, but its column `{column}` is a {dtype}\n"
                "  help: sort the rows by it, and then leave it out"
            )


def _check_alignment(y: Any, X: Any) -> None:
    if _is_pandas(y) and _is_pandas(X) and not y.index.equals(X.index):
        raise DataError(
            "y and X have different indexes\n"
            "  help: align them, or pass X.to_numpy() to pair the rows by position"
        )


def _window(window: Any, least: int, rows: int) -> int:
    # Any window longer than the data gives the same: nothing.
    return min(whole_number(window, "window", least), rows + least)
