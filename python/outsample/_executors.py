"""Hands the engine's jobs to a `concurrent.futures` executor, which does the scheduling."""

import os
import pickle
import socket
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from functools import cached_property
from typing import Any, NamedTuple

import cloudpickle

from . import _native
from ._errors import StudyError
from ._tasks import Inputs, Means

# Ctrl-C cannot end a wait on Windows, nor once polars has installed its signal handler.
_WAKE_SECONDS = 0.1
# A worker holds the inputs of its latest few calls.
_CALLS_HELD = 2
_held: dict[str, Inputs] = {}
_lock = threading.Lock()


class Missing(NamedTuple):
    """The answer of a worker that has yet to be sent the inputs."""

    host: str
    process: int


def perform(call: str, parcel: bytes | None, job: bytes, threads: int) -> bytes | Missing:
    """Runs on a worker. `parcel` is the pickled inputs of `call`."""
    with _lock:
        if call not in _held:
            if parcel is None:
                return Missing(socket.gethostname(), os.getpid())
            if len(_held) == _CALLS_HELD:
                del _held[next(iter(_held))]
            _held[call] = pickle.loads(parcel)
        inputs = _held[call]
    return _native.perform(inputs, Means(threads), job)


class Dispatcher:
    """The caller's side of one run, audit or sweep."""

    def __init__(self, executor: Executor, inputs: Inputs, threads: int | None) -> None:
        if not isinstance(executor, Executor):
            raise StudyError(
                f"`executor` cannot be a {type(executor).__name__}\n"
                "  help: pass a concurrent.futures executor; for Dask, client.get_executor()"
            )
        self.executor = executor
        self.inputs = inputs
        # Executors run a task for each core.
        self.threads = threads or 1
        self.call = uuid.uuid4().hex
        self.submitted = 0
        # Each future's job, and its place among all submissions.
        self.pending: dict[Future[bytes | Missing], tuple[int, int]] = {}
        self.supplied: set[Missing] = set()
        self.last_supply = -1

    @cached_property
    def parcel(self) -> bytes:
        # Plain pickle could not send an estimator whose class was written in a notebook.
        return bytes(cloudpickle.dumps(self.inputs))

    @cached_property
    def scattered(self) -> Any:
        """On Dask, a reference to the parcel on every worker; a task's own data would have to pass
        through the scheduler. Other executors cannot address their workers, nor can a cluster
        that has none yet and may start them only once there are tasks."""
        if not type(self.executor).__module__.startswith("distributed."):
            return None
        client = self.executor._client  # type: ignore[attr-defined]
        return (
            client.scatter(self.parcel, broadcast=True, hash=False) if client.nthreads() else None
        )

    def results(self, jobs: list[bytes]) -> Iterator[bytes]:
        """Each job's result, in order. The first job to have failed raises its exception."""
        for at, job in enumerate(jobs):
            self._submit(at, job, self.scattered)
        finished: dict[int, Future[Any]] = {}
        for wanted in range(len(jobs)):
            while wanted not in finished:
                done = wait(self.pending, _WAKE_SECONDS, FIRST_COMPLETED).done
                for future in sorted(done, key=lambda it: self.pending[it][1]):
                    at, place = self.pending.pop(future)
                    if not future.exception() and isinstance(worker := future.result(), Missing):
                        self._submit(at, jobs[at], self._supply(worker, place))
                    else:
                        finished[at] = future
            yield finished.pop(wanted).result()

    def _submit(self, at: int, job: bytes, parcel: Any) -> None:
        future = self.executor.submit(perform, self.call, parcel, job, self.threads)
        self.pending[future] = (at, self.submitted)
        self.submitted += 1

    def _supply(self, worker: Missing, place: int) -> bytes | None:
        """The parcel, unless one for this worker was still queued behind the job that it refused.

        A worker that refuses jobs is the one that is free, so it is likely to get the next parcel.
        """
        if worker in self.supplied and place < self.last_supply:
            return None
        self.supplied.add(worker)
        self.last_supply = self.submitted
        return self.parcel

    def close(self) -> None:
        """Cancels the jobs that have not started, and lets go of the data."""
        for future in self.pending:
            future.cancel()
        vars(self).pop("scattered", None)
        with _lock:
            _held.pop(self.call, None)
