"""Runs a polars query in each of the ways that could be its fastest."""

from collections.abc import Callable

import polars as pl
from harness import Array, Peer

Query = Callable[[pl.LazyFrame], pl.LazyFrame]


def polars_peers(
    name: str,
    frame: pl.DataFrame,
    query: Query,
    window: int | None,
    answer: Callable[[pl.DataFrame], Array] = pl.DataFrame.to_numpy,
) -> list[Peer]:
    """The query as it stands and, for a rolling window, on one overlapping piece per core.

    polars gives each rolling expression one thread, so only cutting the rows uses every core.
    """
    peers = [Peer(name, query(frame.lazy()).collect, answer)]
    if window is not None:
        size = -(-frame.height // pl.thread_pool_size())
        pieces = []
        for start in range(0, frame.height, size):
            overlap = min(start, window - 1)
            pieces.append(query(frame.slice(start - overlap, size + overlap).lazy()).slice(overlap))
        peers.append(Peer(f"{name}, a piece per core", pl.concat(pieces).collect, answer))
    return peers
