"""Times outsample and its peers on one job, and checks that their answers agree."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# outsample is repeated by the same rule, in timer/src/main.rs.
LEAST_RUNS = 3
LEAST_SECONDS = 0.8

# A peer whose best run is this many times slower than another's is not repeated further.
HOPELESS = 3.0

# Relative to a column's typical size. The peers update running sums, and so drift a little.
TOLERANCE = 1e-6

# Large inputs, which both sides read. Removed when the process ends.
SCRATCH = tempfile.TemporaryDirectory()

# A child's peak counts the process that started it, so a small one has to.
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Peer:
    """One way to do a job. Only `run` is timed; `answer` turns its result into rows by columns."""

    name: str
    run: Callable[[], Any]
    answer: Callable[[Any], Array] = np.asarray
    # A peer that is timed on a sample has its time multiplied by this.
    times: float = 1.0


@dataclass(frozen=True)
class Contest:
    """The timer's arguments and input, and the peers that do the same work."""

    arguments: Sequence[str | int]
    peers: Sequence[Peer]
    columns: Sequence[Array] = ()
    # Each file's text, or the file to link to.
    files: Mapping[str, str | Path] = field(default_factory=dict)
    # Libraries differ on how many rows a first result needs.
    compare_from: int = 0
    # Reads outsample's answer from the timer's folder, for a job that leaves it in result files.
    answer: Callable[[Path], Array] | None = None
    # Random learners agree only as two seeds do, and their peers take seconds a run.
    tolerance: float | Array = TOLERANCE
    least_peer_runs: int = LEAST_RUNS
    # outsample called from Python, in place of the timer.
    ours: Peer | None = None


@dataclass(frozen=True)
class Job:
    """A row of the table. `prepare` simulates its data, and runs only if the job is chosen."""

    name: str
    prepare: Callable[[], Contest]
    target: float | None = None


@dataclass(frozen=True)
class Footprint:
    """A row of the table of memory. `prepare` gives the files of a study of so many numbers."""

    name: str
    prepare: Callable[[], Mapping[str, str | Path]]
    numbers: int

    @property
    def limit(self) -> float:
        return 4 * 8 * self.numbers + 100e6


def command() -> Path:
    """The outsample command, which was built beside the timer."""
    return Path(os.environ["OUTSAMPLE_TIMER"]).resolve().with_name("outsample")


def script(name: str, file: str, *arguments: object) -> Peer:
    """A peer that is a whole process: one of `scripts/`, which prints its scores."""
    path = Path(__file__).parent / "scripts" / file
    run = partial(subprocess.check_output, [sys.executable, path, *map(str, arguments)])
    return Peer(name, run, lambda printed: np.array([printed.split()], dtype=float))


def scores(*fields: str) -> Callable[[Path], Array]:
    """Reads the first model's fields, such as `entities.share_won`, from a run's summary."""

    def read(folder: Path) -> Array:
        model = json.loads((folder / "out/summary.json").read_text(encoding="utf-8"))["models"][0]
        return np.array([[reduce(getitem, field.split("."), model) for field in fields]])

    return read


def lay_out(files: Mapping[str, str | Path], folder: Path) -> None:
    for name, content in files.items():
        if isinstance(content, Path):
            (folder / name).symlink_to(content)
        else:
            (folder / name).write_text(content, encoding="utf-8")


def peak_bytes(footprint: Footprint) -> int:
    with tempfile.TemporaryDirectory() as folder:
        lay_out(footprint.prepare(), Path(folder))
        run = [str(command()), "run", "study.toml", "--write", "summary"]
        peak = int(subprocess.check_output([sys.executable, "-c", PRINT_PEAK, *run], cwd=folder))
    return peak if sys.platform == "darwin" else 1024 * peak


def time_ours(contest: Contest) -> tuple[float, Array]:
    if contest.ours:
        seconds, result = _time(contest.ours.run, LEAST_RUNS, np.inf)
        return seconds, contest.ours.answer(result)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, column in enumerate(contest.columns):
            column.tofile(folder / f"in-{index}.f64")
        lay_out(contest.files, folder)
        timer = [os.environ["OUTSAMPLE_TIMER"], name, *map(str, contest.arguments)]
        seconds = float(subprocess.check_output(timer))
        if contest.answer:
            return seconds, contest.answer(folder)
        count = len(list(folder.glob("out-*.f64")))
        return seconds, np.array([np.fromfile(folder / f"out-{i}.f64") for i in range(count)]).T


def fastest_peer(contest: Contest, ours: Array) -> tuple[float, str]:
    """The best peer's time and name. Every peer must give our answer."""
    times: list[tuple[float, str]] = []
    for peer in contest.peers:
        give_up_above = HOPELESS * min(times, default=(np.inf,))[0]
        seconds, result = _time(peer.run, contest.least_peer_runs, give_up_above)
        seconds, rows = seconds * peer.times, slice(contest.compare_from, None)
        _check(peer.name, ours[rows], peer.answer(result)[rows], contest.tolerance)
        print(f"  {peer.name}: {duration(seconds)}", file=sys.stderr)
        times.append((seconds, peer.name))
    return min(times)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def _time(run: Callable[[], Any], least_runs: int, give_up_above: float) -> tuple[float, Any]:
    times: list[float] = []
    spent = 0.0
    while True:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        spent += times[-1]
        if spent >= LEAST_SECONDS and (len(times) >= least_runs or min(times) > give_up_above):
            return min(times), result
        del result


def _check(peer: str, ours: Array, theirs: Array, tolerance: float | Array) -> None:
    theirs = theirs.reshape(len(theirs), -1)
    if ours.shape != theirs.shape or ours.size == 0:
        sys.exit(f"{peer} gave an answer of shape {theirs.shape}, and outsample {ours.shape}")
    agrees = np.abs(ours - theirs) <= tolerance * (np.abs(ours) + np.nanmean(np.abs(ours), axis=0))
    # Some values may be missing on both sides, but two empty answers cannot agree.
    if np.isnan(ours).mean() < 0.5:
        agrees |= np.isnan(ours) & np.isnan(theirs)
    if not agrees.all():
        row, column = np.argwhere(~agrees)[0]
        sys.exit(
            f"{peer} disagrees with outsample in compared row {row}, column {column}: "
            f"{theirs[row, column]} against {ours[row, column]}"
        )
