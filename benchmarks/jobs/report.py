"""What the report costs: the whole command with it, against the same command without."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import Array, Contest, Job, Peer

from jobs.study import MODELS, STUDY, simulated_prices


def r2_oos(folder: Path) -> Array:
    models = json.loads((folder / "out/summary.json").read_text(encoding="utf-8"))["models"]
    return np.array([[model["r2_oos"]] for model in models])


def contest() -> Contest:
    files = {"study.toml": STUDY, "prices.csv": simulated_prices()}
    scratch = tempfile.TemporaryDirectory()
    for name, text in files.items():
        Path(scratch.name, name).write_text(text, encoding="utf-8")
    program = Path(os.environ["OUTSAMPLE_TIMER"]).resolve().with_name("outsample")

    def without() -> Path:
        words = ["run", "study.toml", "--write", "summary", "--out", "out"]
        subprocess.run([program, *words], cwd=scratch.name, check=True, capture_output=True)
        return Path(scratch.name)

    peer = Peer("outsample with no report", without, r2_oos)
    return Contest(["report"], [peer], files=files, answer=r2_oos)


JOBS = [Job(f"the report of the moments study, {len(MODELS)} models, whole process", contest)]
