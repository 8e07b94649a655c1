"""Apply the entry editor's changes to the inventory, each as an undoable inventory change."""

from typing import Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member, Sense, Word
from annotation.services.inventory.changes import record_change
from annotation.services.inventory.editing import add_sense, edit_sense
from annotation.services.inventory.hierarchy import set_parent
from annotation.text.sense_tree import list_depth_first

_MAX_SENSE_ID_LENGTH = 500
_COLUMNS_BY_FIELD = {
    "definition": "gloss",
    "synonyms": "synonyms",
    "inventory_examples": "examples",
}


class SenseEditor:
    """Edits the senses of `word`, which it addresses by source id."""

    def __init__(self, member: Member, word: Word) -> None:
        self._member, self._word = member, word

    def get_sense(self, source_id: str) -> Sense:
        sense = self._word.senses.filter(source_id=source_id).first()
        if sense is None or sense.retired:
            raise Refusal(_("{sense} is retired. Restore it first.", sense=source_id))
        return sense

    def update_sense(self, source_id: str, values: dict[str, Any]) -> Sense:
        """Apply the `EntrySense` fields and the `parent` in `values`. Adds a missing sense."""
        columns = {
            column: values[name] for name, column in _COLUMNS_BY_FIELD.items() if name in values
        }
        parent = self.get_sense(values["parent"]) if values.get("parent") else None
        if not self._word.senses.filter(source_id=source_id).exists():
            if len(source_id) > _MAX_SENSE_ID_LENGTH:
                raise Refusal(_("A sense id has up to {n} characters.", n=_MAX_SENSE_ID_LENGTH))
            add_sense(self._member, self._word, source_id=source_id, parent=parent, **columns)
            return self.get_sense(source_id)
        sense = self.get_sense(source_id)
        if columns:
            edit_sense(self._member, sense, **columns)
        if "parent" in values:
            set_parent(self._member, sense, parent)
        return sense

    def set_order(self, source_ids: list[str]) -> None:
        """Number the senses in the order of `source_ids`, unless they are already listed in it.

        A number is also a shortcut key, so adding a subsense does not renumber the other senses.
        """
        senses = list(self._word.senses.filter(retired=False))
        ranks = {source_id: rank for rank, source_id in enumerate(source_ids)}
        ordered = sorted(senses, key=lambda sense: ranks.get(sense.source_id, len(ranks)))
        old_tree, new_tree = (
            list_depth_first({sense.pk: sense.parent_id for sense in order})
            for order in (senses, ordered)
        )
        if old_tree == new_tree:
            return
        with record_change(self._member, self._word) as change:
            for (pk, __), previous in zip(new_tree, senses, strict=True):
                change.journal.update_rows(Sense.objects.filter(pk=pk), number=previous.number)
            change.set_summary(_("Reorder the senses"), *senses)
