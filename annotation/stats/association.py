"""Word association as in Huang et al.: PMI between content words within a window."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annotation.stats.corpus import Corpus
from annotation.stats.shard import Integers, has_tag
from annotation.text.tags import CONTENT_TAGS

Floats = NDArray[np.float64]


class AssociationMatrix:
    """Positive PMI for every pair of lemmas, as one sparse symmetric matrix.

    The last row and column are empty, and represent any lemma that is not in the corpus.
    """

    def __init__(self, corpus: Corpus, window: int) -> None:
        self._vocabulary = corpus.vocabulary
        self.size = len(self._vocabulary) + 1
        counts = sparse.csr_array((self.size, self.size), dtype=np.float64)
        for firsts, seconds, pair_counts in _iter_pair_counts(corpus, window):
            counts = counts + sparse.csr_array((pair_counts, (firsts, seconds)), shape=counts.shape)
        self.pmi = _compute_positive_pmi(sparse.csr_array(counts + counts.T))

    def get_ids(self, lemmas: Sequence[str]) -> list[int]:
        return [self._vocabulary.get(lemma, self.size - 1) for lemma in lemmas]

    def get_pmi(self, firsts: Integers, seconds: Integers) -> Floats:
        """Return the element-wise PMI of the id arrays `firsts` and `seconds`, which broadcast."""
        flat_indices = firsts.astype(np.int64) * self.size + seconds
        if not self.pmi.nnz:
            return np.zeros(flat_indices.shape)
        positions = np.searchsorted(self._nonzero_indices, flat_indices).clip(max=self.pmi.nnz - 1)
        values: Floats = np.where(
            self._nonzero_indices[positions] == flat_indices, self.pmi.data[positions], 0.0
        )
        return values

    @cached_property
    def _nonzero_indices(self) -> Integers:
        rows = np.repeat(np.arange(self.size, dtype=np.int64), np.diff(self.pmi.indptr))
        return rows * self.size + self.pmi.indices


@lru_cache(maxsize=2)
def get_association_matrix(corpus: Corpus, window: int) -> AssociationMatrix:
    return AssociationMatrix(corpus, window)


def _iter_pair_counts(corpus: Corpus, window: int) -> Iterator[tuple[Integers, Integers, Floats]]:
    for table in corpus.pair_tables:
        firsts, seconds = corpus.get_id_map(table)[table.pairs]
        yield firsts, seconds, table.counts.astype(np.float64)
    for shard in corpus.texts:
        content = np.flatnonzero(has_tag(shard.tags, CONTENT_TAGS))
        lemmas = corpus.get_id_map(shard)[shard.lemmas[content]]
        sentences = shard.sentence_of[content]
        lefts, rights = [], []
        for distance in range(1, window + 1):
            is_near = sentences[distance:] == sentences[:-distance]
            is_near &= content[distance:] - content[:-distance] <= window
            lefts.append(lemmas[:-distance][is_near])
            rights.append(lemmas[distance:][is_near])
        yield np.concatenate(lefts), np.concatenate(rights), np.ones(sum(map(len, lefts)))


def _compute_positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return log(M·c(x,y) / (c(x)·c(y))), clipped at 0.

    M is the total of `counts`, and c(x) and c(y) are its margins.
    """
    counts.eliminate_zeros()
    counts.sort_indices()
    margins = counts.sum(axis=1)
    expected = np.repeat(margins, np.diff(counts.indptr)) * margins[counts.indices]
    counts.data = np.log(margins.sum() * counts.data / expected).clip(min=0)
    counts.eliminate_zeros()
    return counts
