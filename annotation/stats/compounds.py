"""The kind `compound`: longer tokens that contain a word, as its collocation candidates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from annotation.stats.collocations import (
    Candidate,
    CandidateSelection,
    build_sequence_candidate,
    resolve_kind,
    resolve_thresholds,
)
from annotation.stats.compound_tokens import count_compounds, list_included_compounds
from annotation.stats.contexts import Contexts
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.entries import COMPOUND, Collocation, ExtractionOptions
from annotation.stats.measures import Floats
from annotation.stats.patterns import match_collocations
from annotation.stats.shard import Integers
from annotation.text.compounds import Compound
from annotation.text.model import Word
from annotation.text.tags import is_punctuation


def to_collocation(compound: Compound) -> Collocation | None:
    """Return the adjacent pair or phrase that `compound` spells, unless its rest is punctuation."""
    before, after = (
        [part for part in text.replace("-", " ").split() if not is_punctuation(part)]
        for text in (compound.prefix, compound.suffix)
    )
    if len(before + after) > 1:
        return Collocation.from_phrase(before, after)
    return (
        Collocation((before + after)[0], "left" if before else "right") if before + after else None
    )


@cache_per_corpus(16)
def list_compound_candidates(corpus: Corpus, word: Word) -> list[Candidate]:
    """Return a candidate for each compound of `word`, most frequent first.

    打电话 is the adjacent collocate 电话 on the right of 打, with the count of that token.
    """
    included = set(list_included_compounds(corpus, word))
    counts, fused_counts = Counter[Collocation](), Counter[Collocation]()
    for compound, count in count_compounds(corpus, word.lemma).items():
        if collocation := to_collocation(compound):
            counts[collocation] += count
            fused_counts[collocation] += 0 if compound in included else count
    return [
        build_sequence_candidate(corpus, word, collocation, count, fused_counts[collocation])
        for collocation, count in counts.most_common()
    ]


class CompoundSelection(CandidateSelection):
    """The compounds of `word` that pass the thresholds. They are few, so they are a list."""

    def __init__(self, corpus: Corpus, word: Word, options: ExtractionOptions) -> None:
        self.kind = COMPOUND
        self.thresholds = resolve_thresholds(options, COMPOUND)
        candidates = list_compound_candidates(corpus, word)
        self.unfiltered_count = len(candidates)
        self._candidates = [
            candidate
            for candidate in self.thresholds.filter_candidates(candidates)
            if options.min_score is None
            or _get_score(candidate, options.measure) >= options.min_score
        ]

    def __len__(self) -> int:
        return len(self._candidates)

    def get_scores(self, measure: str) -> Floats:
        return np.array([_get_score(candidate, measure) for candidate in self._candidates], float)

    def get_candidates(self, candidate_indices: Integers) -> list[Candidate]:
        return [self._candidates[index] for index in candidate_indices.tolist()]

    def find_indices(self, collocations: Sequence[Collocation]) -> Integers:
        indices = {item.collocation: index for index, item in enumerate(self._candidates)}
        return np.array([indices.get(collocation, -1) for collocation in collocations], np.int64)

    def search_candidates(self, text: str) -> Integers:
        return np.flatnonzero([text in candidate.collocate for candidate in self._candidates])

    def match_contexts(self, contexts: Contexts) -> tuple[Integers, Integers]:
        return match_collocations(contexts, [item.collocation for item in self._candidates])


def _get_score(candidate: Candidate, measure: str) -> float:
    return float(candidate.frequency if measure == "count" else getattr(candidate, measure))


def select_candidates(corpus: Corpus, word: Word, options: ExtractionOptions) -> CandidateSelection:
    """Return the candidates of `word` of whichever kind `options` names."""
    is_compound = resolve_kind(corpus, options) == COMPOUND
    return (CompoundSelection if is_compound else CandidateSelection)(corpus, word, options)
