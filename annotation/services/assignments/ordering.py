"""The orders in which a word's instances are offered. The benchmarks replay them."""

from django.db.models import F, OuterRef, QuerySet, Subquery

from annotation.models import Instance, Suggestion

GROUPED_PAGE_SIZE = 26
"""One letter key per instance, so correcting any instance on a grouped page takes two keys."""

InstanceQuerySet = QuerySet[Instance]


def order_representatives_first(
    instances: InstanceQuerySet, *leading_keys: str
) -> InstanceQuerySet:
    """Order by `leading_keys`, then representative instances first, then by `shuffle_key`."""
    return instances.order_by(
        *leading_keys, F("representative__rank").asc(nulls_last=True), "shuffle_key", "pk"
    )


def order_least_certain_first(
    instances: InstanceQuerySet, suggestions: QuerySet[Suggestion], *leading_keys: str
) -> InstanceQuerySet:
    """Order `instances` by ascending confidence of their first row in `suggestions`."""
    confidence = _build_suggestion_subquery(suggestions, "confidence").asc(nulls_last=True)
    return instances.order_by(
        *leading_keys,
        confidence,
        F("representative__rank").asc(nulls_last=True),
        "shuffle_key",
        "pk",
    )


def _build_suggestion_subquery(suggestions: QuerySet[Suggestion], field: str) -> Subquery:
    return Subquery(suggestions.filter(instance=OuterRef("pk")).values(field)[:1])
