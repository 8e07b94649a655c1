"""The pool of worker processes on this machine.

It is loky's, because the standard `ProcessPoolExecutor` either forks, which is unsafe in a process
with threads, or re-imports `__main__` in each worker, which re-runs a script that has no
`if __name__ == "__main__"` guard. Nor can it pickle a class that a notebook defines, set a
worker's environment before numpy loads, or stop idle workers.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from loky import cpu_count, get_reusable_executor

from annotation.core.watchdog import start_parent_watchdog

_IDLE_TIMEOUT_SECONDS = 20
_SWITCH_INTERVAL_SECONDS = 0.0002
"""A result arrives in 64 kB chunks, and the receiving thread must acquire the GIL for each."""
_THREAD_COUNT_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
"""Each defaults to 1 in a worker, since the pool already has a process for each core."""
_MALLOC_DEFAULTS = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TOP_PAD_": str(32 << 20)}
"""glibc then reuses the memory of one call's arrays for the next, without page faults."""


class LocalPool:
    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        self._unfinished: set[Future[Any]] = set()
        defaults = dict.fromkeys(_THREAD_COUNT_VARIABLES, "1") | _MALLOC_DEFAULTS
        self._executor = get_reusable_executor(
            worker_count,
            timeout=_IDLE_TIMEOUT_SECONDS,
            initializer=_initialise_worker,
            initargs=(os.getpid(),),
            env={name: os.environ.get(name, value) for name, value in defaults.items()},
        )

    def submit[T](self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = self._executor.submit(call)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def cancel_unfinished(self) -> None:
        """Kill the workers if any call is unfinished. Idle workers are kept for reuse."""
        if self._unfinished:
            self._executor.shutdown(kill_workers=True)


def count_cores() -> int:
    """Count the usable cores, within the CPU affinity mask and any cgroup quota."""
    return int(cpu_count())


@contextmanager
def open_local_pool(max_workers: int | None) -> Iterator[LocalPool]:
    """Yield a pool of one worker per core, at most `max_workers`. Exiting cancels its calls."""
    core_count = count_cores()
    pool = LocalPool(min(max_workers or core_count, core_count))
    previous_interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    try:
        yield pool
    finally:
        sys.setswitchinterval(previous_interval)
        pool.cancel_unfinished()


def _initialise_worker(parent_pid: int) -> None:
    start_parent_watchdog(parent_pid)
    if sys.platform != "win32":
        os.nice(5)  # the parent may hold the database's write lock
