"""A whole study, from a CSV file to scored forecasts: do past moments forecast a 5-day return?"""

import io
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from harness import Array, Contest, Job, Peer

ROWS = 1_254
HORIZON = 5
MOMENTS_WINDOW = 200
PAIRS = 100
ORIGINS = 252


@dataclass(frozen=True)
class Model:
    name: str
    assets: tuple[str, ...]
    cutoff: float | None = None
    purge: bool = True

    def toml(self) -> str:
        features = ", ".join(f'"moments(returns({a}), {MOMENTS_WINDOW})"' for a in self.assets)
        lines = ["[[model]]", f'name = "{self.name}"', f"features = [{features}]"]
        if self.cutoff is not None:
            lines += ['select = "t"', f"cutoff = {self.cutoff}"]
        return "\n".join([*lines, f"purge = {str(self.purge).lower()}"])


ALONE, BOTH = ("STOCK",), ("STOCK", "INDEX")
MODELS = [
    Model("alone", ALONE),
    Model("both", BOTH),
    Model("both_t2", BOTH, cutoff=2),
    Model("both_t3", BOTH, cutoff=3),
    Model("alone_overlap", ALONE, purge=False),
    Model("both_overlap", BOTH, purge=False),
    Model("both_t2_overlap", BOTH, cutoff=2, purge=False),
]

STUDY = f"""
target = "future_return(STOCK, {HORIZON})"

[[data]]
path = "prices.csv"

[backtest]
window = {PAIRS}
test = {ORIGINS}

[score]
zero_tolerance = [0.05, 0.1]

""" + "\n\n".join(model.toml() for model in MODELS)


def simulated_prices() -> str:
    market, own = np.random.default_rng(0).standard_t(5, (2, ROWS))
    changes = pd.DataFrame(
        {"STOCK": 0.015 * market + 0.028 * own, "INDEX": 0.01 * market},
        index=pd.bdate_range("2019-01-01", periods=ROWS, name="date"),
    )
    return str((400 * np.exp(changes.cumsum())).round(2).to_csv())


def moments(prices: pd.Series) -> Array:
    window = prices.pct_change().rolling(MOMENTS_WINDOW)
    tails = [window.quantile(q) / window.quantile(1 - q).abs() for q in (0.95, 0.75)]
    return np.column_stack([window.mean(), window.std(), window.skew(), window.kurt(), *tails])


def forecast(y: Array, x: Array, latest: Array, cutoff: float | None) -> float:
    kept = list(range(x.shape[1]))
    fit = sm.OLS(y, x).fit()
    while cutoff is not None and len(kept) > 1:
        t_scores = np.abs(fit.tvalues[1:])
        if t_scores.min() >= cutoff:
            break
        del kept[1 + t_scores.argmin()]
        fit = sm.OLS(y, x[:, kept]).fit()
    return float(latest[kept] @ fit.params)


def pandas_loop(csv: str, models: list[Model]) -> Array:
    """Each model's r2_oos and rmse.

    The loop is a careful one: features are computed once, and statsmodels is handed plain arrays.
    """
    prices = pd.read_csv(io.StringIO(csv), index_col="date", parse_dates=True)
    features = {asset: moments(prices[asset]) for asset in BOTH}
    past = prices["STOCK"].pct_change(HORIZON)
    y = past.shift(-HORIZON).to_numpy()
    origins = np.arange(ROWS - HORIZON - ORIGINS, ROWS - HORIZON)
    benchmark_errors = y[origins] - past.expanding().mean().to_numpy()[origins]
    scores = []
    for model in models:
        x = np.column_stack([np.ones(ROWS), *(features[asset] for asset in model.assets)])
        errors = []
        for origin in origins:
            end = origin + 1 - (HORIZON if model.purge else 1)
            pairs = slice(end - PAIRS, end)
            errors.append(y[origin] - forecast(y[pairs], x[pairs], x[origin], model.cutoff))
        mse = np.square(errors).mean()
        scores.append([1 - mse / np.square(benchmark_errors).mean(), np.sqrt(mse)])
    return np.array(scores)


def contest() -> Contest:
    csv = simulated_prices()
    peer = Peer("pandas and statsmodels", partial(pandas_loop, csv, MODELS))
    return Contest(["study"], [peer], files={"study.toml": STUDY, "prices.csv": csv})


JOBS = [Job(f"the moments study, {len(MODELS)} models, {ROWS:,} rows", contest, 300)]
