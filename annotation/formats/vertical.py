"""Reader of the vertical files of Sketch Engine and CWB: one token or structure tag per line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from pathlib import PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.formats import delimited, markup
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.source import Source
from annotation.formats.vertical_columns import ColumnLayout, infer_layout
from annotation.text.optional_columns import XPOS
from annotation.text.passage import Passage
from annotation.text.tags import is_punctuation

_SUFFIXES = (".vrt", ".vert", ".vertical")
_STRUCTURE = re.compile(
    r"""<(?P<slash>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<attributes>(?:\s(?>"[^"]*"|[^<>])*+)?)/?>"""
    r"|<[!?].*>"
)
_INLINE_MARKUP = re.compile(r"</\w+>|<\w+\s+\w+=")
_DOCUMENT_NAMES = frozenset({"doc", "text", "document", "article", "file", "bncdoc"})
_SENTENCE_NAMES = frozenset({"s", "sentence", "sent", "seg"})
_PARAGRAPH_NAMES = frozenset({"p", "paragraph", "para", "head", "title", "u", "l", "item", "div"})
_SAMPLE_LINE_COUNT = 2000
_MAX_COLUMN_COUNT = 64
_MAX_MEAN_TOKEN_LENGTH = {"en": 8, "ja": 3, "zh": 3}


def can_read(source: Source) -> bool:
    """Detect the suffix, or token lines among structure tags, or tagged lines of running text."""
    if source.suffix in _SUFFIXES:
        return True
    lines = source.get_first_lines(_SAMPLE_LINE_COUNT)
    names = {match["name"] for match in map(_match_structure, lines) if match}
    token_lines = [line for line in lines if not _match_structure(line)]
    has_structure = not names.isdisjoint({*_DOCUMENT_NAMES, *_SENTENCE_NAMES, "p"})
    has_columns = sum("\t" in line for line in token_lines) > 0.9 * len(token_lines)
    if not (token_lines and (has_structure or has_columns)) or "html" in names:
        return False
    if not _match_structure(lines[0]) and delimited.can_read(source):
        return False
    # The sample may end within a tag.
    if any(map(_INLINE_MARKUP.search, token_lines[:-1] or token_lines)):
        return False
    layout, separator = _infer_file_layout(source)
    words = [layout.parse_cells(line.split(separator))[0] for line in token_lines]
    if has_structure:
        mean_length = sum(map(len, words)) / len(words)
        return bool(layout.tag_set) or mean_length <= _MAX_MEAN_TOKEN_LENGTH[source.language]
    # A word list may have tags too, but it has no punctuation.
    punctuation_count = sum(is_punctuation(word) for word in words if word)
    return bool(layout.tag_set) and punctuation_count > len(words) / 50


def _match_structure(line: str) -> re.Match[str] | None:
    return _STRUCTURE.fullmatch(line) if line[0] == "<" and line[-1] == ">" else None


def _infer_file_layout(source: Source) -> tuple[ColumnLayout, str | None]:
    """Return the layout, and the cell separator: a tab, or None for any white space."""
    lines = source.get_first_lines(_SAMPLE_LINE_COUNT)
    token_lines = [line for line in lines if not _match_structure(line)]

    def infer_with_separator(separator: str | None) -> ColumnLayout:
        rows = [line.split(separator)[:_MAX_COLUMN_COUNT] for line in token_lines]
        return infer_layout(source.language, rows)

    layout = infer_with_separator("\t")
    if layout.width == 1 and (spaced_layout := infer_with_separator(None)).tag_set:
        return spaced_layout, None
    return layout, "\t"


def read_passages(source: Source, max_length: float = inf) -> Iterator[Passage]:
    """Yield one passage per document, split at a structure after `max_length` characters."""
    layout, separator = _infer_file_layout(source)
    if layout.fine_tag < layout.width and not layout.tag_set and not layout.is_lempos:
        source.notes.append(_("its tag set is not known, so the analyser tagged its tokens."))

    @lru_cache(maxsize=1 << 16)
    def parse_line(line: str) -> tuple[str, str, str, str]:
        return layout.parse_cells(markup.unescape_entities(line).split(separator))

    state = _ReaderState(source)
    for line_number, raw_line in source.iter_all_lines():
        if not (line := raw_line.strip().removeprefix("\ufeff")):
            state.read_blank_line()
        elif structure := _match_structure(line):
            if structure["name"]:
                yield from state.read_structure(structure, max_length)
        elif "</" in line and _INLINE_MARKUP.match(line):
            cause = _("a line of a vertical file holds one token or one tag, not both.")
            raise source.make_error(line_number, cause)
        else:
            if state.builder.length > 2 * max_length:
                yield from state.flush_passage()
            # A token of white space leaves the first cell blank.
            is_blank_token = "\t" in raw_line and not raw_line.partition("\t")[0].strip()
            surface, lemma, tag, fine_tag = parse_line(line)
            if surface and not (is_blank_token and line.count("\t") + 1 < layout.width):
                state.builder.add_token(surface, lemma, tag)
                state.fine_tags.append(fine_tag or None)
    yield from state.flush_passage()


class _ReaderState:
    """The open structures of a vertical file, and the tokens read since the last passage."""

    def __init__(self, source: Source) -> None:
        self.builder = RunningTextBuilder(source.language)
        self.fine_tags: list[str | None] = []
        self._language, self._file_id = source.language, PurePosixPath(source.name).stem
        self._documents: dict[str, dict[str, str]] = {}
        """The attributes of each open document structure by its name, the outermost first."""
        self._document_count = 0
        self._is_in_paragraph = False
        # Where tags mark the structure, or every other line is blank, blank lines mean nothing.
        head = source.head[:100_000].strip()
        blank_count = len(re.findall(r"\n\s*\n", head))
        self._has_blank_separators = not re.search(r"<(?:s|sentence)[\s>]", head) and (
            blank_count < len(source.get_first_lines(100_000)) / 2
        )

    def read_blank_line(self) -> None:
        if self._has_blank_separators:
            self.builder.end_line()

    def read_structure(self, structure: re.Match[str], max_length: float) -> Iterator[Passage]:
        """Apply the tag `structure`, and yield the passage that it completes, if any."""
        name, attributes = structure["name"].lower(), structure["attributes"]
        is_start = not structure["slash"]
        parent_name, __, attribute_name = name.partition("_")
        if name == "g":
            self.builder.set_separator("")
        elif name in _SENTENCE_NAMES or name in _PARAGRAPH_NAMES:
            if name in _PARAGRAPH_NAMES:
                self._is_in_paragraph = is_start
            else:
                self.builder.end_sentence()
            if name in _PARAGRAPH_NAMES or not self._is_in_paragraph:
                self.builder.end_line()
            if self.builder.length > max_length:
                yield from self.flush_passage()
        elif name in _DOCUMENT_NAMES:
            yield from self.flush_passage()
            self._is_in_paragraph = False
            self._documents.pop(name, None)
            if is_start:
                self._documents[name] = markup.parse_attributes(attributes)
                self._document_count += 1
        elif is_start and attribute_name and parent_name in self._documents:
            # cwb-decode writes an attribute as a structure of its own: <text_id t1>.
            self._documents[parent_name][attribute_name] = attributes.strip()

    def flush_passage(self) -> Iterator[Passage]:
        """Yield the pending tokens as a passage, if there are any."""
        if not self.builder.tokens:
            return
        attributes = {
            name: value for document in self._documents.values() for name, value in document.items()
        }
        default_id = f"{self._file_id}-{self._document_count}" if self._documents else self._file_id
        self.builder.end_line()
        if any(self.fine_tags):
            self.builder.tokens.optional_columns[XPOS] = self.fine_tags
        passage = self.builder.build_passage(attributes.pop("id", "").strip() or default_id)
        self.builder, self.fine_tags = RunningTextBuilder(self._language), []
        yield passage.add_metadata(attributes.items())
