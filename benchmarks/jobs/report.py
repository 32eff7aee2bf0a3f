"""What the report costs: the whole command with it, against the same command without."""

import subprocess
from pathlib import Path

from harness import SCRATCH, Contest, Job, Peer, command, lay_out, scores

from jobs.study import MODELS, STUDY, simulated_prices


def contest() -> Contest:
    files = {"study.toml": STUDY, "prices.csv": simulated_prices()}
    folder = Path(SCRATCH.name, "no-report")
    folder.mkdir()
    lay_out(files, folder)

    def without() -> Path:
        words = ["run", "study.toml", "--write", "summary", "--out", "out"]
        subprocess.run([command(), *words], cwd=folder, check=True, capture_output=True)
        return folder

    peer = Peer("outsample with no report", without, scores("r2_oos"))
    return Contest(["report"], [peer], files=files, answer=scores("r2_oos"))


JOBS = [Job(f"the report of the moments study, {len(MODELS)} models, whole process", contest)]
