"""Call native code on untrusted input in a separate process, under memory and time limits."""

import atexit
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any

from annotation.core.watchdog import start_parent_watchdog

_POLL_INTERVAL_SECONDS = 0.02
_IDLE_TIMEOUT_SECONDS = 20
_idle_executors: list[Any] = []
# Released during interpreter shutdown instead, an executor prints a traceback.
atexit.register(_idle_executors.clear)


class ResourceLimitError(Exception):
    """The isolated call exceeded a limit, or its process crashed."""


def call_isolated[T](
    function: Callable[..., T], arguments: tuple[object, ...], max_bytes: int, timeout: float
) -> T:
    """Return `function(*arguments)`, computed in a process that later calls reuse.

    Raises `ResourceLimitError` if the process dies, its resident memory exceeds `max_bytes`, or the
    call takes over `timeout` seconds. Memory is polled, because only Linux enforces RLIMIT_AS.
    Concurrent calls get a process each.
    """
    executor = _acquire_executor()
    future: Future[T] | None = None
    try:
        process_id = executor.submit(os.getpid).result()
        future = executor.submit(function, *arguments)
        _wait_within_limits(future, process_id, max_bytes, timeout)
        result: T = future.result()
        return result
    except BrokenExecutor, MemoryError:
        future = None
        raise ResourceLimitError from None
    finally:
        if future is None or not future.done():
            executor.shutdown(kill_workers=True)
        else:
            _idle_executors.append(executor)


def _acquire_executor() -> Any:
    from loky import ProcessPoolExecutor

    with suppress(IndexError):
        return _idle_executors.pop()
    return ProcessPoolExecutor(
        1, timeout=_IDLE_TIMEOUT_SECONDS, initializer=start_parent_watchdog, initargs=(os.getpid(),)
    )


def _wait_within_limits(
    future: Future[Any], process_id: int, max_bytes: int, timeout: float
) -> None:
    import psutil

    deadline = time.monotonic() + timeout
    while not wait([future], _POLL_INTERVAL_SECONDS).done:
        if time.monotonic() > deadline:
            raise ResourceLimitError
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(process_id).memory_info().rss > max_bytes:
                raise ResourceLimitError
