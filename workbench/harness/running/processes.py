"""Cells in worker processes, so that one which dies or never ends costs only itself."""

import multiprocessing
import os
import pickle
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import cloudpickle
import loky

from workbench.core.errors import OptionError
from workbench.harness.running.cell import Cell, Failure, warnings_as_notes
from workbench.harness.running.plan import Job, Plan
from workbench.stats.threads import using_jobs

# A worker may die through no fault of its cell, so the cell gets a second try.
ATTEMPTS = 2
IDLE_SECONDS = 60
# loky would take a large table for a leak, and replace the worker that holds it.
_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**60)}

_held: dict[str, Plan] = {}


class Parcel(NamedTuple):
    """A plan with its table, packed once for every worker."""

    key: str
    content: bytes

    @classmethod
    def of(cls, plan: Plan) -> Parcel:
        try:
            return cls(uuid.uuid4().hex, cloudpickle.dumps(replace(plan, kept_models=0)))
        except (pickle.PicklingError, TypeError) as error:
            raise OptionError(f"A model cannot be sent to another process ({error}); run it on threads.") from None


class Worker:
    """One process, replaced whenever it is lost. In a shared pool one crash would abort every cell."""

    def __init__(self) -> None:
        self._executor: Any = None
        # Only this process holds the write end, so the worker sees end-of-file when it dies. On Windows,
        # os.getppid would keep returning the dead parent's id.
        self._parent_reader, self._parent_writer = multiprocessing.Pipe(duplex=False)

    def run(self, parcel: Parcel, job: Job, time_limit: float | None) -> Cell | Failure:
        for _ in range(ATTEMPTS):
            self._executor = self._executor or loky.ProcessPoolExecutor(
                1, timeout=IDLE_SECONDS, initializer=_start, initargs=(self._parent_reader,), env=_ENVIRONMENT
            )
            try:
                # This first call also keeps the start of the process out of the time limit.
                is_there = self._executor.submit(_holds, parcel.key).result()
                sent = parcel._replace(content=b"") if is_there else parcel
                return self._executor.submit(_run, sent, job).result(time_limit)
            except TimeoutError:
                self.close()
                return Failure(f"It ran past the time limit of {time_limit:g} seconds.", in_learner=False)
            except loky.BrokenProcessPool:
                self.close()
        return Failure("Its worker process died twice, as when memory runs out.", in_learner=False)

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
        self._executor = None


class Workers:
    """As many as are in use at once."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrowed(self) -> Iterator[Worker]:
        with self._lock:
            worker = self._idle.pop() if self._idle else Worker()
        try:
            yield worker
        finally:
            self._idle.append(worker)

    def close(self) -> None:
        for worker in self._idle:
            worker.close()


def _start(parent_reader: Any) -> None:
    def follow_parent() -> None:
        wait([parent_reader])
        os._exit(1)  # A killed run must leave no fit behind.

    threading.Thread(target=follow_parent, daemon=True).start()


def _holds(key: str) -> bool:
    return key in _held


def _run(parcel: Parcel, job: Job) -> Cell | Failure:
    if parcel.content:
        _held.clear()
        try:
            _held[parcel.key] = pickle.loads(parcel.content)
        except ImportError as error:
            raise OptionError(f"A worker lacks a package that the models need ({error}); install it there.") from None
    with using_jobs(1), warnings_as_notes():
        return _held[parcel.key].run(job)
