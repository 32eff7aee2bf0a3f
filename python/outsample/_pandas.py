"""pandas frames, whose indexes, periods and levels of headers no other library has."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ._columns import Column, Flavour, Frame, Kind, in_runs, micros, packed

# Fiscal quarters and years end with a month, but not with the calendar's quarter or year.
_PERIODS: dict[str, Kind] = {"QE-DEC": "quarters", "YE-DEC": "years"}
_UNITS: dict[str, Kind] = {"D": "days", "B": "days", "W": "weeks"}
_UNITS |= dict.fromkeys(["ME", "QE", "YE"], "months")


def take_apart(frame: "pd.DataFrame | pd.Series[Any]") -> Frame:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    parts: list[tuple[Hashable, Any]] = []
    dated = []
    for level in _levels(frame.index):
        level, name = _typed(level), level.name
        if level.dtype.kind == "M" or isinstance(level.dtype, pd.PeriodDtype):
            dated.append(len(parts))
            if name is None or name in frame.columns:
                name = "index" if "date" in frame.columns else "date"
        elif name in frame.columns or (name is None and types.is_numeric_dtype(level.dtype)):
            continue
        parts.append(("" if name is None else name, level))
    parts.extend((name, _typed(values)) for name, values in frame.items())
    zone = next((it.dtype.tz for _, it in parts if isinstance(it.dtype, pd.DatetimeTZDtype)), None)
    dates_at = dated[0] if len(dated) == 1 else None
    return Frame([_column(*part) for part in parts], dates_at, Flavour("pandas", zone))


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
        return values.astype(inner) if isinstance(inner, pd.PeriodDtype) else values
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
    if dtype.kind in "fiub":
        if not isinstance(dtype, np.dtype):
            values = values.to_numpy(np.float64, na_value=np.nan)
        return Column(levels, "numbers", packed(values.__array__(), np.float64))
    return _texts(levels, values.array)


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


def _periods(levels: list[str], periods: pd.PeriodIndex) -> Column:
    code = periods.freq.rule_code
    kind = _PERIODS.get(code) or _UNITS.get(code.partition("-")[0])
    if kind is None:
        # An hour's value is known once the next hour starts.
        return _times(levels, (periods + 1).to_timestamp())
    return Column(levels, kind, packed(periods.asfreq("D", "end").view(np.int64), np.int64))


def put_together(columns: Sequence[Column], zone: Any) -> pd.DataFrame:
    return pd.DataFrame({it.levels[0]: _values(it, zone) for it in columns}, copy=False)


def labelled(values: Any, like: Any, columns: Sequence[Hashable] | None = None) -> Any:
    """A rolling function's result, on the index of its input."""
    if columns is None:
        return pd.Series(values, like.index, copy=False)
    return pd.DataFrame(values, like.index, columns, copy=False)


def _values(column: Column, zone: Any) -> Any:
    if column.kind == "texts":
        return pd.Index([*column.texts, "", None]).array.take(column.values)
    if column.kind == "times" and zone is not None:
        return pd.DatetimeIndex(column.values.view("datetime64[us]"), tz="UTC").tz_convert(zone)
    if column.kind in ("times", "dates"):
        return column.values.view("datetime64[us]")
    return column.values
