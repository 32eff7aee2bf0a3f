"""Python's values as those of a TOML document."""

import datetime
import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import StudyError


def plain(value: Any, key: str) -> Any:
    """`value` as text, a number, a flag, a date, a list or a dict. `key` is for the message."""
    if isinstance(value, str | float | bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else float(value)
    if (np := sys.modules.get("numpy")) and isinstance(value, np.generic):
        is_time = isinstance(value, np.datetime64)
        return plain((value.astype("datetime64[us]") if is_time else value).item(), key)
    if hasattr(type(value), "__dataclass_fields__"):
        return settings(value)
    if hasattr(value, "iloc") or hasattr(value, "columns"):
        raise StudyError(
            f"`{key}` cannot be a {type(value).__name__}\n"
            "  help: put its values in the data, and name the column in a formula"
        )
    if isinstance(value, datetime.datetime):
        if not isinstance(value.year, int):
            raise StudyError(f"`{key}` cannot be NaT\n  help: give a date, or leave it out")
        is_bare_date = value.tzinfo is None and value.time() == datetime.time()
        return value.date() if is_bare_date else value
    if isinstance(value, datetime.date):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(name): plain(it, str(name)) for name, it in value.items() if it is not None}
    if isinstance(value, Iterable) and not isinstance(value, bytes | set | frozenset):
        return [plain(item, key) for item in value]
    raise StudyError(
        f"`{key}` cannot be a {type(value).__name__}\n"
        "  help: give text, a number, a date, or a list of these"
    )


def whole_number(value: Any, name: str, least: int) -> int:
    """`value` as an integer that the engine can hold. It checks the upper limits itself."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise StudyError(f"`{name}` must be a whole number, {least} or more, not {value!r}")
    return min(operator.index(value), sys.maxsize)


def settings(section: Any, leave_out: tuple[str, ...] = ()) -> dict[str, Any]:
    """The fields that were given, under their keys. The engine knows the defaults."""
    return {
        name.removesuffix("_"): plain(value, name)
        for name, value in vars(section).items()
        if value is not None and name not in leave_out
    }


def short_repr(section: Any) -> str:
    """A repr that shows only the fields that were given."""
    given = (f"{name}={value!r}" for name, value in vars(section).items() if value is not None)
    return f"{type(section).__name__}({', '.join(given)})"
