"""Import whole headword entries, from TEI Lex-0 or DMLex. An empty value keeps the stored one."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from annotation.core.count_messages import format_sense_count
from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, iter_with_progress
from annotation.db.bulk import dump_json
from annotation.formats.dictionary.reading import iter_inventory_entries
from annotation.formats.records import HeadwordRecord
from annotation.formats.source import Source
from annotation.models import Entry, Headword, SenseDetail
from annotation.services.collocations.judgements import normalise_collocation
from annotation.services.importing.collocation_writer import CollocationWriter, ImportedEntry
from annotation.services.importing.context import ImportContext
from annotation.services.importing.inventory import group_senses_by_word, store_lemmas
from annotation.services.importing.lexicon import (
    ImportLexicon,
    check_name_length,
    format_ambiguous_lemma_error,
)
from annotation.stats.entries import Collocation
from annotation.text.dictionary import DRAFT, EntryCollocation, EntrySense, HeadwordEntry
from annotation.text.model import Word, fold_lemma

type _SourcedRecord = tuple[Source, HeadwordRecord]
type _ValuesById = dict[int, dict[str, Any]]


def prepare_headwords(
    context: ImportContext, records: list[_SourcedRecord]
) -> Callable[[Progress], None]:
    """Validate `records` and return a function that stores them."""
    records_by_lemma: dict[str, list[_SourcedRecord]] = defaultdict(list)
    for source, record in _merge_homographs(records):
        with source.locate_errors(record.line):
            _normalise_collocations(record.entry, context.project.language)
        records_by_lemma[fold_lemma(record.entry.lemma)].append((source, record))
    importer = _HeadwordImporter(context)

    def store_headwords(progress: Progress) -> None:
        lemmas = iter_with_progress(records_by_lemma.values(), progress, _("Saving"))
        context.make_step_writer(importer.store_entries)(lemmas)
        importer.report_changes()

    return store_headwords


def _merge_homographs(records: list[_SourcedRecord]) -> list[_SourcedRecord]:
    """Join the entries that have one lemma and part of speech, since they are one word here."""
    merged: dict[Word, _SourcedRecord] = {}
    for source, record in records:
        entry = record.entry
        first = merged.setdefault(entry.word, (source, record))[1].entry
        if first is entry or first == entry:
            continue
        sense_ids = {sense.id for sense in first.list_senses()}
        for sense in entry.list_senses():
            while sense.id in sense_ids:
                sense.id += "'"
            sense_ids.add(sense.id)
            sense.reading = sense.reading or entry.reading * (entry.reading != first.reading)
        first.senses += entry.senses
        first.examples += entry.examples
        first.variants = list(dict.fromkeys(first.variants + entry.variants))
    return list(merged.values())


def _normalise_collocations(entry: HeadwordEntry, language: str) -> None:
    check_name_length(entry.lemma)
    for __, item in entry.iter_collocations():
        check_name_length(item.collocate)
        item.collocate, item.side, item.pattern = normalise_collocation(
            Collocation(*item.key), language
        )


class _HeadwordImporter:
    def __init__(self, context: ImportContext) -> None:
        self._context = context
        self._collocation_writer = CollocationWriter(context)
        self._updated_sense_count = 0
        self._updated_lemmas: dict[str, None] = {}

    def store_entries(self, lemmas: list[list[_SourcedRecord]]) -> None:
        """Store the entries of `lemmas`. Each item must hold all the entries of one lemma."""
        inventories = [
            group_senses_by_word(
                (source, sense)
                for source, record in group
                for sense in iter_inventory_entries(record)
            )
            for group in lemmas
        ]
        self._updated_sense_count += store_lemmas(self._context, inventories)
        records = [item for group in lemmas for item in group]
        lexicon = ImportLexicon(self._context)
        lexicon.load_lemmas(record.entry.lemma for __, record in records)
        words = []
        for source, record in records:
            sense_ids = [sense.id for sense in record.entry.list_senses()]
            word = lexicon.resolve_word(record.entry.word, sense_ids)
            if word is None:
                raise source.make_error(
                    record.line, format_ambiguous_lemma_error(record.entry.lemma)
                )
            if error := word.find_sense_error(sense_ids):
                raise source.make_error(record.line, error)
            words.append(word)
        lexicon.save()
        headwords: _ValuesById = {}
        details: _ValuesById = {}
        collocations = []
        for word, entry in zip(words, (record.entry for __, record in records), strict=True):
            word_id = lexicon.saved_word_ids.get(word.pk, word.pk)
            headwords[word_id] = _get_headword_values(entry)
            for sense in entry.list_senses():
                (sense_id,) = word.resolve_sense_ids([sense.id])
                sense_id = lexicon.saved_sense_ids.get(sense_id, sense_id)
                values = _get_sense_values(entry, sense)
                if any(values.values()) or sense.share is not None:
                    details[sense_id] = values
                collocations += [self._build_row(word_id, sense_id, c) for c in sense.collocations]
        self._upsert_rows(Headword, "word", headwords, {"status": DRAFT})
        self._upsert_rows(SenseDetail, "sense", details, {})
        self._collocation_writer.upsert_entries(collocations)

    def report_changes(self) -> None:
        notes = self._context.report.notes
        if self._updated_sense_count:
            senses = format_sense_count(self._updated_sense_count)
            notes.append(_("Updated {senses} that the project had.", senses=senses))
        if self._updated_lemmas:
            names = format_truncated_list(list(self._updated_lemmas))
            notes.append(_("Updated the entries of: {names}.", names=names))
        self._collocation_writer.report_changes()

    def _build_row(self, word_id: int, sense_id: int, item: EntryCollocation) -> ImportedEntry:
        row = Entry(
            word_id=word_id,
            **Collocation(*item.key)._asdict(),
            status=Entry.Status.SENSE,
            sense_id=sense_id,
            model_labelled=item.model_labelled or self._context.request.model_labelled,
            note=item.note,
            written_form=item.written_form,
            translations=list(map(asdict, item.translations)),
            seen=item.seen,
        )
        row.set_examples(item.examples)
        return ImportedEntry(row)

    def _upsert_rows(
        self,
        model: type[Headword | SenseDetail],
        owner: str,
        values_by_id: _ValuesById,
        defaults: dict[str, str],
    ) -> None:
        """Store `values_by_id` in the `model` rows whose foreign key `owner` has those ids."""
        journal = self._context.journal
        rows: list[Any] = list(model.objects.filter(**{f"{owner}__in": list(values_by_id)}))
        journal.snapshot_rows(model, [row.pk for row in rows])
        for row in rows:
            values = values_by_id.pop(getattr(row, f"{owner}_id"))
            values.pop("imported_share", None)
            if texts := {example["text"] for example in values["examples"]}:
                # An annotator's file lacks the examples that reveal gold.
                values["examples"] += [
                    e for e in row.examples if e.get("reveals_gold") and e["text"] not in texts
                ]
            if changes := {k: v for k, v in values.items() if v and v != getattr(row, k)}:
                model.objects.filter(pk=row.pk).update(**changes, updated_at=timezone.now())
                word = row.word if model is Headword else row.sense.word
                self._updated_lemmas[word.lemma] = None
        if values_by_id:
            names = list(next(iter(values_by_id.values())))
            new_rows = [
                (pk, *(_to_column(values[name], defaults.get(name)) for name in names))
                for pk, values in values_by_id.items()
            ]
            journal.insert_rows(model, " ".join([owner, *names]), new_rows)


def _to_column(value: object, default: str | None) -> object:
    return dump_json(value) if isinstance(value, list) else (value or default or value)


def _get_headword_values(entry: HeadwordEntry) -> dict[str, Any]:
    return {
        "reading": "" if entry.reading_is_drafted else entry.reading,
        "variants": entry.variants,
        "pos_label": entry.pos_label,
        "status": entry.status,
        "examples": [example.to_json() for example in entry.examples],
    }


def _get_sense_values(entry: HeadwordEntry, sense: EntrySense) -> dict[str, Any]:
    return {
        "reading": "" if entry.reading_is_drafted else sense.reading,
        "labels": sense.labels,
        "translations": list(map(asdict, sense.translations)),
        "examples": [example.to_json() for example in sense.examples],
        "imported_share": sense.share,
    }
