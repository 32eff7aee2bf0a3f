"""Files in and out: a whole process from a large CSV file to its summary, each reader and writer."""

import json
import subprocess
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from harness import SCRATCH, Array, Contest, Footprint, Job, Peer, command, scores, script

WINDOW = 252
READ_ROWS = {"csv": 1_000_000, "European csv": 100_000, "parquet": 1_000_000, "xlsx": 20_000}
COMPARED = ["forecast", "actual", "benchmark"]

READERS: dict[str, Callable[[Path], pl.DataFrame]] = {
    "csv": pl.read_csv,
    "parquet": pl.read_parquet,
    "xlsx": partial(pl.read_excel, sheet_name="forecasts", columns=COMPARED),
}


@cache
def study(rows: int, features: int) -> dict[str, Path]:
    """A study and its data: rows a minute apart, whose features partly give away the next y."""
    random = np.random.default_rng(rows)
    x = random.standard_normal((features, rows))
    y = np.roll(random.uniform(0.1, 0.3, features) @ x, 1) + random.standard_normal(rows)
    dates = np.datetime64("2020-01-01", "ms") + np.arange(rows) * np.timedelta64(1, "m")
    names = [f"x{index}" for index in range(features)]
    frame = pl.DataFrame({"date": dates, "y": y, **dict(zip(names, x, strict=True))})
    folder = Path(SCRATCH.name, f"{rows}-by-{features}")
    folder.mkdir()
    frame.write_csv(folder / "data.csv", float_precision=6, datetime_format="%Y-%m-%dT%H:%M:%S")
    text = f"""
        target = "future_sum(y, 1)"
        data.path = "data.csv"
        backtest.window = {WINDOW}
        model.features = {json.dumps(names)}
    """
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return {path.name: path for path in folder.iterdir()}


def process(rows: int) -> Contest:
    files = study(rows, 12)
    peer = script("a polars and polars-ds script", "one_series.py", files["data.csv"], WINDOW)
    return Contest(["process"], [peer], files=files, answer=scores("r2_oos", "rmse"))


def reader(kind: str, rows: int) -> Contest:
    """outsample also infers the layout and spellings, and hashes the file. polars is told them."""
    frame = pl.read_csv(study(rows, 12)["data.csv"], try_parse_dates=True)
    path = Path(SCRATCH.name, f"input.{kind}")
    read: Callable[[], pl.DataFrame]
    if kind == "parquet":
        frame.write_parquet(path, compression="snappy")
        read = partial(pl.read_parquet, path)
    elif kind == "xlsx":
        frame.write_excel(path)
        read = partial(pl.read_excel, path)
    elif kind == "csv":
        frame.write_csv(path, float_precision=6, datetime_format="%Y-%m-%dT%H:%M:%S")
        read = partial(pl.read_csv, path, schema=frame.schema)
    else:
        dates = "%d.%m.%Y %H:%M"
        dialect: dict[str, Any] = {"separator": ";", "decimal_comma": True}
        frame.write_csv(path, float_precision=6, datetime_format=dates, **dialect)

        def read() -> pl.DataFrame:
            return pl.read_csv(path, **dialect).with_columns(pl.col("date").str.to_datetime(dates))

    peer = Peer("polars", read, lambda table: table.drop("date").to_numpy())
    return Contest(["read"], [peer], files={"study.toml": 'data.path = "input"', "input": path})


def written(kind: str, path: Path) -> Array:
    # The live forecast has no outcome, and the check takes no missing value.
    return READERS[kind](path).select(COMPARED).head(-1).to_numpy()


def writer(kind: str, rows: int) -> Contest:
    """The peers start from a finished frame of the same forecasts. outsample lays out its own."""
    files = study(rows + WINDOW, 1)
    flags = ["--format", "parquet", "--write", "forecasts", "--out", "out"]
    run = [str(command()), "run", str(files["study.toml"]), *flags]
    subprocess.run(run, cwd=SCRATCH.name, check=True, capture_output=True)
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
        Job(f"reading {rows:,} rows by 14 as {kind}", partial(reader, kind, rows))
        for kind, rows in READ_ROWS.items()
    ),
    *(
        Job(f"writing {rows:,} forecasts as {kind}", partial(writer, kind, rows))
        for kind, rows in {"csv": 1_000_000, "parquet": 1_000_000, "xlsx": 50_000}.items()
    ),
    Footprint(
        "memory, CSV to summary, 12 features, 1,000,000 rows",
        partial(study, 1_000_000, 12),
        numbers=13_000_000,
    ),
]
