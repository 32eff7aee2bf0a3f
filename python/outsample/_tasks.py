"""What the engine is called with."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from . import _native
from ._progress import Watcher

if TYPE_CHECKING:
    from ._estimators import Trainer


class Regressor(Protocol):
    """Anything with scikit-learn's `fit` and `predict`."""

    def fit(self, features: Any, target: Any, /) -> Any: ...

    def predict(self, features: Any, /) -> Any: ...


class Inputs(NamedTuple):
    """A study with its data read: all that a worker needs."""

    document: _native.Document
    trainers: Sequence[tuple[str, "Trainer"]]
    tables: _native.Tables


class Means(NamedTuple):
    """Where work is done, and who is told of it. None of this changes a result."""

    threads: int | None
    watcher: Watcher | None = None
    dispatch: Callable[[list[bytes]], Iterator[bytes]] | None = None
