"""Read a file to its end before any of its records is used."""

from collections.abc import Callable, Iterator

from annotation.formats.records import Record
from annotation.formats.script_check import check_script
from annotation.formats.source import Source
from annotation.text.passage import Passage

_MAX_BUFFERED_CHARACTERS = 4_000_000
_RECORD_OVERHEAD = 100
"""The memory of a record apart from its text, in characters."""


def read_completely(
    source: Source, reader: Callable[[Source], Iterator[Record]]
) -> Iterator[Record]:
    """Validate all of `source` now, so that an error leaves nothing, and return its records.

    A file whose records exceed the buffer is read a second time.
    """
    records: list[Record] | None = []
    character_count = 0
    for record in check_script(source, reader(source)):
        if records is None or character_count > _MAX_BUFFERED_CHARACTERS:
            records = None
            source.report_progress(source.fraction_read)
            continue
        records.append(record)
        character_count += _RECORD_OVERHEAD + (
            len(record.text) if isinstance(record, Passage) else _MAX_BUFFERED_CHARACTERS
        )
    if records is not None:
        return iter(records)
    source.notes.clear()
    source.changes.clear()
    return reader(source)
