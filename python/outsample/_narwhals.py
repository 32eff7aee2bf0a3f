"""polars and Arrow frames."""

from collections.abc import Sequence
from typing import Any, cast

import narwhals as nw
import numpy as np

from ._columns import Column, Flavour, Frame, micros, packed
from ._errors import DataError


def take_apart(native: Any) -> Frame:
    frame = nw.from_native(native, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        frame = frame.to_frame()
    elif isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, nw.DataFrame):
        if not hasattr(native, "__arrow_c_stream__"):
            raise DataError(
                f"a {type(native).__name__} is not a frame\n"
                "  help: pass a pandas, polars or Arrow frame, a path, or a list of these to join"
            )
        frame = nw.from_arrow(native, backend="pyarrow")
    zones = (it.time_zone for it in frame.schema.values() if isinstance(it, nw.Datetime))
    flavour = Flavour(frame.implementation.value, next(filter(None, zones), None))
    return Frame([_column(series) for series in frame.iter_columns()], None, flavour)


def _column(series: "nw.Series[Any]") -> Column:
    levels, dtype = [series.name], series.dtype
    if isinstance(dtype, nw.Datetime) and dtype.time_zone is not None:
        utc = series.dt.convert_time_zone("UTC")
        local, utc = (it.dt.replace_time_zone(None) for it in (series, utc))
        return Column(levels, "times", micros(local.to_numpy()), utc=micros(utc.to_numpy()))
    if isinstance(dtype, nw.Datetime | nw.Date):
        return Column(levels, "times", micros(series.to_numpy()))
    if dtype.is_signed_integer() and series.null_count() == 0:
        return Column(levels, "integers", packed(series.to_numpy(), np.int64))
    if dtype.is_float() or dtype.is_boolean():
        return Column(levels, "numbers", packed(series.cast(nw.Float64).to_numpy(), np.float64))
    if dtype.is_numeric():
        return Column(levels, "numbers", packed(series.to_numpy(), np.float64))
    if series.null_count() == len(series):
        return Column(levels, "numbers", np.full(len(series), np.nan))
    if not isinstance(dtype, nw.String | nw.Categorical | nw.Enum | nw.Time):
        return Column(levels, "texts", np.zeros(len(series), np.int64), [f"a {dtype}"])
    series = series.cast(nw.String).fill_null("")
    # A panel's names mostly come in runs, and only the first of each need be looked up.
    starts = np.flatnonzero(np.r_[True, (series[1:] != series[:-1]).to_numpy()])
    firsts = series[starts]
    unique = firsts.unique(maintain_order=True)
    texts, codes = unique.to_list(), np.arange(len(unique))
    if len(unique) < len(firsts):
        codes = firsts.replace_strict(texts, codes.tolist(), return_dtype=nw.Int64).to_numpy()
    codes = np.repeat(codes, np.diff(starts, append=len(series)))
    return Column(levels, "texts", packed(codes, np.int64), texts)


def put_together(columns: Sequence[Column], flavour: Flavour) -> Any:
    return nw.from_dict({it.levels[0]: _series(it, flavour) for it in columns}).to_native()


def _series(column: Column, flavour: Flavour) -> "nw.Series[Any]":
    backend: Any = flavour.library
    if column.kind == "texts":
        texts = nw.new_series("", [None, *column.texts], nw.String, backend=backend)
        return cast("nw.Series[Any]", texts[column.values + 1])
    if column.kind in ("numbers", "integers"):
        numbers = nw.new_series("", column.values, backend=backend)
        return numbers.fill_nan(None) if column.kind == "numbers" else numbers
    times = nw.new_series("", column.values.view("datetime64[us]"), backend=backend)
    if column.kind == "dates":
        return times.cast(nw.Date)
    if flavour.zone is None:
        return times
    return times.dt.replace_time_zone("UTC").dt.convert_time_zone(flavour.zone)
