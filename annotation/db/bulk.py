"""Bulk reads and writes for hundreds of thousands of rows."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import batched, chain, islice
from typing import Any

import orjson
from django.db import connection, models, transaction

from annotation.db.disk_space import reserve_disk_space

# Well below every database's limit on the parameters of one query.
_CHUNK_SIZE = 5000
_ROWS_PER_STATEMENT = 200
_INITIAL_BATCH_SIZE, _MIN_BATCH_SIZE = 50, 5
# SQLite has a single writer, so any transaction delays label saves. PostgreSQL locks only rows.
_TARGET_TRANSACTION_SECONDS = {"sqlite": 0.045, "postgresql": 0.2}


def iter_chunks[T](items: Iterable[T], size: int = _CHUNK_SIZE) -> Iterator[list[T]]:
    """Yield lists of at most `size` consecutive `items`."""
    return map(list, batched(items, size, strict=False))


def dump_json(value: object) -> str:
    return orjson.dumps(value).decode()


def iter_ids(rows: models.QuerySet[Any]) -> Iterator[int]:
    """Yield the primary keys of `rows` in ascending order.

    No cursor stays open, so the caller may write while iterating.
    """
    ids, last_id = rows.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(ids.filter(pk__gt=last_id)[:_CHUNK_SIZE]):
        yield from batch
        last_id = batch[-1]


class AdaptiveBatchWriter[T]:
    """Calls `write` on batches of items, in transactions short enough not to delay labels.

    The batch size adapts to a target transaction duration. Items are consumed between transactions,
    so slow preparation belongs in their iterator. Unless `is_durable`, a batch is certain to
    survive a power failure only once a later, ordinary transaction has committed.
    """

    def __init__(self, write: Callable[[list[T]], object], is_durable: bool = True) -> None:
        self._write = write
        # Otherwise SQLite creates a journal file for each statement that fires a trigger.
        self._pragmas = {"temp_store": "MEMORY"} | ({} if is_durable else {"synchronous": "NORMAL"})
        self._batch_size = _INITIAL_BATCH_SIZE

    def __call__(self, items: Iterable[T]) -> None:
        remaining = iter(items)
        target_seconds = _TARGET_TRANSACTION_SECONDS[connection.vendor]
        while batch := list(islice(remaining, size := self._batch_size)):
            with _override_pragmas(self._pragmas), transaction.atomic():
                start_time = time.perf_counter()
                with reserve_disk_space():
                    self._write(batch)
                write_seconds = time.perf_counter() - start_time
            if len(batch) == size:
                # Cap the commit's share of the duration: on a slow disk even the smallest batch is
                # slow.
                ideal_size = (
                    size * target_seconds / min(time.perf_counter() - start_time, 3 * write_seconds)
                )
                # At most halve or double the size, since one batch may be unusually slow or fast.
                self._batch_size = max(
                    _MIN_BATCH_SIZE, int(min(max(ideal_size, size / 2), size * 2, _CHUNK_SIZE))
                )


@contextmanager
def _override_pragmas(values: dict[str, str]) -> Iterator[None]:
    """Set SQLite's pragmas to `values` for the block, unless a transaction is already open."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor, ExitStack() as restorations:
        for name, value in values.items():
            (previous_value,) = cursor.execute(f"PRAGMA {name}").fetchone()
            restorations.callback(cursor.execute, f"PRAGMA {name}={previous_value}")
            cursor.execute(f"PRAGMA {name}={value}")
        yield


def write_in_batches[T](items: Iterable[T], write: Callable[[list[T]], object]) -> None:
    """Call `write` on batches of `items`, each in its own short transaction."""
    AdaptiveBatchWriter(write)(items)


@cache
def get_column_fields(model: type[models.Model]) -> tuple[models.Field[Any, Any], ...]:
    """Return the fields of `model` that have a column in its table."""
    fields = (field for field in model._meta.get_fields() if isinstance(field, models.Field))
    return tuple(field for field in fields if field.concrete and not field.many_to_many)


def insert_rows(
    model: type[models.Model], columns: str, rows: Iterable[Sequence[Any]], **constants: object
) -> None:
    """Insert `rows` of database-ready values, about twenty times as fast as `bulk_create`.

    `columns` is a space-separated list of the fields in a row. Every other field takes its value
    from `constants`, or its default.
    """
    for chunk in iter_chunks(rows):
        fields = {field.name: field for field in get_column_fields(model)}
        row_fields = [fields.pop(name) for name in columns.split()]
        constant_fields = [field for field in fields.values() if not field.primary_key]
        template = model(**constants)
        constant_values = [
            field.get_db_prep_save(field.pre_save(template, True), connection)
            for field in constant_fields
        ]
        quote = connection.ops.quote_name
        names = ", ".join(quote(str(field.column)) for field in (*row_fields, *constant_fields))
        write = _insert_rows_sqlite if connection.vendor == "sqlite" else _copy_rows_postgresql
        with transaction.atomic(savepoint=False), connection.wrap_database_errors:
            write(f"{quote(model._meta.db_table)} ({names})", chunk, constant_values)


def _insert_rows_sqlite(table: str, rows: list[Sequence[Any]], constant_values: list[Any]) -> None:
    """Insert with multi-row statements that bind `constant_values` once.

    OR FAIL lets SQLite skip the statement journal where possible.
    """
    row_placeholders = f"({', '.join('?' * len(rows[0]))})"
    for batch in iter_chunks(rows, _ROWS_PER_STATEMENT):
        values = ", ".join([row_placeholders] * len(batch))
        connection.connection.execute(
            f"INSERT OR FAIL INTO {table} "
            f"SELECT *{', ?' * len(constant_values)} FROM (VALUES {values})",
            [*constant_values, *chain.from_iterable(batch)],
        )


def _copy_rows_postgresql(
    table: str, rows: list[Sequence[Any]], constant_values: list[Any]
) -> None:
    with connection.cursor() as cursor, cursor.copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row((*row, *constant_values))


def reserve_ids(model: type[models.Model], count: int) -> Sequence[int]:
    """Reserve `count` ascending, never used primary keys that no other writer will receive."""
    if not count:
        return ()
    table = model._meta.db_table
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT array_agg(nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))) "
                "FROM generate_series(1, %s)",
                [connection.ops.quote_name(table), count],
            )
            return sorted(cursor.fetchone()[0])
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        last_id = (cursor.fetchone() or [0])[0]
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id + count])
        return range(last_id + 1, last_id + count + 1)


def insert_returning_ids(
    model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]], **constants: object
) -> Sequence[int]:
    """Insert `rows` as `insert_rows` does, and return their primary keys in order."""
    ids = reserve_ids(model, len(rows))
    rows_with_ids = [(pk, *row) for pk, row in zip(ids, rows, strict=True)]
    insert_rows(model, f"id {columns}", rows_with_ids, **constants)
    return ids
