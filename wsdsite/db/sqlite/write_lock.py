"""Fair acquisition of SQLite's single write lock, across threads and processes.

SQLite's busy handler sleeps and retries, so an import that commits and immediately begins again can
starve other writers for minutes. SQLite's own lock still protects the data.
"""

import os
import sqlite3
import threading
import time
from functools import cache

from filelock import lock_descriptor, unlock_descriptor

_POLL_INTERVAL_SECONDS = 0.001
_TIME_SLICE_SECONDS = 0.04
"""How long a process may pass the lock among its threads while other processes wait."""


class FairWriteLock:
    """A thread lock combined with two file locks, which queue the writers of one database."""

    def __init__(self, database: str) -> None:
        self._thread_lock = threading.Lock()
        self._waiters: set[int] = set()
        self._lock_fd = os.open(f"{database}-turn", os.O_RDWR | os.O_CREAT, 0o600)
        # The process waiting for `_lock_fd` holds this, so the previous writer cannot reacquire the
        # lock first.
        self._queue_fd = os.open(f"{database}-next", os.O_RDWR | os.O_CREAT, 0o600)
        self._time_slice_deadline: float | None = None

    def acquire(self, timeout: float) -> None:
        """Acquire the lock, or raise `sqlite3.OperationalError` after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        self._waiters.add(threading.get_ident())
        acquired = self._thread_lock.acquire(timeout=timeout)
        self._waiters.discard(threading.get_ident())
        if not acquired:
            raise sqlite3.OperationalError("database is locked")
        if self._time_slice_deadline is not None:
            return
        try:
            _lock_file(self._queue_fd, deadline)
            try:
                _lock_file(self._lock_fd, deadline)
            finally:
                unlock_descriptor(self._queue_fd)
        except BaseException:
            self._thread_lock.release()
            raise
        self._time_slice_deadline = time.monotonic() + _TIME_SLICE_SECONDS

    def release(self) -> None:
        """Release the lock. The process keeps it for waiting threads during its time slice."""
        deadline = self._time_slice_deadline
        if deadline is not None and (not self._waiters or time.monotonic() > deadline):
            self._time_slice_deadline = None
            unlock_descriptor(self._lock_fd)
        self._thread_lock.release()


_cache_lock = threading.Lock()
_get_cached_write_lock = cache(FairWriteLock)


def get_write_lock(database: str) -> FairWriteLock:
    """Return the lock for the file `database`, shared by all threads of this process."""
    with _cache_lock:
        return _get_cached_write_lock(database)


def _lock_file(file_descriptor: int, deadline: float) -> None:
    while not lock_descriptor(file_descriptor, blocking=False):
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("database is locked")
        time.sleep(_POLL_INTERVAL_SECONDS)
