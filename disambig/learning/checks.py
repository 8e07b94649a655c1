"""Use a word's classifier to detect suspect gold labels and outlier instances."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.text.model import Instance, Word
from disambig.learning.learner import Learner

_MIN_PROBABILITY = 0.6
_OUTLIER_QUANTILE = 0.05
"""An outlier's similarity to its nearest labelled instance is below this quantile of the
nearest-neighbour similarities among the labelled instances.
"""


class LabelIssueCandidate(NamedTuple):
    """A suspect instance, the sense proposed for it, and a score that ranks it."""

    instance: Instance
    sense: str
    score: float


def find_suspect_labels(learner: Learner, word: Word) -> Iterator[LabelIssueCandidate]:
    """Yield the examples of `word` whose gold contradicts a fit without their document.

    Each result has the predicted sense, and its probability as the score.
    """
    classifier, examples = learner.get_classifiers([word])[word], learner.examples[word]
    # As in prediction, reserve the probability mass of one label for unobserved senses.
    probabilities = classifier.predict_held_out_probabilities() * (1 - 1 / len(examples))
    documents_by_sense = {
        sense: {instance.document.key for instance, gold in examples if sense in gold}
        for sense in classifier.senses
    }
    for (instance, gold), row in zip(examples, probabilities, strict=True):
        sense = classifier.senses[int(row.argmax())]
        # A sense that occurs in only one document cannot be predicted when that document is held
        # out.
        learnable = (
            any(len(documents_by_sense[gold_sense]) > 1 for gold_sense in gold)
            or len(documents_by_sense[sense]) == 1
        )
        if sense not in gold and row.max() >= _MIN_PROBABILITY and learnable:
            yield LabelIssueCandidate(instance, sense, float(row.max()))


def find_outliers(
    learner: Learner, word: Word, instances: Sequence[Instance]
) -> Iterator[LabelIssueCandidate]:
    """Yield the `instances` that are dissimilar to every labelled instance of `word`.

    Each result has the nearest labelled instance's sense. Its score is the number of standard
    deviations by which that similarity is below the mean.
    """
    if not instances:
        return
    space = learner.get_classifiers([word])[word].space
    labelled_similarities = space.compute_similarities(space.reference)
    np.fill_diagonal(labelled_similarities, -np.inf)
    nearest_similarities = labelled_similarities.max(axis=1)
    threshold = np.quantile(nearest_similarities, _OUTLIER_QUANTILE)
    mean = nearest_similarities.mean()
    standard_deviation = max(nearest_similarities.std(), 1e-3)
    similarities = space.compute_similarities(
        space.transform_features(learner.extract_features(instances))
    )
    for instance, row in zip(instances, similarities, strict=True):
        if row.max() < threshold:
            _, senses = learner.examples[word][int(row.argmax())]
            yield LabelIssueCandidate(
                instance, senses[0], float((mean - row.max()) / standard_deviation)
            )
