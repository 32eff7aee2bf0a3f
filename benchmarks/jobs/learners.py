"""A forest or a network, refitted at every origin of an expanding window.

Both sides make the same fits: one at each scored origin, one for the live forecast, and one in
sample. Only the last origins are run, since a peer takes up to seconds for each.
"""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from harness import TOLERANCE, Array, Contest, Job, Peer
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor

# From training features, their outcomes and the rows to forecast, to forecasts.
Learner = Callable[[Array, Array, Array], Any]


@dataclass(frozen=True)
class Size:
    rows: int
    features: int

    def __str__(self) -> str:
        return f"{self.rows:,} rows, {self.features} features"


SMALL, LARGE = Size(350, 7), Size(5_000, 20)


def simulated(size: Size) -> str:
    """Noisy returns that bend in two features. One other feature has ties, and one is constant."""
    random = np.random.default_rng(0)
    x = random.standard_normal((size.rows, size.features))
    x[:, 2], x[:, 3] = x[:, 2].round(1), 0.5
    signal = np.abs(x[:, 0]) + 0.5 * x[:, 1] * (x[:, 2] > 0)
    table = pd.DataFrame(x, index=pd.bdate_range("2000-01-03", periods=size.rows, name="date"))
    table = table.add_prefix("x")
    table["r"] = 0.01 * (np.roll(signal, 1) + random.standard_normal(size.rows))
    return str(table.round(6).to_csv())


def tree(x: Array, y: Array, asked: Array) -> Any:
    return DecisionTreeRegressor(min_samples_leaf=20, random_state=0).fit(x, y).predict(asked)


def forest(trees: int, depth: int | None, x: Array, y: Array, asked: Array) -> Any:
    model = RandomForestRegressor(trees, max_depth=depth, random_state=len(y))
    return model.fit(x, y).predict(asked)


def lightgbm_forest(trees: int, depth: int | None, x: Array, y: Array, asked: Array) -> Any:
    settings = {
        "objective": "regression",
        "boosting": "rf",
        # The share of distinct rows in a bootstrap sample.
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "max_depth": depth or -1,
        "num_leaves": 2**depth if depth else len(y),
        "min_data_in_leaf": 1,
        "force_col_wise": True,
        "num_threads": 1,
        "seed": len(y),
        "verbosity": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(x, y), trees).predict(asked, num_threads=1)


def network(x: Array, y: Array, asked: Array) -> Any:
    """In single precision, which is the faster."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    mean, spread = x.mean(axis=0), np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    inputs, later = (((rows - mean) / spread).astype(np.float32) for rows in (x, asked))
    model = MLPRegressor(hidden_layer_sizes=[50], random_state=len(y))
    model.fit(inputs, ((y - y.mean()) / y.std()).astype(np.float32))
    return y.mean() + y.std() * model.predict(later)


def walk_forward(learner: Learner, csv: str, origins: int) -> Array:
    """The RMSE out of sample, and the R² in sample."""
    table = pd.read_csv(io.StringIO(csv), index_col="date", parse_dates=True)
    y = table.pop("r").to_numpy()[1:]
    x, pairs = table.to_numpy(), len(y)
    fits = [(pairs, x[:pairs])] + [(t, x[t : t + 1]) for t in range(pairs - origins, pairs + 1)]
    work = (delayed(learner)(x[:end], y[:end], asked) for end, asked in fits)
    fitted, *forecasts, _live = Parallel(n_jobs=-1)(work)
    rmse = np.sqrt(np.mean(np.square(y[-origins:] - np.concatenate(forecasts))))
    return np.array([[rmse, 1 - np.mean(np.square(y - fitted)) / y.var()]])


def contest(model: str, peer: str, learner: Learner, size: Size, origins: int) -> Contest:
    csv = simulated(size)
    study = f"""
        target = "future_sum(r, 1)"
        data = {{ path = "data.csv" }}
        backtest = {{ test = {origins} }}
        model = {{ {model}, features = {[f"x{at}" for at in range(size.features)]} }}
    """
    # Starts the peer's processes, and has them import their libraries, before the clock runs.
    walk_forward(tree, simulated(SMALL), origins=50)
    # The harness allows twice these. Two seeds' RMSEs differ more, the fewer forecasts they have.
    between_seeds = np.array([0.5 / np.sqrt(origins), 0.05])
    return Contest(
        ["learner"],
        [Peer(peer, partial(walk_forward, learner, csv, origins))],
        files={"study.toml": study, "data.csv": csv},
        tolerance=TOLERANCE if learner is tree else between_seeds,
        least_peer_runs=1,
    )


def job(
    name: str, model: str, peer: str, learner: Learner, size: Size, origins: int, target: int | None
) -> Job:
    prepare = partial(contest, model, peer, learner, size, origins)
    return Job(f"{name}, {size}, {origins} origins", prepare, target)


def forest_job(peer: str, trees: int, depth: int | None, size: Size, origins: int) -> Job:
    name = f"forest of {trees} trees, " + (f"depth {depth}" if depth else "any depth")
    model = f'kind = "forest", trees = {trees}' + (f", max_depth = {depth}" if depth else "")
    learner, target = {"scikit-learn": (forest, 10), "LightGBM": (lightgbm_forest, 2)}[peer]
    return job(name, model, peer, partial(learner, trees, depth), size, origins, target)


TREE = 'kind = "forest", trees = 1, bootstrap = false, min_leaf = 20'
NETWORK = 'kind = "mlp", hidden = [50]'

JOBS = [
    job("one tree", TREE, "scikit-learn", tree, LARGE, 24, None),
    forest_job("scikit-learn", 100, 5, SMALL, 24),
    forest_job("LightGBM", 100, 5, SMALL, 96),
    forest_job("scikit-learn", 10, 5, LARGE, 24),
    forest_job("LightGBM", 100, 5, LARGE, 24),
    forest_job("scikit-learn", 10, None, LARGE, 12),
    forest_job("LightGBM", 20, None, SMALL, 24),
    job("network of 50 units", NETWORK, "scikit-learn", network, SMALL, 48, 10),
    job("network of 50 units", NETWORK, "scikit-learn", network, LARGE, 6, 3),
]
