"""Give many rows a different value each."""

from collections.abc import Sequence

from django.db import connection, models


def update_column(
    model: type[models.Model], column: str, rows: Sequence[tuple[object, int]]
) -> None:
    """Set `column` from (database-ready value, id) `rows`, far faster than `bulk_update`."""
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {quote(column)} = %s WHERE id = %s",
            rows,  # type: ignore[arg-type]
        )
