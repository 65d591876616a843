"""One level of threads. Work inside a worker runs in that worker, so pools never nest."""

import functools
import math
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from workbench.core.errors import OptionError

# On fewer rows the interpreter is most of the work, and threads only wait for each other.
ROWS_WORTH_THREADS = 10_000

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None
_pools: Any = None


@functools.cache
def _cores() -> int:
    from joblib import cpu_count  # Unlike os.cpu_count, it honours a container's limit.

    return cpu_count()


@functools.lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """The native thread pools. Finding them is slow, so look again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def using_jobs(jobs: int | None) -> Iterator[None]:
    """Let `thread_map` use this many threads (None or -1: every core), and BLAS one each.

    BLAS sums in another order on more threads, so this also makes results the same for any `jobs`.
    """
    global _blas_users, _blas_limit, _pools
    if jobs is not None and jobs < 1 and jobs != -1:
        raise OptionError(f"--jobs must be at least 1, or -1 for every core, not {jobs}.")
    token = _jobs.set(_cores() if jobs == -1 else jobs or free_threads())
    with _lock:
        if _blas_users == 0:
            # Never from a worker: the search holds the loader's lock, and can deadlock with another's import.
            _pools = _libraries(len(sys.modules))
            _blas_limit = _pools.limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        # OpenMP's limit belongs to the calling thread, so workers set their own.
        with _pools.limit(limits=jobs, user_api="openmp") if (jobs or 0) > 0 else nullcontext():
            yield
    finally:
        _jobs.reset(token)
        with _lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()


def free_threads() -> int:
    return _jobs.get() or _cores()


def _start_worker() -> None:
    _jobs.set(1)
    _pools.limit(limits=1, user_api="openmp")


def thread_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], *, rows: float = math.inf
) -> list[Result]:
    """`function` of each item, in order, on the threads that are free. `rows` says how large an item's work is."""
    work = list(items)
    if len(work) < 2 or rows < ROWS_WORTH_THREADS or free_threads() == 1:
        return [function(item) for item in work]
    with using_jobs(None):
        pool = ThreadPoolExecutor(min(free_threads(), len(work)), initializer=_start_worker)
        try:
            return list(pool.map(function, work))
        finally:
            pool.shutdown(cancel_futures=True)


def blocks(rows: int, size: int) -> list[slice]:
    """Consecutive slices. They do not depend on the thread count, so neither do sums over them."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def map_blocks[Result](function: Callable[[slice], Result], rows: int, size: int) -> list[Result]:
    """`function` of each block of rows, on threads only where there is enough to share."""
    if 0 < rows <= size:
        return [function(slice(0, rows))]
    parts = blocks(rows, size)
    return thread_map(function, parts) if len(parts) >= 3 else [function(part) for part in parts]
