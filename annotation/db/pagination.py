"""Paginate long lists by primary key, so that skipped rows are neither read nor joined."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model, QuerySet


def list_ids(rows: QuerySet[Any]) -> list[int]:
    """Return all primary keys of `rows`, so that a slow filter runs once for count and page."""
    return list(rows.values_list("pk", flat=True))


def fetch_in_order[M: Model](rows: QuerySet[M], ids: Iterable[int]) -> list[M]:
    """Return the rows with `ids`, in that order. `rows` specifies only how to load them."""
    by_id = rows.in_bulk(ids := list(ids))
    return [by_id[pk] for pk in ids if pk in by_id]
