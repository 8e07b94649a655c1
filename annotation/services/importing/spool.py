"""Temporary on-disk storage for import data that does not fit in memory."""

import marshal
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import Any

import orjson

_PRAGMAS = "PRAGMA page_size=32768; PRAGMA journal_mode=OFF; PRAGMA cache_size=-8000;"
_SCHEMA = """
    CREATE TABLE parts (shelf, number, content, UNIQUE (shelf, number));
    CREATE TABLE piles (shelf, name, content);
    CREATE TABLE firsts (key PRIMARY KEY, number) WITHOUT ROWID;
    CREATE TABLE names (number, key);
"""
_MAX_IN_MEMORY_BYTES = 4 << 20


class BlobStore:
    """Thread-safe storage of byte strings by number, in an anonymous temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_MAX_IN_MEMORY_BYTES)  # noqa: SIM115
        self._extents: dict[int, tuple[int, int]] = {}
        """The offset and length of each blob."""
        self._lock = threading.Lock()

    def close(self) -> None:
        # On a full disk, flushing the buffer fails. The file is closed and deleted regardless.
        with suppress(OSError):
            self._file.close()

    def write_blob(self, part_index: int, content: bytes) -> None:
        with self._lock:
            offset = self._file.seek(0, SEEK_END)
            self._extents[part_index] = offset, self._file.write(content)

    def read_blob(self, part_index: int) -> bytes:
        with self._lock:
            offset, length = self._extents[part_index]
            self._file.seek(offset)
            return self._file.read(length)


class ImportSpool:
    """A private SQLite database, which the system removes even if this process is killed.

    It holds plain values, which `marshal` writes quickest. No other process ever reads them.
    Only the creating thread may use it, which sqlite3 enforces. Threads share a `BlobStore`.
    """

    def __init__(self) -> None:
        self._connection = sqlite3.connect("", isolation_level=None)
        self._connection.executescript(_PRAGMAS + _SCHEMA)
        self._connection.execute("BEGIN")

    def close(self) -> None:
        self._connection.close()

    def put_part(self, namespace: str, part_index: int, part: object) -> None:
        """Store `part` under `namespace` and `part_index`.

        Bytes are treated as already marshalled.
        """
        content = part if isinstance(part, bytes) else marshal.dumps(part)  # type: ignore[arg-type]
        self._connection.execute(
            "REPLACE INTO parts VALUES (?, ?, ?)", (namespace, part_index, content)
        )

    def get_part(self, namespace: str, part_index: int) -> Any:
        query = "SELECT content FROM parts WHERE shelf = ? AND number = ?"
        return marshal.loads(
            self._connection.execute(query, (namespace, part_index)).fetchall()[0][0]
        )

    def append_to_groups(self, namespace: str, items: Iterable[tuple[object, Any]]) -> None:
        """Append each (group key, item) pair in `items` to its group in `namespace`."""
        rows = ((namespace, group_key, marshal.dumps(item)) for group_key, item in items)
        self._connection.executemany("INSERT INTO piles VALUES (?, ?, ?)", rows)

    def iter_groups(self, namespace: str) -> Iterator[tuple[Any, list[Any]]]:
        """Yield (group key, items) for each group in `namespace`, both in insertion order."""
        self._connection.execute("CREATE INDEX IF NOT EXISTS by_name ON piles (shelf, name)")
        group_keys = self._connection.execute(
            "SELECT name FROM piles WHERE shelf = ? GROUP BY name ORDER BY min(rowid)", (namespace,)
        )
        query = "SELECT content FROM piles WHERE shelf = ? AND name = ? ORDER BY rowid"
        for (group_key,) in group_keys:
            yield (
                group_key,
                [
                    marshal.loads(content)
                    for (content,) in self._connection.execute(query, (namespace, group_key))
                ],
            )

    def register_keys(self, keys: list[str], part_index: int) -> dict[str, int]:
        """Record `keys` as belonging to `part_index`, and return those of an earlier part.

        The result maps each such key to the index of the first part that had it.
        """
        keys_json = orjson.dumps(sorted(keys)).decode()
        cursor = self._connection.execute(
            "INSERT OR IGNORE INTO firsts SELECT value, ? FROM json_each(?)",
            (part_index, keys_json),
        )
        if cursor.rowcount == len(keys):
            return {}
        query = "SELECT key, number FROM firsts WHERE key IN (SELECT value FROM json_each(?))"
        return {
            key: first_part_index
            for key, first_part_index in self._connection.execute(query, (keys_json,))
            if first_part_index != part_index
        }

    def index_external_ids(self, id_pairs: Iterable[tuple[int, str]]) -> None:
        """Store and index the (instance id, external id) pairs in `id_pairs`."""
        self._connection.executemany("INSERT INTO names VALUES (?, ?)", id_pairs)
        self._connection.execute("CREATE INDEX by_key ON names (key, number)")

    def get_instance_ids(self, external_ids: list[str]) -> dict[str, int]:
        """Return the instance id for each of `external_ids` that is indexed."""
        query = "SELECT key, number FROM names WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._connection.execute(query, (orjson.dumps(external_ids).decode(),)))
