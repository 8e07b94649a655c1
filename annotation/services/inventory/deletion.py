"""Delete a sense when the change that added it is undone."""

from datetime import datetime

from django.db.models import F, Q

from annotation.core.i18n import make_message as _
from annotation.db.journal import parse_updates
from annotation.errors import Refusal
from annotation.models import Entry, Sense
from annotation.models.collocations import Judgement
from annotation.models.fields import pack_senses
from annotation.models.imports import ImportStep
from annotation.models.labels import BlindLabel
from annotation.services.inventory.changes import InventoryChange
from annotation.services.inventory.hierarchy import move_subsenses
from annotation.services.inventory.restructuring import (
    find_instances_with_sense,
    move_sense_references,
)
from annotation.services.inventory.sense_details import has_sense_detail


def delete_added_sense(
    change: InventoryChange, sense: Sense, split_from: Sense | None, added_at: datetime
) -> None:
    """Delete `sense`, which frees its id and its number.

    Its labels, gold and entries move to `split_from`. Without that, raises `Refusal` if it has any.
    A sense that a stored run or an import's journal references is retired instead.
    """
    # Labels have no foreign key to a sense, so block new ones until the deletion is committed.
    list(sense.word.instances.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    if split_from:
        move_sense_references(change, sense, split_from)
        Entry.objects.filter(sense=sense).update(sense=split_from)
    elif _is_in_use(sense):
        raise Refusal(
            _("{added} is in use by now. Merge or retire it instead.", added=sense.source_id)
        )
    move_subsenses(change.journal, sense)
    if _is_in_stored_run(sense) or _is_in_import_journal(sense, added_at):
        Sense.objects.filter(pk=sense.pk).update(retired=True)
        change.effects.append(
            _(
                "{sense} is kept as a retired sense, because a run or an import refers to it.",
                sense=sense.source_id,
            )
        )
        return
    _replace_in_blind_labels(sense, split_from)
    sense.word.senses.filter(number__gt=sense.number).update(number=F("number") - 1)
    Sense.objects.filter(pk=sense.pk).delete()


def _replace_in_blind_labels(sense: Sense, replacement: Sense | None) -> None:
    """Replace `sense` in each `BlindLabel`, or remove it if `replacement` is None."""
    blind_labels = BlindLabel.objects.filter(
        word=sense.word_id, senses__contains=pack_senses([sense.pk])
    )
    added_ids = {replacement.pk} if replacement else set()
    for pk, sense_ids in list(blind_labels.values_list("pk", "senses")):
        new_ids = sorted((set(sense_ids) - {sense.pk}) | added_ids)
        BlindLabel.objects.filter(pk=pk).update(senses=new_ids)


def _is_in_use(sense: Sense) -> bool:
    return (
        bool(find_instances_with_sense(sense))
        or Entry.objects.filter(sense=sense).exists()
        or has_sense_detail(sense)
        or Judgement.objects.filter(sense=sense).exists()
    )


def _is_in_stored_run(sense: Sense) -> bool:
    return sense.word.instances.filter(
        Q(predictions__sense=sense) | Q(predictions__gold__contains=pack_senses([sense.pk]))
    ).exists()


def _is_in_import_journal(sense: Sense, added_at: datetime) -> bool:
    """Return whether undoing an import made after `added_at` would restore a use of `sense`."""
    steps = ImportStep.objects.filter(
        source_import__project=sense.word.project_id, source_import__created_at__gte=added_at
    )
    return any(
        sense.pk in update.before.get("senses", ())
        or sense.pk in (update.before.get("sense_id"), update.before.get("parent_id"))
        for journal in steps.values_list("journal", flat=True).iterator(chunk_size=10)
        for update in parse_updates(journal.get("changed", []))
    )
