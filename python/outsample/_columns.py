"""The columns that pass between a frame library and the engine."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Kind = Literal[
    "numbers", "integers", "texts", "times", "dates", "days", "weeks", "months", "quarters", "years"
]


class Column(NamedTuple):
    """One column, whose `values` are float64 for numbers and otherwise int64.

    Texts are places among `texts`, with -1 for none. Times and dates are microseconds since 1970,
    and periods are their last days since then; a missing one is NaT.
    """

    levels: list[str]
    kind: Kind
    values: NDArray[Any]
    texts: Sequence[str] = ()
    utc: NDArray[np.int64] | None = None
    """The same times in UTC, where they have a zone."""


class Flavour(NamedTuple):
    """The kind of frame that went in, and so comes out."""

    library: str = "pandas"
    zone: Any = None


class Frame(NamedTuple):
    """A frame's columns, and which of them is its index of dates."""

    columns: list[Column]
    dates_at: int | None
    flavour: Flavour


def packed(values: ArrayLike, dtype: type[np.generic]) -> NDArray[Any]:
    """Contiguous, aligned values of this type, copied only if they are not so already."""
    array = np.ascontiguousarray(values, dtype)
    return array if array.flags.aligned else array.copy()


def micros(times: NDArray[Any]) -> NDArray[np.int64]:
    """NumPy times of any unit as microseconds."""
    return packed(times.astype("datetime64[us]", copy=False).view(np.int64), np.int64)
