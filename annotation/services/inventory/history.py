"""List the inventory changes of a word, and undo them in reverse order."""

from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.journal import RowUpdate, parse_updates, revert_steps
from annotation.db.pagination import list_ids
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Member, Sense, Word
from annotation.models.inventory import Undo
from annotation.services.inventory.changes import InventoryChange, record_change
from annotation.services.inventory.deletion import delete_added_sense
from annotation.services.labels.adjudication import (
    cancel_review_requests,
    get_instances_under_review,
)


def get_word_changes(word: Word) -> QuerySet[Event]:
    """Return the inventory events of `word`, newest first."""
    return (
        word.events.filter(action=EventAction.EDIT_INVENTORY)
        .select_related("member")
        .order_by("-pk")
    )


def list_sense_changes(sense: Sense) -> list[Event]:
    """Return the inventory events that involve `sense`, newest first."""
    return [event for event in get_word_changes(sense.word) if sense.pk in event.detail["senses"]]


def get_undoable_event(word: Word) -> Event | None:
    """Return the latest change to `word` that has not been undone, or None."""
    return get_word_changes(word).filter(undo__isnull=False).first()


def undo_change(member: Member, word: Word, event_id: int) -> InventoryChange:
    """Undo the change `event_id`. Raises `Refusal` unless it is the latest one of `word`."""
    with record_change(member, word) as change:
        event = get_undoable_event(word)
        if event is None or event.pk != event_id:
            raise Refusal(_("That is no longer the latest change to this word."))
        undo_record = Undo.objects.get(event=event)
        updates = parse_updates(undo_record.steps)
        _check_source_ids_available(word, updates)
        change.relabelled_instance_ids = revert_steps(updates, event.created_at)
        if undo_record.review_reason:
            instances_in_review = get_instances_under_review(word).filter(
                review_reason=undo_record.review_reason
            )
            cancel_review_requests(member, list_ids(instances_in_review))
        if undo_record.added:
            delete_added_sense(change, undo_record.added, undo_record.split_from, event.created_at)
        undo_record.delete()
        change.summary = _("Undo: {summary}", summary=event.detail["summary"])
        change.sense_ids = event.detail["senses"]
        change.affects_labels, change.can_be_undone = True, False
    return change


def _check_source_ids_available(word: Word, updates: list[RowUpdate]) -> None:
    for update in updates:
        source_id = update.before.get("source_id")
        if source_id and word.senses.filter(source_id=source_id).exists():
            raise Refusal(_('Another sense has taken the id "{id}" since.', id=source_id))
