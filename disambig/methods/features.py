"""The `features` method: a linear classifier per word, with no pretrained model."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.text.model import Instance, Word
from disambig.methods.contract import (
    PROBABILITY_DESCRIPTION,
    Example,
    Fallback,
    Method,
    Prediction,
    Resources,
)
from disambig.methods.probabilities import (
    compute_prior_weight,
    interpolate_distributions,
    make_uniform_distribution,
    smooth_for_unseen_senses,
)


class Features(Method):
    """A ridge classifier per word, smoothed with a uniform prior over the senses."""

    name = "features"
    title = _("Features")
    summary = _(
        "A linear classifier per word on nearby words, tags, characters, thesaurus classes and "
        "word vectors learnt from the background. Needs no download."
    )
    score_description = PROBABILITY_DESCRIPTION
    learns = True
    uses_thesaurus_classes = True
    counted_evidence: ClassVar[Mapping[str, str]] = {
        "unseen": _("had no training labels and got no answer")
    }

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        from disambig.learning.learner import MAX_EXAMPLES_PER_WORD, Learner

        self.learner = Learner(examples, resources.corpus, self.context)
        if subsampled_words := self.learner.subsampled_words:
            self.notes.append(
                ngettext(
                    "{n:,} word had more labels than the {most_examples:,} that are used.",
                    "{n:,} words had more labels than the {most_examples:,} that are used.",
                    len(subsampled_words),
                    most_examples=MAX_EXAMPLES_PER_WORD,
                )
            )
        return super().fit(examples, resources)

    def count_labels(self, word: Word) -> int:
        """Return the number of training examples used for `word`."""
        return len(self.learner.examples.get(word, ()))

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        predictions = []
        for instance, classifier_output in zip(
            instances, self.learner.classify_instances(instances), strict=True
        ):
            if classifier_output is None:
                predictions.append(Prediction(evidence={"unseen": True}))
                continue
            senses = self.resources.senses(instance.word)
            label_count = self.learner.effective_label_counts[instance.word]
            seen_sense_count = len(classifier_output.probabilities)
            probabilities = interpolate_distributions(
                classifier_output.probabilities,
                make_uniform_distribution(senses),
                compute_prior_weight(label_count),
            )
            probabilities = smooth_for_unseen_senses(
                probabilities, senses, seen_sense_count, label_count
            )
            prediction = self.choose_most_probable(
                probabilities, instance.key, **classifier_output.evidence
            )
            if seen_sense_count == 1:
                self.mark_fallback(prediction, instance.word, Fallback.LABELS_ONLY)
            predictions.append(prediction)
        return predictions
