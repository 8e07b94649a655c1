"""Infer the columns of a vertical file, which has no header, from a sample of its token lines."""

import re
from dataclasses import dataclass

from annotation.formats.tag_sets import UNIVERSAL, TagSet, detect_tag_set
from annotation.text.tags import is_punctuation

_LEMPOS = re.compile(r".+-[a-z]")
# Sketch Engine's suffixes: -a is an adverb, and -j an adjective.
_TAGS_BY_LEMPOS_SUFFIX = {
    "n": "NOUN", "v": "VERB", "j": "ADJ", "a": "ADV", "r": "ADV", "i": "ADP", "p": "ADP",
    "d": "PRON", "c": "CCONJ", "m": "NUM",
}  # fmt: skip
_UNKNOWN_LEMMAS = frozenset(
    {"<unknown>", "@card@", "@ord@", "[number]", "[url]", "__UNDEF__", "===NONE===", "_", "*", "|"}
)
_MIN_LEMMA_SIMILARITY = 0.5
_MIN_LEMPOS_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class ColumnLayout:
    """The index of each column. That of a missing one is `width`, a cell that is always empty."""

    width: int
    word: int
    lemma: int
    fine_tag: int
    tag: int
    """The column from which the coarse tag is derived with `tag_set`."""
    tag_set: TagSet | None
    is_lempos: bool

    def parse_cells(self, cells: list[str]) -> tuple[str, str, str, str]:
        """Return the surface, lemma, coarse tag and fine tag. An unknown value is ""."""
        cells = [*map(str.strip, cells[: self.width]), *[""] * max(1, self.width + 1 - len(cells))]
        lemma, tag = cells[self.lemma], ""
        if self.is_lempos and _LEMPOS.fullmatch(lemma):
            lemma, tag = lemma[:-2], _TAGS_BY_LEMPOS_SUFFIX.get(lemma[-1], "X")
        if lemma in _UNKNOWN_LEMMAS:
            lemma = ""
        elif "|" in lemma:  # alternatives
            lemma = lemma.strip("|").partition("|")[0]
        if self.tag_set:
            tag = self.tag_set.map_tag(cells[self.tag])
        return cells[self.word], lemma, tag, cells[self.fine_tag]


def infer_layout(language: str, rows: list[list[str]]) -> ColumnLayout:
    """Return the layout of `rows`, the cells of the first token lines of a file."""
    width = max(map(len, rows), default=1)
    is_numbered = width > 1 and all(row[0].strip().isdecimal() for row in rows)
    word = int(is_numbered)
    word_rows = [
        [*map(str.strip, row), *[""] * (width - len(row))]
        for row in rows
        if len(row) > word and not is_punctuation(row[word])
    ]
    words = [row[word].lower() for row in word_rows]
    columns = {index: [row[index] for row in word_rows] for index in range(word + 1, width)}
    tag_sets = {
        index: tag_set
        for index, values in columns.items()
        if (tag_set := detect_tag_set(language, values))
        and _measure_similarity(words, values) < _MIN_LEMMA_SIMILARITY
    }
    lemma_columns = {
        index: values
        for index, values in columns.items()
        if index not in tag_sets and _measure_similarity(words, values) >= _MIN_LEMMA_SIMILARITY
    }
    # A column that only repeats the word, such as Sketch Engine's `lc`, is the last choice.
    lemma = min(
        lemma_columns,
        key=lambda index: [value.lower() for value in lemma_columns[index]] == words,
        default=width,
    )
    tag = min(tag_sets, key=lambda index: tag_sets[index] is not UNIVERSAL, default=width)
    other_columns = [index for index in columns if index not in lemma_columns]
    fine_tag = min(
        tag_sets or other_columns,
        key=lambda index: tag_sets.get(index) is UNIVERSAL,
        default=width,
    )
    lempos_count = sum(bool(_LEMPOS.fullmatch(value)) for value in lemma_columns.get(lemma, ()))
    is_lempos = lempos_count >= max(1, _MIN_LEMPOS_SHARE * len(words))
    return ColumnLayout(width, word, lemma, fine_tag, tag, tag_sets.get(tag), is_lempos)


def _measure_similarity(words: list[str], values: list[str]) -> float:
    """Return the share of `values` that start like their word, as lemmas mostly do."""
    matches = [
        word[:1] == value.lstrip("|")[:1].lower()
        for word, value in zip(words, values, strict=True)
        if value not in _UNKNOWN_LEMMAS
    ]
    return sum(matches) / max(1, len(matches))
