"""Times outsample and its peers on one job, and checks that their answers agree."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# outsample is repeated by the same rule, in timer/src/main.rs.
LEAST_RUNS = 3
LEAST_SECONDS = 0.5

# A peer whose best run is this many times slower than another's is not repeated further.
HOPELESS = 3.0

# Relative to a column's typical size. The peers update running sums, and so drift a little.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Peer:
    """One way to do a job. Only `run` is timed; `answer` turns its result into rows by columns."""

    name: str
    run: Callable[[], Any]
    answer: Callable[[Any], Array] = np.asarray


@dataclass(frozen=True)
class Contest:
    """The timer's arguments and input, and the peers that do the same work."""

    arguments: Sequence[str | int]
    peers: Sequence[Peer]
    columns: Sequence[Array] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    # Libraries differ on how many rows a first result needs.
    compare_from: int = 0
    # Reads outsample's answer from the timer's folder, for a job that leaves it in result files.
    answer: Callable[[Path], Array] | None = None
    # Random learners agree only as two seeds do, and their peers take seconds a run.
    tolerance: float | Array = TOLERANCE
    least_peer_runs: int = LEAST_RUNS


@dataclass(frozen=True)
class Job:
    """A row of the table. `prepare` simulates its data, and runs only if the job is chosen."""

    name: str
    prepare: Callable[[], Contest]
    target: float | None = None


def time_ours(contest: Contest) -> tuple[float, Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, column in enumerate(contest.columns):
            column.tofile(folder / f"in-{index}.f64")
        for file, text in contest.files.items():
            (folder / file).write_text(text, encoding="utf-8")
        command = [os.environ["OUTSAMPLE_TIMER"], name, *map(str, contest.arguments)]
        seconds = float(subprocess.check_output(command))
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
        rows = slice(contest.compare_from, None)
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
    # NaN on either side fails this comparison, so two empty answers cannot agree.
    agrees = np.abs(ours - theirs) <= tolerance * (np.abs(ours) + np.abs(ours).mean(axis=0))
    if not agrees.all():
        row, column = np.argwhere(~agrees)[0]
        sys.exit(
            f"{peer} disagrees with outsample in compared row {row}, column {column}: "
            f"{theirs[row, column]} against {ours[row, column]}"
        )
