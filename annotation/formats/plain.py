"""Plain text reader. One file is one document."""

from collections.abc import Iterator
from math import inf

from annotation.formats.layout.unwrapping import clean_text
from annotation.formats.source import LINE_END, Source
from annotation.text.passage import Passage

# Read as plain text, these would import without an error and produce garbage.
_STRUCTURED_SUFFIXES = frozenset((
    ".bib", ".conllu", ".css", ".csv", ".eml", ".eps", ".ini", ".js", ".key", ".ps", ".py", ".rtf",
    ".svg", ".tab", ".tex", ".tsv", ".url", ".xml",
))  # fmt: skip


def can_read(source: Source) -> bool:
    return source.suffix not in _STRUCTURED_SUFFIXES


def read_passages(source: Source, max_length: float = inf) -> Iterator[Passage]:
    """Yield the unwrapped text of `source`, split at line ends after `max_length` characters."""
    for text in _iter_chunks(source, max_length):
        if text.strip():
            text = LINE_END.sub("\n", text) if "\r" in text else text
            text = clean_text(text, source.changes, source.keep_line_breaks)
            yield Passage(text, id=source.stem)


def _iter_chunks(source: Source, max_length: float) -> Iterator[str]:
    if max_length == inf:
        yield source.text
        return
    chunk = ""
    for block in source.iter_blocks():
        if len(chunk := chunk + block) > max_length:
            yield chunk
            chunk = ""
    yield chunk
