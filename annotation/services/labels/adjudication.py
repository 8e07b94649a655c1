"""Curators' decisions on conflicting labels. No decision modifies a member's answer."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.core.i18n import serialise_messages
from annotation.db.bulk import dump_json, insert_rows, iter_chunks
from annotation.db.pagination import list_ids
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Gold, Instance, Member, Word
from annotation.services.labels.gold import recompute_gold
from annotation.services.labels.submission import lock_instance
from annotation.services.labels.validation import validate_answer
from annotation.signals import labels_changed

INSTANCE_CHANGED_MESSAGE = _(
    "This instance changed while you were reading it. Look again, then decide."
)


def get_review_queue(member: Member) -> QuerySet[Instance]:
    """Return the conflicts that `member` may adjudicate (curator) or discuss (annotator)."""
    instances = (
        member.project.instances if member.can_curate else Instance.objects.filter_discussed(member)
    )
    conflicts = instances.filter(project=member.project_id, state=Instance.State.CONFLICT)
    return conflicts.order_by("word", "shuffle_key", "pk")


def list_conflict_ids(member: Member, word_id: int | None = None) -> list[int]:
    """Return the ids in the review queue of `member`, or only those of the word `word_id`."""
    conflicts = get_review_queue(member)
    return list_ids(conflicts.filter(word=word_id) if word_id else conflicts)


def find_instance(member: Member, instance_id: int | None) -> Instance | None:
    """Return the instance `instance_id`, or None unless it is in the project of `member`."""
    return member.project.instances.filter(pk=instance_id).first() if instance_id else None


def count_conflicts(member: Member) -> int:
    """Return the length of the review queue of `member`."""
    return get_review_queue(member).count()


def list_next_conflict_ids(member: Member, instance: Instance | None, limit: int) -> list[int]:
    """Return up to `limit` ids that follow `instance` in the review queue, wrapping around.

    If `instance` is None, starts at the beginning of the queue of `member`.
    """
    ids = get_review_queue(member).values_list("pk", flat=True)
    if instance is None:
        return list(ids[:limit])
    same_word = Q(word=instance.word_id)
    is_not_later = Q(shuffle_key__lt=instance.shuffle_key) | Q(
        shuffle_key=instance.shuffle_key, pk__lte=instance.pk
    )
    later_ids = list(
        ids.filter(word__gte=instance.word_id).exclude(same_word & is_not_later)[:limit]
    )
    if len(later_ids) == limit:
        return later_ids
    return [*later_ids, *ids.exclude(pk__in=[instance.pk, *later_ids])[: limit - len(later_ids)]]


def get_instance_version(instance: Instance) -> int:
    """Return a number that increases whenever the labels or gold of `instance` change."""
    changes = instance.events.exclude(action=EventAction.COMMENT).order_by("pk")
    return changes.values_list("pk", flat=True).last() or 0


@transaction.atomic
def adjudicate_instance(
    member: Member,
    instance_id: int,
    senses: Collection[int],
    special: str = "",
    version: int | None = None,
    operation_id: UUID | None = None,
) -> None:
    """Set the instance's gold to `senses` or to the `special` tag.

    If `version` is given, raises `Refusal` when the instance has changed since that version.
    `operation_id` is stored with the event.
    """
    _require_curator(member)
    instance = lock_instance(member, instance_id)
    _check_version(instance, version)
    answer = validate_answer(instance.word_id, senses, special)
    if not answer.is_present:
        raise Refusal(_("Choose a sense or a special tag."))
    labels = instance.labels.filter(is_check=False)
    authoritative_gold = Gold.objects.filter(pk=instance_id).exclude(source=Gold.Source.LABELS)
    previous_state = {
        "gold": authoritative_gold.values(
            "senses", "special", "source", "reviewed_label_count"
        ).first(),
        "reviewed": list(labels.filter(reviewed=True).values_list("pk", flat=True)),
        "review_reason": instance.review_reason,
    }
    Gold(
        instance=instance,
        **answer._asdict(),
        source=Gold.Source.ADJUDICATED,
        reviewed_label_count=labels.update(reviewed=True),
        updated_at=timezone.now(),
    ).save()
    detail = answer._asdict() | {"before": previous_state}
    _record_decision(member, EventAction.ADJUDICATE, instance, detail, operation_id)
    _finalise_adjudication(instance, review_reason="")


def _check_version(instance: Instance, version: int | None) -> None:
    if version is not None and version != get_instance_version(instance):
        raise Refusal(INSTANCE_CHANGED_MESSAGE)


def _record_decision(
    member: Member,
    action: EventAction,
    instance: Instance,
    detail: object,
    operation_id: UUID | None,
) -> None:
    instance.events.create(
        project_id=member.project_id,
        member=member,
        action=action,
        detail=detail,
        operation=operation_id,
    )


def list_active_adjudications(instance: Instance) -> list[Event]:
    """Return the adjudication events that have not been undone, oldest first.

    Returns none if the instance no longer has adjudicated gold.
    """
    if not Gold.objects.filter(pk=instance.pk, source=Gold.Source.ADJUDICATED).exists():
        return []
    decisions: list[Event] = []
    for event in instance.events.filter(
        action__in=(EventAction.ADJUDICATE, EventAction.UNDO_ADJUDICATION)
    ).order_by("pk"):
        decisions = (
            [*decisions, event] if event.action == EventAction.ADJUDICATE else decisions[:-1]
        )
    return decisions


@transaction.atomic
def undo_adjudication(
    member: Member, instance_id: int, version: int | None = None, operation_id: UUID | None = None
) -> None:
    """Restore the gold, reviewed flags and review reason from before the latest adjudication.

    `version` and `operation_id` are as in `adjudicate_instance`.
    """
    _require_curator(member)
    instance = lock_instance(member, instance_id)
    _check_version(instance, version)
    if not (decisions := list_active_adjudications(instance)):
        raise Refusal(_("There is no decision to undo here."))
    previous_state = decisions[-1].detail["before"]
    Gold.objects.filter(pk=instance_id).delete()
    if gold := previous_state["gold"]:
        answer = validate_answer(instance.word_id, gold["senses"], gold["special"])
        Gold.objects.create(instance=instance, **gold | answer._asdict())
    instance.labels.exclude(pk__in=previous_state["reviewed"]).update(reviewed=False)
    _record_decision(member, EventAction.UNDO_ADJUDICATION, instance, {}, operation_id)
    _finalise_adjudication(instance, previous_state["review_reason"])


def _finalise_adjudication(instance: Instance, review_reason: str) -> None:
    Instance.objects.filter(pk=instance.pk).update(review_reason=review_reason)
    recompute_gold([instance.pk])
    labels_changed.send(None, word_ids=[instance.word_id])


@transaction.atomic
def request_review(member: Member, instance_id: int, reason: str) -> None:
    """Put an instance in the review queue. Its gold is kept, and scored, until adjudication.

    Excluding disputed gold would inflate every score, because the disputed instances are those that
    methods get wrong.
    """
    request_reviews(member, [lock_instance(member, instance_id).pk], reason.strip())


def get_instances_under_review(word: Word) -> QuerySet[Instance]:
    """Return the instances of `word` for which a curator has requested a review."""
    return word.instances.filter(state=Instance.State.CONFLICT).exclude(review_reason="")


def request_reviews(member: Member, instance_ids: Iterable[int], reason: str) -> None:
    """Put the instances in the review queue, with `reason` or a default message."""
    _set_review_reason(
        member, instance_ids, EventAction.REQUEST_REVIEW, reason or _("Sent back for review.")
    )


def cancel_review_requests(member: Member, instance_ids: Iterable[int]) -> None:
    """Clear the review reason of the instances, and recompute their state."""
    _set_review_reason(member, instance_ids, EventAction.CANCEL_REVIEW, "")


@transaction.atomic
def _set_review_reason(
    member: Member, instance_ids: Iterable[int], action: EventAction, reason: str
) -> None:
    _require_curator(member)
    for chunk in iter_chunks(instance_ids):
        instances = Instance.objects.filter(pk__in=chunk).exclude(review_reason=reason)
        locked_rows = instances.select_for_update().order_by("pk").values_list("pk", "project")
        ids = [pk for pk, project in locked_rows if project == member.project_id]
        Instance.objects.filter(pk__in=ids).update(review_reason=reason)
        rows = ((pk, dump_json({"reason": serialise_messages(reason)})) for pk in ids)
        insert_rows(
            Event, "instance detail", rows, project=member.project, member=member, action=action
        )
        recompute_gold(ids)


def _require_curator(member: Member) -> None:
    if not member.can_curate:
        raise Refusal(_("Only a curator or an owner can do that."))
