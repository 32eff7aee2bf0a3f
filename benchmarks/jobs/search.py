"""The audit and the sweep."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import polars as pl
import polars_ds
from harness import Array, Contest, Job, Peer

from jobs import study

ROWS = 1_000
BACKS, WINDOWS = range(2, 102), range(50, 150)
CELLS = len(BACKS) * len(WINDOWS)
# The peer is timed on every tenth value of `back`, which is what the timer answers for.
SAMPLED = 10

SWEEP = f"""
target = "future_sum(y, 1)"
parameters.back = 2
data.path = "columns"
model.features = ["mean(y, back)", "std(y, back)"]

[sweep.values]
back = {list(BACKS)}
backtest.window = {list(WINDOWS)}
"""


def audit() -> Contest:
    csv, model = study.simulated_prices(), study.Model("both_t2", study.BOTH, cutoff=2)
    text = study.STUDY.partition("[[model]]")[0] + model.toml()
    peer = Peer("one backtest in pandas and statsmodels", partial(study.pandas_loop, csv, [model]))
    return Contest(["audit"], [peer], files={"study.toml": text, "prices.csv": csv})


def errors_of_windows(y: Array, back: int) -> list[float]:
    """The features are computed once, and one query fits and scores every window."""
    past = pl.col("y")
    pairs = pl.DataFrame({"y": y}).select(
        a=past.rolling_mean(back), b=past.rolling_std(back), outcome=past.shift(-1)
    )

    def rmse(window: int) -> pl.Expr:
        fit = polars_ds.rolling_lin_reg(
            "a", "b", target="outcome", window_size=window, add_bias=True
        )
        terms = fit.struct.field("coeffs").shift(1)
        a, b, intercept = (terms.list.get(at, null_on_oob=True) for at in range(3))
        error: pl.Expr = pl.col("outcome") - (intercept + a * pl.col("a") + b * pl.col("b"))
        return error.pow(2).mean().sqrt().alias(str(window))

    return list(pairs.drop_nulls().lazy().select(map(rmse, WINDOWS)).collect().row(0))


def sampled_cells(y: Array) -> Array:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.ravel(list(pool.map(partial(errors_of_windows, y), BACKS[::SAMPLED])))


def cells(job: str) -> Contest:
    y = 0.01 * np.random.default_rng(0).standard_t(5, ROWS)
    peer = Peer("polars and polars-ds, on a tenth", partial(sampled_cells, y), times=SAMPLED)
    is_sampled = np.array([back in BACKS[::SAMPLED] for back, _ in product(BACKS, WINDOWS)])
    return Contest(
        [job],
        [peer],
        [y],
        files={"study.toml": SWEEP},
        answer=lambda folder: np.fromfile(folder / "out-0.f64")[is_sampled, None],
    )


JOBS = [
    Job("an audit of the moments model with selection, 999 placebos", audit, 1),
    Job(f"a sweep of {CELLS:,} cells, 2 features, {ROWS:,} rows", partial(cells, "sweep"), 2),
    Job("the sweep's cells as separate backtests, on every core", partial(cells, "cells")),
]
