"""Panels, as whole processes from a long CSV file to the scores: many tiny entities, and long ones."""

import os
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import SCRATCH, Array, Contest, Footprint, Job, Peer, scores, script

COMPANIES, QUARTERS, STEPS = 100_000, 20, 4
TICKERS, DAYS, MOMENTS, WINDOW = 500, 5_040, 200, 252
SAMPLE = 500

REVENUE_STUDY = f"""
target = "future(revenue, 1..{STEPS})"
data = {{ path = "revenue.csv", entity = "company" }}
backtest.holdout = {STEPS}
score.benchmark = "naive"
model = {{ features = ["revenue"], recursive = true }}
"""

PRICE_STUDY = f"""
target = "future_return(price, 1)"
data = [{{ path = "prices.csv", entity = "ticker" }}, {{ path = "index.csv" }}]
backtest.window = {WINDOW}
model.features = ["moments(returns(price), {MOMENTS})", "moments(returns(INDEX), {MOMENTS})"]
"""


def long_file(names: tuple[str, str], dates: pd.DatetimeIndex, values: Array) -> Path:
    """`values` has a row for each entity. `names` head the entities and the values."""
    entities = pl.select(pl.format("E{}", pl.int_range(len(values)).cast(pl.String).str.zfill(6)))
    days = pl.DataFrame({"date": dates.to_numpy().astype("datetime64[D]")})
    rows = entities.select(pl.first().alias(names[0])).join(
        days, how="cross", maintain_order="left_right"
    )
    path = Path(SCRATCH.name, f"{names[0]}-{len(values)}.csv")
    rows.with_columns(pl.Series(names[1], values.ravel())).write_csv(path, float_precision=4)
    return path


@cache
def revenues(companies: int) -> dict[str, str | Path]:
    """Each company's revenue wanders about a level of its own."""
    random = np.random.default_rng(0)
    shocks = random.standard_normal((QUARTERS, companies))
    for quarter in range(1, QUARTERS):
        shocks[quarter] += 0.7 * shocks[quarter - 1]
    values = random.lognormal(5, 1, companies) * np.exp(0.05 * shocks)
    dates = pd.date_range("2019-03-31", periods=QUARTERS, freq="QE")
    path = long_file(("company", "revenue"), dates, values.T)
    return {"study.toml": REVENUE_STUDY, "revenue.csv": path}


@cache
def prices(tickers: int) -> dict[str, str | Path]:
    """Random walks that move with an index."""
    random = np.random.default_rng(0)
    market = 0.008 * random.standard_t(5, DAYS)
    changes = market + 0.015 * random.standard_normal((tickers, DAYS))
    dates = pd.bdate_range("2004-01-01", periods=DAYS, name="date")
    index = Path(SCRATCH.name, "index.csv")
    pd.Series(1000 * np.exp(market.cumsum()), dates, name="INDEX").round(4).to_csv(index)
    path = long_file(("ticker", "price"), dates, 500 * np.exp(changes.cumsum(axis=1)))
    return {"study.toml": PRICE_STUDY, "prices.csv": path, "index.csv": index}


def quarters_against_scripts() -> Contest:
    files = revenues(COMPANIES)
    ways = {"a polars and NumPy script": "numpy", "a grouped polars script": "polars"}
    peers = [script(name, "quarters.py", files["revenue.csv"], way) for name, way in ways.items()]
    answer = scores("r2_oos", "rmse", "smape", "mase", "entities.median_r2_oos")
    return Contest(["process"], peers, files=files, answer=answer)


def quarters_against_statsforecast() -> Contest:
    """It is handed a frame, and credited with a perfect share-out among the cores."""
    from statsforecast import StatsForecast
    from statsforecast.models import AutoRegressive

    files = revenues(COMPANIES)
    rows = pd.read_csv(files["revenue.csv"], nrows=SAMPLE * QUARTERS, parse_dates=["date"])
    rows.columns = ["unique_id", "ds", "y"]
    held_out = rows.index % QUARTERS >= QUARTERS - STEPS
    known, actual = rows[~held_out], rows.y[held_out].to_numpy()

    def smape() -> Array:
        with warnings.catch_warnings(action="ignore"):
            made = StatsForecast([AutoRegressive(1)], freq="QE").forecast(df=known, h=STEPS)
        forecasts = made["AutoRegressive"].to_numpy()
        return np.array([[200 * np.mean(abs(actual - forecasts) / (actual + abs(forecasts)))]])

    times = COMPANIES / SAMPLE / (os.cpu_count() or 1)
    peer = Peer(f"statsforecast, from {SAMPLE} entities", smape, times=times)
    # It maximises the likelihood, and on a sample, so the scores are only alike.
    return Contest(["process"], [peer], files=files, answer=scores("smape"), tolerance=0.05)


def tickers() -> Contest:
    files = prices(TICKERS)
    arguments = files["prices.csv"], files["index.csv"], MOMENTS, WINDOW
    peer = script("a polars and polars-ds script", "tickers.py", *arguments)
    answer = scores("r2_oos", "rmse")
    return Contest(["process"], [peer], files=files, answer=answer, least_peer_runs=2)


def quarterly(entities: int) -> str:
    return f"panel of {entities:,} entities, {QUARTERS} quarters, AR(1), {STEPS} steps"


def daily(entities: int) -> str:
    return f"panel of {entities:,} entities, {DAYS:,} days, 12 moments"


JOBS = [
    Job(quarterly(COMPANIES), quarters_against_scripts, 2),
    Job(quarterly(COMPANIES) + ", against a library", quarters_against_statsforecast, 100),
    Job(daily(TICKERS), tickers, 5),
    *(
        Footprint(f"memory, {quarterly(count)}", partial(revenues, count), count * QUARTERS)
        for count in (COMPANIES, 10 * COMPANIES)
    ),
    *(
        Footprint(f"memory, {daily(count)}", partial(prices, count), count * DAYS)
        for count in (TICKERS, 10 * TICKERS)
    ),
]
