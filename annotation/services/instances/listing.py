"""List a project's instances in a stable order, and load one page of them."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from django.db import connection
from django.db.models import Count, F, QuerySet

from annotation.db.pagination import fetch_in_order, list_ids
from annotation.models import Instance, Member, Project, Word
from annotation.services.counters import count_instances, get_instances_version
from annotation.services.permissions import can_view_all_gold
from annotation.text.model import fold_lemma

_MAX_SORTED_ROWS = _MAX_SCANNED_OFFSET = 50_000


def list_instance_ids(
    member: Member, lemma: str, filters: dict[str, str], offset: int, limit: int
) -> tuple[int, list[int]]:
    """Return the total count of matching instances and the ids of one page.

    `filters` may contain `split` and `state`.
    """
    project = member.project
    words = project.words.filter(key=fold_lemma(lemma)) if lemma else project.words.all()
    instances = Instance.objects.filter(word__in=words.values("pk"), **filters)
    count = instances.count() if lemma else count_instances(project, **filters)
    if not can_view_all_gold(member):
        if not lemma and _MAX_SCANNED_OFFSET < offset < count:
            version = get_instances_version(project, **filters)
            word_ids, word_offsets = _compute_word_offsets(project, tuple(filters.items()), version)
            word_index = bisect_right(word_offsets, offset) - 1
            instances = Instance.objects.filter(
                word__in=list(word_ids[word_index : word_index + limit]), **filters
            )
            offset -= word_offsets[word_index]
        # Import order would reveal the senses, so sort by shuffle key.
        return count, list_ids(instances.order_by("word", "shuffle_key")[offset : offset + limit])
    if not lemma and (count <= _MAX_SORTED_ROWS or connection.vendor != "sqlite"):
        instances = project.instances.filter(**filters)
    elif not lemma:
        # The expression disables the project index, so that SQLite scans in primary-key order.
        instances = Instance.objects.alias(unindexed_project=F("project") + 0).filter(
            unindexed_project=project.pk, **filters
        )
    return count, list_ids(instances.order_by("pk")[offset : offset + limit])


@lru_cache(maxsize=4)
def _compute_word_offsets(
    project: Project, filters: tuple[tuple[str, str], ...], version: object
) -> tuple[Sequence[int], Sequence[int]]:
    """Return the ids of the words with matching instances, and the row offset of each.

    `version` serves only as part of the cache key.
    """
    instances = Instance.objects.filter(*filters, word__in=project.words.values("pk"))
    counts = dict(instances.order_by("word").values_list("word").annotate(n=Count("*")))
    return array("q", counts), array("q", accumulate(counts.values(), initial=0))


def get_word_instance_ids(word: Word) -> QuerySet[Instance, int]:
    """Return the ids of the instances of `word` by shuffle key, which does not reveal senses."""
    return word.instances.order_by("shuffle_key").values_list("pk", flat=True)


def load_instances(ids: Iterable[int]) -> list[Instance]:
    """Return the instances with `ids`, in that order, with their words and sentence texts."""
    instances = Instance.objects.select_related("word", "sentence").defer("sentence__tokens")
    return fetch_in_order(instances, ids)


def load_instances_with_gold(
    member: Member, ids: Iterable[int]
) -> list[tuple[Instance, Sequence[int]]]:
    """Return each instance with `ids`, in that order, and the ids of its gold senses.

    The sense ids are empty unless `member` may see all gold.
    """
    instances = Instance.objects.select_related("sentence", "gold").defer("sentence__tokens")
    is_gold_visible = can_view_all_gold(member)
    return [
        (instance, instance.gold.senses if is_gold_visible and hasattr(instance, "gold") else ())
        for instance in fetch_in_order(instances, ids)
    ]
