"""Runs a study on polars frames of its files, and prints some of the first model's scores.

Usage: from_frames.py STUDY FIELD…
"""

import sys
from pathlib import Path

import polars as pl

import outsample

if __name__ == "__main__":
    path = Path(sys.argv[1])
    study = outsample.Study.from_toml(path)
    data = study.to_dict()["data"]
    files = [path.with_name(it["path"]) for it in (data if isinstance(data, list) else [data])]
    frames = [pl.read_csv(file, schema_overrides={"date": pl.Date}) for file in files]
    print(*study.with_data(*frames).run(outputs=[]).scores.select(sys.argv[2:]).row(0))
