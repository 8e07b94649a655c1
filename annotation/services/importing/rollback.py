"""Delete the rows that an import added and restore those it changed, in short transactions.

A rollback can be interrupted at any point and run again. Instances that members have worked on are
always retained.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef, QuerySet

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks, iter_ids, write_in_batches
from annotation.db.deletion import delete_rows
from annotation.db.journal import (
    RowUpdate,
    SerializedJournal,
    iterate_inserted_ids,
    parse_updates,
    revert_steps,
)
from annotation.models import (
    Document,
    Entry,
    Event,
    EventAction,
    Gold,
    Headword,
    Import,
    Instance,
    Label,
    Member,
    Sense,
    SenseDetail,
    Sentence,
    Suggestion,
    Word,
)
from annotation.models.collocations import Judgement
from annotation.models.imports import ImportStep, UserDictionaryWord
from annotation.services.collocations.judgements import recompute_entries
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.importing.pending_shards import track_pending_shards
from annotation.services.labels.gold import recompute_gold
from annotation.services.projects.purge import purge_project

_FILE_GOLD_SOURCES = (Gold.Source.IMPORTED, Gold.Source.MODEL)


class RetainedCounts(NamedTuple):
    """The numbers of instances and senses that a rollback retained because they are in use."""

    instance_count: int
    sense_count: int


def roll_back_import(source_import: Import) -> RetainedCounts:
    """Roll back `source_import`, and return the counts of what was retained.

    The import must be marked as unfinished, and the caller must hold the project lock.
    """
    project = source_import.project
    with track_pending_shards() as pending_directories:
        pending_directories.register_directories(
            source_import.shard_set.values_list("directory", flat=True)
        )
        source_import.shard_set.all().delete()
    retained_ids: set[int] = set()
    write_in_batches(
        iter_import_instance_ids(source_import), partial(_delete_instances, retained_ids)
    )
    _delete_documents(source_import, retained_ids)
    for journal in iter_journals(source_import.steps.all()):
        _roll_back_step(journal)
    unused_members = project.members.filter(user=None, labels=None, event=None)
    for ids in iter_chunks(_iter_all_added_ids(source_import, Member)):
        write_in_batches(ids, lambda chunk: unused_members.filter(pk__in=chunk).delete())
    retained_sense_count = _delete_unused_senses(source_import)
    stale_suggestions = Suggestion.objects.filter(
        source=Suggestion.Source.DICTIONARY,
        sense__word__in=project.words.filter(entries=None),
    )
    write_in_batches(iter_ids(stale_suggestions), partial(delete_rows, Suggestion))
    refresh_dictionary_suggestions(project)
    _delete_import_record(source_import, len(retained_ids))
    return RetainedCounts(len(retained_ids), retained_sense_count)


def iter_journals(steps: QuerySet[ImportStep]) -> Iterator[SerializedJournal]:
    """Yield the journal of each of `steps`, newest first."""
    for pk in steps.order_by("-pk").values_list("pk", flat=True):
        yield ImportStep.objects.get(pk=pk).journal


def iter_import_instance_ids(source_import: Import) -> Iterator[int]:
    """Yield the ids of the instances that `source_import` added or that lie in its documents."""
    yield from iter_ids(Instance.objects.filter(source_import=source_import))
    for document_ids in iter_chunks(iter_ids(Document.objects.filter(source_import=source_import))):
        instances = Instance.objects.filter(sentence__document__in=document_ids)
        yield from instances.exclude(source_import=source_import).values_list("pk", flat=True)


def find_instances_with_work(instance_ids: list[int]) -> set[int]:
    """Return those of `instance_ids` with a member's label, another event or adjudicated gold."""
    labels = Label.objects.filter(instance__in=instance_ids).exclude(view=Label.View.IMPORT)
    events = Event.objects.filter(instance__in=instance_ids).exclude(action=EventAction.LABEL)
    gold = Gold.objects.filter(instance__in=instance_ids, source=Gold.Source.ADJUDICATED)
    return {pk for rows in (labels, events, gold) for pk in rows.values_list("instance", flat=True)}


def _lock_rows(model: type[Model], ids: list[int]) -> None:
    """Lock the `model` rows in `ids` with SELECT FOR UPDATE, in primary-key order.

    This waits for, and then blocks, transactions that add rows referencing them. No-op on SQLite.
    """
    rows = model._base_manager.select_for_update().filter(pk__in=ids)
    if connection.features.has_select_for_update:
        list(rows.order_by("pk").values_list("pk"))


def _delete_instances(retained_ids: set[int], ids: list[int]) -> None:
    _lock_rows(Instance, ids)
    retained_ids |= find_instances_with_work(ids)
    delete_rows(Instance, [pk for pk in ids if pk not in retained_ids])


def _delete_documents(source_import: Import, retained_ids: set[int]) -> None:
    retained_document_ids: set[int] = set()
    for ids in iter_chunks(retained_ids):
        retained_document_ids.update(
            Sentence.objects.filter(instances__in=ids).values_list("document", flat=True)
        )
    documents = Document.objects.filter(source_import=source_import)
    deletable_chunks = iter_chunks(
        pk for pk in iter_ids(documents) if pk not in retained_document_ids
    )
    sentence_ids = Sentence.objects.order_by().values_list("pk", flat=True)
    sentences = (pk for ids in deletable_chunks for pk in sentence_ids.filter(document__in=ids))
    write_in_batches(sentences, partial(_delete_childless_rows, Sentence, "instances"))
    write_in_batches(iter_ids(documents), partial(_delete_childless_rows, Document, "sentences"))


def _delete_childless_rows(model: type[Model], child_relation: str, ids: list[int]) -> None:
    _lock_rows(model, ids)
    childless = model._base_manager.filter(pk__in=ids, **{child_relation: None})
    delete_rows(model, list(childless.order_by().values_list("pk", flat=True)))


def _roll_back_step(journal: SerializedJournal) -> None:
    for model in (Label, Gold):
        write_in_batches(
            iterate_inserted_ids(journal, model), partial(_delete_labels_or_gold, model)
        )
    for other_model in (Event, UserDictionaryWord):
        write_in_batches(
            iterate_inserted_ids(journal, other_model), partial(delete_rows, other_model)
        )
    write_in_batches(parse_updates(journal["changed"]), _restore_changed_rows)
    for detail_model in (Headword, SenseDetail):
        write_in_batches(
            iterate_inserted_ids(journal, detail_model),
            partial(_delete_unmodified_rows, detail_model, journal["closed_at"]),
        )
    # An entry that was judged or edited after the import is retained, but loses the file's ruling.
    unmodified_entries = Entry.objects.filter(updated_at__lte=journal["closed_at"])
    write_in_batches(
        iterate_inserted_ids(journal, Entry),
        partial(_delete_unmodified_rows, Entry, journal["closed_at"]),
    )
    write_in_batches(
        iterate_inserted_ids(journal, Judgement), partial(_delete_rulings, unmodified_entries)
    )


def _delete_unmodified_rows(model: type[Model], closed_at: str, ids: list[int]) -> None:
    model._base_manager.filter(pk__in=ids, updated_at__lte=closed_at).delete()


def _delete_labels_or_gold(model: type[Label | Gold], ids: list[int]) -> None:
    rows: QuerySet[Any] = model.objects.filter(pk__in=ids)
    instance_ids = list(rows.values_list("instance", flat=True))
    _lock_rows(Instance, instance_ids)
    (rows.filter(source__in=_FILE_GOLD_SOURCES) if model is Gold else rows).delete()
    recompute_gold(instance_ids)


def _restore_changed_rows(updates: list[RowUpdate]) -> None:
    """Revert `updates`, and recompute the gold of the instances whose labels they name."""
    label_ids = (pk for u in updates if u.model_label == Label._meta.label for pk in u.ids)
    for ids in iter_chunks(label_ids):
        _lock_rows(
            Instance, list(Label.objects.filter(pk__in=ids).values_list("instance", flat=True))
        )
    recompute_gold(sorted(revert_steps(updates)))


def _delete_rulings(unmodified_entries: QuerySet[Entry], ids: list[int]) -> None:
    rulings = Judgement.objects.filter(pk__in=ids)
    entry_ids = list(rulings.values_list("entry", flat=True))
    rulings.delete()
    for entry in unmodified_entries.filter(pk__in=entry_ids, judgements=None).exclude(status=""):
        # The entry's fields are already restored. Recreate the earlier import's ruling from them.
        entry.judgements.create(
            ruling=True, status=entry.status, sense=entry.sense, model_labelled=entry.model_labelled
        )
    for word in Word.objects.filter(entries__in=entry_ids).distinct():
        recompute_entries(word)


def _iter_all_added_ids(source_import: Import, model: type[Model]) -> Iterator[int]:
    return (
        pk
        for journal in iter_journals(source_import.steps.all())
        for pk in iterate_inserted_ids(journal, model)
    )


def _delete_unused_senses(source_import: Import) -> int:
    """Delete the unused senses and words that `source_import` added.

    Returns the number of senses that were retained.
    """
    later_steps = ImportStep.objects.filter(
        source_import__project=source_import.project,
        source_import__gt=source_import.pk,
        source_import__kind="inventory",
    )
    extended_word_ids: set[int] = set()
    for ids in iter_chunks(
        pk for journal in iter_journals(later_steps) for pk in iterate_inserted_ids(journal, Sense)
    ):
        extended_word_ids.update(Sense.objects.filter(pk__in=ids).values_list("word", flat=True))
    retained_count = 0

    def delete_senses(ids: list[int]) -> None:
        nonlocal retained_count
        word_ids_by_sense = dict(Sense.objects.filter(pk__in=ids).values_list("pk", "word"))
        word_ids = list(set(word_ids_by_sense.values()))
        _lock_rows(Word, word_ids)
        protected_word_ids = extended_word_ids | _find_words_with_later_events(
            source_import, word_ids
        )
        used_sense_ids = _find_used_sense_ids(word_ids)
        unused_sense_ids = [
            pk
            for pk, word in word_ids_by_sense.items()
            if pk not in used_sense_ids and word not in protected_word_ids
        ]
        Sense.objects.filter(pk__in=unused_sense_ids).only("pk").delete()
        _reset_sense_numbers({word_ids_by_sense[pk] for pk in unused_sense_ids})
        retained_count += len(word_ids_by_sense) - len(unused_sense_ids)

    def delete_words(ids: list[int]) -> None:
        _lock_rows(Word, ids)
        used_instances = Instance.objects.filter(word__in=ids).exclude(
            source_import=None, labels=None, gold=None
        )
        retained_word_ids = {
            *used_instances.values_list("word", flat=True).distinct(),
            *_find_words_with_later_events(source_import, ids),
        }
        unused_words = Word.objects.filter(
            pk__in=set(ids) - retained_word_ids, senses=None, entries=None
        )
        delete_rows(Word, list(unused_words.values_list("pk", flat=True)))

    write_in_batches(sorted(_iter_all_added_ids(source_import, Sense), reverse=True), delete_senses)
    write_in_batches(_iter_all_added_ids(source_import, Word), delete_words)
    return retained_count


def _find_words_with_later_events(source_import: Import, word_ids: list[int]) -> set[int]:
    """Return those of `word_ids` that have an event, or an instance with one, since the import.

    Their senses are retained, because events reference sense ids and a member's edits must survive.
    """
    assert source_import.journal is not None
    last_event_id = source_import.journal["event_before"]
    word_events = Event.objects.filter(word=OuterRef("pk"), pk__gt=last_event_id)
    instance_events = Event.objects.filter(instance__word=OuterRef("pk"), pk__gt=last_event_id)
    words_with_events = Word.objects.filter(
        Exists(word_events) | Exists(instance_events), pk__in=word_ids
    )
    return set(words_with_events.values_list("pk", flat=True))


def _find_used_sense_ids(word_ids: list[int]) -> set[int]:
    used_sense_ids = set(Entry.objects.filter(word__in=word_ids).values_list("sense", flat=True))
    used_sense_ids.update(
        Judgement.objects.filter(entry__word__in=word_ids).values_list("sense", flat=True)
    )
    for model in (Label, Gold):
        sense_sets = model.objects.filter(instance__word__in=word_ids).values_list("senses")
        used_sense_ids.update(pk for (sense_ids,) in sense_sets.distinct() for pk in sense_ids)
    return used_sense_ids


def _reset_sense_numbers(word_ids: set[int]) -> None:
    """Renumber the senses of each of `word_ids` consecutively from 1."""
    counts: dict[int, int] = defaultdict(int)
    for pk, word, number in Sense.objects.filter(word__in=word_ids).values_list(
        "pk", "word", "number"
    ):
        counts[word] += 1
        if number != counts[word]:
            Sense.objects.filter(pk=pk).update(number=counts[word])


def _delete_import_record(source_import: Import, retained_count: int) -> None:
    write_in_batches(iter_ids(source_import.steps.all()), partial(delete_rows, ImportStep))
    queryset, project = Import.objects.filter(pk=source_import.pk), source_import.project
    with transaction.atomic():
        if source_import.instance_set.exists() or source_import.document_set.exists():
            summary = _(
                "Taken back, except for {instances} that people had worked on.",
                instances=count_messages.format_instance_count(retained_count),
            )
            queryset.update(finished=True, journal=None, summary=summary)
            return
        queryset.delete()
    created_project = source_import.journal and source_import.journal["made_project"]
    if created_project and not (project.words.exists() or project.imports.exists()):
        purge_project(project)
