"""Map a pure function over local processes, or over a Dask cluster if one is configured."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice, starmap
from typing import Any, Protocol

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal

SCHEDULER_VARIABLE = "SENSELOOM_SCHEDULER"
_CALLS_PER_WORKER = 2
"""Submitted at once, so that a worker has its next call when it finishes one."""
_MIN_SUBMITTED_CALLS = 4
"""A single worker would otherwise idle while the caller handles a result."""
_is_worker = ContextVar("is_worker", default=False)


class PendingResult[T](Protocol):
    def result(self) -> T: ...


class Pool(Protocol):
    worker_count: int

    def submit[T](self, call: Callable[[], T]) -> PendingResult[T]: ...


def get_scheduler_address() -> str:
    """Return the address of the Dask scheduler, or "" to run locally."""
    # A worker that waited for other workers could deadlock.
    return "" if _is_worker.get() else os.environ.get(SCHEDULER_VARIABLE, "").strip()


def map_parallel[T](
    function: Callable[..., T],
    calls: Iterable[tuple[Any, ...]],
    min_call_count: int | None = 2,
    max_processes: int | None = None,
) -> Iterator[T]:
    """Yield `function(*arguments)` for each of `calls`, in order. A cluster may repeat a call.

    `calls` is consumed in the caller's thread, only a few calls ahead, so it may be a stream.
    Without a cluster, processes start only for at least `min_call_count` calls, and never if it is
    None.
    """
    calls = iter(calls)
    first_calls = list(islice(calls, min_call_count or 1))
    use_pool = (
        bool(first_calls)
        if get_scheduler_address()
        else len(first_calls) == min_call_count and _is_multicore()
    )
    calls = chain(first_calls, calls)
    del first_calls
    if not use_pool:
        yield from starmap(function, calls)
        return
    futures: deque[PendingResult[T]] = deque()
    with _open_pool(max_processes) as pool:
        max_submitted = max(_MIN_SUBMITTED_CALLS, _CALLS_PER_WORKER * pool.worker_count)
        for arguments in calls:
            futures.append(pool.submit(partial(_run_in_worker, partial(function, *arguments))))
            if len(futures) >= max_submitted:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


def _is_multicore() -> bool:
    from annotation.core.parallel.local import count_cores

    return count_cores() > 1


def _run_in_worker[T](call: Callable[[], T]) -> T:
    token = _is_worker.set(True)
    try:
        return call()
    finally:
        _is_worker.reset(token)


def _open_pool(max_processes: int | None) -> AbstractContextManager[Pool]:
    if not get_scheduler_address():
        from annotation.core.parallel.local import open_local_pool

        return open_local_pool(max_processes)
    try:
        from annotation.core.parallel.dask import connect_cluster
    except ImportError:
        raise Refusal(
            _(
                "{variable} names a cluster, but Dask is not installed. "
                "Install Senseloom with the extra `cluster`, or unset the variable.",
                variable=SCHEDULER_VARIABLE,
            )
        ) from None
    return connect_cluster(get_scheduler_address())
