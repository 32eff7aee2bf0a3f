"""Threads, signals, forks and the command."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest
from support import FEATURES, TARGET, backtest, command, simulated_prices

import outsample
from outsample import _progress

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

# Many minutes of work, in fits of a few milliseconds.
ENDLESS = {"model": outsample.MLP(epochs=1000, learning_rate=1e-5), "window": 200}


@posix
def test_ctrl_c_stops_a_run_and_other_threads_run_meanwhile(prices):
    started = threading.Event()
    presser = threading.Thread(target=lambda: started.wait() and signal.raise_signal(signal.SIGINT))
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        backtest(simulated_prices(50_000), **ENDLESS, progress=lambda _: started.set())
    presser.join()
    assert backtest(prices).scores.n[0] > 0


def test_progress_rises_and_its_exception_stops_the_run():
    seen = []

    def watch(done):
        seen.append(done)
        if len(set(seen)) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        backtest(simulated_prices(50_000), **ENDLESS, progress=watch)
    assert seen == sorted(seen) and seen[-1] < 1


def test_the_bar_is_drawn_and_cleared(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    with _progress.watching(True, "Working") as watcher:
        watcher(0.5)
    _, drawn, cleared, _ = capsys.readouterr().err.split("\r")
    assert drawn.startswith(f"Working [{'#' * 15}{' ' * 15}]  50%") and cleared == " " * len(drawn)


@posix
def test_a_forked_process_gets_threads_of_its_own(prices):
    expected = backtest(prices).summary
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(backtest, [prices]).get(timeout=60).summary == expected


def test_the_command_runs_the_demo_and_keeps_its_exit_codes(tmp_path):
    demo = command("demo", cwd=tmp_path)
    assert demo.returncode == 0 and "R² oos" in demo.stdout
    assert command("--version").stdout.split() == ["outsample", outsample.__version__]
    absent = command("run", "absent.toml", cwd=tmp_path)
    assert absent.returncode == 2 and "Traceback" not in absent.stderr


@posix
def test_ctrl_c_ends_the_command_and_leaves_no_results(tmp_path):
    simulated_prices(50_000).to_csv(tmp_path / "prices.csv")
    model = outsample.MLP(FEATURES, epochs=1000, learning_rate=1e-5, window=200)
    outsample.Study(tmp_path / "prices.csv", TARGET, model).to_toml(tmp_path / "study.toml")
    inputs = set(tmp_path.rglob("*"))
    words = [sys.executable, "-m", "outsample", "run", "study.toml", "--out", "out"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not any(it.is_file() for it in set(tmp_path.rglob("*")) - inputs):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == -signal.SIGINT
    assert set(tmp_path.rglob("*")) == inputs
