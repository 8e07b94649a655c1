"""Find the occurrences of a word in shards, by the rules of `text.finder.WordFinder`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.stats.shard import Integers, TextShard, has_tag
from annotation.text.compounds import list_token_forms
from annotation.text.languages.base import Spelling
from annotation.text.languages.chinese_grammar import (
    MAX_SEPARATED_TOKENS,
    can_hold_verb,
    can_start_gap,
    count_separated_tokens,
)
from annotation.text.model import Word
from annotation.text.optional_columns import LEXEME
from annotation.text.tags import TAG_CODES, TAGS

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus

type _Mask = NDArray[np.bool_]
type _Matches = Iterator[tuple[Integers, int]]
"""First positions, each array with the token count of its matches."""


class Occurrences(NamedTuple):
    """The sorted positions in one shard at which a word has `length` tokens."""

    shard: TextShard
    first_positions: Integers
    length: int


class _TokenPattern(NamedTuple):
    """The lemmas that match one token of a spelling."""

    lemma_id: int
    variant_ids: list[int]
    """Other spellings, which match only where they denote `lexeme`."""
    lexeme: str


class WordSearch:
    """Looks `word` up in the vocabulary of `corpus` once, and then in each shard."""

    def __init__(self, corpus: Corpus, word: Word) -> None:
        self._corpus, self._word = corpus, word
        analyser = corpus.analyser
        self._forms = [
            form
            for form in list_token_forms(word.lemma, analyser)
            if analyser.matches_any_segmentation(form)
        ]
        sequences = map(self._build_patterns, analyser.get_spellings(word.lemma))
        self._sequences = [
            patterns
            for patterns in sequences
            if all(pattern.lemma_id >= 0 or pattern.variant_ids for pattern in patterns)
        ]
        self._separable = analyser.split_separable(word)
        self._verb_ids, self._object_ids = self._find_separable_ids()

    def iter_shard_occurrences(self, shard: TextShard) -> Iterator[Occurrences]:
        """Yield the occurrences in `shard`, with one item per length."""
        parts = defaultdict(list)
        for matches in (self._match_spellings, self._match_forms, self._match_separated):
            for positions, length in matches(shard):
                if len(positions):
                    parts[length].append(positions)
        for length, arrays in sorted(parts.items()):
            positions = arrays[0] if len(arrays) == 1 else np.unique(np.concatenate(arrays))
            yield Occurrences(shard, positions, length)

    def _build_patterns(self, spelling: Spelling) -> list[_TokenPattern]:
        corpus, pos = self._corpus, self._word.pos if len(spelling) == 1 else ""
        return [
            _TokenPattern(
                corpus.vocabulary.get(lemma, -1),
                corpus.find_variant_ids(lemma, pos),
                corpus.analyser.get_lexeme(lemma, pos),
            )
            for lemma in spelling
        ]

    def _read_lemma_ids(self, shard: TextShard, positions: Integers) -> Integers:
        return self._corpus.get_id_map(shard).take(shard.lemmas.take(positions, mode="clip"))

    def _match_spellings(self, shard: TextShard) -> _Matches:
        for patterns in self._sequences:
            first = patterns[0]
            positions = self._corpus.find_positions(shard, [first.lemma_id, *first.variant_ids])
            for offset, pattern in enumerate(patterns):
                if offset:
                    positions = positions[shard.is_in_same_sentence(positions, offset)]
                if offset or pattern.variant_ids:
                    positions = positions[self._match_token(shard, positions + offset, pattern)]
            if self._word.pos and len(patterns) == 1 and len(positions):
                positions = self._filter_by_tag(shard, positions)
            yield positions, len(patterns)

    def _match_token(self, shard: TextShard, positions: Integers, pattern: _TokenPattern) -> _Mask:
        corpus, ids = self._corpus, self._read_lemma_ids(shard, positions)
        mask = np.asarray(ids == pattern.lemma_id)
        for variant_id in pattern.variant_ids:
            rows = np.flatnonzero(ids == variant_id)
            lemma = corpus.lemmas[variant_id]
            tags = frozenset(
                tag for tag in TAGS if corpus.analyser.get_lexeme(lemma, tag) == pattern.lexeme
            )
            is_match = has_tag(shard.tags.take(positions[rows]), tags)
            if column := shard.get_optional_column(LEXEME):
                lexemes = np.array(column.values, object)[column.ids.take(positions[rows])]
                is_match = np.where(lexemes.astype(bool), lexemes == pattern.lexeme, is_match)
            mask[rows] = is_match
        return mask

    def _filter_by_tag(self, shard: TextShard, positions: Integers) -> Integers:
        """Drop the `positions` whose tag depends on context and rules the word out."""
        corpus = self._corpus
        has_context_tags = corpus.get_context_tag_mask(shard)
        if not has_context_tags.any():
            return positions
        tags = shard.tags.take(positions)
        is_match = has_tag(tags, corpus.analyser.get_accepted_tags(self._word))
        if not has_context_tags.all():
            is_match |= ~has_context_tags.take(shard.sentence_of.take(positions))
        if converters := corpus.analyser.noun_converters.get(self._word.pos):
            rows = np.flatnonzero(tags == TAG_CODES["NOUN"])
            converter_ids = [corpus.vocabulary.get(lemma, -1) for lemma in converters]
            is_converted = np.isin(self._read_lemma_ids(shard, positions[rows] + 1), converter_ids)
            is_match[rows] |= is_converted & shard.is_in_same_sentence(positions[rows], 1)
        return positions[is_match]

    def _match_forms(self, shard: TextShard) -> _Matches:
        """Match each way of dividing the word into two or more tokens."""
        vocabulary = self._corpus.vocabulary
        pending = [
            (self._corpus.find_positions(shard, [vocabulary[form[:stop]]]), 1, form[stop:])
            for form in self._forms
            for stop in range(1, len(form))
            if form[:stop] in vocabulary
        ]
        while pending:
            positions, length, rest = pending.pop()
            ids = self._read_lemma_ids(shard, positions + length)
            for stop in range(1, len(rest) + 1):
                if len(matching := positions[ids == vocabulary.get(rest[:stop], -1)]):
                    matching = matching[shard.is_in_same_sentence(matching, length)]
                    if stop == len(rest):
                        yield matching, length + 1
                    else:
                        pending.append((matching, length + 1, rest[stop:]))

    def _find_separable_ids(self) -> tuple[list[int], list[int]]:
        """Return the lemmas that may start the word when it is split, and those that may end it."""
        if not self._separable:
            return [], []
        corpus, (verb, object_, _) = self._corpus, self._separable
        verb_ids = [
            lemma_id
            for lemma_id in corpus.find_lemmas_containing(f"\n{verb}")
            if can_hold_verb(corpus.lemmas[lemma_id])
        ]
        object_ids = [
            lemma_id
            for lemma_id in corpus.find_lemmas_containing(f"{object_}\n")
            if len(object_) > 1
            or can_start_gap(corpus.lemmas[lemma_id][:-1].removeprefix(verb).lstrip("的小长"))
        ]
        return verb_ids, object_ids

    def _match_separated(self, shard: TextShard) -> _Matches:
        corpus = self._corpus
        if not (self._separable and self._verb_ids and self._object_ids):
            return
        verbs = corpus.find_positions(shard, self._verb_ids)
        objects = corpus.find_positions(shard, self._object_ids)
        is_near = objects.searchsorted(verbs) < objects.searchsorted(verbs + MAX_SEPARATED_TOKENS)
        if not len(verbs := verbs[is_near]):
            return
        verb, object_, is_known_verb = self._separable
        windows = self._read_lemma_ids(shard, verbs[:, None] + np.arange(MAX_SEPARATED_TOKENS))
        limits = shard.token_edges[shard.sentence_of[verbs] + 1] - verbs
        get_lemma = corpus.lemmas.__getitem__
        lengths = np.array(
            [
                count_separated_tokens(verb, object_, map(get_lemma, ids[:limit]), is_known_verb)
                for ids, limit in zip(windows.tolist(), limits.tolist(), strict=True)
            ]
        )
        for length in set(lengths.tolist()) - {0}:
            yield verbs[lengths == length], length
