"""Every formula function, on simulated returns `y` and prices `x0`."""

import json
from collections.abc import Callable
from functools import cache, partial
from operator import methodcaller

import bottleneck as bn
import numba_peers
import numpy as np
import polars as pl
from harness import TOLERANCE, Array, Contest, Job, Peer
from polars_peers import polars_peers

ROWS, WINDOW = 1_000_000, 200

# Of the returns, the prices and the window.
Plain = Callable[[Array, Array, int], Array]

Y = pl.col("y")


def after(rows: int, values: Array) -> Array:
    return np.concatenate([np.full(rows, np.nan), values])


def quantile(n: int, level: float) -> pl.Expr:
    return Y.rolling_quantile(level, "linear", n)


def tail_ratio(n: int, level: float) -> pl.Expr:
    return quantile(n, level) / quantile(n, 1 - level).abs()


def moments(n: int) -> list[pl.Expr]:
    skew, kurt = Y.rolling_skew(n, bias=False), Y.rolling_kurtosis(n, bias=False)
    tails = tail_ratio(n, 0.95), tail_ratio(n, 0.75)
    return [Y.rolling_mean(n), Y.rolling_std(n), skew, kurt, *tails]


def dummies(rows: int, period: int) -> Array:
    return np.tile(np.eye(period)[1:], rows // period).T


NUMPY: dict[str, Plain] = {
    "lag(y, 1)": lambda y, _, __: after(1, y[:-1]),
    "lags(y, 4)": lambda y, _, __: np.array([after(k, y[: len(y) - k]) for k in range(4)]).T,
    "diff(y)": lambda y, _, __: np.diff(y, prepend=np.nan),
    "returns(x0)": lambda _, p, __: after(1, p[1:] / p[:-1] - 1),
    "log_returns(x0)": lambda _, p, __: np.diff(np.log(p), prepend=np.nan),
    "log(x0)": lambda _, p, __: np.log(p),
    "exp(y)": lambda y, _, __: np.exp(y),
    "sqrt(x0)": lambda _, p, __: np.sqrt(p),
    "abs(y)": lambda y, _, __: np.abs(y),
    "sign(y)": lambda y, _, __: np.sign(y),
    "clip(y, -0.01, 0.01)": lambda y, _, __: y.clip(-0.01, 0.01),
    "rebase(x0)": lambda _, p, __: p * (100 / p[0]),
    "(y + 1) * x0 > 100": lambda y, p, _: ((y + 1) * p > 100).astype(float),
    "trend()": lambda y, _, __: np.arange(1.0, len(y) + 1),
    "season(4)": lambda y, _, __: dummies(len(y), 4),
    "noise()": lambda y, _, __: np.random.default_rng(0).standard_normal(len(y)),
    "mean(y, all)": lambda y, _, __: y.cumsum() / np.arange(1.0, len(y) + 1),
}

BOTTLENECK: dict[str, Plain] = {
    "mean(y, {})": lambda y, _, n: bn.move_mean(y, n),
    "sum(y, {})": lambda y, _, n: bn.move_sum(y, n),
    "std(y, {})": lambda y, _, n: bn.move_std(y, n, ddof=1),
    "zscore(y, {})": lambda y, _, n: (y - bn.move_mean(y, n)) / bn.move_std(y, n, ddof=1),
    "min(y, {})": lambda y, _, n: bn.move_min(y, n),
    "max(y, {})": lambda y, _, n: bn.move_max(y, n),
    "compound(y, {})": lambda y, _, n: np.expm1(bn.move_sum(np.log1p(y), n)),
    "quantile(y, {}, 0.5)": lambda y, _, n: bn.move_median(y, n),
}

NUMBA: dict[str, Plain] = {
    "mean(y, {})": lambda y, _, n: numba_peers.rolling_mean(y, n),
    "ewm(y, {})": lambda y, _, n: numba_peers.ewm(y, n),
}

POLARS: dict[str, Callable[[int], list[pl.Expr]]] = {
    "std(y, {})": lambda n: [Y.rolling_std(n)],
    "skew(y, {})": lambda n: [Y.rolling_skew(n, bias=False)],
    "kurt(y, {})": lambda n: [Y.rolling_kurtosis(n, bias=False)],
    "min(y, {})": lambda n: [Y.rolling_min(n)],
    "max(y, {})": lambda n: [Y.rolling_max(n)],
    "quantile(y, {}, 0.5)": lambda n: [Y.rolling_median(n)],
    "quantile(y, all, 0.05)": lambda _: [Y.rolling_quantile(0.05, "linear", ROWS, min_samples=1)],
    "tail_ratio(y, {}, 0.95)": lambda n: [tail_ratio(n, 0.95)],
    "moments(y, {})": moments,
}


@cache
def series(rows: int, has_gaps: bool) -> tuple[Array, Array]:
    returns = 0.01 * np.random.default_rng(0).standard_t(5, rows)
    prices = 100 * np.exp(0.1 * returns.cumsum())
    if has_gaps:
        returns[500::1000] = np.nan
    return returns, prices


def contest(formula: str, rows: int, window: int, has_gaps: bool) -> Contest:
    columns = series(rows, has_gaps)
    libraries = {"NumPy": NUMPY, "bottleneck": BOTTLENECK, "numba": {} if has_gaps else NUMBA}
    peers = [
        Peer(name, partial(ways[formula], *columns, window))
        for name, ways in libraries.items()
        if formula in ways
    ]
    if formula in POLARS:
        frame = pl.DataFrame({"y": columns[0]}, nan_to_null=True)
        named = {str(at): column for at, column in enumerate(POLARS[formula](window))}
        query = methodcaller("select", **named)
        peers += polars_peers("polars", frame, query, window if "{}" in formula else None)
    study = f"""
        target = "future(x0, 1)"
        data.path = "columns"
        model.features = {json.dumps([formula.format(window)])}
    """
    # Two streams of random numbers can agree only in their size.
    tolerance = 20 if formula == "noise()" else TOLERANCE
    return Contest(["features"], peers, columns, {"study.toml": study}, window, tolerance=tolerance)


def job(formula: str, rows: int = ROWS, window: int = WINDOW, has_gaps: bool = False) -> Job:
    name = f"`{formula.format(window)}`, {rows:,} rows" + ", with gaps" * has_gaps
    target = 3 if (formula, rows, window) == ("moments(y, {})", ROWS, WINDOW) else None
    return Job(name, partial(contest, formula, rows, window, has_gaps), target)


SHAPES = [(1_250, WINDOW, False), (ROWS, 5, False), (ROWS, 5_000, False), (ROWS, WINDOW, True)]

JOBS = [
    *map(job, {**NUMPY, **BOTTLENECK, **NUMBA, **POLARS}),
    job("moments(y, {})", 1_250),
    *(
        job(formula, *shape)
        for formula in ("mean(y, {})", "std(y, {})", "max(y, {})", "quantile(y, {}, 0.5)")
        for shape in SHAPES
    ),
]
