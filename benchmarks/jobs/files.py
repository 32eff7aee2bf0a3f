"""Files in and out: a whole process from a large CSV file to its summary, and each writer."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import Array, Contest, Job, Peer

WINDOW = 252
COMPARED = ["forecast", "actual", "benchmark"]
SCRIPT = Path(__file__).parents[1] / "polars_script.py"

# The peers' files. Removed when the process ends.
SCRATCH = tempfile.TemporaryDirectory()

READERS: dict[str, Callable[[Path], pl.DataFrame]] = {
    "csv": pl.read_csv,
    "parquet": pl.read_parquet,
    "xlsx": partial(pl.read_excel, sheet_name="forecasts", columns=COMPARED),
}


def study(rows: int, features: int) -> dict[str, str]:
    """A study and its data: rows a minute apart, whose features partly give away the next y."""
    random = np.random.default_rng(rows)
    x = random.standard_normal((features, rows))
    y = np.roll(random.uniform(0.1, 0.3, features) @ x, 1) + random.standard_normal(rows)
    dates = np.datetime64("2020-01-01", "ms") + np.arange(rows) * np.timedelta64(1, "m")
    names = [f"x{index}" for index in range(features)]
    frame = pl.DataFrame({"date": dates, "y": y, **dict(zip(names, x, strict=True))})
    files = {
        "data.csv": frame.write_csv(float_precision=6, datetime_format="%Y-%m-%dT%H:%M:%S"),
        "study.toml": f"""
            target = "future_sum(y, 1)"
            data.path = "data.csv"
            backtest.window = {WINDOW}
            model.features = {json.dumps(names)}
        """,
    }
    for name, text in files.items():
        Path(SCRATCH.name, name).write_text(text, encoding="utf-8")
    return files


def scores(folder: Path) -> Array:
    model = json.loads((folder / "out/summary.json").read_text(encoding="utf-8"))["models"][0]
    return np.array([[model["r2_oos"], model["rmse"]]])


def process(rows: int) -> Contest:
    command = [sys.executable, str(SCRIPT), f"{SCRATCH.name}/data.csv", str(WINDOW)]
    peer = Peer(
        "a polars and polars-ds script",
        partial(subprocess.check_output, command),
        lambda printed: np.array([printed.split()], dtype=float),
    )
    return Contest(["process"], [peer], files=study(rows, 12), answer=scores)


def written(kind: str, path: Path) -> Array:
    # The live forecast has no outcome, and the check takes no missing value.
    return READERS[kind](path).select(COMPARED).head(-1).to_numpy()


def writer(kind: str, rows: int) -> Contest:
    """The peers start from a finished frame of the same forecasts. outsample lays out its own."""
    files = study(rows + WINDOW, 1)
    command = Path(os.environ["OUTSAMPLE_TIMER"]).resolve().with_name("outsample")
    flags = ["--format", "parquet", "--write", "forecasts", "--out", "out"]
    subprocess.run(
        [command, "run", "study.toml", *flags], cwd=SCRATCH.name, check=True, capture_output=True
    )
    frame = pl.read_parquet(f"{SCRATCH.name}/out/forecasts.parquet")
    path = Path(SCRATCH.name, f"peer.{kind}")
    ways: dict[str, dict[str, Callable[[], object]]] = {
        "csv": {"write_csv": partial(frame.write_csv, path)},
        "parquet": {
            f"write_parquet ({codec})": partial(frame.write_parquet, path, compression=codec)
            for codec in ("snappy", "lz4", "zstd")
        },
        "xlsx": {"write_excel": partial(frame.write_excel, path, "forecasts")},
    }
    peers = [
        Peer(f"polars {name}", run, lambda _: written(kind, path))
        for name, run in ways[kind].items()
    ]
    ours = "out/results.xlsx" if kind == "xlsx" else f"out/forecasts.{kind}"
    return Contest(
        [f"write-{kind}"], peers, files=files, answer=lambda at: written(kind, at / ours)
    )


JOBS = [
    *(
        Job(f"CSV to summary, 12 features, {rows:,} rows", partial(process, rows), target)
        for rows, target in {100_000: None, 1_000_000: 2}.items()
    ),
    *(
        Job(f"writing {rows:,} forecasts as {kind}", partial(writer, kind, rows))
        for kind, rows in {"csv": 1_000_000, "parquet": 1_000_000, "xlsx": 50_000}.items()
    ),
]
