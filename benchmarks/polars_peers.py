"""Runs a polars query in each of the ways that could be its fastest."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import polars as pl
from harness import Array, Peer

Query = Callable[[pl.LazyFrame], pl.LazyFrame]

Engine = Literal["in-memory", "streaming"]


def polars_peers(
    name: str,
    frame: pl.DataFrame,
    query: Query,
    window: int | None,
    answer: Callable[[pl.DataFrame], Array] = pl.DataFrame.to_numpy,
    engines: tuple[Engine, ...] = ("in-memory", "streaming"),
) -> list[Peer]:
    """Under each engine, the query whole and, for a rolling window, in one piece per core.

    polars may give a rolling expression one thread, and then only cutting the rows uses every core.
    """
    plans = {"": query(frame.lazy())}
    if window is not None:
        size = -(-frame.height // pl.thread_pool_size())
        pieces = []
        for start in range(0, frame.height, size):
            overlap = min(start, window - 1)
            pieces.append(query(frame.slice(start - overlap, size + overlap).lazy()).slice(overlap))
        plans[", a piece per core"] = pl.concat(pieces)
    return [
        Peer(f"{name} ({engine}{cut})", partial(plan.collect, engine=engine), answer)
        for cut, plan in plans.items()
        for engine in engines
    ]
