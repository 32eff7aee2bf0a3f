"""Rolling and expanding least squares. The peers give coefficients; outsample adds t-scores.

Both peers' "predictions" are in-sample, so the coefficients are what is compared.
"""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import polars_ols
from harness import Array, Contest, Job, Peer
from polars_peers import polars_peers

WINDOW = 252
# By the number of features.
TARGETS = {1: 20, 6: 10, 12: 5, 32: 2}

# polars-ols's recursive fit is a ridge, whose penalty is the inverse of this.
FLAT_PRIOR = 1e7


def intercept_first(result: pl.DataFrame) -> Array:
    column = result.to_series()
    if isinstance(column.dtype, pl.Struct) and "coeffs" in column.struct.fields:
        lists = column.struct.field("coeffs")
        terms = [lists.list.get(i, null_on_oob=True) for i in range(len(lists[-1]))]
    else:
        terms = column.struct.unnest().get_columns()
    return np.array([term.to_numpy() for term in (terms[-1], *terms[:-1])]).T


def fits(names: list[str], window: int | None) -> dict[str, pl.Expr]:
    model = polars_ols.LeastSquares(pl.col("y"))
    settings = {"add_intercept": True, "mode": "coefficients"}
    if window is None:
        return {
            "polars-ds": polars_ds.recursive_lin_reg(
                *names, target="y", start_with=WINDOW, add_bias=True
            ),
            "polars-ols": model.expanding_ols(
                *names, initial_state_covariance=FLAT_PRIOR, **settings
            ),
        }
    return {
        "polars-ds": polars_ds.rolling_lin_reg(
            *names, target="y", window_size=window, add_bias=True
        ),
        # Its Woodbury updates are off by default, and slower at these sizes.
        "polars-ols": model.rolling_ols(*names, window_size=window, min_periods=window, **settings),
    }


def contest(rows: int, features: int, window: int | None) -> Contest:
    random = np.random.default_rng(features)
    x = random.standard_normal((features, rows))
    y = 0.5 + random.uniform(0.5, 1.5, features) @ x + random.standard_normal(rows)
    names = [f"x{index}" for index in range(features)]
    frame = pl.DataFrame({"y": y, **dict(zip(names, x, strict=True))})
    peers: list[Peer] = []
    for name, fit in fits(names, window).items():
        query = partial(pl.LazyFrame.select, fit=fit)
        # Plugins gain nothing from the streaming engine, which also runs their pieces in turn.
        peers += polars_peers(name, frame, query, window, intercept_first, engines=("in-memory",))
    arguments: list[str | int] = ["ols"] if window is None else ["ols", window]
    return Contest(arguments, peers, [y, *x], compare_from=(window or WINDOW) - 1)


def job(rows: int, features: int, window: int | None, target: float | None) -> Job:
    kind = "expanding OLS" if window is None else f"rolling OLS of {window:,}"
    name = f"{kind}, {features} feature{'s' * (features > 1)}, {rows:,} rows"
    return Job(name, partial(contest, rows, features, window), target)


JOBS = [
    *(job(1_000_000, k, WINDOW, target) for k, target in TARGETS.items()),
    job(2_500, 6, WINDOW, None),
    job(100_000, 1, 5, None),
    job(1_000_000, 6, 5_000, None),
    job(20_000, 100, 1_000, None),
    *(job(1_000_000, k, None, 2) for k in (1, 6, 12, 32)),
    job(2_500, 6, None, None),
]
