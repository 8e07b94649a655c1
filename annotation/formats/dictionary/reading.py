"""What the readers of dictionaries share."""

from collections import Counter
from collections.abc import Callable, Iterator

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.records import HeadwordRecord, InventoryEntry
from annotation.formats.source import Source
from annotation.text.dictionary import HeadwordEntry
from annotation.text.dictionary_cleaning import clean_entry
from annotation.text.model import Sense


def make_record(source: Source, entry: HeadwordEntry, line: int) -> HeadwordRecord:
    """Validate `entry`, and give each sense without an id its printed number as one."""
    with source.locate_errors(line):
        clean_entry(entry)
    if not entry.lemma:
        raise source.make_error(line, _("an entry has no headword."))
    for number, sense, __ in entry.iter_senses():
        sense.id = sense.id or number
    return HeadwordRecord(entry, line)


def parse_share(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Refusal(_("A share is from 0 to 1, not {share}.", share=text[:20])) from None


def report_skipped_parts(source: Source, skipped_parts: Counter[str]) -> None:
    if skipped_parts:
        names = format_list(f"{name} ×{count}" for name, count in skipped_parts.most_common(10))
        source.notes.append(_("these parts of entries were not used: {names}.", names=names))


def iter_inventory_entries(record: HeadwordRecord) -> Iterator[InventoryEntry]:
    """Yield the senses of `record` as an inventory lists them."""
    for __, sense, parent in record.entry.iter_senses():
        lists = tuple(sense.synonyms), tuple(sense.inventory_examples), tuple(sense.related)
        description = Sense(sense.id, sense.definition, *lists, parent=parent.id if parent else "")
        yield InventoryEntry(record.entry.word, description, record.line)


def make_readers(
    read_entries: Callable[[Source], Iterator[HeadwordRecord]],
) -> dict[str, Callable[[Source], Iterator[HeadwordRecord | InventoryEntry]]]:
    """Return the readers of a dictionary format, by the kind that it is imported as."""

    def read_inventory(source: Source) -> Iterator[InventoryEntry]:
        source.notes.append(_("only its senses were read. Import it as collocations for the rest."))
        for record in read_entries(source):
            yield from iter_inventory_entries(record)

    return {"collocations": read_entries, "inventory": read_inventory}
