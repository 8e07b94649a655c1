"""The SQLite database wrapper, which acquires a `FairWriteLock` before each write."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from wsdsite.db.sqlite.write_lock import get_write_lock

_WRITE_PREFIXES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


class _LockingConnection(sqlite3.Connection):
    """A connection that holds the `FairWriteLock` while it holds SQLite's write lock."""

    def __init__(self, database: str, timeout: float = 5, **options: Any) -> None:
        super().__init__(database, timeout=timeout, **options)
        self._write_lock = get_write_lock(str(database))
        self._timeout = timeout
        self._has_write_lock = False

    def execute_with_lock(self, query: str, execute: Callable[[], Any]) -> Any:
        """Call `execute`, first acquiring the write lock if `query` starts a write.

        The lock is released as soon as no transaction is open.
        """
        if (
            not self._has_write_lock
            and not self.in_transaction
            and query.startswith(_WRITE_PREFIXES)
        ):
            self._write_lock.acquire(self._timeout)
            self._has_write_lock = True
        try:
            return execute()
        finally:
            if self._has_write_lock and not self.in_transaction:
                self._release_write_lock()

    def commit(self) -> None:
        self.execute_with_lock("COMMIT", super().commit)

    def rollback(self) -> None:
        self.execute_with_lock("ROLLBACK", super().rollback)

    def close(self) -> None:
        super().close()
        if self._has_write_lock:
            self._release_write_lock()

    def _release_write_lock(self) -> None:
        self._has_write_lock = False
        self._write_lock.release()


def _execute_with_write_lock(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    run_statement = partial(execute, sql, params, many, context)
    if not isinstance(connection := context["connection"].connection, _LockingConnection):
        return run_statement()
    try:
        return connection.execute_with_lock(sql, run_statement)
    except sqlite3.OperationalError as error:  # the write lock timed out
        raise OperationalError(*error.args) from error


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Never closed: the execute wrapper applies for as long as this object exists.
        self._exit_stack = ExitStack()
        self._exit_stack.enter_context(self.execute_wrapper(_execute_with_write_lock))

    def get_connection_params(self) -> dict[str, Any]:
        overrides = {} if self.is_in_memory_db() else {"factory": _LockingConnection}
        return super().get_connection_params() | overrides
