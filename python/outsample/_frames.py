"""Frames of any library, in and out. A library is imported only once its frames are met."""

import sys
from collections.abc import Sequence
from typing import Any

from ._columns import Column, Frame
from ._flavour import Flavour, stamped


def take_apart(frame: Any) -> Frame:
    """The columns of a pandas, polars or Arrow frame, without copies where their layout allows."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(frame, pandas.DataFrame | pandas.Series):
        from . import _pandas

        return _pandas.take_apart(frame)
    from . import _narwhals

    return _narwhals.take_apart(frame)


def put_together(columns: Sequence[Column], flavour: Flavour | None) -> Any:
    """A frame of results. With no frame to be like, it is pandas'."""
    flavour = flavour or Flavour()
    columns = [stamped(column, flavour) for column in columns]
    if flavour.library == "pandas":
        from . import _pandas

        return _pandas.put_together(columns, flavour)
    from . import _narwhals

    return _narwhals.put_together(columns, flavour)
