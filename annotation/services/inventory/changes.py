"""Run an inventory change in one transaction and record its event, or preview it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.text import Truncator

from annotation.core.i18n import make_message as _
from annotation.db.journal import ChangeJournal
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Member, Sense, Word
from annotation.models.inventory import Undo
from annotation.services.collocations.judgements import recompute_entries
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.labels.gold import recompute_gold
from annotation.signals import labels_changed

_is_previewing = ContextVar("previewing", default=False)


@dataclass
class InventoryChange:
    """The description and undo data of one change to a word."""

    summary: str = ""
    effects: list[str] = field(default_factory=list)
    sense_ids: list[int] = field(default_factory=list)
    """The senses whose history lists this change."""
    journal: ChangeJournal = field(default_factory=ChangeJournal)
    affects_labels: bool = False
    relabelled_instance_ids: set[int] = field(default_factory=set)
    """The instances whose labels or gold the change rewrote."""
    undo_record: Undo = field(default_factory=Undo)
    can_be_undone: bool = True

    def set_summary(self, summary: str, *senses: Sense) -> None:
        """Set the change's `summary` and the `senses` that it involves."""
        self.summary, self.sense_ids = summary, [sense.pk for sense in senses]


@contextmanager
def record_change(member: Member, word: Word) -> Iterator[InventoryChange]:
    """Lock `word` in a transaction, and yield an `InventoryChange` to fill in.

    On exit, recompute the affected gold, entries and suggestions, and save the event with its undo
    record. Raises `Refusal` unless `member` can curate the word's project.
    """
    if not member.can_curate or word.project_id != member.project_id:
        raise Refusal(_("Only a curator or an owner can change the inventory."))
    change = InventoryChange()
    with transaction.atomic():
        Word.objects.select_for_update().get(pk=word.pk)
        yield change
        if _is_previewing.get():
            return
        if change.affects_labels:
            recompute_gold(sorted(change.relabelled_instance_ids))
            recompute_entries(word)
            labels_changed.send(None, word_ids=[word.pk])
        if change.summary:
            detail = {
                "summary": change.summary,
                "effects": change.effects,
                "senses": change.sense_ids,
            }
            change.undo_record.event = Event.objects.create(
                project_id=word.project_id,
                member=member,
                word=word,
                action=EventAction.EDIT_INVENTORY,
                detail=detail,
            )
            if change.can_be_undone:
                change.undo_record.steps = change.journal.updates
                change.undo_record.save()
    if change.affects_labels:
        refresh_dictionary_suggestions(member.project, [word.pk])


def preview_change(make_change: Callable[[], InventoryChange]) -> InventoryChange:
    """Call `make_change` and roll it back, so that the previewed effects are the real ones."""
    context = copy_context()
    context.run(_is_previewing.set, True)
    with transaction.atomic():
        change = context.run(make_change)
        transaction.set_rollback(True)
    return change


def format_sense_name(sense: Sense) -> str:
    """Return a message with the number and truncated summary of `sense`."""
    return _(
        "sense {number} ({summary})",
        number=sense.number,
        summary=Truncator(sense.summary).chars(30),
    )


def require_active_senses(*senses: Sense) -> None:
    """Reload `senses`, and raise `Refusal` if any is retired."""
    for sense in senses:
        sense.refresh_from_db()
        if sense.retired:
            raise Refusal(_("{sense} is retired. Restore it first.", sense=sense.source_id))
