"""Match a CQL query against a shard.

The automaton runs from many starts at once, one token per step. If every match contains a rare
token, the starts are the positions near it; otherwise they are all positions, as bitmaps.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.search import syntax
from annotation.stats.search.automaton import MAX_MATCH_LENGTH, Automaton, compute_length_range
from annotation.stats.search.comparisons import SenseFinder, evaluate_condition, resolve_comparison
from annotation.stats.search.documents import Mask, expand_to_tokens, get_document_edges
from annotation.stats.search.matches import NO_MATCHES, LazyMatches, Matches
from annotation.stats.search.start_sets import (
    Bitmap,
    DenseStarts,
    SparseStarts,
    StartSet,
    Vector,
    pack_mask,
)
from annotation.stats.search.timeout import Timeout
from annotation.stats.search.token_sets import TokenSet
from annotation.stats.shard import TextShard

_TOKENS_PER_SPARSE_START = 64
"""With more starts than one in this many tokens, bitmaps are faster."""

_STEPS_PER_COMPACTION = 4

_TokenSets = dict[syntax.Comparison, TokenSet]
_Results = Iterator[tuple[int, StartSet, Vector]]


class _Anchor(NamedTuple):
    """Indexed tokens that lie from `min_offset` to `max_offset` after the start of a match."""

    tokens: TokenSet
    min_offset: int = 0
    max_offset: int = 0


class CqlMatcher:
    def __init__(
        self, corpus: Corpus, query: syntax.Query, find_senses: SenseFinder, timeout: Timeout
    ) -> None:
        self._corpus, self._query, self._timeout = corpus, query, timeout
        self._automaton = Automaton(query.pattern)
        self._min_length, self._max_length = compute_length_range(query.pattern)
        self._resolvers = {
            comparison: resolve_comparison(corpus, comparison, find_senses, timeout)
            for comparison in dict.fromkeys(syntax.iter_comparisons(query.pattern))
        }

    def match_shard(self, shard: TextShard, document_mask: Mask | None) -> LazyMatches:
        """Return the matches in `shard`, in the documents of `document_mask` if it is given."""
        token_sets = {comparison: resolve(shard) for comparison, resolve in self._resolvers.items()}
        if document_mask is None and (matches := self._read_from_index(token_sets)):
            return matches
        starts = self._choose_starts(shard, token_sets)
        if not starts.size:
            return LazyMatches.from_matches(NO_MATCHES)
        vector = starts.full_vector
        if document_mask is not None:
            bitmap = pack_mask(expand_to_tokens(shard, document_mask), len(shard.lemmas))
            vector = vector & starts.test_bitmap(bitmap, 0)
        results = self._run_automaton(shard, token_sets, starts, vector)
        if self._min_length < self._max_length:
            return LazyMatches.from_matches(self._select_matches(starts, results))
        for length, final_starts, vector in results:
            load = partial(_list_matches, final_starts, vector, length)
            return LazyMatches(final_starts.count_true(vector), load)
        return LazyMatches.from_matches(NO_MATCHES)

    def _read_from_index(self, token_sets: _TokenSets) -> LazyMatches | None:
        """Return the matches of a query that is one indexed comparison, or else None."""
        match self._query:
            case syntax.Query(
                syntax.Token(syntax.Comparison() as comparison),
                starts_sentence=False,
                ends_sentence=False,
            ) if (size := token_sets[comparison].size) is not None:
                get_positions = cache(token_sets[comparison].get_positions)
                return LazyMatches(
                    size, lambda: Matches.from_tokens(get_positions(), get_positions())
                )
        return None

    def _choose_starts(self, shard: TextShard, token_sets: _TokenSets) -> StartSet:
        anchors = _find_anchors(self._query.pattern, token_sets)
        if anchors is None or _count_starts(anchors) * _TOKENS_PER_SPARSE_START > len(shard.lemmas):
            return DenseStarts(len(shard.lemmas))
        parts = [
            np.subtract.outer(tokens.get_positions(), np.arange(low, high + 1, dtype="i4")).ravel()
            for tokens, low, high in anchors
        ]
        positions = np.sort(np.concatenate(parts))
        is_kept = positions >= 0
        is_kept[1:] &= positions[1:] != positions[:-1]
        return SparseStarts(positions[is_kept])

    def _run_automaton(
        self, shard: TextShard, token_sets: _TokenSets, starts: StartSet, initial_vector: Vector
    ) -> _Results:
        """Yield each length, ascending, with the starts that have a match of that length.

        Dense `starts` are replaced by sparse ones when few of them remain.
        """
        query, automaton = self._query, self._automaton
        sentence_starts, document_starts = _get_boundaries(self._corpus)(shard)
        scope_starts = sentence_starts if query.within_sentence else document_starts
        if query.starts_sentence:
            initial_vector = initial_vector & starts.test_bitmap(sentence_starts, 0)
        entering = dict.fromkeys(automaton.initial_states, initial_vector)
        for offset in range(self._max_length):
            test_comparison = cache(partial(self._test_comparison, token_sets, starts, offset))
            successors: dict[int, Vector] = {}
            accepted = None
            for state, vector in entering.items():
                self._timeout.check_deadline()
                matching = vector & evaluate_condition(
                    automaton.conditions[state], starts.full_vector, test_comparison
                )
                if not matching.any():
                    continue
                if state in automaton.final_states:
                    accepted = matching if accepted is None else accepted | matching
                for successor in automaton.successors[state]:
                    previous = successors.get(successor)
                    successors[successor] = matching if previous is None else previous | matching
            if accepted is not None:
                if query.ends_sentence:
                    accepted = accepted & starts.test_bitmap(sentence_starts, offset + 1)
                yield offset + 1, starts, accepted
            if not successors:
                return
            continues = ~starts.test_bitmap(scope_starts, offset + 1)
            if accepted is not None and query.strategy != "longest":
                continues &= ~accepted
            entering = {state: vector & continues for state, vector in successors.items()}
            if isinstance(starts, DenseStarts) and not (offset + 1) % _STEPS_PER_COMPACTION:
                starts, entering = _compact_starts(starts, entering)

    def _test_comparison(
        self, token_sets: _TokenSets, starts: StartSet, offset: int, comparison: syntax.Comparison
    ) -> Vector:
        self._timeout.check_deadline()
        return starts.test_tokens(token_sets[comparison], offset)

    def _select_matches(self, starts: StartSet, results: _Results) -> Matches:
        """Keep the last of `results` for each start, and drop matches inside earlier ones."""
        lengths = np.zeros(starts.size, np.min_scalar_type(self._max_length))
        for length, current, vector in results:
            indices = current.find_true(vector)
            lengths[indices if current is starts else current.get_positions(indices)] = length
        indices = np.flatnonzero(lengths != 0)
        firsts = starts.get_positions(indices).astype(np.int32)
        lasts = firsts + lengths[indices] - 1
        if self._query.strategy != "traditional":
            is_outermost = np.ones(len(firsts), bool)
            is_outermost[1:] = lasts[1:] > np.maximum.accumulate(lasts[:-1])
            rows = np.flatnonzero(is_outermost)
            firsts, lasts = firsts[rows], lasts[rows]
        return Matches.from_tokens(firsts, lasts)


def _compact_starts(
    starts: DenseStarts, vectors: dict[int, Vector]
) -> tuple[StartSet, dict[int, Vector]]:
    """Return `starts` and `vectors` without the starts that no state has, if few remain."""
    is_active = reduce(operator.or_, vectors.values())
    if starts.count_true(is_active) * _TOKENS_PER_SPARSE_START * 4 > starts.size:
        return starts, vectors
    sparse = SparseStarts(starts.find_true(is_active))
    return sparse, {state: sparse.test_bitmap(vector, 0) for state, vector in vectors.items()}


def _list_matches(starts: StartSet, vector: Vector, length: int) -> Matches:
    firsts = starts.get_positions(starts.find_true(vector)).astype(np.int32)
    return Matches.from_tokens(firsts, firsts + (length - 1))


@cache_per_corpus(1)
def _get_boundaries(corpus: Corpus) -> Callable[[TextShard], tuple[Bitmap, Bitmap]]:
    return cache(_build_boundaries)


def _build_boundaries(shard: TextShard) -> tuple[Bitmap, Bitmap]:
    """Return the starts of the sentences and of the documents. Both include the end of `shard`.

    Without document boundaries, each sentence counts as a document.
    """
    bitmaps = []
    for edges in shard.token_edges, get_document_edges(shard):
        mask = np.zeros(len(shard.lemmas) + 1, bool)
        mask[edges] = True
        bitmaps.append(pack_mask(mask, len(shard.lemmas)))
    return bitmaps[0], bitmaps[1 if shard.documents else 0]


def _count_starts(anchors: list[_Anchor]) -> int:
    return sum((tokens.size or 0) * (high - low + 1) for tokens, low, high in anchors)


def _find_anchors(
    node: syntax.Pattern | syntax.Condition, token_sets: _TokenSets
) -> list[_Anchor] | None:
    """Return the cheapest anchors of which every match of `node` has one, or None."""
    options: list[list[_Anchor] | None] = []
    match node:
        case syntax.Comparison() if token_sets[node].size is not None:
            return [_Anchor(token_sets[node])]
        case syntax.Token(condition):
            return _find_anchors(condition, token_sets)
        case syntax.Repetition(body, min_count) if min_count:
            return _find_anchors(body, token_sets)
        case syntax.Or(children) | syntax.Alternation(children):
            groups = [_find_anchors(child, token_sets) for child in children]
            return None if None in groups else [item for group in groups for item in group or ()]
        case syntax.And(operands):
            options = [_find_anchors(operand, token_sets) for operand in operands]
        case syntax.Concatenation(parts):
            min_shift = max_shift = 0
            for part in parts:
                options.append(
                    [
                        _Anchor(tokens, low + min_shift, min(high + max_shift, MAX_MATCH_LENGTH))
                        for tokens, low, high in _find_anchors(part, token_sets) or ()
                    ]
                )
                min_length, max_length = compute_length_range(part)
                min_shift, max_shift = min_shift + min_length, max_shift + max_length
    return min(filter(None, options), key=_count_starts, default=None)
