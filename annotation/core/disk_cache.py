"""A SQLite cache of derived values. Processes may share the file, and it is safe to delete.

A corrupt value counts as a cache miss, so it is recomputed.
"""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import orjson

_SCHEMA = "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value, checksum)"
_KEY_FILTER = "name IN (SELECT value FROM json_each(?))"
_IO_ERROR_CODES = {
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN,
}  # fmt: skip


class DiskCache:
    """A checksummed key-value store in the SQLite file at `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get_existing_keys(self, keys: Sequence[str]) -> set[str]:
        """Return the subset of `keys` that is stored, without verifying checksums."""
        with self._open_database() as database:
            rows = database.execute(
                f"SELECT name FROM kept WHERE {_KEY_FILTER}", [_encode_keys(keys)]
            )
            return {key for (key,) in rows}
        return set()

    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the values of `keys` whose checksums are valid, and evict the others."""
        with self._open_database() as database:
            query = f"SELECT rowid, name, value, checksum FROM kept WHERE {_KEY_FILTER}"
            valid_values, corrupt_row_ids = {}, []
            for row_id, key, value, checksum in database.execute(
                query, [_encode_keys(keys)]
            ).fetchall():
                if isinstance(value, bytes) and checksum == _compute_checksum(key, value):
                    valid_values[key] = value
                else:
                    corrupt_row_ids.append((row_id,))
            # Not every missing key: another thread or process may have stored it since the SELECT.
            if corrupt_row_ids:
                database.executemany("DELETE FROM kept WHERE rowid = ?", corrupt_row_ids)
            return valid_values
        return {}

    def put_many(self, rows: Sequence[tuple[str, bytes]]) -> None:
        """Store the (key, value) `rows`. An existing key keeps its value."""
        checksummed_rows = [(key, value, _compute_checksum(key, value)) for key, value in rows]
        with self._open_database() as database:
            database.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?, ?)", checksummed_rows)

    @contextmanager
    def _open_database(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection. On a corruption error, delete the file and suppress the error."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                # A context manager must yield, so corruption is left to raise inside the caller's
                # block.
                with suppress(sqlite3.DatabaseError):
                    database.execute(_SCHEMA)
                yield database
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _IO_ERROR_CODES:
                raise OSError(f"{self.path}: {error}") from error
            self.path.unlink(missing_ok=True)


def _encode_keys(keys: Sequence[str]) -> str:
    return orjson.dumps(keys).decode()


def _compute_checksum(key: object, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(str(key).encode()))
