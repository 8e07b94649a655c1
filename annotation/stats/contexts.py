"""The tokens around many occurrences of one word, as columns.

Corpus text and a project's instances share this interface, so the same code counts a pattern in the
former and matches it in the latter.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.stats.affixes import MAX_DERIVED_LENGTH, find_derived_words
from annotation.stats.corpus import Corpus, Occurrences
from annotation.stats.shard import Integers, has_tag
from annotation.text.compounds import list_token_forms
from annotation.text.model import Word
from annotation.text.tags import CONTENT_TAGS, TAG_CODES

Mask = NDArray[np.bool_]

OUTSIDE_TAG = TAG_CODES["PUNCT"]
"""The tag code of a position outside the sentence. Like punctuation, it is never a collocate."""
_UNKNOWN_ID = -1
_MIN_PARALLEL_SIZE, _MAX_THREADS = 100_000, 4


class ContextColumn(NamedTuple):
    """The lemma id and tag code at one offset from each occurrence."""

    lemmas: Integers
    tags: Integers

    @property
    def is_word(self) -> Mask:
        return np.asarray(self.tags != OUTSIDE_TAG)

    def match_tags(self, tags: frozenset[str]) -> Mask:
        return has_tag(self.tags, tags)


class Contexts(ABC):
    """The contexts of `size` occurrences of `word`. Columns are read lazily and cached."""

    size: int

    def __init__(self, corpus: Corpus, word: Word, extra_ids: Mapping[str, int] | None = None):
        """`extra_ids` continue the ids of `corpus`, for lemmas that it lacks."""
        self.corpus, self.word = corpus, word
        self.extra_ids = {} if extra_ids is None else extra_ids
        self._extra_lemmas: list[str] = []
        self._collocate_columns: dict[int, ContextColumn] = {}
        self._columns: dict[int, ContextColumn] = {}
        self._read_lock = Lock()

    def get_column(self, offset: int) -> ContextColumn:
        """Return the tokens at `offset` from the word: -1 before it, 0 its last, 1 after it."""
        if offset not in self._columns:
            with self._read_lock:
                if offset not in self._columns:
                    lemmas, tags = self._read_column(offset)
                    if offset == 0 and self.word.pos:
                        # The inventory's part of speech is more reliable than the tagger's.
                        tags = np.full(self.size, TAG_CODES[self.word.pos], np.uint8)
                    self._columns[offset] = ContextColumn(lemmas, tags)
        return self._columns[offset]

    def get_collocate_columns(self, offsets: Sequence[int]) -> list[ContextColumn]:
        """Return the tokens of a phrase at `offsets`, or the whole collocates at one offset.

        A derived word such as 負傷|者 is the collocate at the offset of its token nearest the word.
        """
        if len(offsets) > 1 or not self.corpus.analyser.has_affixes:
            return [self.get_column(offset) for offset in offsets]
        (offset,) = offsets
        if offset not in self._collocate_columns:
            self._collocate_columns[offset] = self._read_collocate_column(offset)
        return [self._collocate_columns[offset]]

    def _read_collocate_column(self, offset: int) -> ContextColumn:
        direction, distance = (1 if offset > 0 else -1), abs(offset)
        distances = range(max(1, distance - MAX_DERIVED_LENGTH + 1), distance + MAX_DERIVED_LENGTH)
        offsets = sorted(direction * item for item in distances)
        is_affix = [
            self.get_column(item).tags == TAG_CODES["PART"]
            for item in offsets
            if abs(item - offset) <= 1
        ]
        rows: Integers = np.flatnonzero(np.logical_or.reduce(is_affix))
        subset = self.select_rows(rows)
        # One line per row, which ends with a separator.
        lemmas = np.zeros((len(rows), len(offsets) + 1), np.int32)
        tags = np.full(lemmas.shape, OUTSIDE_TAG, np.uint8)
        for index, item in enumerate(offsets):
            lemmas[:, index], tags[:, index] = subset.get_column(item)
        words = find_derived_words(
            self.corpus.analyser, lemmas.ravel(), tags.ravel(), self.get_lemma
        )
        positions: Integers = np.arange(len(rows)) * lemmas.shape[1] + offsets.index(offset)
        indices = words.find_containing(positions)
        rows, positions, indices = (array[indices >= 0] for array in (rows, positions, indices))
        ids = words.get_lemma_ids(self.get_lemma_id)[indices]
        is_nearest = positions == (words.firsts if offset > 0 else words.lasts)[indices]
        column = ContextColumn(*(array.copy() for array in self.get_column(offset)))
        # The corpus lacks a word that the headword cuts short.
        column.lemmas[rows[ids >= 0]] = ids[ids >= 0]
        column.tags[rows[ids >= 0]] = np.where(is_nearest, words.tags[indices], OUTSIDE_TAG)[
            ids >= 0
        ]
        return column

    def get_lemma_id(self, lemma: str) -> int:
        return self.corpus.vocabulary.get(lemma, self.extra_ids.get(lemma, _UNKNOWN_ID))

    def get_lemma(self, lemma_id: int) -> str:
        lemmas = self.corpus.lemmas
        if lemma_id < len(lemmas):
            return lemmas[lemma_id]
        if lemma_id - len(lemmas) >= len(self._extra_lemmas):
            self._extra_lemmas = sorted(self.extra_ids, key=self.extra_ids.__getitem__)
        # Outside a sentence a column holds 0, which an empty corpus lacks.
        return self._extra_lemmas[lemma_id - len(lemmas)] if self._extra_lemmas else ""

    def list_spelling_ids(self, lemma: str) -> list[int]:
        """Return the ids of the other spellings of `lemma`."""
        corpus, analyser = self.corpus, self.corpus.analyser
        if not analyser.has_lexemes:
            forms = list_token_forms(lemma, analyser)
            return [self.get_lemma_id(form) for form in forms if form != lemma]
        if (tag := analyser.tag_lemma(lemma)) not in CONTENT_TAGS:
            return []
        lexeme = analyser.get_lexeme(lemma, tag)
        return [
            lemma_id
            for lemma_id in corpus.find_variant_ids(lemma, tag)
            if analyser.get_lexeme(corpus.lemmas[lemma_id], tag) == lexeme
        ]

    def list_lemmas(self) -> list[str]:
        """Return the lemma of each id that has been assigned so far."""
        return self.corpus.lemmas

    def match_lemmas(self, offset: int, lemmas: Iterable[str]) -> Mask:
        """Return a mask of the occurrences whose token at `offset` is one of `lemmas`."""
        column, mask = self.get_column(offset), np.zeros(self.size, bool)
        for lemma in lemmas:
            mask |= column.lemmas == self.get_lemma_id(lemma)
        return mask & column.is_word

    def select_rows(self, rows: Integers) -> Contexts:
        """Return the contexts of the occurrences `rows`, which must be sorted."""
        return _ContextSubset(self, rows)

    def map_threaded[T](self, function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """Map `function` over `items`, in threads for a frequent word: numpy frees the GIL."""
        if self.size < _MIN_PARALLEL_SIZE or len(items) < 2:
            return list(map(function, items))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as executor:
            return list(executor.map(function, items))

    @abstractmethod
    def _read_column(self, offset: int) -> ContextColumn: ...


class _ContextSubset(Contexts):
    def __init__(self, parent: Contexts, rows: Integers) -> None:
        super().__init__(parent.corpus, parent.word, parent.extra_ids)
        self._parent, self._rows, self.size = parent, rows, len(rows)

    def get_lemma_id(self, lemma: str) -> int:
        return self._parent.get_lemma_id(lemma)

    def _read_column(self, offset: int) -> ContextColumn:
        return ContextColumn(
            *(values.take(self._rows) for values in self._parent.get_column(offset))
        )


class CorpusContexts(Contexts):
    """The contexts of a word's occurrences in the corpus shards."""

    def __init__(
        self,
        corpus: Corpus,
        word: Word,
        parts: Iterable[Occurrences],
        extra_ids: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(corpus, word, extra_ids)
        self.parts = list(parts)
        self.part_offsets = np.cumsum([0, *(len(part.first_positions) for part in self.parts)])
        """The first row of each part, followed by the row count."""
        self.size = int(self.part_offsets[-1])

    def select_rows(self, rows: Integers) -> CorpusContexts:
        """Return contexts that read `rows` directly from the shards, without whole columns."""
        by_part = np.split(rows, np.searchsorted(rows, self.part_offsets[1:-1]))
        parts = (
            part._replace(first_positions=part.first_positions.take(part_rows - first))
            for part, part_rows, first in zip(self.parts, by_part, self.part_offsets, strict=False)
            if len(part_rows)
        )
        return CorpusContexts(self.corpus, self.word, parts, self.extra_ids)

    @cached_property
    def _context_lengths(self) -> list[tuple[Integers, Integers]]:
        """For each part, the number of tokens before and after each occurrence in its sentence."""

        def count_context_tokens(part: Occurrences) -> tuple[Integers, Integers]:
            shard, first_positions, length = part
            sentences = shard.sentence_of.take(first_positions).astype(np.intp)
            starts, stops = shard.token_edges.take(sentences), shard.token_edges[1:].take(sentences)
            return first_positions - starts, stops - first_positions - length

        return self.map_threaded(count_context_tokens, self.parts)

    def get_sentence_lengths(self, rows: Integers) -> Integers:
        """Return the sentence length in tokens for each of `rows`, counting the word as one."""
        order = np.argsort(rows, kind="stable")
        lengths = np.empty(len(rows), np.int32)
        context_lengths = self.select_rows(rows[order])._context_lengths
        lengths[order] = np.concatenate(
            [[], *(before + after + 1 for before, after in context_lengths)]
        )
        return lengths

    def _read_column(self, offset: int) -> ContextColumn:
        lemmas, tags = np.empty(self.size, np.int32), np.empty(self.size, np.uint8)
        context_lengths = self._context_lengths

        def read_part(part_index: int) -> None:
            shard, first_positions, length = self.parts[part_index]
            rows = slice(self.part_offsets[part_index], self.part_offsets[part_index + 1])
            positions = np.add(
                first_positions, offset if offset < 0 else offset + length - 1, dtype=np.intp
            )
            shard_ids = shard.lemmas.take(positions, mode="clip")
            self.corpus.get_id_map(shard).take(shard_ids, out=lemmas[rows], mode="clip")
            shard.tags.take(positions, out=tags[rows], mode="clip")
            np.putmask(
                tags[rows], context_lengths[part_index][offset > 0] < abs(offset), OUTSIDE_TAG
            )

        self.map_threaded(read_part, range(len(self.parts)))
        return ContextColumn(lemmas, tags)
