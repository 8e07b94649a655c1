"""Extract collocation candidates: Sasaki et al.'s adjacent pairs, and wider patterns."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotation.stats.contexts import Contexts
from annotation.stats.cooccurrence import (
    IMPORTED_SLOT,
    MIN_PHRASE_COUNT,
    SlotCooccurrences,
    get_contexts,
    get_cooccurrences,
    get_query_cooccurrences,
)
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.entries import ADJACENT, COMPOUND, PHRASE, Collocation, ExtractionOptions
from annotation.stats.fused_collocations import iter_fused_occurrences
from annotation.stats.measures import AssociationCounts, Floats
from annotation.stats.patterns import Slot, group_by_slot, iter_fillers, look_up_keys, sort_unique
from annotation.stats.relations import list_relation_slots
from annotation.stats.sequences import find_sequence_spans, is_sequence, split_sides
from annotation.stats.shard import Integers
from annotation.text.model import SIDES, Word
from annotation.text.tags import NOUNS

_PHRASE_LENGTHS = (3, 4, 5)


class Candidate(NamedTuple):
    """A collocation with its corpus statistics."""

    collocate: str
    side: str
    frequency: int
    pmi: float
    is_noun: bool
    """Whether the collocate is tagged as a noun in at least half of the pair's occurrences."""
    pattern: str = ADJACENT
    log_dice: float = 0
    t_score: float = 0
    log_likelihood: float = 0

    @property
    def collocation(self) -> Collocation:
        return Collocation(self.collocate, self.side, self.pattern)


class Thresholds(NamedTuple):
    """Filters on candidates. The defaults are the paper's best setting."""

    min_pmi: float = 1.0
    min_count: int = 1
    pos: str = "noun"

    def accept_values(self, pmi: Any, count: Any, is_noun: Any) -> Any:
        """Return whether the values pass the thresholds. Accepts scalars or arrays."""
        return (pmi >= self.min_pmi) & (count >= self.min_count) & (is_noun | (self.pos == "all"))

    def filter_candidates(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return [
            candidate
            for candidate in candidates
            if self.accept_values(candidate.pmi, candidate.frequency, candidate.is_noun)
        ]


def resolve_kind(corpus: Corpus, options: ExtractionOptions) -> str:
    return options.kind or ("imported" if corpus.pair_tables and not corpus.texts else ADJACENT)


def resolve_thresholds(options: ExtractionOptions, kind: str) -> Thresholds:
    min_count = max(options.min_count, MIN_PHRASE_COUNT if kind == PHRASE else 1)
    pos = options.pos or ("all" if kind in ("grammar", PHRASE, COMPOUND) else "noun")
    return Thresholds(options.min_pmi, min_count, pos)


def _get_slots(corpus: Corpus, kind: str, window: int) -> list[Slot]:
    if kind == "imported":
        return [IMPORTED_SLOT] if corpus.pair_tables else []
    if kind == PHRASE:
        return [
            Slot.from_phrase_lengths(index, size - 1 - index)
            for size in _PHRASE_LENGTHS
            for index in range(size)
        ]
    patterns = {ADJACENT: [ADJACENT], "window": [f"window-{window}"]}
    if kind in patterns:
        return [Slot(name, side) for name in patterns[kind] for side in SIDES]
    return [Slot(*fields) for fields in list_relation_slots(corpus.language)]


class CandidateSelection:
    """The candidates of `word` that pass the thresholds, indexed consecutively by slot.

    They stay in arrays until requested, because a frequent word has 100,000 of them.
    """

    def __init__(self, corpus: Corpus, word: Word, options: ExtractionOptions) -> None:
        self.kind = resolve_kind(corpus, options)
        self.thresholds = resolve_thresholds(options, self.kind)
        self._contexts = get_contexts(corpus, word)
        slots = _get_slots(corpus, self.kind, options.window)

        def select_slot(slot: Slot) -> tuple[SlotCooccurrences, Integers]:
            cooccurrences = get_cooccurrences(corpus, word, slot)
            return cooccurrences, self._find_passing(cooccurrences, options)

        self._parts = self._contexts.map_threaded(select_slot, slots)
        self.unfiltered_count = sum(
            len(cooccurrences.keys) + cooccurrences.rare_count for cooccurrences, _ in self._parts
        )
        self._part_offsets = np.cumsum([0, *(len(indices) for _, indices in self._parts)])

    def _find_passing(
        self, cooccurrences: SlotCooccurrences, options: ExtractionOptions
    ) -> Integers:
        passing = self.thresholds.accept_values(
            cooccurrences.get_scores("pmi"), cooccurrences.joint_counts, cooccurrences.is_noun
        )
        if options.min_score is not None:
            passing &= cooccurrences.get_scores(options.measure) >= options.min_score
        return np.flatnonzero(passing)

    def __len__(self) -> int:
        return int(self._part_offsets[-1])

    def get_scores(self, measure: str) -> Floats:
        """Return the value of `measure` for every candidate."""
        parts = (
            cooccurrences.get_scores(measure).take(indices)
            for cooccurrences, indices in self._parts
        )
        return np.concatenate([[], *parts])

    def get_candidates(self, candidate_indices: Integers) -> list[Candidate]:
        by_index: dict[int, Candidate] = {}
        for (cooccurrences, indices), first in zip(self._parts, self._part_offsets, strict=False):
            part_indices = candidate_indices[
                (candidate_indices >= first) & (candidate_indices < first + len(indices))
            ]
            rows = build_candidates(
                self._contexts.corpus.lemmas, cooccurrences, indices[part_indices - first]
            )
            by_index.update(zip(part_indices.tolist(), rows, strict=True))
        return [by_index[index] for index in candidate_indices.tolist()]

    def rank_candidates(self, measure: str, limit: int | None = None) -> list[Candidate]:
        """Return the top `limit` candidates by `measure`, then by frequency."""
        values = self.get_scores(measure)
        candidate_indices = np.arange(len(self))
        if limit is not None and 0 < limit < len(self):
            candidate_indices = np.flatnonzero(values >= np.partition(values, -limit)[-limit])
        rows = zip(
            values[candidate_indices].tolist(), self.get_candidates(candidate_indices), strict=True
        )
        ordered = sorted(rows, key=lambda row: (-row[0], -row[1].frequency, row[1]))
        return [candidate for _, candidate in ordered[:limit]]

    def find_indices(self, collocations: Sequence[Collocation]) -> Integers:
        """Return the candidate index of each of `collocations`, or -1."""
        candidate_indices = np.full(len(collocations), -1)
        queries = {
            slot: query_fields
            for slot, *query_fields in group_by_slot(self._contexts, collocations)
        }
        for (cooccurrences, indices), first in zip(self._parts, self._part_offsets, strict=False):
            if cooccurrences.slot in queries:
                keys, positions, _ = queries[cooccurrences.slot]
                present, found_indices = look_up_keys(cooccurrences.keys[indices], keys)
                candidate_indices[positions[present]] = first + found_indices
        return candidate_indices

    def search_candidates(self, text: str) -> Integers:
        """Return the indices of the candidates with a lemma that contains `text`."""
        is_match = np.array([text in lemma for lemma in self._contexts.corpus.lemmas], bool)
        masks = (
            is_match[cooccurrences.ids[:, indices]].any(axis=0)
            for cooccurrences, indices in self._parts
        )
        return np.flatnonzero(np.concatenate([[], *masks]))

    def match_contexts(self, contexts: Contexts) -> tuple[Integers, Integers]:
        """Return the distinct (row of `contexts`, candidate index) pairs that match, as arrays."""
        pairs: list[Integers] = [np.empty(0, np.int64)]
        for (cooccurrences, indices), first in zip(self._parts, self._part_offsets, strict=False):
            sorted_keys = cooccurrences.keys.take(indices)
            for _, rows, keys in (
                iter_fillers(contexts, cooccurrences.slot) if len(sorted_keys) else ()
            ):
                present, positions = look_up_keys(sorted_keys, keys)
                pairs.append(rows[present] * len(self) + first + positions)
        return np.divmod(sort_unique(np.concatenate(pairs)), max(len(self), 1))


def build_candidates(
    lemmas: list[str], cooccurrences: SlotCooccurrences, indices: Integers
) -> list[Candidate]:
    """Return the candidates at `indices` of `cooccurrences`, whose ids index `lemmas`."""
    counts = cooccurrences.get_counts(indices)
    columns: tuple[Any, ...] = (counts.joint_counts, counts.pmi(), cooccurrences.is_noun[indices])
    columns += (counts.log_dice(), counts.t_score(), counts.log_likelihood())
    rows = zip(
        cooccurrences.get_collocations(indices, lemmas),
        *(column.tolist() for column in columns),
        strict=True,
    )
    return [
        Candidate(collocate, side, count, pmi, is_noun, pattern, *other_measures)
        for (collocate, side, pattern), count, pmi, is_noun, *other_measures in rows
    ]


def count_passing_pairs(corpus: Corpus, word: Word, thresholds: Thresholds) -> int:
    """Count the adjacent pairs of `word` that pass `thresholds`."""
    return len(
        CandidateSelection(corpus, word, ExtractionOptions(ADJACENT, **thresholds._asdict()))
    )


def measure_collocations(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation], by_token: bool = False
) -> dict[Collocation, Candidate]:
    """Return the statistics of those `collocations` that occur in `corpus`.

    Unless `by_token`, every match of `find_spans` counts, and those inside compounds too.
    """
    contexts, candidates = get_contexts(corpus, word), []
    for query in group_by_slot(contexts, collocations):
        cooccurrences = get_query_cooccurrences(corpus, word, query)
        candidates += build_candidates(
            corpus.lemmas, cooccurrences, look_up_keys(cooccurrences.keys, query.keys)[1]
        )
    measures = {candidate.collocation: candidate for candidate in candidates}
    if by_token:
        return measures
    for collocation, (count, fused_count) in _count_sequences(corpus, word, collocations).items():
        exact = measures.get(collocation)
        if count and (not exact or exact.frequency != count):
            candidate = build_sequence_candidate(corpus, word, collocation, count, fused_count)
            measures[collocation] = candidate._replace(is_noun=(exact or candidate).is_noun)
    return measures


@cache_per_corpus(256)
def _get_sequence_counts(corpus: Corpus, word: Word) -> dict[Collocation, tuple[int, int]]:
    """Return the cache of `_count_sequences`: each judgement measures all the word's entries."""
    return {}


def _count_sequences(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation]
) -> dict[Collocation, tuple[int, int]]:
    """Count all matches of each sequence in `collocations`, and those inside compounds."""
    cache, sequences = _get_sequence_counts(corpus, word), list(filter(is_sequence, collocations))
    if missing := [item for item in dict.fromkeys(sequences) if item not in cache]:
        fused_counts = np.zeros(len(missing), np.int64)
        for index, occurrences in iter_fused_occurrences(corpus, word, missing):
            fused_counts[index] += len(occurrences.first_positions)
        indices = find_sequence_spans(get_contexts(corpus, word), missing)[:, 0]
        counts = np.bincount(indices, minlength=len(missing)) + fused_counts
        cache.update(
            zip(missing, zip(counts.tolist(), fused_counts.tolist(), strict=True), strict=True)
        )
    return {item: cache[item] for item in sequences}


def build_sequence_candidate(
    corpus: Corpus, word: Word, collocation: Collocation, count: int, fused_count: int
) -> Candidate:
    """Return the statistics of an adjacent pair or a phrase that occurs `count` times.

    `fused_count` of them are inside compounds, and are added to the frequency of each word.
    """
    before, after = split_sides(collocation)
    ids = [corpus.vocabulary.get(lemma, -1) for lemma in before + after]
    frequencies = [max(count, fused_count + (i >= 0) * int(corpus.frequency[i])) for i in ids]
    counts = AssociationCounts(
        np.array([count]),
        get_contexts(corpus, word).size + fused_count,
        np.array(frequencies)[:, None],
        corpus.token_count + fused_count * len(ids),
    )
    is_noun = any(corpus.analyser.tag_lemma(lemma) in NOUNS for lemma in before + after)
    measures = counts.pmi(), counts.log_dice(), counts.t_score(), counts.log_likelihood()
    pmi, *other_measures = (float(values[0]) for values in measures)
    collocate, side, pattern = collocation
    return Candidate(collocate, side, count, pmi, is_noun, pattern, *other_measures)
