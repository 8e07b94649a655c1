"""Export the collocations as a losslessly importable table, or as TEI."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO, NamedTuple

from annotation.core.hashing import compute_digest
from annotation.formats import tei
from annotation.models import Entry, Member, Project
from annotation.services.collocations.entries import (
    build_visibility_condition,
    get_active_entries,
    get_dictionary_version,
    order_entries,
)
from annotation.services.collocations.written_forms import refresh_default_forms
from annotation.services.permissions import can_view_all_gold
from annotation.stats.entries import Collocation

COLUMN_WIDTHS = {
    "lemma": 14, "pos": 8, "collocate": 16, "side": 7, "pattern": 13, "status": 9, "sense": 14,
    "gloss": 36, "note": 30, "examples": 64, "seen": 8, "provenance": 15, "written_form": 24,
    "checksum": 22,
}  # fmt: skip
"""The columns, with their widths in a spreadsheet, in characters."""
COLUMNS = tuple(COLUMN_WIDTHS)


class EditableCells(NamedTuple):
    """The cells of a row that an import may correct."""

    note: str
    examples: str
    written_form: str

    @classmethod
    def from_entry(cls, entry: Entry, written_form: str, shows_gold: bool = True) -> EditableCells:
        texts = (item.text for item in entry.get_examples() if shows_gold or not item.reveals_gold)
        return cls(entry.note, "\n".join(texts), written_form)

    @staticmethod
    def compute_cell_digest(text: str) -> str:
        return compute_digest(text)[:6]

    @property
    def checksum(self) -> str:
        return "-".join(map(self.compute_cell_digest, self))


def iter_table_rows(project: Project, member: Member | None = None) -> Iterator[tuple[str, ...]]:
    """Return a row of `COLUMNS` for each entry that has a decision, a note or examples.

    Individual members' judgements are not exported. Call it outside a read snapshot.
    """
    return _iter_rows(project, member, refresh_default_forms(project))


def _iter_rows(
    project: Project, member: Member | None, default_forms: dict[int, dict[Collocation, str]]
) -> Iterator[tuple[str, ...]]:
    shows_gold = member is None or can_view_all_gold(member)
    entries = Entry.objects.filter(build_visibility_condition(member), word__project=project)
    for entry in order_entries(entries).iterator():
        # Omit a retired sense, or importing the table into another project would recreate it.
        status = "" if entry.sense and entry.sense.retired else entry.status
        default_form = default_forms.get(entry.word_id, {}).get(entry.collocation, "")
        cells = EditableCells.from_entry(entry, entry.written_form or default_form, shows_gold)
        if status or cells.note or cells.examples:
            yield (
                *entry.word.to_text_model(),
                *entry.collocation,
                status or "open",
                entry.sense.source_id if status and entry.sense else "",
                entry.sense.gloss if status and entry.sense else "",
                cells.note,
                cells.examples,
                "|".join(entry.seen),
                "model-labelled" if entry.model_labelled else "",
                cells.written_form,
                cells.checksum,
            )


def write_tei(project: Project, file: IO[bytes], member: Member | None = None) -> None:
    """Write the active entries of `project` that `member` may see to `file` as TEI."""
    entries = order_entries(get_active_entries(project).filter(build_visibility_condition(member)))
    headwords = [
        tei.TeiEntry(word.to_text_model(), list(_iter_tei_senses(group, project.language)))
        for word, group in groupby(entries, lambda entry: entry.word)
    ]
    version = get_dictionary_version(project)
    tei.write_dictionary(project.name, project.language, version, headwords, file)


def _iter_tei_senses(entries: Iterator[Entry], language: str) -> Iterator[tei.TeiSense]:
    for sense, group in groupby(entries, lambda entry: entry.sense):
        assert sense is not None
        usages = [
            tei.TeiCollocation(
                entry.collocation.format_with_lemma(entry.word.lemma, language),
                *entry.collocation,
                entry.note,
                entry.examples,
                entry.model_labelled,
            )
            for entry in group
        ]
        yield tei.TeiSense(sense.number, sense.to_text_model(), usages)
