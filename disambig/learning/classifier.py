"""A per-word linear classifier: ridge regression on sense indicators, with calibrated output.

On small training sets ridge regression is as accurate as an SVM, and it gives every example's
held-out score in closed form. Those scores calibrate the confidence and identify suspect labels.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from disambig.learning.feature_space import FeatureMatrix, Floats, SimilaritySpace

_RIDGE_PENALTY = 0.08
_KERNEL_BIAS = 0.03
_LOGIT_SCALE, _LOGIT_SCALE_LOG_STD = 7.5, 0.3
"""Prior of the factor from scores to log odds: its typical value, and the standard deviation of
its logarithm across words.
"""
_LOG_SCALE_OFFSETS = np.linspace(-1.2, 1.2, 25)


def compute_softmax(scores: Floats) -> Floats:
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=-1, keepdims=True))


def estimate_effective_label_count(documents: Sequence[Hashable]) -> float:
    """Estimate the number of independent labels, given each label's document in `documents`.

    Instances in one document tend to share a sense, so a document counts once. The square root of
    the label count is a lower bound, because a whole corpus may be imported as one document.
    """
    return max(len(set(documents)), math.sqrt(len(documents)))


class Classifier:
    """A kernel ridge classifier for one word, fitted on construction."""

    def __init__(
        self,
        features: FeatureMatrix,
        answers: Sequence[Sequence[str]],
        documents: Sequence[Hashable],
    ) -> None:
        self.senses = sorted({sense for answer in answers for sense in answer})
        self.space = SimilaritySpace(features)
        self._targets = np.array([[s in answer for s in self.senses] for answer in answers], float)
        kernel = self.space.compute_similarities(self.space.reference).astype(float) + _KERNEL_BIAS
        kernel[np.diag_indices_from(kernel)] += _RIDGE_PENALTY
        inverse = np.linalg.inv(kernel)
        self._duals = inverse @ self._targets
        self._held_out_scores = self._targets - _compute_held_out_errors(
            inverse, self._duals, documents
        )
        self._logit_scale = self._calibrate_logit_scale(estimate_effective_label_count(documents))

    def predict_probabilities(self, similarities: Floats) -> Floats:
        """Return probabilities over `senses`, from each row of `similarities` to the examples."""
        return compute_softmax(self._logit_scale * ((similarities + _KERNEL_BIAS) @ self._duals))

    def predict_held_out_probabilities(self) -> Floats:
        """Return each example's probabilities from a fit that excludes its document."""
        return compute_softmax(self._logit_scale * self._held_out_scores)

    @cached_property
    def weights(self) -> Floats:
        """The log odds of each sparse feature for each sense, relative to the mean sense."""
        weights = self.space.reference.sparse_features.T @ self._duals
        weights *= self._logit_scale / self.space.total_weight
        return np.asarray(weights - weights.mean(axis=1, keepdims=True))

    def _calibrate_logit_scale(self, effective_label_count: float) -> float:
        """Return the maximum a posteriori logit scale, given the prior and the held-out scores."""
        # A sense's only example is always misclassified when held out, so it is uninformative.
        is_informative = (self._targets * (self._targets.sum(axis=0) > 1)).any(axis=1)
        # Small training sets are overfitted, so the prior scale is reduced for them.
        candidates = (
            _LOGIT_SCALE
            * (effective_label_count + 3)
            / (effective_label_count + 11)
            * np.exp(_LOG_SCALE_OFFSETS)
        )
        probabilities = compute_softmax(
            candidates[:, None, None] * self._held_out_scores[is_informative]
        )
        likelihood = np.log((probabilities * self._targets[is_informative]).sum(axis=2) + 1e-3).sum(
            axis=1
        )
        return float(
            candidates[np.argmax(likelihood - (_LOG_SCALE_OFFSETS / _LOGIT_SCALE_LOG_STD) ** 2 / 2)]
        )


def _compute_held_out_errors(
    inverse: Floats, duals: Floats, documents: Sequence[Hashable]
) -> Floats:
    """Return leave-one-document-out residuals: a document's instances tend to share a sense."""
    errors = duals / np.diag(inverse)[:, None]
    groups = defaultdict(list)
    for index, document in enumerate(documents):
        groups[document].append(index)
    for rows in groups.values():
        if 1 < len(rows) < len(documents):
            errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    return errors
