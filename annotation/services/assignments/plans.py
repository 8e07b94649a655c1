"""Annotation plans: which instances the team labels, and how many labels each needs.

A plan may cover a million instances, so it is written in short transactions. Each recomputes the
gold of its instances, and repeating a call completes an interrupted plan.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks, write_in_batches
from annotation.db.locks import acquire_named_lock
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Gold, Instance, Label, Member, Project
from annotation.models.querysets import filter_with_exists
from annotation.services.corpus.word_queries import get_words_by_lemma
from annotation.services.counters import count_instances
from annotation.services.labels.gold import recompute_gold
from annotation.services.labels.submission import record_event
from annotation.signals import labels_changed

OPEN = Instance.State.OPEN
_WORD_BATCH_SIZE = 500
_HAS_LABELS = Exists(Label.objects.filter(instance=OuterRef("pk")))
_HAS_CURATOR_LABEL = Exists(
    Label.objects.filter(instance=OuterRef("pk"), member__role__gte=Member.Role.CURATOR)
)


class PlanSummary(NamedTuple):
    """The number of planned instances, of their words, and of reopened instances."""

    instances: int
    words: int
    reopened: int


class PlanStatus(NamedTuple):
    """The number of instances in the current plan, and how many of them still need labels."""

    instance_count: int
    open_count: int


class _PlanSelection(NamedTuple):
    added_ids: Sequence[int]
    removed_ids: Sequence[int]
    instance_count: int
    word_count: int


class _PlanCandidate(NamedTuple):
    pk: int
    planned: bool
    required: int
    is_selected: bool


def create_plan(
    owner: Member,
    lemmas: Sequence[str],
    sample: int | None,
    annotators: int,
    include_tagged: bool = False,
) -> PlanSummary:
    """Plan `sample` instances per word of `lemmas`, each to be labelled by `annotators` members.

    Empty `lemmas` selects all words; other words keep their samples. Planned instances that already
    have a label stay in the sample, and the remainder are chosen by shuffle key.
    """
    project = owner.project
    with acquire_named_lock("plan", project.pk):
        project.refresh_from_db(fields=["labels_required"])
        selection = _select_instances(project, lemmas, sample, annotators, include_tagged)
        detail = {"lemmas": lemmas, "sample": sample, "annotators": annotators}
        # Instances that are no longer open keep the label count that they were decided under.
        _set_labels_required(
            owner,
            annotators,
            ~Q(state=OPEN),
            lambda: record_event(owner, EventAction.START_PLAN, None, detail),
        )
        _update_instances(project, selection.removed_ids, planned=False, required=0)
        reopened_count = _update_instances(
            project, sorted(selection.added_ids), planned=True, required=annotators
        )
        _recompute_unplanned_instances(project)
    return PlanSummary(selection.instance_count, selection.word_count, max(reopened_count, 0))


def preview_plan(
    project: Project,
    lemmas: Sequence[str],
    sample: int | None,
    annotators: int,
    include_tagged: bool = False,
) -> tuple[int, int]:
    """Return the instance count and the word count that `create_plan` would plan."""
    selection = _select_instances(project, lemmas, sample, annotators, include_tagged)
    return selection.instance_count, selection.word_count


def _select_instances(
    project: Project,
    lemmas: Sequence[str],
    sample: int | None,
    annotators: int,
    include_tagged: bool,
) -> _PlanSelection:
    """Draw the sample of `create_plan`, or raise `Refusal` if it is empty."""
    word_ids = [word.pk for word in get_words_by_lemma(project, lemmas)]
    added_ids, removed_ids = array("q"), array("q")
    instance_count = word_count = 0
    for candidates in _iter_candidates_by_word(
        word_ids or _fetch_id_array(project.words.all()), sample, include_tagged
    ):
        instance_count = instance_count + sum(candidate.is_selected for candidate in candidates)
        word_count = word_count + 1
        for pk, planned, required, is_selected in candidates:
            if not is_selected and planned:
                removed_ids.append(pk)
            elif is_selected and (not planned or required != annotators):
                added_ids.append(pk)
    if not instance_count:
        raise Refusal(_("These words have no instances left to hand out. Find instances first."))
    return _PlanSelection(added_ids, removed_ids, instance_count, word_count)


def _iter_candidates_by_word(
    word_ids: Iterable[int], sample: int | None, include_tagged: bool
) -> Iterator[list[_PlanCandidate]]:
    """Yield the eligible instances of each word that has any, with the sample marked."""
    eligible = Q(planned=True) | Q(state=OPEN)
    if include_tagged:
        eligible |= Q(gold__source=Gold.Source.LABELS) | Q(gold__isnull=True)
    for ids in iter_chunks(word_ids, _WORD_BATCH_SIZE):
        rows = Instance.objects.filter(eligible, word__in=ids).order_by("word", "shuffle_key")
        columns = ("word", "pk", "planned", "required", Q(planned=True) & _HAS_LABELS)
        for __, word_rows in groupby(rows.values_list(*columns), itemgetter(0)):
            ranked = sorted(word_rows, key=lambda row: (not row[4], not row[2]))
            yield [
                _PlanCandidate(pk, planned, required, sample is None or has_labels or rank < sample)
                for rank, (_, pk, planned, required, has_labels) in enumerate(ranked)
            ]


def end_plan(owner: Member) -> None:
    """Offer all open instances again. A partly labelled instance keeps its required count.

    The event lists the planned instances, for `resume_plan`. Does nothing if there is no plan.
    """

    def release_instances(ids: list[int]) -> None:
        instances = Instance.objects.filter(pk__in=ids)
        instances.exclude(_HAS_LABELS).update(required=0)
        instances.update(planned=False)

    project = owner.project
    with acquire_named_lock("plan", project.pk):
        project.refresh_from_db(fields=["labels_required"])
        if not project.labels_required:
            return
        planned_ids = sorted(_fetch_id_array(project.instances.filter(planned=True)))
        detail = {"instance_ids": planned_ids, "annotators": project.labels_required}
        write_in_batches(planned_ids, release_instances)
        _recompute_unplanned_instances(project)
        _set_labels_required(
            owner, 0, Q(), lambda: record_event(owner, EventAction.END_PLAN, None, detail)
        )


def resume_plan(owner: Member) -> None:
    """Undo `end_plan`. Gold that was made in between is kept.

    Raises `Refusal` unless `can_resume_plan` is true.
    """

    def restore_instances(ids: list[int]) -> None:
        instances = filter_with_exists(project.instances.all(), pk__in=ids)
        instances.filter(required=0).update(required=detail["annotators"])
        instances.update(planned=True)

    project = owner.project
    with acquire_named_lock("plan", project.pk):
        project.refresh_from_db(fields=["labels_required"])
        if not can_resume_plan(project):
            raise Refusal(_("There is no ended plan to resume."))
        detail = _get_latest_event(project, EventAction.END_PLAN).get().detail
        settings = get_plan_settings(project)
        _set_labels_required(
            owner,
            detail["annotators"],
            ~Q(state=OPEN),
            lambda: record_event(owner, EventAction.START_PLAN, None, settings),
        )
        write_in_batches(detail["instance_ids"], restore_instances)


def can_resume_plan(project: Project) -> bool:
    """Return whether `project` has no plan, and its last plan recorded its instances on ending."""
    if project.labels_required:
        return False
    event_ids = _get_latest_event(project, EventAction.END_PLAN).values("pk")
    return Event.objects.filter(pk__in=event_ids, detail__has_key="instance_ids").exists()


def get_plan_settings(project: Project) -> dict[str, Any]:
    """Return the `lemmas`, `sample` and `annotators` that `create_plan` last received, or {}."""
    event = _get_latest_event(project, EventAction.START_PLAN).first()
    return event.detail if event else {}


def get_plan_status(project: Project) -> PlanStatus:
    """Count the planned instances of `project`, from the counters."""
    return PlanStatus(
        count_instances(project, planned=True), count_instances(project, planned=True, state=OPEN)
    )


def count_partly_labelled_instances(project: Project) -> int:
    """Count the planned instances that have some, but not all, of their labels."""
    return project.instances.filter(_HAS_LABELS, planned=True, state=OPEN).count()


def _get_latest_event(project: Project, action: EventAction) -> QuerySet[Event]:
    return project.events.filter(action=action).order_by("-pk")[:1]


def _recompute_unplanned_instances(project: Project) -> None:
    instances = _get_instances_with_default_count(project).filter(state=OPEN)
    _update_instances(project, _fetch_id_array(instances))


def _fetch_id_array(rows: QuerySet[Any]) -> Sequence[int]:
    return array("q", rows.values_list("pk", flat=True).iterator())


def _get_instances_with_default_count(
    project: Project, after_label_id: int = 0
) -> QuerySet[Instance]:
    """Return the labelled instances that inherit their required label count from `project`."""
    labels = Label.objects.filter(member__in=project.members.values("pk"), pk__gt=after_label_id)
    return Instance.objects.filter(pk__in=labels.values("instance"), required=0)


def _set_labels_required(
    owner: Member, annotators: int, pin_condition: Q, record_change: Callable[[], None]
) -> None:
    """Set the project's required label count to `annotators`.

    Labelled instances that match `pin_condition` keep the previous count, which is 1 for a
    curator's label outside the plan. `record_change` is called in the same transaction.
    """
    project = owner.project
    previous_count = project.labels_required or 1

    def store_previous_count(ids: Iterable[int]) -> None:
        instances = Instance.objects.filter(pin_condition, pk__in=ids, required=0)
        instances.filter(_HAS_CURATOR_LABEL, planned=False).update(required=1)
        instances.update(required=previous_count)

    last_label_id = Label.objects.aggregate(last=Max("pk"))["last"] or 0
    write_in_batches(
        _fetch_id_array(_get_instances_with_default_count(project).filter(pin_condition)),
        store_previous_count,
    )
    with transaction.atomic():
        store_previous_count(
            list(_fetch_id_array(_get_instances_with_default_count(project, last_label_id)))
        )
        project.labels_required = annotators
        project.save(update_fields=["labels_required"])
        record_change()


def _update_instances(project: Project, instance_ids: Iterable[int], **values: object) -> int:
    """Set `values` on the instances and recompute gold. Return the net increase in open ones."""
    opened_count = 0

    def write_batch(ids: list[int]) -> None:
        nonlocal opened_count
        instances = Instance.objects.filter(pk__in=ids)
        if values:
            instances.update(**values)
        labelled = (
            instances.filter(_HAS_LABELS).select_for_update().values_list("pk", "word", "state")
        )
        before = set(labelled)
        recompute_gold(pk for pk, _, _ in before)
        after = set(labelled.all())
        opened_count += sum(row[2] == OPEN for row in after) - sum(row[2] == OPEN for row in before)
        if changed_word_ids := sorted({word for _, word, _ in after - before}):
            labels_changed.send(None, word_ids=changed_word_ids)

    write_in_batches(instance_ids, write_batch)
    return opened_count
