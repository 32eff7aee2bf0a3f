"""What the engine is called with."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from . import _native
from ._estimators import Trainer
from ._progress import Watcher


class Inputs(NamedTuple):
    """A study with its data read: all that a worker needs."""

    document: _native.Document
    trainers: Sequence[tuple[str, Trainer]]
    tables: _native.Tables


class Means(NamedTuple):
    """Where work is done, and who is told of it. None of this changes a result."""

    threads: int | None
    watcher: Watcher | None = None
    dispatch: Callable[[list[bytes]], Iterator[bytes]] | None = None
