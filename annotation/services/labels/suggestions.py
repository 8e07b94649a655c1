"""Store suggestions and representative instances."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from annotation.db.bulk import insert_rows, write_in_batches
from annotation.models import Instance, Member, RepresentativeInstance, Suggestion, Word
from annotation.models.fields import pack_message


def replace_suggestions(
    word_id: int, source: Suggestion.Source, rows: Iterable[tuple[int, int, float, str]]
) -> None:
    """Replace the word's suggestions from `source` with `rows`.

    Each row is (instance id, sense id, confidence, reason). Only changed rows are written, in short
    transactions.
    """
    rows_by_instance = {
        pk: (pk, sense, confidence, pack_message(reason)) for pk, sense, confidence, reason in rows
    }
    stored = Suggestion.objects.filter(sense__word=word_id, source=source)
    columns = ("instance", "sense", "confidence", Cast("reason", TextField()))
    changed_rows = set(rows_by_instance.values()).symmetric_difference(stored.values_list(*columns))

    def write_batch(ids: list[int]) -> None:
        existing_ids = _lock_and_filter_instances(word_id, ids)
        Suggestion.objects.filter(instance__in=existing_ids, source=source).delete()
        new_rows = (rows_by_instance[pk] for pk in existing_ids if pk in rows_by_instance)
        insert_rows(Suggestion, "instance sense confidence reason", new_rows, source=source)

    write_in_batches(sorted({pk for pk, *_ in changed_rows}), write_batch)


def replace_representative_instances(
    word_id: int, instance_ids: Iterable[int], first_rank: int = 1
) -> None:
    """Store `instance_ids` as the word's representative instances, ranked from `first_rank`."""
    ranks = {pk: rank for rank, pk in enumerate(instance_ids, first_rank)}
    stored = RepresentativeInstance.objects.filter(word=word_id)
    if ranks == dict(stored.values_list("pk", "rank")):
        return
    with transaction.atomic():
        existing_ids = _lock_and_filter_instances(word_id, list(ranks))
        stored.delete()
        RepresentativeInstance.objects.bulk_create(
            RepresentativeInstance(instance_id=pk, word_id=word_id, rank=ranks[pk])
            for pk in existing_ids
        )


def _lock_and_filter_instances(word_id: int, instance_ids: list[int]) -> list[int]:
    """Lock the word's row, and return the `instance_ids` that still belong to the word.

    Instances may have been deleted or given another word since they were read.
    """
    list(Word.objects.select_for_update(no_key=True).filter(pk=word_id).values_list("pk"))
    instances = Instance.objects.filter(pk__in=instance_ids).values_list("pk", "word")
    return [pk for pk, word in instances if word == word_id]


def get_word_suggestions(member: Member, word: Word) -> dict[int, tuple[int, float]]:
    """Return the displayed suggestion's (sense number, confidence) by instance id.

    The queries read only indexes.
    """
    instance_ids = set(
        word.instances.filter_suggestions_visible(member).values_list("pk", flat=True)
    )
    displayed: dict[int, tuple[int, float]] = {}
    for source in sorted(Suggestion.Source, reverse=True) if instance_ids else ():
        suggestions = Suggestion.objects.filter(
            sense__word=word, sense__retired=False, source=source
        )
        rows = suggestions.values_list("instance", "sense__number", "confidence")
        displayed |= {
            pk: (number, confidence) for pk, number, confidence in rows if pk in instance_ids
        }
    return displayed
