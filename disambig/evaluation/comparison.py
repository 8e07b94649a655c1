"""Paired comparison of two runs on the same instances."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from disambig.evaluation.significance import Difference, compute_difference, compute_macro_weights

_ROUNDING_TOLERANCE = 1e-9


class WordChangeCounts(NamedTuple):
    """The numbers of words whose precision increased, was unchanged and decreased."""

    increased: int
    unchanged: int
    decreased: int


@dataclass(frozen=True)
class PairedComparison[W: Hashable]:
    """The per-instance credit differences between two runs."""

    words: Sequence[W]
    """The word of each instance."""
    gains: Sequence[float]
    """For each instance, the second run's credit minus the first run's."""

    def compute_macro_difference(self) -> Difference:
        return compute_difference(self.gains, compute_macro_weights(self.words))

    def compute_micro_difference(self) -> Difference:
        return compute_difference(self.gains, [1.0] * len(self.gains))

    def sum_gains_by_word(self) -> dict[W, float]:
        """Return each word's total gain, in instances: exactly 0 if its precision is unchanged."""
        totals: dict[W, float] = defaultdict(float)
        for word, gain in zip(self.words, self.gains, strict=True):
            totals[word] += gain
        return {
            word: gain if abs(gain) > _ROUNDING_TOLERANCE else 0.0 for word, gain in totals.items()
        }

    def count_word_changes(self) -> WordChangeCounts:
        gains = self.sum_gains_by_word().values()
        increased, decreased = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
        return WordChangeCounts(increased, len(gains) - increased - decreased, decreased)
