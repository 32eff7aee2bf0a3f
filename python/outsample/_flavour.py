"""How the frames that went in held their dates and entities, so that results line up with them."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from ._columns import DAY, NAT, Column, Frame

Micros = NDArray[np.int64]

# Dates that only the engine can read, and that come back as plain dates.
_SPELT = ("texts", "numbers", "integers")
_PIECE = 8192
_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)


class Stamps(NamedTuple):
    """The timestamp that stands for each day, since results give a daily row no time or zone."""

    days: Micros
    own: Micros
    """What the frame has for each of `days`: in UTC if it has a zone."""
    time_of_day: int
    """The local time of any other day."""


class Flavour(NamedTuple):
    """The kind of frame that went in, and so comes out."""

    library: str = "pandas"
    dtypes: Mapping[str, Any] = {}
    """The library's own types for `date`, `entity` and `group`, where they are known."""
    zone: Any = None
    stamps: Stamps | None = None


class _Dates(NamedTuple):
    """The column that dated a frame's rows."""

    library: str
    column: Column
    dtype: Any


def of(frames: Sequence[Frame | None], summary: Mapping[str, Any]) -> Flavour:
    """The flavour of a study's results. `frames` has None for each file, and at least one frame."""
    library = next(frame.library for frame in frames if frame)
    sections = summary["study"]["data"]
    sections = sections if isinstance(sections, list) else [sections]
    dtypes: dict[str, Any] = {}
    dates = None
    for frame, section, source in zip(frames, sections, summary["inputs"], strict=True):
        if frame is None:
            continue
        if source["is_clock"] and (at := _place(frame, section.get("date"))) is not None:
            dates = _Dates(frame.library, frame.columns[at], frame.dtypes[at])
        if frame.library == library:
            for key in "entity", "group":
                if (at := _place(frame, section.get(key))) is not None:
                    dtypes.setdefault(key, frame.dtypes[at])
            if "each_column" in section and frame.headers is not None:
                dtypes.setdefault("entity", frame.headers)
    if dates is None:
        return Flavour(library, dtypes)

    is_intraday = "T" in summary["clock"]["first"]
    column, zone = dates.column, _zone(dates.dtype)
    if is_intraday and not _has_times(column):
        return Flavour(library, dtypes)
    if dates.library == library and (column.kind not in _SPELT or dates.dtype is datetime.date):
        dtypes["date"] = dates.dtype
    elif zone is not None and not isinstance(zone, str):
        # Only pandas takes a zone as an object.
        zone = getattr(_tzinfo(zone), "key", "UTC")
    return Flavour(library, dtypes, zone, None if is_intraday else _stamps(column))


def stamped(column: Column, flavour: Flavour) -> Column:
    """A column of days as the frame's own timestamps for them. Any other is left as it is."""
    if column.kind != "dates" or flavour.stamps is None:
        return column
    days, own, time_of_day = flavour.stamps
    others = np.setdiff1d(column.values, days)
    guessed = others + time_of_day
    if flavour.zone is not None:
        zone = _tzinfo(flavour.zone)
        guessed = np.array([_in_utc(it, zone) for it in guessed.tolist()], np.int64)
    days, own = np.r_[days, others], np.r_[own, guessed]
    order = np.argsort(days)
    values = own[order][np.searchsorted(days[order], column.values)]
    return column._replace(kind="times", values=values)


def _place(frame: Frame, name: str | None) -> int | None:
    """The column that a key of the study named, whose letter case the engine forgives."""
    if name is None:
        return None
    headers = [" ".join(column.levels).strip() for column in frame.columns]
    if name not in headers:
        name, headers = name.strip().lower(), [header.lower() for header in headers]
    return headers.index(name) if name in headers else None


def _has_times(column: Column) -> bool:
    """Whether any day has several timestamps."""
    return column.kind == "times" and bool((np.diff(_distinct(column.values) // DAY) == 0).any())


def _stamps(column: Column) -> Stamps | None:
    if column.kind != "times" or (column.utc is None and _are_midnights(column.values)):
        return None
    local = _distinct(column.values)
    own = local if column.utc is None else _distinct(column.utc)
    if len(own) != len(local) or _has_times(column._replace(values=local)):
        return Stamps(local[:0], own[:0], 0)
    times = local % DAY
    return Stamps(local - times, own, int(np.sort(times)[len(times) // 2]))


def _are_midnights(times: Micros) -> bool:
    # Small pieces reuse their memory, and NumPy divides faster than it takes remainders.
    pieces = (times[at : at + _PIECE] for at in range(0, len(times), _PIECE))
    return all(np.array_equal(it // DAY * DAY, it) for it in pieces)


def _distinct(times: Micros) -> Micros:
    distinct: Micros = np.unique(times)
    return distinct[int(distinct[0] == NAT) :]


def _zone(dtype: Any) -> Any:
    """The time zone of a pandas, Arrow or polars type."""
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    return getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)


def _tzinfo(zone: Any) -> Any:
    # A pytz zone gives wrong offsets unless it is asked in its own way.
    zone = getattr(zone, "zone", None) or zone
    if not isinstance(zone, str):
        return zone
    return datetime.datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)


def _in_utc(local: int, zone: datetime.tzinfo) -> int:
    """A time that the clocks skip moves on by the gap, and one that they repeat is the first."""
    offset = zone.utcoffset(_EPOCH + local * _MICROSECOND) or datetime.timedelta()
    return local - offset // _MICROSECOND
