"""Work that is shared out gives the same bits as work done here."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import FEATURES, TARGET, assert_same, backtest, simulated_panel, simulated_prices

import outsample
from outsample import OLS, Backtest, Data, Strategy, Study

SPAWN = multiprocessing.get_context("spawn")
LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
LOOPBACK |= {"scheduler_kwargs": {"dashboard": False}, "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "Dask"])
def executor(request):
    if request.param == "Dask":
        yield request.getfixturevalue("client").get_executor()
    else:
        is_threads = request.param == "threads"
        with ThreadPoolExecutor(2) if is_threads else ProcessPoolExecutor(2, SPAWN) as pool:
            yield pool


def panel_study(entities=12):
    """With a joined and delayed file, weeks, groups, a strategy and an entity that is too short."""
    panel = simulated_panel(entities, rows=300)
    panel = panel[(panel.ticker != "T3") | (panel.date < "2019-02")]
    market = Data(simulated_prices(300, seed=999).A.rename("M"), known_after="1d")
    return Study(
        [Data(panel, entity="ticker", group="sector"), market],
        "future_return(A, 2)",
        [OLS(["returns(A, 2)", "returns(M)"], select="aic"), outsample.Ridge(["returns(B)"])],
        backtest=Backtest(window=20),
        calendar=outsample.Calendar(resample="W-WED"),
        strategy=Strategy("sign(forecast)", cost_bps=1),
    )


def test_a_panel_run_is_bit_identical(executor):
    study = panel_study(entities=140)
    expected = study.run()
    assert [it["entity"] for it in expected.summary["panel"]["skipped"]] == ["T3"]
    assert_same(study.run(executor=executor), expected)


def test_an_audit_is_bit_identical(executor, prices):
    for study, placebos in (Study(prices, TARGET, OLS(FEATURES)), 199), (panel_study(), 9):
        assert_same(study.audit(placebos, executor=executor), study.audit(placebos))


def test_a_sweep_is_bit_identical(executor, prices):
    models = [OLS(["returns(A, back)"]), OLS(["returns(B, back)"], name="leaky", purge=False)]
    study = Study(prices, TARGET, models, parameters={"back": 1}, strategy=Strategy("forecast"))
    grid = {"sweep.values.back": [2, 3, 5, 8, 13, 999]}
    of_panel = panel_study().with_values({"sweep": {"values": {"backtest.window": [15, 25]}}})
    for swept in study.with_values(grid), of_panel:
        assert_same(swept.sweep(9, executor=executor), swept.sweep(9))


def test_estimators_run_on_the_workers(executor, panel):
    class Whereabouts:
        """A local class, which plain pickle cannot send."""

        def fit(self, rows, outcomes):
            self.mean = outcomes.mean()

        def predict(self, rows):
            is_callers = (os.getpid(), threading.get_ident()) == caller
            return np.full(len(rows), self.mean + is_callers)

    caller = (os.getpid(), threading.get_ident())
    keys = {"model": Whereabouts(), "entity": "ticker", "test": 5}
    here, there = backtest(panel, **keys), backtest(panel, **keys, executor=executor)
    np.testing.assert_array_equal(there.forecasts.forecast + 1, here.forecasts.forecast)


def test_a_workers_exception_reaches_the_caller_with_its_cause(executor, panel):
    class Failing:
        predict = None

        def fit(self, rows, outcomes):
            raise ZeroDivisionError("no luck")

    with pytest.raises(ZeroDivisionError, match="no luck") as raised:
        backtest(panel, model=Failing(), entity="ticker", executor=executor)
    assert "in fit" in str(raised.getrepr(style="native"))


def test_a_fault_that_a_worker_finds_is_the_one_found_here(executor, panel):
    def fault(**options):
        with pytest.raises(outsample.OutsampleError) as raised:
            outsample.backtest(panel, "future_compound(A, 1)", ["B"], entity="ticker", **options)
        return raised.type, str(raised.value)

    assert fault(executor=executor) == fault()


class Counting(ProcessPoolExecutor):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.parcels = []

    def submit(self, function, call, parcel, *arguments):
        self.parcels.append(parcel is not None)
        return super().submit(function, call, parcel, *arguments)


def test_data_does_not_go_with_every_task(prices):
    with Counting(1, SPAWN) as executor:
        Study(prices, TARGET, OLS(FEATURES)).audit(199, executor=executor)
    assert len(executor.parcels) > 60 and sum(executor.parcels) == 1


def test_workers_that_last_for_one_task_get_their_data(panel):
    two = panel[panel.ticker.isin(["T1", "T2"])]
    with ProcessPoolExecutor(1, SPAWN, max_tasks_per_child=1) as executor:
        result = backtest(two, entity="ticker", executor=executor)
    assert_same(result, backtest(two, entity="ticker"))


def test_dask_is_sent_the_data_once(client, monkeypatch):
    scattered, tasks, scatter, submit = [], [], client.scatter, client.submit

    def counted_scatter(data, **options):
        scattered.append(scatter(data, **options))
        assert len(client.who_has(scattered)[scattered[0].key]) == 2
        return scattered[-1]

    monkeypatch.setattr(client, "scatter", counted_scatter)
    monkeypatch.setattr(client, "submit", lambda *task: tasks.append(task) or submit(*task))
    panel_study().audit(9, executor=client.get_executor())
    assert len(scattered) == 1 and len(tasks) == 12 + 9
    assert all(len(it) < 100 for task in tasks for it in task if isinstance(it, bytes))


def test_a_cluster_with_no_worker_yet_is_waited_for(panel):
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        result = backtest(panel, entity="ticker", executor=client.get_executor())
    assert_same(result, backtest(panel, entity="ticker"))


class Stuck(Executor):
    """Starts nothing, and has Ctrl-C pressed soon after it is given work."""

    def __init__(self):
        self.futures = []
        main = threading.main_thread().ident
        self.presser = threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT])

    def submit(self, *task):
        self.futures.append(Future())
        if len(self.futures) == 12:
            self.presser.start()
        return self.futures[-1]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_cancels_the_pending_jobs(panel):
    executor = Stuck()
    with pytest.raises(KeyboardInterrupt):
        backtest(panel, entity="ticker", executor=executor)
    assert len(executor.futures) == 12 and all(it.cancelled() for it in executor.futures)


def test_a_dask_client_is_not_an_executor(client, panel):
    with pytest.raises(outsample.StudyError, match=r"client\.get_executor\(\)"):
        backtest(panel, entity="ticker", executor=client)
