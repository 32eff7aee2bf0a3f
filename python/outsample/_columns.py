"""The columns that pass between a frame library and the engine."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Kind = Literal[
    "numbers", "integers", "texts", "times", "dates", "days", "weeks", "months", "quarters", "years"
]

DAY = 86_400_000_000
# Larger whole numbers, such as hashes that name entities, are rounded in a float.
LARGEST_EXACT = 2**53
NAT = np.iinfo(np.int64).min
_MICROS = {"D": DAY, "s": 1_000_000, "ms": 1000}
# Names in shorter runs than this, on average, are quicker to look up row by row.
_LEAST_RUN = 4
_ROWS_SAMPLED = 1000


class Column(NamedTuple):
    """One column, whose `values` are float64 for numbers and otherwise int64.

    Texts are places among `texts`, which may repeat, with -1 for none. Times and dates are
    microseconds since 1970, and periods are their last days since then; a missing one is NaT.
    """

    levels: list[str]
    kind: Kind
    values: NDArray[Any]
    texts: Sequence[str] = ()
    utc: NDArray[np.int64] | None = None
    """The same times in UTC, where they have a zone."""


class Frame(NamedTuple):
    """A frame's columns, and which of them is its index of dates."""

    columns: list[Column]
    dates_at: int | None
    library: str
    dtypes: list[Any]
    """The library's own type of each column."""
    headers: Any = None
    """The type of the headers, where they need not be text."""
    unnamed: str | None = None
    """The column made of an index level that has no name, but seems to hold entities."""


def packed(values: ArrayLike, dtype: type[np.generic]) -> NDArray[Any]:
    """Contiguous, aligned values of this type, copied only if they are not so already."""
    array = np.ascontiguousarray(values, dtype)
    return array if array.flags.aligned else array.copy()


def micros(times: NDArray[Any]) -> NDArray[np.int64]:
    """NumPy times of any unit as microseconds."""
    (unit, _), counts = np.datetime_data(times.dtype), times.view(np.int64)
    # NumPy's own conversion is several times slower, but keeps NaT.
    if (unit == "ns" or unit in _MICROS) and counts.min(initial=0) != NAT:
        return counts // 1000 if unit == "ns" else counts * _MICROS[unit]
    return packed(times.astype("datetime64[us]", copy=False).view(np.int64), np.int64)


def in_runs(
    levels: list[str], names: Any, flags: Callable[[Any], NDArray[np.bool_]]
) -> Column | None:
    """Texts that come in runs, as a panel's names mostly do, with one text for each run.

    `flags` turns a comparison of `names` into an array.
    """
    for part in names[:_ROWS_SAMPLED], names:
        changes = flags(part[1:] != part[:-1])
        if np.count_nonzero(changes) >= len(part) // _LEAST_RUN:
            return None
    starts = np.r_[0, np.flatnonzero(changes) + 1]
    places = np.repeat(np.arange(len(starts), dtype=np.int64), np.diff(starts, append=len(names)))
    firsts = names[starts]
    texts = firsts.to_list() if hasattr(firsts, "to_list") else firsts.to_numpy().tolist()
    return Column(levels, "texts", places, texts)
