"""Computes the tags of HanTa's `tag_sent` 2.4 times as fast (CPU time, 824,000 tokens of SemCor).

HanTa's searches try every tag at every step; these try only the tags that the word can have.
They read HanTa's undocumented model tables, so its minor version is pinned and a test compares
the results.
"""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

from HanTa.HanoverTagger import EMPTY, END, START, UNKNOWN, HanoverTagger

BeamPath = tuple[float, int, Any]
ScoredTags = list[tuple[int, float]]
"""Tags with their log probabilities."""

_MODEL_NAME = "morphmodel_en.pgz"
_BEAM_WIDTH = 5
_TAG_RADIX = 256
"""Exceeds the number of tags, so that one integer encodes a state: the last two tags."""


class EnglishTagger:
    def __init__(self) -> None:
        self._hanta = hanta = HanoverTagger(_MODEL_NAME)
        self._transitions: dict[int, dict[int, float]] = {
            first * _TAG_RADIX + second: log_probabilities
            for (first, second), log_probabilities in hanta.LP_trans_word.items()
        }
        # HanTa breaks ties between paths in this order.
        self._tag_order = {
            tag: index for index, tag in enumerate(hanta.LP_trans_word[EMPTY, START])
        }
        self._morpheme_tags: dict[str, list[int]] = defaultdict(list)
        for tag, morphemes in hanta.LP_m_t.items():
            for morpheme in morphemes:
                self._morpheme_tags[morpheme].append(tag)
        forward = lru_cache(maxsize=1 << 18)(
            lambda w: self._make_restricted_tagger(w).analyze_forward(w)
        )
        # Copies must not inherit the cached search, which would then call itself.
        self._unpatched_hanta = copy(hanta)
        hanta.analyze_forward = forward
        self._get_emissions = lru_cache(maxsize=1 << 18)(self._compute_emissions)

    def tag_words(self, words: list[str]) -> list[str]:
        """Return the CLAWS5 tags of `words`, by a beam search over trigrams."""
        if not words:
            return []
        transitions = self._transitions
        # Each path is its score, its state, and the path that it extends.
        paths: Collection[BeamPath] = [(0.0, EMPTY * _TAG_RADIX + START, None)]
        for index, word in enumerate(words):
            emissions = self._get_emissions(word, index > 0)
            if len(paths) > _BEAM_WIDTH:
                min_score = sorted([path[0] for path in paths])[-_BEAM_WIDTH - 1] - 1
                paths = [path for path in paths if path[0] >= min_score]
            extended_paths: dict[int, BeamPath] = {}
            for path in paths:
                score, state, _ = path
                log_probabilities, shifted = transitions[state], state % _TAG_RADIX * _TAG_RADIX
                for tag, emission in emissions:
                    total = score + log_probabilities[tag] + emission
                    if (state := shifted + tag) not in extended_paths or total > extended_paths[
                        state
                    ][0]:
                        extended_paths[state] = total, state, path
            paths = extended_paths.values()
        path = max(paths, key=lambda path: path[0] + transitions[path[1]][END])
        tags = []
        while path[2]:
            tags.append(self._hanta.int2tag[path[1] % _TAG_RADIX])
            path = path[2]
        return tags[::-1]

    def lemmatise_word(self, word: str, claws_tag: str) -> str:
        lemma: str = self._hanta.analyze(word, pos=claws_tag)[0]
        return lemma

    def get_possible_tags(self, word: str) -> list[str]:
        """Return the tags of `word` out of context, most probable first."""
        return [claws_tag for claws_tag, _ in self._hanta.tag_word(word, casesensitive=False)]

    def _compute_emissions(self, word: str, is_case_sensitive: bool) -> ScoredTags:
        scores = dict(
            self._hanta._tag_word(word, casesensitive=is_case_sensitive, conditional=True)
        )
        if scores.keys() <= {UNKNOWN}:
            return [(tag, 0) for tag in self._tag_order if tag != END]
        return [(tag, scores[tag]) for tag in sorted(scores, key=self._tag_order.__getitem__)]

    def _make_restricted_tagger(self, word: str) -> Any:
        """Return a HanTa copy that tries only open-class tags and those of `word`'s morphemes."""
        edges = combinations(range(len(word) + 1), 2)
        morphemes = self._morpheme_tags.keys() & {word[start:stop] for start, stop in edges}
        tags = set(self._unpatched_hanta.LP_hapax_t).union(
            *map(self._morpheme_tags.__getitem__, morphemes)
        )
        restricted_tagger = copy(self._unpatched_hanta)
        restricted_tagger.LP_trans_nonfinal = _FilteredTransitions(
            self._unpatched_hanta.LP_trans_nonfinal, tags
        )
        return restricted_tagger


class _FilteredTransitions:
    def __init__(self, transitions: dict[object, ScoredTags], tags: set[int]) -> None:
        self._transitions, self._tags = transitions, tags

    def get(self, state: object, default: ScoredTags) -> ScoredTags:
        return [
            transition
            for transition in self._transitions.get(state, default)
            if transition[0] in self._tags
        ]


@cache
def load_frequent_words() -> frozenset[str]:
    """Return the word forms, about 29,000, that are frequent in HanTa's training corpus."""
    return frozenset(HanoverTagger(_MODEL_NAME).cache)
