"""Inventory changes that do not affect labels or gold."""

from typing import Any

from django.db import transaction

from annotation.core.i18n import make_message as _
from annotation.core.i18n import prefix_message
from annotation.db.journal import RowUpdate
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Member, Sense, Word
from annotation.services.inventory.changes import (
    InventoryChange,
    format_sense_name,
    record_change,
    require_active_senses,
)
from annotation.services.inventory.hierarchy import check_parent
from annotation.text.model import fold_lemma

_FIELD_TITLES = {
    "source_id": _("Id"),
    "gloss": _("Gloss"),
    "synonyms": _("Synonyms"),
    "examples": _("Examples"),
}


def add_word(member: Member, lemma: str, pos: str) -> Word:
    """Return the project's word for `lemma` and `pos`, creating it if there is none."""
    if not fold_lemma(lemma):
        raise Refusal(_("A word needs a lemma."))
    with acquire_project_lock(member.project.name), transaction.atomic():
        same_lemma = member.project.words.filter(key=fold_lemma(lemma))
        # A word without a part of speech already matches every part of speech.
        word = same_lemma.filter(pos__in=(pos, "")).order_by("-pos").first()
        if word is None:
            word = member.project.words.create(lemma=lemma.strip(), key=fold_lemma(lemma), pos=pos)
    return word


def set_guidelines(member: Member, word: Word, guidelines: str) -> InventoryChange:
    """Replace the annotation guidelines of `word`, as one undoable change."""
    with record_change(member, word) as change:
        if change.journal.update_rows(Word.objects.filter(pk=word.pk), guidelines=guidelines):
            change.set_summary(_("Change the guidelines"))
    return change


def create_sense(word: Word, source_id: str = "", **description: Any) -> Sense:
    """Create a sense of `word` with the next number, without recording an event.

    `source_id` defaults to the first unused id of the form lemma.N. `description` may have a
    `parent`.
    """
    if parent := description.get("parent"):
        check_parent(word, parent)
    existing_source_ids = set(word.senses.values_list("source_id", flat=True))
    if source_id in existing_source_ids:
        raise Refusal(
            _(
                '{lemma} already has a sense with the id "{source_id}".',
                lemma=word.lemma,
                source_id=source_id,
            )
        )
    number = len(existing_source_ids) + 1
    candidate_ids = (f"{word.lemma}.{n}" for n in range(number, 2 * number))
    source_id = source_id or next(
        candidate_id for candidate_id in candidate_ids if candidate_id not in existing_source_ids
    )
    return word.senses.create(source_id=source_id, number=number, **description)


def add_sense(member: Member, word: Word, **description: Any) -> InventoryChange:
    """Add a sense with the fields in `description` to `word`, as one undoable change."""
    with record_change(member, word) as change:
        sense = create_sense(word, **description)
        change.set_summary(_("Add {sense}", sense=format_sense_name(sense)), sense)
        change.undo_record.added = sense
    return change


def edit_sense(
    member: Member, sense: Sense, source_id: str = "", **description: Any
) -> InventoryChange:
    """Update `source_id` and the fields in `description` of `sense`, as one undoable change."""
    source_id = source_id or sense.source_id
    with record_change(member, sense.word) as change:
        if sense.word.senses.filter(source_id=source_id).exclude(pk=sense.pk).exists():
            raise Refusal(
                _(
                    '{lemma} already has a sense with the id "{source_id}".',
                    lemma=sense.word.lemma,
                    source_id=source_id,
                )
            )
        queryset = Sense.objects.filter(pk=sense.pk)
        if change.journal.update_rows(queryset, source_id=source_id, **description):
            change.set_summary(_("Edit {sense}", sense=format_sense_name(sense)), sense)
            change.effects = [_format_field_change(update) for update in change.journal.updates]
            change.journal.update_rows(queryset, listed=True)
    return change


def _format_field_change(update: RowUpdate) -> str:
    [name] = update.after
    before, after = (
        " | ".join(value) if isinstance(value, list) else value
        for value in (update.before[name], update.after[name])
    )
    return prefix_message(_FIELD_TITLES.get(name, name), f"“{before}” → “{after}”")


def move_sense(member: Member, sense: Sense, upwards: bool) -> InventoryChange:
    """Swap the number of `sense` with that of the previous (`upwards`) or next active sibling.

    The number determines a sense's shortcut key and colour.
    """
    with record_change(member, sense.word) as change:
        require_active_senses(sense)
        active_senses = sense.word.senses.filter(retired=False, parent=sense.parent)
        above = active_senses.filter(number__lt=sense.number)
        below = active_senses.filter(number__gt=sense.number)
        if other := above.last() if upwards else below.first():
            change.journal.update_rows(Sense.objects.filter(pk=sense.pk), number=other.number)
            change.journal.update_rows(Sense.objects.filter(pk=other.pk), number=sense.number)
            change.set_summary(
                _(
                    "Swap {sense} with {other}",
                    sense=format_sense_name(sense),
                    other=format_sense_name(other),
                ),
                sense,
                other,
            )
    return change
