"""Store imported collocations. A member's judgement is never overwritten."""

from collections.abc import Collection
from typing import NamedTuple

from django.utils import timezone

from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.db.bulk import dump_json
from annotation.models import Entry
from annotation.models.collocations import Judgement
from annotation.services.collocations.judgements import derive_entry_state
from annotation.services.collocations.written_forms import refresh_default_forms
from annotation.services.importing.collocation_texts import merge_texts
from annotation.services.importing.context import ImportContext, format_count
from annotation.stats.entries import Collocation

_JSON_COLUMNS = ("examples", "example_details", "translations", "seen")


class ImportedEntry(NamedTuple):
    entry: Entry
    """Unsaved."""
    checksum: str = ""
    """The `checksum` cell of a downloaded table."""


class CollocationWriter:
    """Inserts or updates the collocations of one import. Create it outside a transaction.

    `word_ids` restricts the words whose default written forms are loaded for comparison.
    """

    def __init__(self, context: ImportContext, word_ids: Collection[int] | None = None) -> None:
        self._context = context
        self._default_forms = (
            refresh_default_forms(context.project, word_ids) if context.project.pk else {}
        )
        self._updated_count = 0
        self._retained_decisions: list[str] = []
        self._replaced_texts: list[str] = []
        self._retained_texts: list[str] = []

    def upsert_entries(self, items: list[ImportedEntry]) -> None:
        """Store `items` within the current step."""
        remaining = {(item.entry.word_id, item.entry.collocation): item for item in items}
        candidates = Entry.objects.select_for_update().filter(
            word__in={word_id for word_id, __ in remaining}
        )
        stored_entries = [
            entry
            for entry in candidates.order_by("pk").prefetch_related("judgements")
            if (entry.word_id, entry.collocation) in remaining
        ]
        self._context.journal.snapshot_rows(Entry, [entry.pk for entry in stored_entries])
        for entry in stored_entries:
            self._update_entry(entry, *remaining.pop((entry.word_id, entry.collocation)))
        self._insert_entries([item.entry for item in remaining.values()])

    def report_changes(self) -> None:
        notes = self._context.report.notes
        if self._updated_count:
            collocations = format_count("collocation", self._updated_count)
            notes.append(
                _("Updated {collocations} that the project had.", collocations=collocations)
            )
        if names := self._retained_decisions:
            names_text = format_truncated_list(names)
            notes.append(
                _("Kept the decisions made here, which differ: {names}.", names=names_text)
            )
        if names := self._replaced_texts:
            notes.append(
                _(
                    "Replaced the note, examples or written form of: {names}.",
                    names=format_truncated_list(names),
                )
            )
        if names := self._retained_texts:
            notes.append(
                _(
                    "Kept the note, examples or written form of {names}, which changed here after "
                    "the file was downloaded. To correct them, download the table again.",
                    names=format_truncated_list(names),
                )
            )

    def _insert_entries(self, entries: list[Entry]) -> None:
        journal = self._context.journal
        ids = journal.insert_rows(
            Entry,
            "word collocate side pattern status sense model_labelled note written_form "
            + " ".join(_JSON_COLUMNS),
            [
                (
                    entry.word_id,
                    *entry.collocation,
                    *_get_decision(entry),
                    entry.note,
                    entry.written_form,
                    *(dump_json(getattr(entry, name)) for name in _JSON_COLUMNS),
                )
                for entry in entries
            ],
        )
        rulings = [
            (pk, *_get_decision(entry))
            for pk, entry in zip(ids, entries, strict=True)
            if entry.status
        ]
        journal.insert_rows(Judgement, "entry status sense model_labelled", rulings, ruling=True)
        self._context.report.added["collocation"] += len(entries)

    def _update_entry(self, entry: Entry, imported: Entry, checksum: str) -> None:
        before = _get_content(entry)
        self._update_decision(entry, imported)
        default_form = self._get_default_form(entry.word_id, entry.collocation)
        outcome = merge_texts(entry, imported, default_form, checksum)
        self._replaced_texts += [entry.collocate] * outcome.has_replaced
        self._retained_texts += [entry.collocate] * outcome.has_retained
        entry.seen = sorted({*entry.seen, *imported.seen})
        if before != _get_content(entry):
            entry.updated_at = timezone.now()
            entry.save()
            self._updated_count += 1

    def _get_default_form(self, word_id: int, collocation: Collocation) -> str:
        return self._default_forms.get(word_id, {}).get(collocation, "")

    def _update_decision(self, entry: Entry, imported: Entry) -> None:
        if not imported.status or _get_decision(imported) == _get_decision(entry):
            return
        if any(judgement.member_id for judgement in entry.judgements.all()):
            if _get_decision(imported)[:2] != _get_decision(entry)[:2]:
                self._retained_decisions.append(entry.collocate)
            return
        entry.judgements.all().delete()
        status, sense_id, model_labelled = _get_decision(imported)
        ruling = entry.judgements.create(
            status=status, sense_id=sense_id, model_labelled=model_labelled, ruling=True
        )
        self._context.journal.record_inserted_ids(Judgement, [ruling.pk])
        derive_entry_state(entry, [ruling])


def _get_decision(entry: Entry) -> tuple[str, int | None, bool]:
    return entry.status, entry.sense_id, entry.model_labelled


def _get_content(entry: Entry) -> tuple[object, ...]:
    texts = entry.note, entry.written_form, entry.get_examples(), entry.translations
    return *_get_decision(entry), *texts, entry.seen
