"""Merge, split, retire and restore senses, updating labels, gold and dictionary entries."""

from collections import defaultdict
from typing import Any

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal
from annotation.models import Entry, Gold, Instance, Label, Member, Sense
from annotation.models.collocations import Judgement
from annotation.models.fields import SenseIds, pack_senses
from annotation.services.inventory.changes import (
    InventoryChange,
    format_sense_name,
    record_change,
    require_active_senses,
)
from annotation.services.inventory.editing import create_sense
from annotation.services.inventory.hierarchy import move_subsenses
from annotation.services.inventory.sense_details import copy_sense_detail
from annotation.services.labels.adjudication import get_instances_under_review, request_reviews


def merge_sense(member: Member, sense: Sense, into: Sense) -> InventoryChange:
    """Merge `sense` into the sense `into` of the same word, as one undoable change."""
    if into.word_id != sense.word_id or into.pk == sense.pk:
        raise Refusal(_("A sense merges into another sense of the same word."))
    with record_change(member, sense.word) as change:
        require_active_senses(sense, into)
        change.set_summary(
            _(
                "Merge {sense} into {into}",
                sense=format_sense_name(sense),
                into=format_sense_name(into),
            ),
            sense,
            into,
        )
        move_sense_references(change, sense, into)
    return change


def move_sense_references(change: InventoryChange, sense: Sense, into: Sense) -> None:
    """Repoint every reference to `sense` at `into`, and retire `sense`.

    The predictions of past runs are not changed.
    """
    journal = change.journal
    labels = _find_labels_with_sense(sense)
    gold = _find_gold_with_sense(sense)
    # Label-derived gold is updated when its instance's gold is recomputed.
    fixed_gold = [row for row in gold if row[3] != Gold.Source.LABELS]
    for model, rows in ((Label, labels), (Gold, fixed_gold)):
        ids_by_senses = defaultdict(list)
        for pk, instance, sense_ids, *__ in rows:
            ids_by_senses[sense_ids].append(pk)
            change.relabelled_instance_ids.add(instance)
        for sense_ids, ids in ids_by_senses.items():
            merged_sense_ids = sorted({into.pk if pk == sense.pk else pk for pk in sense_ids})
            journal.replace_value(model, ids, "senses", sense_ids, merged_sense_ids)
    entry_count = Entry.objects.filter(sense=sense).count()
    # Likewise, entries are recomputed from their judgements.
    journal.update_rows(Judgement.objects.filter(sense=sense), sense_id=into.pk)
    move_subsenses(journal, sense, into)
    copy_sense_detail(journal, sense, into)
    journal.update_rows(sense.word.senses.filter(merged_into=sense), merged_into_id=into.pk)
    journal.update_rows(Sense.objects.filter(pk=sense.pk), retired=True, merged_into_id=into.pk)
    change.affects_labels = True
    change.effects = [
        _(
            "{labels}, {gold_labels} and {dictionary_entries} move to {into}.",
            labels=count_messages.format_label_count(len(labels)),
            gold_labels=count_messages.format_gold_label_count(len(gold)),
            dictionary_entries=count_messages.format_dictionary_entry_count(entry_count),
            into=format_sense_name(into),
        ),
        _("Sense {number} is no longer offered.", number=sense.number),
    ]


def split_sense(member: Member, sense: Sense, **description: Any) -> InventoryChange:
    """Add a sense with the fields in `description`, and send the instances of `sense` to review.

    The new sense is a sibling of `sense`. No label moves to it until its instance is reviewed.
    """
    with record_change(member, sense.word) as change:
        require_active_senses(sense)
        description.setdefault("parent", sense.parent)
        description.setdefault("classes", sense.classes)
        added_sense = create_sense(sense.word, **description)
        change.set_summary(
            _(
                "Split {added} off {sense}",
                added=format_sense_name(added_sense),
                sense=format_sense_name(sense),
            ),
            sense,
            added_sense,
        )
        change.undo_record.added, change.undo_record.split_from = added_sense, sense
        _send_sense_to_review(
            member,
            change,
            sense,
            _(
                "{sense} was split: is this {added}?",
                sense=sense.source_id,
                added=added_sense.source_id,
            ),
        )
        if entry_count := Entry.objects.filter(sense=sense).count():
            change.effects.append(
                ngettext(
                    "Sense {number} keeps its {n:,} dictionary entry: check them.",
                    "Sense {number} keeps its {n:,} dictionary entries: check them.",
                    entry_count,
                    number=sense.number,
                )
            )
    return change


def retire_sense(member: Member, sense: Sense) -> InventoryChange:
    """Retire `sense` and send its instances to review. Labels are not changed."""
    with record_change(member, sense.word) as change:
        require_active_senses(sense)
        change.set_summary(_("Retire {sense}", sense=format_sense_name(sense)), sense)
        _send_sense_to_review(
            member,
            change,
            sense,
            _("{sense} was retired: choose another sense.", sense=sense.source_id),
        )
        move_subsenses(change.journal, sense)
        change.journal.update_rows(Sense.objects.filter(pk=sense.pk), retired=True)
        entry_count = Entry.objects.filter(sense=sense).count()
        change.effects.append(
            ngettext(
                "It is no longer offered or predicted, nor used in {n:,} dictionary entry.",
                "It is no longer offered or predicted, nor used in {n:,} dictionary entries.",
                entry_count,
            )
        )
    return change


def restore_sense(member: Member, sense: Sense) -> InventoryChange:
    """Reactivate the retired or merged `sense`. Labels are not moved back."""
    with record_change(member, sense.word) as change:
        if change.journal.update_rows(
            Sense.objects.filter(pk=sense.pk), retired=False, merged_into_id=None
        ):
            change.set_summary(_("Restore {sense}", sense=format_sense_name(sense)), sense)
            change.affects_labels = True
    return change


def find_instances_with_sense(sense: Sense) -> set[int]:
    """Return the ids of the instances whose gold or labels include `sense`."""
    return {row[1] for row in _find_labels_with_sense(sense)} | {
        row[1] for row in _find_gold_with_sense(sense)
    }


def _find_labels_with_sense(sense: Sense) -> list[tuple[int, int, SenseIds]]:
    labels = Label.objects.filter(
        instance__word=sense.word_id, senses__contains=pack_senses([sense.pk])
    )
    return list(labels.values_list("pk", "instance", "senses"))


def _find_gold_with_sense(sense: Sense) -> list[tuple[int, int, SenseIds, str]]:
    non_open_instances = sense.word.instances.exclude(state=Instance.State.OPEN).values("pk")
    gold = Gold.objects.filter(pk__in=non_open_instances, senses__contains=pack_senses([sense.pk]))
    return list(gold.values_list("pk", "instance", "senses", "source"))


def _send_sense_to_review(
    member: Member, change: InventoryChange, sense: Sense, reason: str
) -> None:
    ids_in_review = get_instances_under_review(sense.word).values_list("pk", flat=True)
    affected_ids = find_instances_with_sense(sense)
    request_reviews(member, affected_ids - set(ids_in_review), reason)
    change.undo_record.review_reason = reason
    change.affects_labels = True
    change.effects.append(
        ngettext(
            "Sends {n:,} line to review. No label changes.",
            "Sends {n:,} lines to review. No label changes.",
            len(affected_ids),
        )
    )
