"""Convert table rows to records, independently of the file format."""

from collections.abc import Callable, Iterator

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.formats.records import CollocationRow, InventoryEntry, Record
from annotation.formats.row_targets import locate_target
from annotation.formats.rows import DOCUMENT_KINDS, Row, RowReader, parse_rows
from annotation.formats.source import Source
from annotation.formats.table_metadata import iter_row_metadata
from annotation.formats.table_terms import parse_choice
from annotation.text.model import SIDES, Sense
from annotation.text.passage import Passage, Target

STATUSES = ("sense", "several", "rejected", "open")


def read_table(kind: str, row_reader: RowReader, source: Source) -> Iterator[Record]:
    """Yield the `kind` records of `source`, and note the columns that were not used."""
    yield from parse_rows(row_reader(source, kind), _ROW_READERS[kind])
    for column, mapped_heading in source.columns.items():
        if mapped_heading and source.headings and column not in source.headings.values():
            raise source.make_error(
                None,
                _(
                    'there is no "{theirs}" column to read as "{ours}".',
                    theirs=mapped_heading,
                    ours=column,
                ),
            )
    if unmapped := [heading for heading, column in source.headings.items() if not column]:
        names = format_list(unmapped[:20])
        source.notes.append(
            _("these columns are kept as metadata: {names}.", names=names)
            if kind in DOCUMENT_KINDS
            else _("these columns were not used: {unused}.", unused=names)
        )


def _parse_document(row: Row) -> Passage:
    row.get_required("text")
    passage = Passage(row.get_raw("text"), row.get_optional("id"), row.get_optional("title"))
    return passage.add_metadata(iter_row_metadata(row))


def _parse_inventory_entry(row: Row) -> InventoryEntry:
    word, sense_id = row.get_word(), row.get_required("sense")
    lists = (row.get_list("synonyms"), row.get_list("examples"), row.get_list("related"))
    sense = Sense(
        sense_id,
        row.get_optional("gloss"),
        *lists,
        parent=row.get_optional("parent"),
        aliases=row.get_list("aliases"),
        classes=row.get_list("classes"),
    )
    return InventoryEntry(word, sense, row.line)


def _parse_collocation(row: Row) -> CollocationRow:
    status = row.get_choice("status", STATUSES) if row.get_optional("status") else "sense"
    if not isinstance(row.cells.get("examples", []), list):
        row.cells["examples"] = row.get_raw("examples").split("\n")
    return CollocationRow(
        word=row.get_word(),
        collocate=row.get_required("collocate"),
        side=row.get_choice("side", (*SIDES, "either")),
        status=status,
        sense=row.get_required("sense") if status == "sense" else "",
        note=row.get_optional("note"),
        line=row.line,
        pattern=row.get_optional("pattern").lower(),
        examples=row.get_list("examples"),
        seen=row.get_list("seen"),
        model_labelled=row.get_optional("provenance") == "model-labelled",
        gloss=row.get_optional("gloss"),
        written_form=row.get_optional("written_form"),
        checksum=row.get_optional("checksum") if {"note", "examples"} <= row.cells.keys() else "",
    )


def parse_instance(row: Row, infer_lemma: Callable[[str, int, int], str] | None = None) -> Passage:
    """Convert `row` to a passage with one target. `infer_lemma` supplies a missing lemma."""
    text, start, end = locate_target(row)
    target = Target(
        row.get_word(
            infer_lemma(text, start, end) if infer_lemma and not row.get_optional("lemma") else ""
        ),
        start,
        end,
        row.line,
        id=row.get_optional("id"),
        senses=row.get_list("sense"),
        annotator=row.get_optional("annotator"),
        split=row.get_optional("split").lower(),
        special=row.get_optional("special").lower(),
        unsure=parse_choice(row.get_optional("unsure")) == "yes",
        provenance=row.get_optional("provenance").lower(),
    )
    return Passage(text, id=row.get_optional("document"), targets=[target], is_excerpt=True)


_ROW_READERS: dict[str, Callable[[Row], Record]] = {
    "articles": _parse_document,
    "background": _parse_document,
    "inventory": _parse_inventory_entry,
    "instances": parse_instance,
    "collocations": _parse_collocation,
    "wordlist": Row.get_word,
}
