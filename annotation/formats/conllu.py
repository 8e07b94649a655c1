"""CoNLL-U (universaldependencies.org/format.html) reader, with senses in MISC."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from annotation.core.i18n import make_message as _
from annotation.formats.running_text import map_file_tags
from annotation.formats.source import Source
from annotation.text.model import Tokens, Word
from annotation.text.optional_columns import HEAD, RELATION, XPOS, drop_empty_columns
from annotation.text.passage import EXTRA_FIELDS, Passage, Target
from annotation.text.tags import parse_pos

_TOKEN_LINE = re.compile(r"\d+(?:\t[^\t]*){9}")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*))?")
_METADATA = re.compile(r"#\s*(?:meta::|newdoc\s+)(?!id\b)([^=]+)=(.*)")
_SENSE_KEYS = ("sense", "wsd", "sensekey", "synset", "wordnet")
# Further instances that start on the same token have numbered keys: Instance2, Sense2.
_INSTANCE_KEY = re.compile(rf"(?:instance|{'|'.join(_SENSE_KEYS)})(\d*)")
SPACE_ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_SPACE_ESCAPE = re.compile(r"\\(?:([strnp\\])|u(?![dD][89a-fA-F]|0000)([0-9A-Fa-f]{4}))")


def can_read(source: Source) -> bool:
    if source.suffix == ".conllu":
        return True
    lines = source.get_first_lines()
    return any(_TOKEN_LINE.fullmatch(line) and line.startswith("1\t") for line in lines) and all(
        line.startswith("#") or _ID.match(line) for line in lines
    )


@dataclass(slots=True)
class _ConlluToken:
    line: int
    form: str
    lemma: str
    tag: str
    misc: dict[str, str]
    spaces_after: str | None
    """The whitespace after the token, or None if the file does not specify it."""
    fine_tag: str | None
    head: int | None
    """The number of the head minus the token's own number, or 0 for a root."""
    relation: str | None


@dataclass
class _ConlluDocument:
    name: str
    sentences: list[list[_ConlluToken]] = field(default_factory=list)
    metadata: list[tuple[str, str]] = field(default_factory=list)


def read_passages(source: Source, max_length: float = inf) -> Iterator[Passage]:
    """Yield one passage per document. A file without `# newdoc` is one document.

    A document is split at a sentence end after about `max_length` characters of token lines.
    """
    return (
        _build_passage(source, document)
        for document in _parse_documents(source, max_length)
        if any(document.sentences)
    )


def _parse_documents(source: Source, max_length: float) -> Iterator[_ConlluDocument]:
    stem = PurePosixPath(source.name).stem
    document, document_count = _ConlluDocument(stem), 0
    rows: list[tuple[int, list[str]]] = []
    length = 0
    for line_number, line in chain(source.iter_all_lines(), [(0, "")]):
        line = line.strip(" \t\ufeff")
        if rows and (not line or line.startswith("#")):
            document.sentences.append(list(_parse_tokens(source, rows)))
            rows = []
            if length > max_length:
                yield document
                document, length = _ConlluDocument(document.name, [], document.metadata), 0
        if metadata_match := _METADATA.fullmatch(line):
            document.metadata.append((metadata_match[1], metadata_match[2]))
        elif newdoc_match := _NEW_DOCUMENT.match(line):
            yield document
            document_count, length = document_count + 1, 0
            document = _ConlluDocument(newdoc_match[1] or f"{stem}-{document_count}")
        elif line and not line.startswith("#"):
            rows.append((line_number, line.split("\t")))
            length += len(line)
    yield document


def _parse_tokens(source: Source, rows: list[tuple[int, list[str]]]) -> Iterator[_ConlluToken]:
    words: list[_ConlluToken] = []
    multiword_token, last_word_id = None, 0
    for line_number, fields in rows:
        if len(fields) != 10 or not (id_match := _ID.fullmatch(fields[0])) or not fields[1].strip():
            raise source.make_error(
                line_number, _("a CoNLL-U token is its number and 9 fields after tabs.")
            )
        misc = {
            key.lower(): field_value
            for key, _, field_value in (item.partition("=") for item in fields[9].split("|"))
        }
        spaces_after = "" if misc.get("spaceafter") == "No" else None
        if "spacesafter" in misc:
            spaces_after = _unescape_spaces(misc["spacesafter"])
        lemma, tag, fine_tag, __, head_number, relation = (
            "" if value == "_" else value for value in fields[2:8]
        )
        head = None
        if head_number.isdecimal() and len(head_number) < 10:
            head = int(head_number) and (int(head_number) - int(id_match[1]) or None)
        token = _ConlluToken(
            line_number, fields[1], lemma, tag, misc, spaces_after, fine_tag or None, head,
            relation or None,
        )  # fmt: skip
        if id_match[2] == "-":
            multiword_token, last_word_id = token, int(id_match[3])
        elif not id_match[2] and multiword_token is None:
            yield token
        elif not id_match[2] and multiword_token is not None:
            words.append(token)
            if int(id_match[1]) >= last_word_id:
                yield from _expand_multiword_token(multiword_token, words)
                multiword_token, words = None, []
    yield from words


def _expand_multiword_token(
    multiword_token: _ConlluToken, words: list[_ConlluToken]
) -> list[_ConlluToken]:
    """Set the spacing of the `words` of a token such as "don't": none if they spell its form."""
    if "".join(word.form for word in words) == multiword_token.form:
        for word in words:
            word.spaces_after = ""
    words[-1].spaces_after = multiword_token.spaces_after
    return words


def _build_passage(source: Source, document: _ConlluDocument) -> Passage:
    parts, length, tokens, ends, targets = [], 0, Tokens(), [], []
    for sentence in document.sentences:
        first = len(tokens)
        for token in sentence:
            spaces_before = _unescape_spaces(token.misc.get("spacesbefore", ""))
            default_space = "\n" if token is sentence[-1] else " "
            parts.append(
                spaces_before
                + token.form
                + (default_space if token.spaces_after is None else token.spaces_after)
            )
            start = length + len(spaces_before)
            tokens.add_token(
                start, start + len(token.form), token.lemma, token.tag or token.fine_tag or ""
            )
            length += len(parts[-1])
        for index, token in enumerate(sentence, first):
            suffixes = (match[1] for key in token.misc if (match := _INSTANCE_KEY.fullmatch(key)))
            targets += [
                _build_target(source, token, suffix, tokens, index)
                for suffix in dict.fromkeys(suffixes)
            ]
        ends.append(length)
    all_tokens = list(chain.from_iterable(document.sentences))
    tokens.optional_columns = drop_empty_columns(
        {
            XPOS: [token.fine_tag for token in all_tokens],
            HEAD: list(chain.from_iterable(map(_iter_valid_heads, document.sentences))),
            RELATION: [token.relation for token in all_tokens],
        }
    )
    identified_targets = [target for target in targets if target.id or target.senses]
    for target in identified_targets:
        target.id = target.id or f"{document.name}.{target.start}"
    passage = Passage("".join(parts), document.name, "", identified_targets, tokens, ends)
    if not any(token.tag for token in all_tokens):
        map_file_tags(passage, source.language)
    return passage.add_metadata(document.metadata)


def _iter_valid_heads(sentence: list[_ConlluToken]) -> Iterator[int | None]:
    """Yield the head of each token, or None if it is outside of `sentence`."""
    for index, token in enumerate(sentence):
        yield token.head if 0 <= index + (token.head or 0) < len(sentence) else None


def _build_target(
    source: Source, token: _ConlluToken, suffix: str, tokens: Tokens, index: int
) -> Target:
    def get_value(key: str, default: str = "") -> str:
        return _unescape_value(token.misc.get(key + suffix, default))

    length = get_value("senselength", "1")
    if not length.isdecimal() or len(length) > 9 or not 0 < int(length) <= len(tokens) - index:
        raise source.make_error(
            token.line, _('SenseLength is "{length}", past the sentence\'s end.', length=length)
        )
    sense_list = next(filter(None, (token.misc.get(key + suffix) for key in _SENSE_KEYS)), "")
    senses = tuple(
        _unescape_value(sense) for sense in sense_list.split(",") if sense not in ("", "_")
    )
    lemma = get_value("senselemma") or token.lemma or token.form
    word = Word(lemma, parse_pos(get_value("sensepos", tokens.tags[index])) or "")
    start, end = tokens.starts[index], tokens.ends[index + int(length) - 1]
    extras: dict[str, Any] = {name: get_value(name) for name in EXTRA_FIELDS}
    return Target(word, start, end, token.line, get_value("instance"), senses, **extras)


def _unescape_spaces(spaces: str) -> str:
    return _SPACE_ESCAPE.sub(
        lambda match: SPACE_ESCAPES[match[1]] if match[1] else chr(int(match[2], 16)), spaces
    )


def _unescape_value(value: str) -> str:
    return unquote(value.replace("\\p", "|")).replace("\0", "")
