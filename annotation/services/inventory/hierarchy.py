"""Maintain `Sense.parent`: an active sense of the same word, with no cycle."""

from annotation.core.i18n import make_message as _
from annotation.db.journal import ChangeJournal
from annotation.errors import Refusal
from annotation.models import Member, Sense, Word
from annotation.services.inventory.changes import (
    InventoryChange,
    format_sense_name,
    record_change,
    require_active_senses,
)
from annotation.text.sense_tree import MAX_DEPTH, list_ancestors, list_depth_first


def set_parent(member: Member, sense: Sense, parent: Sense | None) -> InventoryChange:
    """Make `sense` a subsense of `parent`, or a main sense, as one undoable change."""
    with record_change(member, sense.word) as change:
        require_active_senses(sense)
        if parent:
            check_parent(sense.word, parent, sense)
        queryset = Sense.objects.filter(pk=sense.pk)
        if change.journal.update_rows(queryset, parent_id=parent and parent.pk):
            name = format_sense_name(sense)
            if parent:
                summary = _(
                    "Make {sense} a subsense of {parent}",
                    sense=name,
                    parent=format_sense_name(parent),
                )
                change.set_summary(summary, sense, parent)
            else:
                change.set_summary(_("Make {sense} a main sense", sense=name), sense)
    return change


def check_parent(word: Word, parent: Sense, sense: Sense | None = None) -> None:
    """Raise `Refusal` unless `sense`, or a new sense of `word`, may be a subsense of `parent`."""
    require_active_senses(parent)
    sense_id = sense.pk if sense else -1
    parents = _load_parents(word) | {sense_id: parent.pk}
    if parent.word_id != word.pk or sense_id in list_ancestors(parents, sense_id):
        raise Refusal(
            _("The parent must be another sense of the same word, and not one of its subsenses.")
        )
    if any(depth > MAX_DEPTH for __, depth in list_depth_first(parents)):
        raise Refusal(_("Subsenses can be nested up to {n} levels deep.", n=MAX_DEPTH))


def move_subsenses(journal: ChangeJournal, sense: Sense, into: Sense | None = None) -> None:
    """Move the subsenses of `sense`, which is being retired, under `into` or else up one level."""
    parents = _load_parents(sense.word)
    if into and sense.pk in list_ancestors(parents, into.pk):
        journal.update_rows(Sense.objects.filter(pk=into.pk), parent_id=parents[sense.pk])
    journal.update_rows(sense.subsenses.all(), parent_id=into.pk if into else parents[sense.pk])


def _load_parents(word: Word) -> dict[int, int | None]:
    return dict(word.senses.values_list("pk", "parent"))
