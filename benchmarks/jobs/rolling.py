"""Rolling statistics of simulated returns: the six moments together, and some on their own."""

from functools import partial

import bottleneck
import numpy as np
import polars as pl
from harness import Array, Contest, Job, Peer
from polars_peers import polars_peers


def returns(rows: int) -> Array:
    return 0.01 * np.random.default_rng(0).standard_t(5, rows)


def six_moments(rows: int, window: int) -> Contest:
    x = pl.col("x")
    quantile = partial(x.rolling_quantile, interpolation="linear", window_size=window)
    query = partial(
        pl.LazyFrame.select,
        mean=x.rolling_mean(window),
        std=x.rolling_std(window),
        skew=x.rolling_skew(window, bias=False),
        kurt=x.rolling_kurtosis(window, bias=False),
        outer=quantile(0.95) / quantile(0.05).abs(),
        inner=quantile(0.75) / quantile(0.25).abs(),
    )
    values = returns(rows)
    peers = polars_peers("polars", pl.DataFrame({"x": values}), query, window)
    return Contest(["moments", window], peers, [values], compare_from=window - 1)


def one_statistic(statistic: str, rows: int, window: int) -> Contest:
    values = returns(rows)
    settings = {"ddof": 1} if statistic == "std" else {}
    move = partial(getattr(bottleneck, f"move_{statistic}"), values, window, **settings)
    query = partial(pl.LazyFrame.select, x=getattr(pl.col("x"), f"rolling_{statistic}")(window))
    peers = polars_peers("polars", pl.DataFrame({"x": values}), query, window)
    peers.insert(0, Peer("bottleneck", move))
    return Contest([statistic, window], peers, [values], compare_from=window - 1)


JOBS = [
    Job("six rolling moments of 200, 1,000,000 rows", partial(six_moments, 1_000_000, 200), 3),
    Job("six rolling moments of 200, 1,250 rows", partial(six_moments, 1_250, 200)),
    *(
        Job(
            f"rolling {statistic} of {window:,}, {rows:,} rows",
            partial(one_statistic, statistic, rows, window),
        )
        for statistic in ("mean", "std", "max", "median")
        for rows, window in ((1_250, 200), (1_000_000, 5), (1_000_000, 200), (1_000_000, 100_000))
    ),
]
