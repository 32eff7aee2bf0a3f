"""A progress bar that appears only once work has gone on for a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Watcher = Callable[[float], object]

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.2
_WIDTH = 30


@contextmanager
def watching(progress: bool | Watcher | None, label: str) -> Iterator[Watcher | None]:
    """The function to tell of progress. By default there is a bar in a terminal or a notebook."""
    if callable(progress):
        yield progress
        progress(1.0)
    elif progress or (progress is None and _is_seen()):
        bar = _Bar(label)
        try:
            yield bar.draw
        finally:
            bar.clear()
    else:
        yield None


def _is_seen() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, label: str) -> None:
        self.label = label
        self.started = time.monotonic()
        self.due = self.started + _QUIET_SECONDS
        self.length = 0

    def draw(self, done: float) -> None:
        now = time.monotonic()
        if now >= self.due:
            self.due = now + _REDRAW_SECONDS
            line = f"{self.label} [{'#' * int(done * _WIDTH):<{_WIDTH}}] {done:4.0%}"
            if done > 0:
                line += f", {(now - self.started) * (1 - done) / done:.0f}s left"
            print(f"\r{line:<{self.length}}", end="", file=sys.stderr, flush=True)
            self.length = max(self.length, len(line))

    def clear(self) -> None:
        if self.length:
            print(f"\r{' ' * self.length}\r", end="", file=sys.stderr, flush=True)
