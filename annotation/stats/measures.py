"""Association measures for collocations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.stats.shard import Integers

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class AssociationCounts:
    """Counts for a set of collocations. Each method returns one measure for all of them.

    The methods are looked up by the keys of `entries.MEASURES`.
    """

    joint_counts: Integers
    word_count: int
    collocate_counts: Integers
    """The collocates' frequencies: one row per word of a phrase, or a single row."""
    total: int
    width: int = 1
    """The window width. As in NLTK, counts are divided by it, since it multiplies the pairs."""

    @property
    def _observed(self) -> Floats:
        return self.joint_counts / self.width

    @property
    def _expected(self) -> Floats:
        return np.asarray(self.word_count * np.prod(self.collocate_counts / self.total, axis=0))

    def count(self) -> Floats:
        return self.joint_counts.astype(np.float64)

    def pmi(self) -> Floats:
        # A single division of integers, so that a PMI of exactly 1 passes a threshold of 1.
        numerator = float(self.total) ** len(self.collocate_counts) * self.joint_counts
        denominator = float(self.word_count * self.width) * np.prod(
            self.collocate_counts, axis=0, dtype=np.float64
        )
        return np.asarray(np.log2(numerator / denominator))

    def log_dice(self) -> Floats:
        length = len(self.collocate_counts) + 1
        dice = length * self._observed / (self.word_count + self.collocate_counts.sum(axis=0))
        return np.asarray(14 + np.log2(dice))

    def t_score(self) -> Floats:
        return (self._observed - self._expected) / np.sqrt(self._observed)

    def log_likelihood(self) -> Floats:
        """Return Dunning's G². A phrase has no 2x2 table, so it uses the Poisson form."""
        observed, expected = self._observed, self._expected
        if len(self.collocate_counts) > 1:
            return 2 * (_compute_weighted_log_ratio(observed, expected) - observed + expected)

        def build_contingency_table(joint: Floats) -> Floats:
            collocate_count = self.collocate_counts[0]
            neither = self.total - self.word_count - collocate_count + joint
            return np.array([joint, self.word_count - joint, collocate_count - joint, neither])

        return np.asarray(
            2
            * _compute_weighted_log_ratio(
                build_contingency_table(observed), build_contingency_table(expected)
            ).sum(axis=0)
        )


def _compute_weighted_log_ratio(observed: Floats, expected: Floats) -> Floats:
    """Return `observed` * log(`observed` / `expected`), or 0 where either is not positive.

    A word that co-occurs with itself can make a cell negative.
    """
    is_positive = (observed > 0) & (expected > 0)
    return observed * np.log(
        np.divide(observed, expected, np.ones_like(observed), where=is_positive)
    )
