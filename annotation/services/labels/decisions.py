"""Apply the adjudications and undos that a curator's browser has queued."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.db import transaction

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal, capture_error
from annotation.models import Event, Member
from annotation.services.labels import adjudication
from annotation.services.labels.submission import lock_instance


@dataclass(frozen=True)
class Decision:
    """An adjudication or, with `undo`, the undo of the curator's own latest adjudication."""

    id: UUID
    """Idempotency key: a decision whose id is already in the history is ignored."""
    instance: int
    version: int | None = None
    """The version of the instance that the curator saw. None skips the check for changes."""
    previous: UUID | None = None
    """The id of an earlier decision, whose resulting version replaces `version`."""
    undo: bool = False
    senses: Collection[int] = ()
    special: str = ""


def save_decisions(member: Member, decisions: Sequence[Decision]) -> list[Refusal | None]:
    """Apply `decisions` in order. Returns for each its `Refusal`, or None if it was accepted."""
    return [capture_error(partial(_save_decision, member), decision) for decision in decisions]


@transaction.atomic
def _save_decision(member: Member, decision: Decision) -> None:
    instance = lock_instance(member, decision.instance)
    if Event.objects.filter(operation=decision.id).exists():
        return
    version = decision.version
    if decision.previous:
        previous_event = instance.events.filter(operation=decision.previous).first()
        if previous_event is None:
            raise Refusal(adjudication.INSTANCE_CHANGED_MESSAGE)
        version = previous_event.pk
    if not decision.undo:
        adjudication.adjudicate_instance(
            member, instance.pk, decision.senses, decision.special, version, decision.id
        )
        return
    adjudications = adjudication.list_active_adjudications(instance)
    if adjudications and adjudications[-1].member_id != member.pk:
        raise Refusal(_("Another curator has decided this instance since."))
    adjudication.undo_adjudication(member, instance.pk, version, decision.id)
