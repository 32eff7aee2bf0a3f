"""Prints a Markdown table of outsample's speed against the fastest peer, on simulated data."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
from pathlib import Path

from harness import Footprint, Job, duration, fastest_peer, peak_bytes, time_ours

HERE = Path(__file__).parent


def all_jobs() -> list[Job | Footprint]:
    """Each module under jobs/ lists its rows in `JOBS`."""
    modules = pkgutil.iter_modules([str(HERE / "jobs")])
    return [
        job for module in modules for job in importlib.import_module(f"jobs.{module.name}").JOBS
    ]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    model = re.search(r"model name\s*: (.*)", text)
    name = model[1] if model else platform.machine()
    vectors = " with AVX-512" if "avx512f" in text else " with AVX2" if "avx2" in text else ""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{name}{vectors}, {cores} cores, {platform.system()}"


def measure(job: Job, with_peers: bool) -> list[str]:
    print(job.name, file=sys.stderr)
    contest = job.prepare()
    # Or the side that goes first would share the cores with the writing back of its input.
    os.sync()
    ours, answer = time_ours(contest)
    print(f"  outsample: {duration(ours)}", file=sys.stderr)
    target = f"{job.target:g}x" if job.target else ""
    if not with_peers:
        return [job.name, duration(ours), "", "", "", target]
    theirs, peer = fastest_peer(contest, answer)
    if job.target and theirs / ours < job.target:
        target += ", **missed**"
    ratio = f"{theirs / ours:,.{1 if theirs > ours / 10 else 2}f}x"
    return [job.name, duration(ours), peer, duration(theirs), ratio, target]


def weigh(footprint: Footprint) -> list[str]:
    print(footprint.name, file=sys.stderr)
    peak = peak_bytes(footprint)
    sizes = [f"{size / 1e6:,.0f} MB" for size in (8 * footprint.numbers, peak, footprint.limit)]
    sizes[-1] += ", **missed**" * (peak > footprint.limit)
    return [footprint.name, *sizes]


def print_table(header: list[str], alignments: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(*(f"| {' | '.join(row)} |" for row in (header, alignments, *rows)), "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument(
        "filters", nargs="*", metavar="FILTER", help="run the jobs whose names hold any of these"
    )
    parser.add_argument("--list", action="store_true", help="print the jobs' names and stop")
    parser.add_argument("--no-peers", action="store_true", help="time outsample alone, unchecked")
    options = parser.parse_args()
    filters = [text.lower() for text in options.filters] or [""]
    jobs = [job for job in all_jobs() if any(text in job.name.lower() for text in filters)]
    if not jobs:
        parser.error("no job's name holds any of those filters; see --list")
    if options.list:
        print(*(job.name for job in jobs), sep="\n")
        return

    print_table(
        ["job", "outsample", "fastest peer", "its time", "ratio", "target"],
        ["---", "---:", "---", "---:", "---:", "---:"],
        [measure(job, with_peers=not options.no_peers) for job in jobs if isinstance(job, Job)],
    )
    print_table(
        ["job", "its numbers", "peak", "limit"],
        ["---", "---:", "---:", "---:"],
        [weigh(job) for job in jobs if isinstance(job, Footprint)],
    )
    peers = ", ".join((HERE / "requirements.txt").read_text().split()).replace("==", " ")
    print(f"{hardware()}. Python {platform.python_version()}, {peers}.")


if __name__ == "__main__":
    main()
