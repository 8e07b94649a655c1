"""Derived words that an analyser splits into a stem and affixes: 負傷|者 is one collocate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.stats.keys import compute_keys
from annotation.stats.shard import Integers, has_tag
from annotation.text.languages.base import Analyser
from annotation.text.tags import NOUNS, TAG_CODES

MAX_SUFFIX_COUNT = 2
MAX_DERIVED_LENGTH = MAX_SUFFIX_COUNT + 2
"""In tokens: a prefix, a stem and its suffixes."""
_STEM_TAGS = NOUNS | {"ADJ"}


class DerivedWords(NamedTuple):
    """The derived words in a token array, in order."""

    firsts: Integers
    lasts: Integers
    tags: Integers
    lemma_indices: Integers
    lemmas: list[str]
    """The distinct words, which `lemma_indices` refers to."""

    def find_containing(self, positions: Integers) -> Integers:
        """Return the index of the derived word that contains each of `positions`, or -1."""
        if not len(self.firsts):
            return np.full(len(positions), -1)
        indices = self.lasts.searchsorted(positions).clip(max=len(self.lasts) - 1)
        is_inside = (self.firsts[indices] <= positions) & (positions <= self.lasts[indices])
        return np.where(is_inside, indices, -1)

    def get_lemma_ids(self, get_lemma_id: Callable[[str], int]) -> Integers:
        """Return the id that `get_lemma_id` gives each derived word."""
        return np.fromiter(map(get_lemma_id, self.lemmas), np.int64)[self.lemma_indices]


def find_derived_words(
    analyser: Analyser,
    lemma_ids: Integers,
    tags: Integers,
    get_lemma: Callable[[int], str],
    sentence_indices: Integers | None = None,
) -> DerivedWords:
    """Return the derived words among the tokens with `lemma_ids` and `tags`.

    Without `sentence_indices`, punctuation must separate the sentences.
    """

    def map_lemmas(positions: Integers, function: Callable[[str], object]) -> NDArray[np.int64]:
        ids, inverse = np.unique(lemma_ids[positions], return_inverse=True)
        return np.array([function(get_lemma(id_)) for id_ in ids.tolist()], np.int64)[inverse]

    def is_adjacent(positions: Integers, offset: int) -> NDArray[np.bool_]:
        shifted = (positions + offset).clip(0, len(tags) - 1)
        mask = np.asarray(shifted != positions)
        if sentence_indices is not None:
            mask &= sentence_indices[shifted] == sentence_indices[positions]
        return mask

    def is_counter(positions: Integers) -> NDArray[np.bool_]:
        follows_number = tags.take(positions - 1, mode="clip") == TAG_CODES["NUM"]
        return np.asarray(follows_number & is_adjacent(positions, -1))

    def select_beside_stem(positions: Integers, offset: int) -> Integers:
        positions = positions[is_adjacent(positions, offset)]
        positions = positions[has_tag(tags.take(positions + offset), _STEM_TAGS)]
        return positions[map_lemmas(positions + offset, analyser.can_take_affix) > 0]

    affixes = np.flatnonzero(tags == TAG_CODES["PART"]) if analyser.has_affixes else lemma_ids[:0]
    suffix_tags = map_lemmas(
        affixes, lambda lemma: TAG_CODES[analyser.get_suffix_tag(lemma) or "X"]
    )
    candidates = affixes[suffix_tags != TAG_CODES["X"]]
    suffixes = select_beside_stem(candidates, -1)
    suffixes = attached = suffixes[~is_counter(suffixes - 1)]
    for _ in range(MAX_SUFFIX_COUNT - 1):
        attached = np.intersect1d(attached[is_adjacent(attached, 1)] + 1, candidates)
        suffixes = np.r_[suffixes, attached]
    prefixes = np.setdiff1d(affixes[map_lemmas(affixes, analyser.is_prefix) > 0], suffixes)
    prefixes = prefixes[~is_counter(prefixes)]
    # Each of these positions continues the word of the token before it.
    joined = np.sort(np.r_[suffixes, select_beside_stem(prefixes, 1) + 1])
    firsts = joined[np.diff(joined, prepend=-2) > 1] - 1
    lasts = joined[np.diff(joined, append=len(tags) + 1) > 1]
    word_tags = tags.take(lasts)
    is_suffixed = word_tags == TAG_CODES["PART"]
    word_tags[is_suffixed] = suffix_tags[affixes.searchsorted(lasts[is_suffixed])]
    positions = firsts + np.arange(MAX_DERIVED_LENGTH)[:, None]
    ids = np.where(positions <= lasts, lemma_ids.take(positions, mode="clip"), -1)
    _, examples, inverse = np.unique(compute_keys(list(ids)), True, True)
    lemmas = [
        "".join(get_lemma(id_) for id_ in word_ids if id_ >= 0)
        for word_ids in ids[:, examples].T.tolist()
    ]
    return DerivedWords(firsts, lasts, word_tags, inverse, lemmas)
