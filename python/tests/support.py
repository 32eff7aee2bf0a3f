"""Simulated data, and ways to compare Python's results with the command line's."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outsample

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")

TARGET = "future_return(A, 5)"
FEATURES = ["returns(A, 10)", "returns(B, 3)"]


def simulated_prices(rows=400, seed=0):
    steps = np.random.default_rng(seed).normal(0.0, 0.01, (rows, 2))
    dates = pd.bdate_range("2019-01-01", periods=rows, name="date")
    return pd.DataFrame(100 * np.exp(steps.cumsum(axis=0)), dates, ["A", "B"])


def simulated_panel(entities=12, rows=150):
    parts = [
        simulated_prices(rows - seed % 7, seed).assign(ticker=f"T{seed}", sector=f"S{seed % 3}")
        for seed in range(entities)
    ]
    return pd.concat(parts).reset_index()


def backtest(data, **keys):
    return outsample.backtest(data, TARGET, FEATURES, **{"window": 60, **keys})


def command(*words, cwd=None):
    words = [sys.executable, "-m", "outsample", *map(str, words)]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=600, check=False)


def with_plain_days(table):
    """A pandas table of daily results, with its dates as a file's would come back."""
    days = {"origin", "date", "train_first", "train_last"} & set(table)
    return table.assign(**{it: table[it].astype(str).str[:10].astype("M8[us]") for it in days})


def assert_same(one, other, tidy=lambda table: table):
    """Bit for bit, apart from what the inputs are called and how they were read."""
    assert one.tables == other.tables
    for name in one.tables:
        pd.testing.assert_frame_equal(tidy(one.table(name)), other.table(name), check_exact=True)
    for field in one.summary.keys() - {"study", "inputs", "data_notes"}:
        assert one.summary[field] == other.summary[field]


def assert_same_as_files(result, folder):
    assert result.summary == json.loads((folder / "summary.json").read_text())
    assert result.to_html() == (folder / "report.html").read_bytes().decode()
    assert sorted(result.tables) == sorted(path.stem for path in folder.glob("*.csv"))
    for name in result.tables:
        ours = result.table(name)
        theirs = pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False)
        assert list(ours) == list(theirs)
        for column in ours:
            if ours[column].dtype.kind in "fi":
                numbers = [float(text or "nan") for text in theirs[column]]
                np.testing.assert_array_equal(ours[column], numbers)
            else:
                assert list(ours[column].astype("string").fillna("")) == list(theirs[column])
