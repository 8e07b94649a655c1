"""Validate and store an imported hierarchy: an inventory's `parent` column, or a sense map."""

from collections.abc import Mapping

from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.formats.records import InventoryEntry
from annotation.models import Sense
from annotation.models.inventory import SenseMap
from annotation.services.importing.context import ImportContext
from annotation.services.importing.lexicon import ImportLexicon, LexiconWord
from annotation.text import model as text
from annotation.text.sense_tree import MAX_DEPTH, format_cycle_error, list_ancestors


def check_parent_chain(entry: InventoryEntry, senses: Mapping[str, text.Sense]) -> None:
    """Raise `Refusal` unless the parents of `entry` lead to a main sense among `senses`."""
    sense = entry.sense
    for __ in range(MAX_DEPTH):
        if sense.parent not in senses:
            raise Refusal(
                _(
                    '"parent" is "{parent}", but the file lists no such sense of "{word}".',
                    parent=sense.parent,
                    word=entry.word.lemma,
                )
            )
        if not (sense := senses[sense.parent]).parent:
            return
    raise Refusal(format_cycle_error(entry.sense.id))


def store_parents(
    context: ImportContext,
    lexicon: ImportLexicon,
    words: list[tuple[LexiconWord, dict[str, text.Sense]]],
) -> None:
    """Give the listed senses of each of `words` the file's hierarchy. `lexicon` must be saved.

    A retired or merged parent is replaced by its nearest active ancestor.
    """
    parent_ids: dict[int, int | None] = {}
    for word, senses in words:
        ids = {name: lexicon.saved_sense_ids.get(pk, pk) for name, pk in word.senses.items()}
        inactive_ids = word.retired_sense_ids | word.merged_into.keys()
        parents = {name: sense.parent for name, sense in senses.items()}
        for name in senses:
            ancestor_ids = (ids[ancestor] for ancestor in list_ancestors(parents, name))
            parent_ids[ids[name]] = next(
                (pk for pk in ancestor_ids if pk not in inactive_ids), None
            )
    context.journal.snapshot_rows(Sense, parent_ids)
    for chunk in iter_chunks(parent_ids, 500):
        for pk, stored_id in list(Sense.objects.filter(pk__in=chunk).values_list("pk", "parent")):
            if stored_id != parent_ids[pk]:
                Sense.objects.filter(pk=pk).update(parent=parent_ids[pk])


def store_sense_map(context: ImportContext, coarse_ids: dict[str, str]) -> None:
    """Store the sense map `coarse_ids`, unless it is the project's latest one."""
    project = context.project
    latest = SenseMap.objects.filter(project=project.pk).order_by("pk").last()
    if latest and latest.coarse_ids == coarse_ids:
        return
    sense_map = SenseMap(
        project=project, source_import=context.source_import, coarse_ids=coarse_ids
    )
    context.make_step_writer(SenseMap.objects.bulk_create)([sense_map])
    context.report.added["sense mapping"] += len(coarse_ids)
