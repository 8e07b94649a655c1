"""Vectorised cursors over token classes, in which the tag grammars are written.

A rule starts from all tokens of one class, and moves all its cursors at once.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Flag
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from annotation.stats.grammar.sequence import Mask, TokenSequence
from annotation.text.encoded_columns import Integers
from annotation.text.tags import TAGS

MAX_SKIPPED_TOKENS = 20


class Links(NamedTuple):
    """Pairs of token positions, in the relation's canonical order."""

    first: Integers
    second: Integers

    def select_where(self, mask: Mask) -> Links:
        return Links(self.first[mask], self.second[mask])

    def reverse(self) -> Links:
        return Links(self.second, self.first)


type PatternLinks = Iterator[tuple[str, Links]]


def join_links(parts: Iterable[Links]) -> Links:
    return Links(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def _build_class_table(classes: Flag) -> bytes:
    """Return whether each class code is in `classes`. Code 0, the separator, never is."""
    return bytes(code > 0 and classes.value >> (code - 1) & 1 for code in range(256))


class Scanner:
    """The class of each token of `sequence`, as `classify_token(lemma, tag)` gives it.

    Classes are the members of a `Flag`, so that `NOUN | ADJ` is a set of them.
    """

    def __init__(self, sequence: TokenSequence, classify_token: Callable[[str, str], Flag]) -> None:
        self.sequence = sequence
        self._ids = {lemma: index for index, lemma in enumerate(sequence.vocabulary)}
        keys = sequence.lemmas * np.intp(len(TAGS)) + sequence.tags
        is_token = sequence.lengths > 0
        codes = np.zeros(keys.max() + 1, np.uint8)
        codes[keys[is_token]] = 1
        used_keys = np.flatnonzero(codes)
        lemma_ids, tags = np.divmod(used_keys, len(TAGS))
        codes[used_keys] = [
            classify_token(sequence.vocabulary[lemma_id], TAGS[tag])._value_.bit_length()
            for lemma_id, tag in zip(lemma_ids.tolist(), tags.tolist(), strict=True)
        ]
        self._codes = codes.take(keys) * is_token
        if len(sequence.headwords):
            tag = TAGS[sequence.tags[sequence.headwords[0]]]
            self.set_class(sequence.headwords, classify_token("", tag))

    def find_all(self, classes: Flag) -> Integers:
        """Return the positions of all tokens in `classes`."""
        return np.flatnonzero(self._match_codes(self._codes, classes))

    def match_class(self, positions: Integers, classes: Flag) -> Mask:
        return self._match_codes(self._codes.take(positions, mode="clip"), classes)

    def match_lemmas(self, positions: Integers, lemmas: Collection[str]) -> Mask:
        is_member = np.zeros(len(self.sequence.vocabulary), bool)
        is_member[[self._ids[lemma] for lemma in lemmas if lemma in self._ids]] = True
        is_listed = is_member.take(self.sequence.lemmas.take(positions, mode="clip"))
        return np.asarray(is_listed & (self._codes.take(positions, mode="clip") > 0))

    def map_lemmas(self, positions: Integers, function: Callable[[str], Any]) -> Integers:
        """Return `function(lemma)`, an integer, for the token at each of `positions`."""
        ids = self.sequence.lemmas.take(positions, mode="clip")
        values = np.bincount(ids)
        used_ids = np.flatnonzero(values)
        values[used_ids] = [function(self.sequence.vocabulary[id_]) for id_ in used_ids.tolist()]
        return values.take(ids)

    def skip_forward(self, positions: Integers, classes: Flag) -> Integers:
        """Return the first position from each of `positions` on that is not in `classes`."""
        return self._skip_tokens(positions, classes, 1)

    def skip_backward(self, positions: Integers, classes: Flag) -> Integers:
        """Return the last position up to each of `positions` that is not in `classes`."""
        return self._skip_tokens(positions, classes, -1)

    def set_class(self, positions: Integers, token_class: Flag) -> None:
        """Correct the class of the tokens at `positions` from their context."""
        self._codes[positions] = token_class.value.bit_length()

    def link_forward(self, starts: Integers, gap: Flag, target: Flag) -> Links:
        """Link each of `starts` to the token after any `gap`, if that is in `target`."""
        ends = self.skip_forward(starts + 1, gap)
        return Links(starts, ends).select_where(self.match_class(ends, target))

    def link_backward(self, ends: Integers, gap: Flag, target: Flag) -> Links:
        """Link the token before any `gap`, if that is in `target`, to each of `ends`."""
        starts = self.skip_backward(ends - 1, gap)
        return Links(starts, ends).select_where(self.match_class(starts, target))

    def _skip_tokens(self, positions: Integers, classes: Flag, step: int) -> Integers:
        positions = positions.clip(0, len(self._codes) - 1)
        moving = np.flatnonzero(self.match_class(positions, classes))
        for _ in range(MAX_SKIPPED_TOKENS):
            if not len(moving):
                break
            positions[moving] = moved = positions[moving] + step
            moving = moving[self.match_class(moved, classes)]
        return positions

    @staticmethod
    def _match_codes(codes: Integers, classes: Flag) -> Mask:
        # `bytearray.translate` is several times faster than numpy indexing.
        return np.frombuffer(bytearray(codes.data).translate(_build_class_table(classes)), bool)


class TagGrammar(NamedTuple):
    """The tag patterns of one language."""

    classify_token: Callable[[str, str], Flag]
    iter_links: Callable[[Scanner], PatternLinks]
    unlinked_classes: Flag
    """The classes of function words that no pattern links."""
    local_patterns: frozenset[str] = frozenset()
    """The patterns that tags identify so reliably that they also apply in parsed sentences."""


def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def build_lexicon[C: Flag](words_by_class: dict[C, str]) -> dict[str, C]:
    """Invert `words_by_class`, whose values are space-separated lemmas."""
    return {word: key for key, words in words_by_class.items() for word in words.split()}
