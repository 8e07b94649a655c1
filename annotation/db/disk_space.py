"""Keeps SQLite's write-ahead log (WAL) from occupying a full disk.

A commit appends to the WAL, and a later checkpoint extends the database file. If the disk fills
between the two, the WAL can be neither checkpointed nor truncated, and even a DELETE fails.
Both functions are no-ops on PostgreSQL.
"""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.db import connection

RESERVED_BYTES = 24 << 20
"""The WAL's size at an automatic checkpoint (16 MiB), plus a margin for one transaction."""
_CHECKPOINT_TIMEOUT_SECONDS = 1


@contextmanager
def reserve_disk_space() -> Iterator[None]:
    """Raise ENOSPC if the block enlarges the database and its checkpoint would use the reserve.

    Use it inside the transaction, so that the error rolls the block back. The reserve lets the
    earlier transactions of a bulk write be checkpointed and then undone.
    """
    if (path := _get_database_path()) is None:
        yield
        return
    initial_size = _get_logical_size()
    yield
    if (size := _get_logical_size()) > initial_size:
        required_bytes = size - path.stat().st_size + RESERVED_BYTES
        if shutil.disk_usage(path).free < required_bytes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))


def reclaim_disk_space() -> None:
    """Checkpoint and truncate the WAL if less than RESERVED_BYTES is free. Errors are ignored.

    SQLite never shrinks the WAL while a connection is open, even after a failed transaction.
    If the checkpoint itself has no space, a later call succeeds once some has been freed.
    """
    with suppress(OSError, sqlite3.Error):
        if (path := _get_database_path()) and shutil.disk_usage(path).free < RESERVED_BYTES:
            # A separate connection, because writers are blocked while it waits for readers.
            with closing(sqlite3.connect(path, timeout=_CHECKPOINT_TIMEOUT_SECONDS)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _get_database_path() -> Path | None:
    """Return the SQLite file, or None for PostgreSQL or an in-memory database."""
    path = Path(connection.settings_dict["NAME"])
    return path if connection.vendor == "sqlite" and path.is_file() else None


def _get_logical_size() -> int:
    """Return the database's size in bytes, including pages that are not yet checkpointed."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(cursor.fetchone()[0])
