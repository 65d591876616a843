"""Cells on a Dask cluster. Its workers hand them to processes of their own, since Dask cannot stop a running task."""

import multiprocessing
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from workbench.core.errors import OptionError
from workbench.harness.running.cell import Cell, Failure
from workbench.harness.running.plan import Job, Plan
from workbench.harness.running.processes import Parcel, Workers
from workbench.harness.running.store import code_version

WAIT_SECONDS = 20

_workers = Workers()


def run_on_cluster(
    address: str,
    work: Sequence[tuple[Plan, Job]],
    time_limit: float | None,
    finish: Callable[[Plan, Job, Cell | Failure], None],
) -> None:
    try:
        import distributed
    except ImportError:
        raise OptionError("--scheduler needs Dask; install the workbench with its extra, as in .[dask].") from None

    with _connected(distributed, address) as client, warnings.catch_warnings():
        # Scattered data is lost with its worker. The result of a task is made again, with no help from here.
        warnings.filterwarnings("ignore", "Sending large graph")
        parcels, futures = dict[Plan, tuple[str, Any]](), dict[Any, tuple[Plan, Job]]()
        for plan, job in work:
            if plan not in parcels:
                key, content = Parcel.of(plan)
                parcels[plan] = key, client.submit(bytes, content, key=f"table-{key}")
            name = f"cell-{parcels[plan][0]}-{len(futures)}"
            futures[client.submit(_run, *parcels[plan], *job, time_limit, code_version(), key=name)] = plan, job
        for future in distributed.as_completed(list(futures), loop=client.loop):
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                outcome = Failure("Every worker that ran it died, as when memory runs out.", in_learner=False)
            except distributed.CancelledError, OSError:
                raise OptionError(f"The scheduler at {address} was lost; run again to go on from here.") from None
            finish(*futures.pop(future), outcome)
            future.release()


def _connected(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"No Dask scheduler answers at {address} ({error}); check --scheduler.") from None
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError:
        client.close()
        raise OptionError(f"The scheduler has no workers; start some with: dask worker {address}") from None
    return client


def _run(
    key: str, content: bytes, learner: int, place: int | str, time_limit: float | None, expected: str
) -> Cell | Failure:
    if code_version() != expected:
        raise OptionError("A Dask worker has other versions of the workbench or its libraries; install the same ones.")
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may start no process.
    with _workers.borrowed() as worker:
        return worker.run(Parcel(key, content), Job(learner, place), time_limit)
