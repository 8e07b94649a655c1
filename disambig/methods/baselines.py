"""Baselines that ignore the context: random, first and most frequent sense."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Self

from annotation.core.i18n import make_message as _
from annotation.text.model import Instance, Word
from disambig.methods.contract import (
    TIE_COUNTED_EVIDENCE,
    Example,
    Fallback,
    Method,
    Prediction,
    Resources,
)


class RandomSense(Method):
    name = "random"
    uses_corpus = False
    title = _("Random sense")
    summary = _("Draws one of the word's senses by lot.")
    score_description = _("Every sense has the same score.")
    baseline = True

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        return [self._draw_sense(instance) for instance in instances]

    def _draw_sense(self, instance: Instance) -> Prediction:
        senses = self.resources.senses(instance.word)
        scores = {sense.id: 1 / len(senses) for sense in senses}
        prediction = self.choose_top_sense(scores, instance.key)
        return self.mark_fallback(prediction, instance.word, Fallback.RANDOM)


class FirstSense(Method):
    name = "first-sense"
    uses_corpus = False
    title = _("First sense")
    summary = _("Answers the sense that the inventory lists first.")
    score_description = _("A score is 1 divided by the sense's rank in the inventory.")
    baseline = True

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        return [self.predict_word(instance.word) for instance in instances]

    def predict_word(self, word: Word) -> Prediction:
        """Return the prediction for any instance of `word`."""
        ranked = enumerate(self.resources.senses(word), 1)
        prediction = self.choose_top_sense({sense.id: 1 / rank for rank, sense in ranked}, word)
        return self.mark_fallback(prediction, word, Fallback.FIRST_SENSE)


class MostFrequentSense(FirstSense):
    name = "mfs"
    title = _("Most frequent sense")
    summary = _(
        "Answers the word's commonest training sense, or its first sense if it has no labels."
    )
    score_description = _(
        "A score is the sense's share of the word's labels or, without labels, 1 divided by its "
        "rank in the inventory."
    )
    learns = True
    counted_evidence = TIE_COUNTED_EVIDENCE | {
        "backed_off": _("had no training labels and got the first sense")
    }

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        self._counts: dict[Word, Counter[str]] = defaultdict(Counter)
        for instance, senses in examples:
            self._counts[instance.word].update(senses)
        return super().fit(examples, resources)

    def predict_word(self, word: Word) -> Prediction:
        if counts := self._counts.get(word):
            prediction = self.choose_top_sense(
                {sense: count / counts.total() for sense, count in counts.items()}, word
            )
            return self.mark_fallback(prediction, word, prediction.fallback or Fallback.LABELS_ONLY)
        prediction = super().predict_word(word)
        prediction.evidence["backed_off"] = prediction.sense is not None
        return prediction
