"""pandas frames, whose indexes, periods and levels of headers no other library has."""

import datetime
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ._columns import DAY, LARGEST_EXACT, Column, Frame, Kind, in_runs, micros, packed
from ._flavour import Flavour

# Fiscal quarters and years end with a month, but not with the calendar's quarter or year.
_PERIODS: dict[str, Kind] = {"QE-DEC": "quarters", "YE-DEC": "years"}
_UNITS: dict[str, Kind] = {"D": "days", "B": "days", "W": "weeks"}
_UNITS |= dict.fromkeys(["ME", "QE", "YE"], "months")
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d|$)")


def take_apart(frame: "pd.DataFrame | pd.Series[Any]") -> Frame:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    parts: list[tuple[Hashable, Any]] = []
    dated, unnamed = [], None
    for at, level in enumerate(_levels(frame.index)):
        level, name = _typed(level), level.name
        if _holds_dates(level):
            dated.append(len(parts))
            if name is None or name in frame.columns:
                name = "index" if "date" in frame.columns else "date"
        elif name is None and _may_hold_entities(level, frame.index.nlevels - 1 - at, bool(dated)):
            name = unnamed = f"level_{at}"
        elif name in frame.columns or (name is None and types.is_numeric_dtype(level.dtype)):
            continue
        parts.append(("" if name is None else name, level))
    parts.extend((name, _typed(values)) for name, values in frame.items())
    columns = [_column(*part) for part in parts]
    dtypes = [datetime.date if _holds_date_objects(it) else it.dtype for _, it in parts]
    dates_at = dated[0] if len(dated) == 1 else None
    return Frame(columns, dates_at, "pandas", dtypes, frame.columns.dtype, unnamed)


def _holds_dates(values: Any) -> bool:
    is_typed = values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype)
    return is_typed or _holds_date_objects(values)


def _holds_date_objects(values: Any) -> bool:
    return bool(values.dtype == object and types.infer_dtype(values) == "date")


def _may_hold_entities(level: pd.Index, levels_after: int, follows_dates: bool) -> bool:
    """As the keys of `pd.concat` do. The last level of an undated index just numbers the rows."""
    return (levels_after > 0 or follows_dates) and 1 < level.nunique() < len(level)


def _levels(index: pd.Index) -> Iterator[pd.Index]:
    if not isinstance(index, pd.MultiIndex):
        yield index
        return
    for at, (level, codes) in enumerate(zip(index.levels, index.codes, strict=True)):
        if level.inferred_type == "string":
            # As categories, a panel's names need not be spelt out for every row.
            yield pd.Index(pd.Categorical.from_codes(codes, level), name=level.name)
        else:
            yield index.get_level_values(at)


def _typed(values: Any) -> Any:
    """Dates and periods that are held as objects or categories, in their own type.

    As text, a fiscal quarter would look like the calendar's.
    """
    if isinstance(values.dtype, pd.CategoricalDtype):
        inner = values.dtype.categories.dtype
        is_dated = inner.kind == "M" or isinstance(inner, pd.PeriodDtype)
        return values.astype(inner) if is_dated else values
    return values.infer_objects() if values.dtype == object else values


def _column(name: Hashable, values: Any) -> Column:
    levels = [str(level) for level in (name if isinstance(name, tuple) else [name])]
    dtype = values.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return _periods(levels, pd.PeriodIndex(values))
    if dtype.kind == "M":
        return _times(levels, pd.DatetimeIndex(values))
    if dtype.kind == "i" and (isinstance(dtype, np.dtype) or not values.hasnans):
        return Column(levels, "integers", packed(values, np.int64))
    if dtype.kind in "fb" or (dtype.kind in "iu" and _fits_floats(values)):
        if not isinstance(dtype, np.dtype):
            values = values.to_numpy(np.float64, na_value=np.nan)
        return Column(levels, "numbers", packed(values.__array__(), np.float64))
    return _texts(levels, values.array)


def _fits_floats(whole: Any) -> bool:
    present = whole.dropna()
    return bool(present.empty or -LARGEST_EXACT <= present.min() <= present.max() <= LARGEST_EXACT)


def _texts(levels: list[str], values: Any) -> Column:
    if isinstance(values.dtype, pd.StringDtype):
        values = values.fillna("") if values.isna().any() else values
        if column := in_runs(levels, values, lambda flags: np.asarray(flags, bool)):
            return column
    if isinstance(values, pd.Categorical):
        codes, uniques = values.codes, values.categories
    else:
        try:
            codes, uniques = pd.factorize(values)
        except TypeError:  # Lists and the like cannot be hashed.
            codes, uniques = pd.factorize(values.map(str))
    return Column(levels, "texts", packed(codes, np.int64), list(map(str, uniques.astype(object))))


def _times(levels: list[str], times: pd.DatetimeIndex) -> Column:
    if times.tz is None:
        return Column(levels, "times", micros(times.to_numpy()))
    local, utc = times.tz_localize(None), times.tz_convert(None)
    return Column(levels, "times", micros(local.to_numpy()), utc=micros(utc.to_numpy()))


def _period_kind(frequency: Any) -> Kind | None:
    """None for periods shorter than a day."""
    code = frequency.rule_code
    return _PERIODS.get(code) or _UNITS.get(code.partition("-")[0])


def _periods(levels: list[str], periods: pd.PeriodIndex) -> Column:
    kind = _period_kind(periods.freq)
    if kind is None:
        # An hour's value is known once the next hour starts.
        return _times(levels, (periods + 1).to_timestamp())
    return Column(levels, kind, packed(periods.asfreq("D", "end").view(np.int64), np.int64))


def put_together(columns: Sequence[Column], flavour: Flavour) -> pd.DataFrame:
    return pd.DataFrame({it.levels[0]: _values(it, flavour) for it in columns}, copy=False)


def labelled(values: Any, like: Any, columns: Sequence[Hashable] | None = None) -> Any:
    """A rolling function's result, on the index of its input."""
    if columns is None:
        return pd.Series(values, like.index, copy=False)
    return pd.DataFrame(values, like.index, columns, copy=False)


def rises(index: pd.Index) -> bool:
    """Whether an index could be one series' rows, oldest first, as far as can be told."""
    levels = [index]
    if isinstance(index, pd.MultiIndex):
        levels = [it for it in _levels(index) if it.nunique() > 1]
    if len(levels) != 1:
        return len(index) < 2
    level = _typed(levels[0])
    if not _holds_dates(level):
        first = level[0] if len(level) else None
        if not isinstance(first, datetime.date) and not _ISO_DATE.match(str(first)):
            return True
        level = pd.to_datetime(level.astype(str), format="ISO8601", utc=True, errors="coerce")
    return bool(level.is_monotonic_increasing and level.is_unique)


def _values(column: Column, flavour: Flavour) -> Any:
    if column.kind == "texts":
        return _names(column, flavour.dtypes.get(column.levels[0]))
    if column.kind not in ("times", "dates"):
        return column.values
    times, dtype = column.values.view("datetime64[us]"), flavour.dtypes.get("date")
    if dtype is datetime.date:
        return times.astype("datetime64[D]").astype(object)
    if isinstance(dtype, pd.PeriodDtype):
        # Once hours are resampled to days, a day's start is not the end of one of them.
        return times if flavour.stamps else _as_periods(pd.DatetimeIndex(times), dtype)
    if flavour.zone is not None:
        times = pd.DatetimeIndex(times, tz="UTC").tz_convert(flavour.zone)
    return times if dtype is None or dtype == times.dtype else pd.DatetimeIndex(times).astype(dtype)


def _names(column: Column, dtype: Any) -> Any:
    """Texts, or the numbers that they spell if the frame held them so."""
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    if dtype is not None and dtype.kind in "iuf":
        # Entities from another source may be no numbers.
        with suppress(ValueError, OverflowError):
            numbers = pd.array(list(map(float if dtype.kind == "f" else int, column.texts)), dtype)
            if isinstance(dtype, np.dtype) and (column.values < 0).any():
                numbers = pd.array(numbers.to_numpy())
            return numbers.take(column.values, allow_fill=True)
    return pd.Index([*column.texts, "", None]).array.take(column.values)


def _as_periods(ends: pd.DatetimeIndex, dtype: pd.PeriodDtype) -> Any:
    """Undoes `_periods`, unless a time is no period's end, as after a publication lag."""
    is_short = _period_kind(dtype.freq) is None
    ordinals = ends.to_period(dtype.freq).asi8 - dtype.freq.n + (not is_short)
    periods = pd.PeriodIndex.from_ordinals(ordinals, freq=dtype.freq)
    again = _periods([], periods).values * (1 if is_short else DAY)
    return periods if np.array_equal(again, ends.asi8) else ends
