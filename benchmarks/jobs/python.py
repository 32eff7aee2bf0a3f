"""The other modules' contests, with outsample called from Python and conversion included."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import SCRATCH, Array, Contest, Job, Peer, lay_out, script

import outsample
from jobs import functions, ols, panels, study

ROWS = 1_000_000
SMALL = study.Model("small", study.ALONE)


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


def panel(prepare: Callable[[], Contest], *fields: str) -> Contest:
    """A whole process, like its peers, in which polars reads the files."""
    contest, folder = prepare(), Path(SCRATCH.name, prepare.__name__)
    folder.mkdir()
    lay_out(contest.files, folder)
    return replace(contest, ours=script("", "from_frames.py", folder / "study.toml", *fields))


QUARTERS = partial(
    panel,
    panels.quarters_against_scripts,
    *("r2_oos", "rmse", "smape", "mase", "entities.median_r2_oos"),
)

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
    Job(f"from Python: {panels.quarterly(panels.COMPANIES)}", QUARTERS, 2),
    Job(
        f"from Python: {panels.daily(panels.TICKERS)}",
        partial(panel, panels.tickers, "r2_oos", "rmse"),
        5,
    ),
    Job("from Python: a small backtest", small_from_python),
    Job("the same small backtest from Rust", small_from_rust),
]
