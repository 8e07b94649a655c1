"""Core text types: words, senses, tokens, sentences, documents and instances.

Offsets count Unicode code points.
"""

import re
import struct
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotation.text.optional_columns import (
    OptionalColumns,
    Replacement,
    replace_columns,
    slice_columns,
)
from annotation.text.origin import Origin
from annotation.text.packing import (
    HEADERS,
    get_packed_origin,
    pack_optional_columns,
    split_sections,
    unpack_optional_columns,
)

SIDES = ("left", "right")

TokenPiece = tuple[int, str, str]
"""A token's length, lemma and tag. Whitespace has the tag ""."""

_PARTICLE = re.compile(r"(?<=[^+])(?:\+[的地]){1,2}$")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if code != ord("_")}


class Word(NamedTuple):
    """A lemma with a coarse part of speech. An empty `pos` matches any tag."""

    lemma: str
    pos: str = ""

    def __str__(self) -> str:
        return f"{self.lemma}/{self.pos}" if self.pos else self.lemma


def fold_lemma(lemma: str) -> str:
    """Return the comparison key of `lemma`, ignoring case, width and word separators."""
    return "_".join(unicodedata.normalize("NFKC", strip_particle(lemma)).lower().split())


def strip_particle(lemma: str) -> str:
    """Strip the particle that Chinese wordnets append to `lemma` (大+的) and text often omits."""
    return _PARTICLE.sub("", lemma) if "+" in lemma else lemma


def get_width_variants(lemma: str) -> tuple[str, ...]:
    """Return the distinct original, half-width and full-width forms of `lemma`."""
    narrow = unicodedata.normalize("NFKC", lemma)
    return tuple(dict.fromkeys((lemma, narrow, narrow.translate(_FULL_WIDTH))))


@dataclass(frozen=True, slots=True)
class Sense:
    """A sense as an inventory describes it."""

    id: str
    gloss: str = ""
    synonyms: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    listed: bool = True
    """False for a sense that is in no inventory and is known only from a label."""
    parent: str = ""
    """In an inventory file, the id of the word's sense that this one is a subsense of."""
    aliases: tuple[str, ...] = ()
    """In an inventory file, other ids by which labels may name the sense."""
    classes: tuple[str, ...] = ()
    """In an inventory file, the names of the classes that contain the sense, broadest first."""


class ConcordanceLine(NamedTuple):
    """A target with its left and right context."""

    left: str
    target: str
    right: str

    @classmethod
    def from_span(cls, sentence: str, start: int, end: int) -> ConcordanceLine:
        return cls(sentence[:start].lstrip(), sentence[start:end], sentence[end:].rstrip())


@dataclass(slots=True)
class Tokens:
    """Tokens as parallel lists. An object per token would triple the time to read a corpus."""

    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    optional_columns: OptionalColumns = field(default_factory=dict)
    """Further attributes by name, such as `HEAD`, `RELATION` and `NORM`."""
    origin: Origin = field(default=Origin.UNKNOWN, compare=False)

    def __len__(self) -> int:
        return len(self.starts)

    def get_column(self, name: str) -> list[Any]:
        """Return the optional column `name`, or None for every token if it is absent."""
        return self.optional_columns.get(name) or [None] * len(self.starts)

    def to_bytes(self) -> bytes:
        """Serialise the tokens in the current format of `packing`.

        Lemmas and tags are terminated by NUL, which no text contains. Unlike JSON, thousands of
        these values can be read as one array.
        """
        token_count = len(self.starts)
        fields = [""] * (2 * token_count + 1)
        fields[:-1:2], fields[1::2] = self.lemmas, self.tags
        numbers = struct.pack(f"<{2 * token_count + 1}I", token_count, *self.starts, *self.ends)
        optional = pack_optional_columns(self.optional_columns) if self.optional_columns else b""
        return b"".join((HEADERS[self.origin], numbers, "\0".join(fields).encode(), optional))

    @classmethod
    def from_bytes(cls, packed: bytes | memoryview) -> Tokens:
        """Deserialise `packed`. Raises `Refusal` if a newer version of Senseloom wrote it."""
        starts, ends, strings, optional = split_sections(packed := bytes(packed))
        integer_format, fields = f"<{len(starts) // 4}I", strings.decode().split("\0")
        return cls(
            list(struct.unpack(integer_format, starts)),
            list(struct.unpack(integer_format, ends)),
            fields[:-1:2],
            fields[1::2],
            unpack_optional_columns(optional),
            get_packed_origin(packed),
        )

    def add_token(self, start: int, end: int, lemma: str, tag: str) -> None:
        """Append a token whose optional values are None."""
        self.starts.append(start)
        self.ends.append(end)
        self.lemmas.append(lemma)
        self.tags.append(tag)
        if self.optional_columns:
            for values in self.optional_columns.values():
                values.append(None)

    def append_tokens(self, other: Tokens, shift: int = 0) -> None:
        """Append the tokens of `other`, adding `shift` to their offsets."""
        for name in self.optional_columns | other.optional_columns:
            values = self.optional_columns[name] = self.get_column(name)
            values += other.get_column(name)
        self.starts += [start + shift for start in other.starts]
        self.ends += [end + shift for end in other.ends]
        self.lemmas += other.lemmas
        self.tags += other.tags

    def slice_tokens(self, first: int, stop: int, shift: int = 0) -> Tokens:
        """Copy the tokens from index `first` up to `stop`, adding `shift` to their offsets.

        A head outside of the slice becomes None. To edit a sentence, use `replace_tokens`.
        """
        return Tokens(
            [start + shift for start in self.starts[first:stop]],
            [end + shift for end in self.ends[first:stop]],
            self.lemmas[first:stop],
            self.tags[first:stop],
            slice_columns(self.optional_columns, first, stop) if self.optional_columns else {},
            self.origin,
        )

    def replace_tokens(self, replacements: Sequence[Replacement]) -> Tokens:
        """Return a copy with tokens split or merged. `replacements` are disjoint and in order.

        In each replacement, the first new token without a head among the new tokens takes over the
        dependents of all the old tokens, and the head and relation of the one nearest to the root.
        In other columns, a new token with the offsets of an old one defaults to that one's value.
        """
        result, next_index = Tokens(origin=self.origin), 0
        for indices, new_tokens in replacements:
            result.append_tokens(self.slice_tokens(next_index, indices.start))
            result.append_tokens(new_tokens)
            next_index = indices.stop
        result.append_tokens(self.slice_tokens(next_index, len(self)))
        result.optional_columns = replace_columns(self, replacements)
        return result

    def find_overlapping(self, start: int, end: int) -> range:
        """Return the indices of the tokens that overlap the offsets `start` to `end`."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def filter_lemmas(self, tags: Collection[str], token_slice: slice = slice(None)) -> list[str]:
        """Return the lemmas in `token_slice` whose tag is in `tags`."""
        pairs = zip(self.lemmas[token_slice], self.tags[token_slice], strict=True)
        return [lemma for lemma, tag in pairs if tag in tags]


@dataclass(slots=True)
class Sentence:
    """A sentence with its trailing whitespace, so that a document is its sentences joined."""

    text: str
    tokens: Tokens

    def split_context(
        self, start: int, end: int, tags: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Return the lemmas with a tag in `tags` before `start` and after `end`, in order."""
        span = self.tokens.find_overlapping(start, end)
        return (
            self.tokens.filter_lemmas(tags, slice(span.start)),
            self.tokens.filter_lemmas(tags, slice(span.stop, None)),
        )


@dataclass(slots=True, eq=False)
class Document:
    key: str
    """A content hash, identical on every installation."""
    sentences: list[Sentence]


@dataclass(frozen=True, slots=True, eq=False)
class Instance:
    """One occurrence of a word. It has no label, so it is safe to pass to a method."""

    key: str
    """A content hash, identical on every installation."""
    word: Word
    document: Document
    position: int
    """The index of the sentence in the document.

    `start` and `end` are relative to that sentence.
    """
    start: int
    end: int

    @property
    def sentence(self) -> Sentence:
        return self.document.sentences[self.position]

    def get_context_lemmas(self, tags: Collection[str]) -> list[str]:
        """Return the lemmas of the sentence, other than the target, with a tag in `tags`."""
        before, after = self.sentence.split_context(self.start, self.end, tags)
        return before + after

    def get_adjacent_lemmas(self) -> list[tuple[str, str]]:
        """Return (lemma, side) for each non-punctuation token adjacent to the target."""
        tokens = self.sentence.tokens
        span = tokens.find_overlapping(self.start, self.end)
        return [
            (tokens.lemmas[index], side)
            for index, side in zip((span.start - 1, span.stop), SIDES, strict=True)
            if 0 <= index < len(tokens) and tokens.tags[index] != "PUNCT"
        ]
