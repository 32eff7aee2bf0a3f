"""What a study reads: files, and frames that stand in for them."""

import os
from typing import Any

import outsample

from ._errors import StudyError
from ._values import settings


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def split(source: Any, at: int) -> tuple[dict[str, Any], Any]:
    """The `[[data]]` section of a path, a frame or a `Data`, and its frame if it has one."""
    name, keys = None, {}
    if not is_path(source) and isinstance(source, outsample.Data):
        source, name, keys = source.source, source.name, settings(source, ("source", "name"))
    if is_path(source):
        return {"path": os.path.expanduser(os.fsdecode(source)), **keys}, None
    if source is None:
        raise StudyError("the data is None\n  help: pass a frame or a path")
    return {"path": name or ("frame" if at == 0 else f"frame {at + 1}"), **keys}, source
