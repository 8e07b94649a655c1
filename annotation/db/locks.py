"""Inter-process locks that are released when their holder dies.

With SQLite they are file locks. With PostgreSQL they are advisory locks, which work across
machines.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout

from annotation.core.hashing import compute_digest


def acquire_named_lock(*name: object) -> AbstractContextManager[bool]:
    """Return a context manager that blocks until it holds the lock `name`. Not reentrant.

    Acquire it before starting a transaction, or it is released before the commit.
    """
    return _acquire_lock(compute_digest(*name), wait=True)


def try_named_lock(*name: object) -> AbstractContextManager[bool]:
    """Return a non-blocking context manager that yields whether it acquired the lock `name`."""
    return _acquire_lock(compute_digest(*name), wait=False)


def acquire_project_lock(name: str, wait: bool = True) -> AbstractContextManager[bool]:
    """Return the context manager for the lock of the project called `name`.

    Hold it while adding text, words or instances, so that concurrent imports create no duplicates.
    """
    return _acquire_lock(compute_digest("project", name), wait)


def is_any_lock_held(names: Iterable[tuple[object, ...]]) -> bool:
    keys = [compute_digest(*name) for name in names]
    if connection.vendor == "sqlite":
        return any(_is_file_locked(key) for key in keys)
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
            WHERE datname = current_database() AND locktype = 'advisory' AND granted
            AND (classid::bigint << 32 | objid::bigint) = ANY(%s)""",
            [[_to_advisory_lock_id(key) for key in keys]],
        )
        return cursor.fetchone() is not None


def _to_advisory_lock_id(key: str) -> int:
    return int(key[:15], 16)


def _is_file_locked(key: str) -> bool:
    if not (Path(settings.LOCK_ROOT) / key).exists():
        return False
    with _acquire_file_lock(key, wait=False) as is_acquired:
        return not is_acquired


def _acquire_lock(key: str, wait: bool) -> AbstractContextManager[bool]:
    return (_acquire_file_lock if connection.vendor == "sqlite" else _acquire_advisory_lock)(
        key, wait
    )


@contextmanager
def _acquire_file_lock(key: str, wait: bool) -> Iterator[bool]:
    try:
        lock = FileLock(Path(settings.LOCK_ROOT) / key).acquire(blocking=wait)
    except Timeout:
        lock = None
    if lock is None:
        yield False
    else:
        with lock:
            yield True


@contextmanager
def _acquire_advisory_lock(key: str, wait: bool) -> Iterator[bool]:
    """Lock on the working connection, so that a holder that loses the lock cannot write."""
    lock_id = _to_advisory_lock_id(key)
    # A failed transaction cannot run the unlock statement, so use a transaction-scoped lock.
    scope = "xact_" if connection.in_atomic_block else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_{scope}lock(%s)", [lock_id])
        is_acquired = wait or cursor.fetchone()[0]
    try:
        with connection.execute_wrapper(partial(_require_same_connection, connection.connection)):
            yield is_acquired
    finally:
        if is_acquired and not scope:
            # Ignore errors: a lost connection has already released its locks.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [lock_id])


def _require_same_connection(
    lock_connection: object, execute: Callable[..., object], *statement: object
) -> object:
    """Execute `statement` only on `lock_connection`.

    Django reconnects silently, and a new connection would not hold the lock.
    """
    if connection.connection is not lock_connection:
        from psycopg import OperationalError

        with connection.wrap_database_errors:
            raise OperationalError("The connection was lost, and its locks with it.")
    return execute(*statement)
