"""Select gold instances as visible examples or as hidden check items, never as both."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import (
    FETCH_RAISE,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.functions import Cast, Concat
from django.db.models.lookups import Exact

from annotation.models import Gold, Instance, Label, Member, Project, Sense

_EXAMPLES_PER_SENSE = 2
_IS_RESERVED_FOR_EXAMPLES = Exact(F("shuffle_key") % 4, 0)
"""While check items are enabled, annotators' examples come from this quarter of trusted gold."""


def _get_trusted_gold(project: Project) -> QuerySet[Instance]:
    """Return unplanned instances whose gold was imported, adjudicated or labelled by a curator."""
    curator_labels = Label.objects.filter(
        instance=OuterRef("pk"), member__role__gte=Member.Role.CURATOR
    )
    is_imported = Q(gold__source__in=[Gold.Source.IMPORTED, Gold.Source.MODEL])
    return project.instances.filter(
        is_imported | Exists(curator_labels) | Q(gold__source=Gold.Source.ADJUDICATED),
        state=Instance.State.GOLD,
        planned=False,
    )


def get_check_pool(project: Project) -> QuerySet[Instance]:
    """Return the gold instances that may be assigned as hidden check items."""
    return (
        _get_trusted_gold(project)
        .exclude(_IS_RESERVED_FOR_EXAMPLES)
        .exclude(gold__source=Gold.Source.MODEL)
    )


def _get_example_pool(member: Member) -> QuerySet[Instance]:
    project = member.project
    if not member.is_blind:
        return project.instances.filter(state=Instance.State.GOLD)
    if not project.labels_required:
        # Without a plan, any instance that the annotator has not labelled may be assigned to them.
        return project.instances.none()
    return (
        _get_trusted_gold(project).filter(_IS_RESERVED_FOR_EXAMPLES)
        if project.check_every
        else _get_trusted_gold(project)
    )


def get_gold_examples(member: Member, word_ids: Collection[int]) -> dict[int, list[Instance]]:
    """Return a few non-test gold instances for each sense of `word_ids`, by sense id."""
    example_id_rows = _fetch_example_ids(member, list(word_ids)) if word_ids else []
    ids = [pk for row in example_id_rows for pk in row if pk]
    examples = defaultdict(list)
    for instance in _fetch_instances_with_gold(ids) if ids else ():
        examples[instance.gold.senses[0]].append(instance)
    return examples


def _fetch_example_ids(member: Member, word_ids: list[int]) -> Iterable[tuple[int | None, ...]]:
    """Select the first gold instances per sense by index, so cost is independent of frequency."""
    pool = _get_example_pool(member).exclude(split="test").filter(pk=OuterRef("pk"))
    packed_sense = Concat(
        Value("|"), Cast(OuterRef("pk"), TextField()), Value("|"), output_field=TextField()
    )
    gold = Gold.objects.filter(Exists(pool), senses=packed_sense).order_by("pk").values("pk")
    example_subqueries = (Subquery(gold[n : n + 1]) for n in range(_EXAMPLES_PER_SENSE))
    return Sense.objects.filter(word__in=word_ids).order_by().values_list(*example_subqueries)


def _fetch_instances_with_gold(ids: list[int]) -> QuerySet[Instance]:
    instances = Instance.objects.filter(pk__in=ids).select_related("sentence", "gold")
    return instances.fetch_mode(FETCH_RAISE).order_by("shuffle_key")
