"""The other modules' contests, with outsample called from Python and conversion included."""

import io
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import quarters
import tickers
from harness import SCRATCH, Array, Contest, Job, Peer, lay_out, script

import outsample
from jobs import functions, ols, panels, study

ROWS = 1_000_000
SMALL = study.Model("small", study.ALONE)
QUARTERLY = f"from Python: {panels.quarterly(panels.COMPANIES)}"
DAILY = f"from Python: {panels.daily(panels.TICKERS)}"
DAILY_FIELDS = ["r2_oos", "rmse"]
QUARTERLY_FIELDS = [*DAILY_FIELDS, "smape", "mase", "entities.median_r2_oos"]


def rolling_ols(features: int) -> Contest:
    """From a pandas frame whose rows are contiguous, the layout that takes a copy."""
    contest = ols.contest(ROWS, features, ols.WINDOW)
    y, x = (
        pd.Series(contest.columns[0]),
        pd.DataFrame(np.column_stack(contest.columns[1:]), copy=False),
    )
    fit = partial(outsample.rolling_ols, y, x, ols.WINDOW)
    return replace(contest, ours=Peer("", fit, lambda it: it.params.to_numpy()))


def rolling_moments() -> Contest:
    contest = functions.contest("moments(y, {})", ROWS, functions.WINDOW, has_gaps=False)
    run = partial(outsample.rolling_moments, pd.Series(contest.columns[0]), functions.WINDOW)
    return replace(contest, ours=Peer("", run))


def errors(result: outsample.Result) -> Array:
    return np.array(result.scores[["r2_oos", "rmse"]])


def prices() -> pd.DataFrame:
    return pd.read_csv(io.StringIO(study.simulated_prices()), index_col="date", parse_dates=True)


def moments_study() -> Contest:
    """Every table is kept, and the summary is read."""
    contest, path = study.contest(), Path(SCRATCH.name, "moments.toml")
    path.write_text(study.STUDY, encoding="utf-8")
    frame = prices()

    def run() -> outsample.Result:
        result = outsample.Study.from_toml(path).with_data(frame).run()
        assert result.summary
        return result

    return replace(contest, ours=Peer("", run, errors))


def small_from_rust() -> Contest:
    csv, text = study.simulated_prices(), study.STUDY.partition("[[model]]")[0] + SMALL.toml()
    peer = Peer("pandas and statsmodels", partial(study.pandas_loop, csv, [SMALL]))
    return Contest(["study"], [peer], files={"study.toml": text, "prices.csv": csv})


def small_from_python() -> Contest:
    """One call on a pandas frame, whose forecasts and summary are read."""
    frame, target = prices(), f"future_return(STOCK, {study.HORIZON})"
    features = [f"moments(returns(STOCK), {study.MOMENTS_WINDOW})"]

    def run() -> outsample.Result:
        result = outsample.backtest(frame, target, features, window=study.PAIRS, test=study.ORIGINS)
        assert len(result.forecasts) and result.summary
        return result

    return replace(small_from_rust(), ours=Peer("", run, errors))


def laid_out(files: Mapping[str, str | Path]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    lay_out(files, folder)
    return folder


def from_files(prepare: Callable[[], Contest], fields: Sequence[str]) -> Contest:
    """A whole process, from the same files as its peers."""
    contest = prepare()
    path = laid_out(contest.files) / "study.toml"
    return replace(contest, ours=script("", "from_python.py", path, *fields))


def on_frames(files: Mapping[str, str | Path], fields: list[str], peers: list[Peer]) -> Contest:
    """One call on pandas frames, with default outputs. The peers are handed polars frames."""
    study = outsample.Study.from_toml(laid_out(files) / "study.toml")
    paths = [path for path in files.values() if isinstance(path, Path)]
    study = study.with_data(*(pd.read_csv(path, parse_dates=["date"]) for path in paths))
    return Contest([], peers, ours=Peer("", lambda: study.run().scores[fields]), least_peer_runs=2)


def quarters_on_frames() -> Contest:
    files = panels.revenues(panels.COMPANIES)
    frame = quarters.read(str(files["revenue.csv"]))
    ways = {"NumPy": quarters.with_numpy, "grouped polars": quarters.with_polars}
    peers = [Peer(name, partial(way, frame), np.atleast_2d) for name, way in ways.items()]
    return on_frames(files, QUARTERLY_FIELDS, peers)


def tickers_on_frames() -> Contest:
    files = panels.prices(panels.TICKERS)
    prices, index = (
        pl.read_csv(files[name], try_parse_dates=True) for name in ("prices.csv", "index.csv")
    )
    run = partial(tickers.backtest, prices, index, panels.MOMENTS, panels.WINDOW)
    return on_frames(files, DAILY_FIELDS, [Peer("polars and polars-ds", run, np.atleast_2d)])


JOBS = [
    *(
        Job(
            f"from Python: {ols.job(ROWS, k, ols.WINDOW, None).name}",
            partial(rolling_ols, k),
            target,
        )
        for k, target in ols.TARGETS.items()
    ),
    Job(f"from Python: six rolling moments, {ROWS:,} rows", rolling_moments, 3),
    Job("from Python: the moments study", moments_study, 300),
    Job(QUARTERLY, partial(from_files, panels.quarters_against_scripts, QUARTERLY_FIELDS), 2),
    Job(f"{QUARTERLY}, on frames in memory", quarters_on_frames),
    Job(DAILY, partial(from_files, panels.tickers, DAILY_FIELDS), 5),
    Job(f"{DAILY}, on frames in memory", tickers_on_frames, 5),
    Job("from Python: a small backtest", small_from_python),
    Job("the same small backtest from Rust", small_from_rust),
]
