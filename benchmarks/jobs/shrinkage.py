"""Walk-forward ridge, lasso and elastic net: a whole study, against scikit-learn on every core.

outsample also reads the file and scores the forecasts. The peer is handed arrays, skips its input
checks, and starts each fit from the last one's slopes.
"""

import os
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import sklearn
from harness import Array, Contest, Job, Peer
from joblib import Parallel, delayed
from sklearn.linear_model import ElasticNet, Lasso, Ridge

MIN_TRAIN = 60
PENALTIES = {"ridge": 10.0, "lasso": 0.002, "elastic-net": 0.004}

# At the default of 1e-4, coordinate descent stops before its answer is good to six digits.
DESCENT_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Data:
    signals: Array
    returns: Array


def simulate(rows: int, features: int) -> Data:
    """Persistent, correlated signals, of which every third forecasts the next return a little."""
    random = np.random.default_rng(features)
    signals = random.standard_normal((rows, features)) + random.standard_normal((rows, 1))
    for row in range(1, rows):
        signals[row] = 0.8 * signals[row - 1] + 0.6 * signals[row]
    returns = 0.005 + 0.04 * random.standard_normal(rows)
    returns[1:] += 0.003 * signals[:-1, ::3].sum(axis=1)
    return Data(signals.round(6), returns.round(6))


def estimator(kind: str) -> Ridge | ElasticNet:
    shared = {"alpha": PENALTIES[kind], "fit_intercept": False, "copy_X": False}
    if kind == "ridge":
        return Ridge(solver="cholesky", **shared)
    model = Lasso if kind == "lasso" else ElasticNet
    return model(precompute=True, warm_start=True, tol=DESCENT_TOLERANCE, **shared)


def forecast(kind: str, data: Data, origins: range) -> list[float]:
    model, forecasts = estimator(kind), []
    signals = np.asfortranarray(data.signals)
    unchecked = {} if kind == "ridge" else {"check_input": False}
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for origin in origins:
            # By hand, since StandardScaler takes longer than the fit.
            y, centre = data.returns[1 : origin + 1], signals[:origin].mean(axis=0)
            x = signals[:origin] - centre
            scale = np.sqrt(np.einsum("ij,ij->j", x, x) / origin)
            x /= scale
            model.fit(x, y - y.mean(), **unchecked)
            forecasts.append(y.mean() + (signals[origin] - centre) / scale @ model.coef_)
    return forecasts


def scores(kind: str, data: Data, workers: int) -> Array:
    """r2_oos and rmse."""
    origins = range(MIN_TRAIN, len(data.returns) - 1)
    shares = Parallel(workers)(
        delayed(forecast)(kind, data, origins[first::workers]) for first in range(workers)
    )
    forecasts = np.empty(len(origins))
    for first, share in enumerate(shares):
        forecasts[first::workers] = share
    actual = data.returns[MIN_TRAIN + 1 :]
    means = (data.returns.cumsum() / np.arange(1, len(data.returns) + 1))[MIN_TRAIN:-1]
    mse = np.square(actual - forecasts).mean()
    return np.array([[1 - mse / np.square(actual - means).mean(), np.sqrt(mse)]])


def contest(kind: str, rows: int, features: int) -> Contest:
    data, names = simulate(rows, features), [f"x{index}" for index in range(features)]
    dates = pd.bdate_range("2000-01-03", periods=rows, name="date")
    csv = pd.DataFrame(data.signals, dates, names).assign(r=data.returns).to_csv()
    study = f"""
        target = "future_sum(r, 1)"
        data = [{{ path = "signals.csv" }}]
        backtest = {{ min_train = {MIN_TRAIN} }}
        model = [{{ kind = "{kind}", penalty = {PENALTIES[kind]}, features = {names} }}]
    """
    peers = [
        Peer("scikit-learn, a process per core", partial(scores, kind, data, os.cpu_count() or 1)),
        Peer("scikit-learn, one process", partial(scores, kind, data, 1)),
    ]
    return Contest(["study"], peers, files={"study.toml": study, "signals.csv": csv})


JOBS = [
    Job(
        f"walk-forward {kind}, {features} features, {rows:,} rows",
        partial(contest, kind, rows, features),
        20,
    )
    for kind in PENALTIES
    for rows, features in ((350, 7), (5_000, 20))
]
