"""Precision against gold. An abstention is incorrect; any of several gold senses is correct."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from annotation.text.model import Word
from disambig.methods.contract import Example, Prediction


class ScoredPrediction(NamedTuple):
    """A prediction, paired with the gold example that it is scored against."""

    example: Example
    prediction: Prediction

    @property
    def correct(self) -> bool:
        return self.prediction.sense in self.example.senses

    @property
    def credit(self) -> float:
        return int(self.correct)


@dataclass
class WordScoreCounts:
    """One word's counts. The field names are stored as keys in `Run.per_word`."""

    instances: int = 0
    attempted: int = 0
    correct: float = 0
    """Fractional only if an answer file distributes its weight over several senses."""

    @property
    def precision(self) -> float:
        return self.correct / self.instances


@dataclass(frozen=True)
class Scores:
    """Counts by word, and the aggregate metrics derived from them."""

    per_word: dict[Word, WordScoreCounts]

    @classmethod
    def from_outcomes(cls, outcomes: Iterable[ScoredPrediction]) -> Scores:
        per_word: dict[Word, WordScoreCounts] = defaultdict(WordScoreCounts)
        for outcome in outcomes:
            counts = per_word[outcome.example.instance.word]
            counts.instances += 1
            counts.attempted += outcome.prediction.sense is not None
            counts.correct += outcome.credit
        return cls(dict(sorted(per_word.items())))

    @property
    def instance_count(self) -> int:
        return sum(counts.instances for counts in self.per_word.values())

    @property
    def macro(self) -> float:
        """The mean over words of correct instances / all instances."""
        return fmean(counts.precision for counts in self.per_word.values())

    @property
    def micro(self) -> float:
        return sum(counts.correct for counts in self.per_word.values()) / self.instance_count

    @property
    def coverage(self) -> float:
        return sum(counts.attempted for counts in self.per_word.values()) / self.instance_count
