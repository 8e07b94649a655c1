"""The contexts of a project's instances, read from packed sentence tokens."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotation.stats.contexts import OUTSIDE_TAG, ContextColumn, Contexts
from annotation.stats.corpus import Corpus
from annotation.stats.keys import compute_keys
from annotation.stats.shard import Integers
from annotation.text.compounds import split_token_around
from annotation.text.model import Tokens, Word
from annotation.text.packing import split_sections
from annotation.text.tags import TAG_CODES

_PREFIX_BYTES = 24
"""Tokens of up to this many bytes, which is nearly all, are deduplicated by hash."""
_PREFIX_MASKS = (np.tri(_PREFIX_BYTES + 1, _PREFIX_BYTES, -1, np.uint8) * 255).view(np.int64)
"""For each token length, the bits of the prefix that belong to the token."""

TokenSpan = tuple[Tokens, int, int]
"""A sentence's tokens, and the start and end offsets of the word in its text."""


class SentenceTexts(NamedTuple):
    """The source of the sentences' text, which only a parser needs."""

    read_texts: Callable[[], Sequence[str]]
    max_new_parses: int | None = None
    """The number of sentences to parse at most, beyond those in the cache."""


class InstanceContexts(Contexts):
    """Contexts that decode only the tokens a pattern reads: a word may have 100,000 instances.

    A lemma that is not in the corpus gets an id above the corpus's ids, so that entries still
    match.
    """

    def __init__(
        self,
        corpus: Corpus,
        word: Word,
        sentences: Sequence[bytes],
        spans: Integers,
        texts: SentenceTexts | None = None,
    ) -> None:
        """`sentences` are packed tokens. A row of `spans` is (sentence index, start, end)."""
        self._corpus_ids = corpus.vocabulary
        super().__init__(corpus, word, defaultdict(count(len(self._corpus_ids)).__next__))
        self.size = len(spans)
        self.packed_sentences, self.spans, self.texts = list(sentences), spans.reshape(-1, 3), texts
        if len(inner_rows := self._index_tokens()):
            for index, start, end in self.spans[inner_rows].tolist():
                tokens = Tokens.from_bytes(self.packed_sentences[index])
                tokens = split_token_around(tokens, start, end, corpus.analyser)
                self.packed_sentences[index] = tokens.to_bytes()
            self._index_tokens()

    def _index_tokens(self) -> Integers:
        """Locate each instance's tokens, and return the rows that are inside a longer token."""
        sections = map(split_sections, self.packed_sentences or [Tokens().to_bytes()])
        starts, ends, strings, _ = zip(*sections, strict=True)
        sizes = np.fromiter(map(len, starts), np.int64) // 4
        edges = np.r_[0, sizes.cumsum()]
        # With the sentence index in the high bits, the offsets are globally sorted.
        sentence_prefixes = np.repeat(np.arange(len(sizes)) << 32, sizes)
        sentence_indices, start, end = self.spans.T.astype(np.int64)
        token_starts, token_ends = (np.frombuffer(b"".join(item), "<u4") for item in (starts, ends))
        self._first_tokens = np.searchsorted(
            sentence_prefixes + token_ends,
            (sentence_indices << 32) + start,
            side="right",
        )
        self._stop_tokens = np.searchsorted(
            sentence_prefixes + token_starts,
            (sentence_indices << 32) + end,
        )
        self._sentence_firsts = edges[sentence_indices]
        self._sentence_stops = edges[sentence_indices + 1]
        self._text = np.frombuffer(b"".join((*strings, b" " * _PREFIX_BYTES)), np.uint8)
        self._text_offsets = np.r_[0, np.flatnonzero(self._text == 0)[1::2] + 1]
        rows = np.flatnonzero(self._stop_tokens - self._first_tokens == 1)
        lengths = token_ends[self._first_tokens[rows]] - token_starts[self._first_tokens[rows]]
        return rows[lengths > (end - start)[rows]]

    @classmethod
    def from_spans(
        cls,
        corpus: Corpus,
        word: Word,
        spans: Sequence[TokenSpan],
        texts: SentenceTexts | None = None,
    ) -> InstanceContexts:
        span_rows = [(index, start, end) for index, (_, start, end) in enumerate(spans)]
        return cls(
            corpus, word, [tokens.to_bytes() for tokens, _, _ in spans], np.array(span_rows), texts
        )

    def get_lemma_id(self, lemma: str) -> int:
        return self._corpus_ids[lemma] if lemma in self._corpus_ids else self.extra_ids[lemma]

    def list_lemmas(self) -> list[str]:
        return [*self.corpus.lemmas, *self.extra_ids]

    def _read_column(self, offset: int) -> ContextColumn:
        positions = self._first_tokens + offset if offset < 0 else self._stop_tokens - 1 + offset
        is_inside = (positions >= self._sentence_firsts) & (positions < self._sentence_stops)
        fields, inverse = self._decode_unique_tokens(positions[is_inside])
        lemmas, tags = np.zeros(self.size, np.int32), np.full(self.size, OUTSIDE_TAG, np.uint8)
        lemmas[is_inside] = np.fromiter(map(self.get_lemma_id, fields[::2]), np.int32)[inverse]
        tags[is_inside] = np.fromiter(map(TAG_CODES.__getitem__, fields[1::2]), np.uint8)[inverse]
        return ContextColumn(lemmas, tags)

    def _decode_unique_tokens(self, tokens: Integers) -> tuple[list[str], Integers]:
        """Return the lemma and tag of each distinct token, and each token's index among them."""
        starts, stops = self._text_offsets.take(tokens), self._text_offsets.take(tokens + 1)
        lengths = stops - starts
        prefixes = sliding_window_view(self._text, _PREFIX_BYTES)[starts].view(np.int64)
        prefixes &= _PREFIX_MASKS.take(lengths, axis=0, mode="clip")
        keys = np.where(
            lengths > _PREFIX_BYTES, tokens, compute_keys(list(prefixes.T ^ (prefixes.T >> 32)))
        )
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        representatives = np.empty(len(unique_keys), np.intp)
        representatives[inverse] = np.arange(len(tokens))
        stops, lengths = stops.take(representatives), lengths.take(representatives)
        byte_indices = np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        return self._text.take(byte_indices).tobytes().decode().split("\0")[:-1], inverse
