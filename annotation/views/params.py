"""Parse untrusted query and form parameters."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.db.pagination import fetch_in_order

PAGE_SIZE = 100
_MAX_IDS = 20_000


def parse_integers(texts: Iterable[str]) -> list[int]:
    """Parse `texts`, omitting any that is not a non-negative integer of at most 18 digits."""
    return [int(text) for text in texts if text.isdecimal() and len(text) < 19]


def get_integer_param(request: HttpRequest, name: str) -> int | None:
    """Return the query parameter `name` as an integer, or None if it is missing or invalid."""
    return next(iter(parse_integers([request.GET.get(name, "")])), None)


def parse_id_list(text: str) -> list[int]:
    """Parse up to `_MAX_IDS` comma-separated ids, omitting invalid ones."""
    return parse_integers(text.split(",")[:_MAX_IDS])


def paginate_items(
    request: HttpRequest, items: Any, rows: QuerySet[Any] | None = None, size: int = PAGE_SIZE
) -> Page[Any]:
    """Return the page of `items` that the query parameter `page` selects.

    With `rows`, `items` are ids, and the page's objects are loaded from `rows`.
    """
    page = Paginator(items, size).get_page(request.GET.get("page"))
    if rows is not None:
        page.object_list = fetch_in_order(rows, page.object_list)
    return page
