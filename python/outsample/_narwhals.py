"""polars and Arrow frames."""

from collections.abc import Sequence
from typing import Any, cast

import narwhals as nw
import numpy as np

from ._columns import DAY, LARGEST_EXACT, Column, Frame, in_runs, micros, packed
from ._errors import DataError
from ._flavour import Flavour


def take_apart(native: Any) -> Frame:
    frame = _eager(native)
    columns = list(frame.iter_columns())
    is_arrow = frame.implementation.is_pyarrow()
    dtypes = [it.to_native().type if is_arrow else it.to_native().dtype for it in columns]
    return Frame([_column(it) for it in columns], None, frame.implementation.value, dtypes)


def _eager(native: Any) -> "nw.DataFrame[Any]":
    names = getattr(native, "column_names", [])
    if len(set(names)) < len(names):
        raise DataError(
            f"the frame has several columns named `{max(names, key=names.count)}`\n"
            "  help: keep one with select(), or tell them apart with rename_columns()"
        )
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
    return frame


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
    if dtype in (nw.Int8, nw.Int16, nw.Int32, nw.Int64) and series.null_count() == 0:
        return Column(levels, "integers", packed(series.to_numpy(), np.int64))
    if series.null_count() == len(series):
        return Column(levels, "numbers", np.full(len(series), np.nan))
    if isinstance(dtype, nw.Decimal) and dtype.scale > 0:
        return Column(levels, "numbers", packed(series.to_numpy(), np.float64))
    if dtype.is_numeric() or dtype.is_boolean():
        if dtype.is_float() or dtype.is_boolean() or _fits_floats(series):
            return Column(levels, "numbers", packed(series.cast(nw.Float64).to_numpy(), np.float64))
    elif isinstance(dtype, nw.Object | nw.Unknown):
        texts = ["" if it is None else str(it) for it in series.to_list()]
        return Column(levels, "texts", np.arange(len(texts), dtype=np.int64), texts)
    elif not isinstance(dtype, nw.String | nw.Categorical | nw.Enum | nw.Time):
        return Column(levels, "texts", np.zeros(len(series), np.int64), [f"a {dtype}"])
    series = series.cast(nw.String).fill_null("")
    return in_runs(levels, series, nw.Series.to_numpy) or _looked_up(series)


def _fits_floats(whole: "nw.Series[Any]") -> bool:
    return bool(-LARGEST_EXACT <= whole.min() and whole.max() <= LARGEST_EXACT)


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


def shaped_like(given: Any, values: Any, names: Sequence[str] | None) -> Any:
    """A rolling function's result, in the library of its input."""
    flavour = Flavour(nw.from_native(given, allow_series=True).implementation.value)
    if names is None:
        return _series(Column([""], "numbers", values), flavour).to_native()
    if len(set(names)) < len(names):
        raise DataError(
            f"two terms would be named `{max(names, key=names.count)}`\n"
            "  help: rename that column of X; the intercept is added for you"
        )
    columns = [Column([name], "numbers", it) for name, it in zip(names, values.T, strict=True)]
    return put_together(columns, flavour)


def _series(column: Column, flavour: Flavour) -> "nw.Series[Any]":
    backend: Any = flavour.library
    if column.kind in ("numbers", "integers"):
        numbers = nw.new_series("", column.values, backend=backend)
        return numbers.fill_nan(None) if column.kind == "numbers" else numbers
    if column.kind == "texts":
        texts = nw.new_series("", [None, *column.texts], nw.String, backend=backend)
        texts = _as(texts, flavour.dtypes.get(column.levels[0]))
        return cast("nw.Series[Any]", texts[column.values + 1])
    times = nw.new_series("", column.values.view("datetime64[us]"), backend=backend)
    if column.kind == "dates":
        times = times.cast(nw.Date)
    elif flavour.zone is not None:
        times = times.dt.replace_time_zone("UTC").dt.convert_time_zone(flavour.zone)
    return _as(times, flavour.dtypes.get("date"))


def _as(series: "nw.Series[Any]", dtype: Any) -> "nw.Series[Any]":
    """In the library's own `dtype`, if there is one and it can hold the values."""
    native = series.to_native()
    if dtype is None or not hasattr(native, "cast"):
        return series
    try:
        return cast("nw.Series[Any]", nw.from_native(native.cast(dtype), series_only=True))
    except Exception:  # noqa: BLE001 - Each library has its own, with no base in common.
        return series
