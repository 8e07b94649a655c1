"""Copy all rows between SQLite and PostgreSQL, preserving primary keys."""

from collections.abc import Iterator
from typing import Any

from django.db import DEFAULT_DB_ALIAS, models
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.models.functions import Cast

from annotation.db import triggers
from annotation.db.bulk import get_column_fields, iter_chunks
from wsdsite.db.migration_status import get_table_models


def copy_rows(source: Database, target: Database) -> None:
    """Replace the rows of a newly migrated `target`, and leave it without counter triggers.

    Call it in a transaction on each database, since rows come in any order.
    """
    if target.alias == DEFAULT_DB_ALIAS:
        triggers.drop_triggers()
    with target.cursor() as cursor:
        if target.vendor == "postgresql":
            # A migration that alters a foreign key makes it immediate until the transaction ends.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        # `migrate` inserts rows of its own, such as content types and permissions.
        for model in get_table_models():
            cursor.execute(f"DELETE FROM {target.ops.quote_name(model._meta.db_table)}")
    for model in get_table_models():
        columns = [field for field in get_column_fields(model) if not field.generated]
        column_names = ", ".join(target.ops.quote_name(str(field.column)) for field in columns)
        table = f"{target.ops.quote_name(model._meta.db_table)} ({column_names})"
        for rows in iter_chunks(_iter_rows(model, columns, source, target), 1000):
            _insert_rows(target, table, rows)
        if isinstance(model._meta.pk, models.AutoField):
            # Events may reference a deleted row, so its id must not be reused.
            _set_sequence_value(target, model, _get_sequence_value(source, model))


def _iter_rows(
    model: type[models.Model],
    columns: list[models.Field[Any, Any]],
    source: Database,
    target: Database,
) -> Iterator[list[Any]]:
    # Casting to text bypasses our custom fields' conversions and preserves JSON null.
    expressions = [
        Cast(field.attname, models.TextField())
        if isinstance(field, models.JSONField | models.TextField)
        else field.attname
        for field in columns
    ]
    backend_specific_fields = [
        (index, field)
        for index, field in enumerate(columns)
        if isinstance(field, models.DateField | models.UUIDField)
    ]
    queryset = model._base_manager.using(source.alias).order_by("pk").values_list(*expressions)
    for row in map(list, queryset.iterator(200)):
        for index, field in backend_specific_fields:
            row[index] = field.get_db_prep_save(row[index], target)
        yield row


def _insert_rows(target: Database, table: str, rows: list[list[Any]]) -> None:
    with target.cursor() as cursor, target.wrap_database_errors:
        if target.vendor == "sqlite":
            placeholders = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {table} VALUES ({placeholders})", rows)
        else:
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def _get_sequence_value(database: Database, model: type[models.Model]) -> int:
    sql_by_vendor = {
        "sqlite": "SELECT max(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }
    with database.cursor() as cursor:
        cursor.execute(sql_by_vendor[database.vendor], [model._meta.db_table])
        return cursor.fetchone()[0] or 0


def _set_sequence_value(database: Database, model: type[models.Model], last_id: int) -> None:
    table = model._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
        elif last_id:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
