"""What a study reads: files, and frames that stand in for them."""

import os
from typing import Any

import outsample

from ._errors import DataError, StudyError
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
    if hasattr(source, "read_next_batch"):
        source = _read_all(source)
    return {"path": name or ("frame" if at == 0 else f"frame {at + 1}"), **keys}, source


def relocated(path: str, folder: str, destination: str) -> str:
    """A path that was relative to `folder`, as a study file in `destination` must spell it."""
    folder, destination = os.path.realpath(folder), os.path.realpath(destination)
    if os.path.isabs(path) or folder == destination:
        return path
    try:
        return os.path.join(os.path.relpath(folder, destination), path)
    except ValueError:  # They are on different drives.
        return os.path.join(folder, path)


def _read_all(stream: Any) -> Any:
    """An Arrow stream can be read only once, but a study can be run many times."""
    table = stream.read_all()
    if not len(table):
        raise DataError(
            f"the {type(stream).__name__} has no rows left\n"
            "  help: a stream can be read only once; call read_all() on it, and pass that table"
        )
    return table
