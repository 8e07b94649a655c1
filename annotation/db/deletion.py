"""Cascading deletion in batches, from the leaf tables up.

`QuerySet.delete()` loads every dependent row and deletes them all in one transaction. These
functions read only primary keys, bound the row count of each statement, and send no signals.
"""

from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

import orjson
from django.apps import apps
from django.db import connection
from django.db.models import CASCADE, SET_NULL, ForeignKey, Model
from django.db.models.expressions import RawSQL

_DEFAULT_BATCH_SIZE = 5000


class _Reference(NamedTuple):
    """The foreign key `field_name` of `model`."""

    model: type[Model]
    field_name: str
    on_delete: object


def delete_rows(model: type[Model], ids: list[int]) -> None:
    """Delete the `model` rows in `ids`, and apply CASCADE and SET_NULL to their dependents.

    The caller provides the transaction, and on PostgreSQL locks the rows against new dependents.
    """
    if ids:
        for _ in delete_dependents(model, ids):
            pass
        _execute_delete(model, ids)


def delete_dependents(
    model: type[Model],
    ids: list[int],
    batch_size: int = _DEFAULT_BATCH_SIZE,
    on_delete: Container[object] = (CASCADE, SET_NULL),
) -> Iterator[None]:
    """Delete the rows that reference the `model` rows in `ids`, or set their foreign key to NULL.

    Follows those foreign keys to `model` whose rule is in `on_delete`, and from there CASCADE and
    SET_NULL. Yields after each write of at most `batch_size` rows. No constraint is violated at a
    yield, so the caller may stop there and call again later.
    """
    for reference in _find_references(model):
        if reference.on_delete not in on_delete:
            continue
        manager = reference.model._base_manager
        dependents = manager.filter(**{f"{reference.field_name}__in": _make_id_subquery(ids)})
        next_batch = dependents.order_by().values_list("pk", flat=True)[:batch_size]
        while batch_ids := list(next_batch.all()):
            if reference.on_delete is SET_NULL:
                batch = manager.filter(pk__in=_make_id_subquery(batch_ids))
                batch.update(**{reference.field_name: None})
            else:
                yield from delete_dependents(reference.model, batch_ids, batch_size)
                _execute_delete(reference.model, batch_ids)
            yield


@cache
def _find_references(model: type[Model]) -> list[_Reference]:
    """Return the foreign keys to `model`, in deletion order.

    Targets of a SET_NULL key come last, to avoid updating rows that are about to be deleted.
    """
    references = [
        (field.related_model, _Reference(source, field.name, field.deconstruct()[3]["on_delete"]))
        for source in apps.get_models(include_auto_created=True)
        for field in source._meta.get_fields()
        if isinstance(field, ForeignKey)
    ]
    set_null_targets = {target for target, key in references if key.on_delete is SET_NULL}
    return sorted(
        (reference for target, reference in references if target is model),
        key=lambda reference: reference.model in set_null_targets,
    )


def _execute_delete(model: type[Model], ids: list[int]) -> None:
    table = connection.ops.quote_name(model._meta.db_table)
    column = connection.ops.quote_name(str(model._meta.pk.column))
    subquery, parameters = _make_id_sql(ids)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE {column} IN ({subquery})", parameters)


def _make_id_subquery(ids: list[int]) -> RawSQL:
    return RawSQL(*_make_id_sql(ids))


def _make_id_sql(ids: list[int]) -> tuple[str, list[str | list[int]]]:
    """Return a SELECT of `ids` that binds one parameter. The ORM would prepare one for each id."""
    if connection.vendor == "sqlite":
        return "SELECT value FROM json_each(%s)", [orjson.dumps(ids).decode()]
    return "SELECT unnest(%s::bigint[])", [ids]
