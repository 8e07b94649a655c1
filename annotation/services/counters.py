"""Read project counts and cache versions from the trigger-maintained counter tables."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotation.models import Document, Entry, Gold, Instance, Project, Shard
from annotation.models.counters import (
    EntryCounter,
    GoldChanges,
    GoldCounter,
    InstanceCounter,
    SenseCounter,
)


def count_instances(project: Project, **filters: object) -> int:
    """Count instances from the counters. `filters` may contain `split`, `state` and `planned`."""
    rows = InstanceCounter.objects.filter(project=project, **filters)
    return sum(rows.values_list("count", flat=True))


def list_splits(project: Project) -> list[str]:
    """Return the sorted names of the splits that have instances."""
    return sorted(+_sum_by_group(InstanceCounter.objects.filter(project=project), "split"))


def get_gold_summary(project: Project) -> tuple[int, int, int]:
    """Return the gold count, a checksum of its update times, and its count in the test split."""
    rows = list(GoldCounter.objects.filter(project=project))
    test_count = sum(row.count for row in rows if row.split == "test")
    return sum(row.count for row in rows), sum(row.times for row in rows), test_count


def get_gold_versions(project: Project, word_ids: Collection[int]) -> dict[int, int]:
    """Return, by word id, a number that increases whenever the word's gold changes."""
    rows = GoldChanges.objects.filter(project=project, word__in=word_ids).values_list("word")
    return {word: int(count) for word, count in rows.annotate(Sum("changes"))}


def get_inventory_version(project: Project) -> tuple[object, ...]:
    """Return a cache key that changes with any sense or its word."""
    rows = SenseCounter.objects.filter(project=project)
    return project.created_at, *rows.aggregate(Sum("ids"), Sum("changes")).values()


def get_instances_version(project: Project, **filters: object) -> tuple[object, ...]:
    """Return a cache key that changes with the set of matching instances and their words."""
    rows = InstanceCounter.objects.filter(project=project, **filters)
    return project.created_at, *rows.aggregate(Sum("count"), Sum("words")).values()


def get_dictionary_version_key(project: Project) -> tuple[object, ...]:
    """Return a cache key that changes with any entry or sense."""
    counters = (model.objects.filter(project=project) for model in (EntryCounter, SenseCounter))
    return project.created_at, *(sum(rows.values_list("changes", flat=True)) for rows in counters)


def _sum_by_group(rows: QuerySet[Any], group_field: str, sum_field: str = "count") -> Counter[Any]:
    return Counter(dict(rows.values_list(group_field).annotate(Sum(sum_field))))


@dataclass(frozen=True)
class ProjectCounts:
    """The size and labelling progress of a project."""

    articles: int
    tokens: int
    pairs: int
    words: int
    senses: int
    instances: int
    open: int
    conflicts: int
    gold: int
    model_labelled: int
    entries: int

    @property
    def tagged(self) -> int:
        return self.instances - self.open


def get_project_counts(project: Project) -> ProjectCounts:
    states = _sum_by_group(InstanceCounter.objects.filter(project=project), "state")
    sizes = _sum_by_group(project.shards.all(), "kind", "size")
    sources = _sum_by_group(GoldCounter.objects.filter(project=project), "source")
    return ProjectCounts(
        articles=project.documents.filter(kind=Document.Kind.ARTICLE).count(),
        tokens=sizes[Shard.Kind.TEXT],
        pairs=sizes[Shard.Kind.PAIRS],
        words=project.words.count(),
        senses=_sum_by_group(SenseCounter.objects.filter(project=project), "retired")[False],
        instances=states.total(),
        open=states[Instance.State.OPEN],
        conflicts=states[Instance.State.CONFLICT],
        gold=sources.total(),
        model_labelled=sources[Gold.Source.MODEL],
        entries=_sum_by_group(EntryCounter.objects.filter(project=project), "status")[
            Entry.Status.SENSE
        ],
    )


def annotate_instance_counts(projects: QuerySet[Project]) -> QuerySet[Project]:
    """Annotate `projects` with `total` and `tagged` instance counts."""

    def build_sum_subquery(rows: QuerySet[InstanceCounter]) -> Coalesce:
        return Coalesce(Subquery(rows.values("project").annotate(n=Sum("count")).values("n")), 0)

    counters = InstanceCounter.objects.filter(project=OuterRef("pk"))
    tagged = counters.exclude(state=Instance.State.OPEN)
    return projects.annotate(total=build_sum_subquery(counters), tagged=build_sum_subquery(tagged))


def list_with_progress[M: Model](
    parents: Iterable[M], lookup_path: str
) -> list[tuple[M, int, int]]:
    """Return (parent, instance count, labelled count) for each word or article in `parents`.

    `lookup_path` is the ORM lookup from an instance to its parent.
    """
    counts = (
        Instance.objects.filter(**{f"{lookup_path}__in": [parent.pk for parent in parents]})
        .values_list(lookup_path)
        .annotate(total=Count("*"), tagged=Count("state", filter=~Q(state=Instance.State.OPEN)))
    )
    counts_by_parent = {pk: (total, tagged) for pk, total, tagged in counts}
    return [(parent, *counts_by_parent.get(parent.pk, (0, 0))) for parent in parents]
