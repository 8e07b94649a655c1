"""Vectors of frequent lemmas: a truncated SVD of their PMI with context lemmas in the corpus."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np
from scipy import sparse

from annotation.stats.corpus import Corpus
from disambig.learning.feature_space import Floats, normalise_rows

DIMENSIONS = 100
_MAX_LEMMAS, _MAX_CONTEXT_LEMMAS = 30_000, 4_000
_MIN_FREQUENCY = 3
_WINDOW = 4
_MAX_TOKENS = 5_000_000
"""Limits the corpus tokens that are read, so that fitting takes seconds for any corpus size."""


class LemmaVectors:
    """Static vectors for the most frequent lemmas of `corpus`."""

    def __init__(self, corpus: Corpus) -> None:
        frequent_ids = np.argsort(-corpus.token_frequency, kind="stable")[:_MAX_LEMMAS]
        frequent_ids = frequent_ids[corpus.token_frequency[frequent_ids] >= _MIN_FREQUENCY]
        self._rows = {corpus.lemmas[lemma]: row for row, lemma in enumerate(frequent_ids.tolist())}
        # The last row is the zero vector for out-of-vocabulary lemmas.
        self._matrix = np.zeros((len(frequent_ids) + 1, DIMENSIONS), np.float32)
        rank = np.full(len(corpus.token_frequency), len(frequent_ids))
        rank[frequent_ids] = np.arange(len(frequent_ids))
        counts = _count_cooccurrences(corpus, rank, len(frequent_ids))
        if counts.nnz:
            reduced = _compute_svd_vectors(counts)
            self._matrix[:-1, : reduced.shape[1]] = reduced

    def get_vectors(self, lemmas: Sequence[str]) -> Floats:
        """Return one row for each of `lemmas`: zeros for a lemma that has no vector."""
        return self._matrix[[self._rows.get(lemma, -1) for lemma in lemmas]]


@lru_cache(maxsize=2)
def get_lemma_vectors(corpus: Corpus) -> LemmaVectors:
    """Return the cached lemma vectors of `corpus`."""
    return LemmaVectors(corpus)


def _count_cooccurrences(corpus: Corpus, rank: np.ndarray, lemma_count: int) -> sparse.csr_array:
    """Return counts in three column blocks: previous lemma, next lemma and others in the window."""
    counts = sparse.csr_array((lemma_count, 3 * _MAX_CONTEXT_LEMMAS), dtype=np.float32)
    remaining_tokens = _MAX_TOKENS
    for shard in corpus.texts:
        lemmas = rank[corpus.get_id_map(shard)[shard.lemmas[:remaining_tokens]]]
        sentences = shard.sentence_of
        sentences = sentences[:remaining_tokens]
        remaining_tokens -= len(lemmas)
        for distance in range(1, _WINDOW + 1):
            same_sentence = sentences[distance:] == sentences[:-distance]
            left_ranks = lemmas[:-distance][same_sentence]
            right_ranks = lemmas[distance:][same_sentence]
            for side, (rows, context_ranks) in enumerate(
                ((right_ranks, left_ranks), (left_ranks, right_ranks))
            ):
                in_vocabulary = (rows < lemma_count) & (
                    context_ranks < min(lemma_count, _MAX_CONTEXT_LEMMAS)
                )
                cells = (
                    rows[in_vocabulary],
                    context_ranks[in_vocabulary]
                    + _MAX_CONTEXT_LEMMAS * (side if distance == 1 else 2),
                )
                ones = np.ones(in_vocabulary.sum(), np.float32)
                counts = counts + sparse.csr_array((ones, cells), shape=counts.shape)
    return cast(sparse.csr_array, counts)  # the type stubs infer a one-dimensional array


def _compute_svd_vectors(counts: sparse.csr_array) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    # Context smoothing stops rare contexts from having the highest PMI (Levy, Goldberg and Dagan
    # 2015).
    contexts = counts.sum(axis=0) ** 0.75
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    counts.data = np.log(counts.data * contexts.sum() / totals / contexts[counts.indices]).clip(0)
    left, singular_values, _ = randomized_svd(counts, DIMENSIONS, n_iter=2, random_state=0)
    vectors = normalise_rows(left * np.sqrt(singular_values))
    return normalise_rows(vectors - vectors.mean(axis=0))
