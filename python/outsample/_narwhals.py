"""polars and Arrow frames."""

from collections.abc import Sequence
from typing import Any, cast

import narwhals as nw
import numpy as np

from ._columns import DAY, Column, Flavour, Frame, in_runs, micros, packed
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
    if isinstance(dtype, nw.Date) and series.null_count() == 0:
        days = series.cast(nw.Int32).to_numpy()
        return Column(levels, "times", np.multiply(days, DAY, dtype=np.int64))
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
    return in_runs(levels, series, nw.Series.to_numpy) or _looked_up(series)


def _looked_up(names: "nw.Series[Any]") -> Column:
    """Texts in any order, by each library's own encoding: narwhals' is far slower."""
    if not names.implementation.is_polars():
        coded = names.to_arrow().dictionary_encode()
        places, texts = packed(coded.indices.to_numpy(), np.int64), coded.dictionary.to_pylist()
    else:
        places = packed(names.cast(nw.Categorical).to_native().to_physical().to_numpy(), np.int64)
        # Any row of each name. polars may leave gaps in the numbering, to which no row refers.
        rows = np.zeros(places.max() + 1, np.uint32)
        rows[places] = np.arange(len(places), dtype=np.uint32)
        texts = names[rows].to_list()
    return Column([names.name], "texts", places, texts)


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
