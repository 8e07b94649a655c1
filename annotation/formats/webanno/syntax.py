"""Parse a WebAnno TSV 3 file into text, tokens and span annotations, and escape its values."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain

from annotation.core.i18n import make_message as _
from annotation.formats.source import Source

FORMAT_PREFIX = "#FORMAT=WebAnno TSV 3"

_UNIT = re.compile(
    r"\d+-\d+(?P<sub_token>\.\d+)?\t(?P<start>\d{1,12})-(?P<end>\d{1,12})\t", re.ASCII
)
_STACKED_VALUE = re.compile(r"(?:\\.|[^\\|])+")
_VALUE_WITH_ID = re.compile(r"((?:\\.|[^\\])*?)\[(\d+)\]")
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F]|0000)([0-9a-fA-F]{4})|(.))")
_CHARACTERS_BY_LETTER = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LETTERS_BY_CHARACTER = {value: letter for letter, value in _CHARACTERS_BY_LETTER.items()}
_RESERVED_IN_VALUE = re.compile(r"[\\\[\]|_;*\t\n\r]|-(?=>)")
_RESERVED_IN_TEXT = re.compile(r"[\\\x00-\x0a\x0c-\x1f]")
_SENTENCE_ID = re.compile(r"#Sentence\.id=(.+)~s\d+")
"""Senseloom's exports name the document of each sentence, since a file may hold several."""


@dataclass(slots=True)
class Annotation:
    """A span of one layer. Offsets count the code points of its document."""

    layer: str
    start: int
    end: int
    line: int
    features: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class TsvDocument:
    """A document with its annotations. `name` is empty unless its sentence ids give one."""

    name: str
    parts: list[str] = field(default_factory=list)
    length: int = 0
    token_spans: list[tuple[int, int]] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    annotations: dict[object, Annotation] = field(default_factory=dict)


@dataclass(slots=True)
class _TsvSentence:
    document_name: str = ""
    text_lines: list[str] = field(default_factory=list)
    units: list[tuple[int, re.Match[str], list[str]]] = field(default_factory=list)
    """The line number, position and remaining cells of each token and sub-token."""


def escape_value(value: str) -> str:
    return _RESERVED_IN_VALUE.sub(_escape_match, value)


def escape_text(text: str) -> str:
    return _RESERVED_IN_TEXT.sub(_escape_match, text)


def _escape_match(match: re.Match[str]) -> str:
    return "\\" + _LETTERS_BY_CHARACTER.get(match[0], match[0])


def _unescape(text: str) -> str:
    return _ESCAPE.sub(
        lambda match: (
            chr(int(match[1], 16)) if match[1] else _CHARACTERS_BY_LETTER.get(match[2], match[2])
        ),
        text,
    )


def compute_utf16_offsets(text: str) -> list[int]:
    """Return the UTF-16 offset of each code point of `text`, and that of its end."""
    return list(accumulate((1 + (ord(character) > 0xFFFF) for character in text), initial=0))


def iter_documents(source: Source) -> Iterator[TsvDocument]:
    """Yield the documents of `source`: one, unless Senseloom wrote it."""
    columns = _parse_header(source)
    document, previous_end = TsvDocument(""), 0
    for sentence in _iter_sentences(source):
        if sentence.document_name not in ("", document.name):
            if document.parts:
                yield document
            document = TsvDocument(sentence.document_name)
        if document.parts:
            # The format records the length of a gap between sentences, but not its characters.
            gap = "\n" * min(2, int(sentence.units[0][1]["start"]) - previous_end)
            document.parts.append(gap)
            document.length += len(gap)
        previous_end = _add_sentence(source, document, sentence, columns)
    if document.parts:
        yield document


def _parse_header(source: Source) -> list[tuple[str, str]]:
    """Return the layer and feature of each column. The layer is "" if it is not a span layer."""
    columns = []
    for line in source.get_first_lines(1000):
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            layer, *features = line.partition("=")[2].split("|")
            for feature in [feature for feature in features if feature] or [""]:
                is_slot = feature.startswith("ROLE_") or "." in feature
                columns.append((layer if line[3:5] == "SP" and not is_slot else "", feature))
    return columns


def _iter_sentences(source: Source) -> Iterator[_TsvSentence]:
    sentence = _TsvSentence()
    for line_number, line in chain(source.iter_all_lines(), [(0, "#")]):
        if line.startswith("#"):
            if sentence.units:
                yield sentence
                sentence = _TsvSentence()
            if line.startswith("#Text="):
                sentence.text_lines.append(_unescape(line.removeprefix("#Text=")))
            elif match := _SENTENCE_ID.fullmatch(line.rstrip()):
                sentence.document_name = _unescape(match[1])
        elif position := _UNIT.match(line):
            sentence.units.append((line_number, position, line[position.end() :].split("\t")))
        elif line.strip():
            cause = _("a WebAnno token is its number, its offsets and its text, after tabs.")
            raise source.make_error(line_number, cause)


def _add_sentence(
    source: Source, document: TsvDocument, sentence: _TsvSentence, columns: list[tuple[str, str]]
) -> int:
    """Append `sentence` to `document`, and return its end as an offset of the file."""
    text, file_start = "\n".join(sentence.text_lines).strip(), int(sentence.units[0][1]["start"])
    utf16_offsets = compute_utf16_offsets(text)
    for line_number, position, (token, *cells) in sentence.units:
        file_span = [int(position[edge]) - file_start for edge in ("start", "end")]
        start, end = (bisect_left(utf16_offsets, offset) for offset in file_span)
        expected_texts = (token.strip(), _unescape(token).strip())
        if text[start:end].strip() not in expected_texts:
            start, end = file_span  # scripts that write the format often count code points
        if not 0 <= start <= end <= len(text) or text[start:end].strip() not in expected_texts:
            cause = _('the offsets do not mark "{token}" in its #Text line.', token=token[:40])
            raise source.make_error(line_number, cause)
        if len(cells) < len(columns):
            cause = _("the header declares {n:,} columns after the token.", n=len(columns))
            raise source.make_error(line_number, cause)
        surface = text[start:end]
        start = document.length + end - len(surface.lstrip())
        end = start + len(surface.strip())
        is_in_order = not document.token_spans or document.token_spans[-1][1] <= start
        if start < end and not position["sub_token"] and is_in_order:
            document.token_spans.append((start, end))
        for (layer, feature), cell in zip(columns, cells, strict=False):
            if layer and (cell := cell.strip()) != "_":
                _add_values(document, Annotation(layer, start, end, line_number), feature, cell)
    document.sentence_starts.append(document.length)
    document.parts.append(text)
    document.length += len(text)
    return file_start + utf16_offsets[-1]


def _add_values(document: TsvDocument, unit: Annotation, feature: str, cell: str) -> None:
    """Set `feature` of each annotation that is stacked in `cell`, on the token `unit`."""
    for stack_index, value in enumerate(_STACKED_VALUE.findall(cell)):
        key: object = (unit.layer, unit.line, stack_index)
        if value.endswith("]") and (match := _VALUE_WITH_ID.fullmatch(value)):
            value, key = match[1], (unit.layer, match[2])
        annotation = document.annotations.setdefault(
            key, Annotation(unit.layer, unit.start, unit.end, unit.line)
        )
        annotation.end = unit.end
        if value not in ("*", "_"):
            annotation.features[feature] = _unescape(value).strip()
