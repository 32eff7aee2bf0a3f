"""Whole backtests on columns in memory: selection rules, Newey–West, awkward data and baselines.

outsample also gives intervals, tests and an in-sample fit. The numba loop gives only its RMSE, and
the baselines' peer its RMSE and the coverage of its intervals.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numba_peers
import numpy as np
import polars as pl
from harness import Array, Contest, Job, Peer

WINDOW = 252

# The bars on t² that `numba_peers.select` takes.
RULES = {
    "none": (0.0, 0.0),
    "t": (4.0, 0.0),
    "aic": (0.0, np.expm1(2 / WINDOW)),
    "bic": (0.0, np.expm1(np.log(WINDOW) / WINDOW)),
    "adj-r2": (1.0, 0.0),
}


@dataclass(frozen=True)
class Case:
    rows: int = 200_000
    features: int = 12
    window: int | None = WINDOW
    select: str = "none"
    errors: str = "classic"
    data: str = ""

    def __str__(self) -> str:
        parts = [
            f"window of {self.window:,}" if self.window else "expanding",
            f"select {self.select}" * (self.select != "none"),
            "Newey–West" * (self.errors != "classic"),
            f"{self.features} feature{'s' * (self.features > 1)}",
            self.data,
        ]
        return ", ".join(["OLS backtest", *filter(None, parts), f"{self.rows:,} rows"])


def simulate(case: Case) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    x = random.standard_normal((case.features, case.rows))
    y = np.roll(0.2 * x[::3].sum(axis=0), 1) + random.standard_normal(case.rows)
    if case.data == "correlated 0.999":
        x = 0.03 * x + random.standard_normal(case.rows)
    elif case.data == "price levels that need QR":
        x = 100 + random.standard_normal(case.rows).cumsum() + 0.003 * x
    elif case.data == "1% missing":
        x[random.random(x.shape) < 0.01] = np.nan
    return y, x


def regression(case: Case) -> Contest:
    y, x = simulate(case)
    least, bars = case.window or WINDOW, np.array(RULES[case.select])

    def rmse() -> Array:
        rows = np.vstack([np.ones(case.rows - 1), x[:, :-1], y[1:]]).T.copy()
        if case.data == "1% missing":
            rows = rows[~np.isnan(rows.sum(axis=1))]
        window, robust = case.window or case.rows, case.errors != "classic"
        errors = numba_peers.walk_forward(rows, least, window, bars, robust)
        return np.array([[np.sqrt(np.square(errors).mean())]])

    study = f"""
        target = "future_sum(y, 1)"
        data.path = "columns"
        backtest = {{ window = {json.dumps(case.window or "expanding")}, min_train = {least} }}
        [[model]]
        features = {[f"x{at}" for at in range(case.features)]}
        select = "{case.select}"
        errors = "{case.errors}"
    """
    rmse()
    # Running sums lose digits on the hardest data.
    tolerance = 1e-2 if "QR" in case.data else 1e-5
    files = {"study.toml": study}
    return Contest(["rmse"], [Peer("numba", rmse)], [y, *x], files, tolerance=tolerance)


def running_mean(y: Array) -> Array:
    return np.asarray(y.cumsum() / np.arange(1, len(y) + 1))


def drift(y: Array) -> Array:
    return np.asarray(y + (y - y[0]) / np.arange(len(y)).clip(1))


# Each kind's settings, and its forecasts from the target's values and another column.
UNFITTED: dict[str, tuple[str, Callable[[Array, Array], Array]]] = {
    "mean": ("", lambda y, _: running_mean(y)),
    "naive": ("", lambda y, _: y),
    "seasonal-naive": (", period = 7", lambda y, _: np.roll(y, 6)),
    "drift": ("", lambda y, _: drift(y)),
    "column": (', features = ["x0"], dated_by = "origin"', lambda _, x: x),
    "average": (', of = ["mean", "drift"]', lambda y, _: (running_mean(y) + drift(y)) / 2),
}


def unfitted(kind: str, rows: int) -> Contest:
    y, x = np.random.default_rng(0).standard_normal((2, rows))
    settings, forecast = UNFITTED[kind]

    def scores() -> Array:
        errors, error = pl.LazyFrame({"error": y[1:] - forecast(y, x)[:-1]}), pl.col("error")
        low, high = (
            error.rolling_quantile(q, "linear", rows, min_samples=20) for q in (0.05, 0.95)
        )
        inside = error.is_between(low.shift(), high.shift())
        return (
            errors.select(rmse=(error**2).mean().sqrt(), inside=inside.mean()).collect().to_numpy()
        )

    members = '{ kind = "mean" }, { kind = "drift" }, ' * (kind == "average")
    study = f"""
        target = "future(y, 1)"
        data.path = "columns"
        model = [{members}{{ kind = "{kind}"{settings} }}]
    """
    # The peer starts at the first row, and has no textbook interval.
    peers, files = [Peer("NumPy and polars", scores)], {"study.toml": study}
    return Contest(["rmse-and-coverage"], peers, [y, x], files, tolerance=1e-3)


CASES = [
    *(Case(select=rule) for rule in RULES),
    Case(20_000, 6, select="t", errors="newey-west"),
    Case(10_000, 6, None, select="t", errors="newey-west"),
    Case(features=1, window=5),
    Case(window=5_000),
    Case(10_000, 100, 1_000),
    Case(data="1% missing"),
    Case(data="correlated 0.999"),
    Case(features=6, data="price levels that need QR"),
]

JOBS = [
    *(Job(str(case), partial(regression, case)) for case in CASES),
    *(Job(f"{kind} backtest, 200,000 rows", partial(unfitted, kind, 200_000)) for kind in UNFITTED),
]
