"""Probability distributions over a word's senses."""

import math
import re
from collections.abc import Mapping, Sequence

from annotation.text.model import Sense

SenseProbabilities = dict[str, float]

# "art%1:06:00::", and Open English WordNet's spelling of it, "oewn-art__1.06.00..".
WORDNET_SENSE_KEY = re.compile(r"(?:%|__)([1-5][:.]\d\d)[:.]\d\d[:.]")
_ZIPF_EXPONENT = 1.2
# Fitted by maximum likelihood on the training splits of SemEval-2007's Chinese task and OpenMWE.
_UNKNOWN_SENSE_COUNT, _UNKNOWN_SENSE_EXPONENT = 1.5, 3
"""The expected number of further senses in an open inventory of one sense, and the power of the
inventory's size by which that number is divided.
"""
_UNSEEN_PSEUDO_COUNT = 20
"""The weight, in labels, that a sense without labels adds to the uniform prior beside one label."""


def make_uniform_distribution(senses: Sequence[Sense]) -> SenseProbabilities:
    return {sense.id: 1 / len(senses) for sense in senses}


def convert_log_odds(scores: Mapping[str, float]) -> SenseProbabilities:
    """Convert the log odds in `scores` to probabilities, with a softmax."""
    max_score = max(scores.values(), default=0)
    exponentials = {sense: math.exp(score - max_score) for sense, score in scores.items()}
    total = sum(exponentials.values())
    return {sense: exponential / total for sense, exponential in exponentials.items()}


def interpolate_distributions(
    probabilities: SenseProbabilities, prior: SenseProbabilities, prior_weight: float
) -> SenseProbabilities:
    """Mix `probabilities` with `prior`, which gets `prior_weight`. An empty `prior` is ignored."""
    if not prior:
        return probabilities
    mixed = {sense: prior_weight * probability for sense, probability in prior.items()}
    for sense, probability in probabilities.items():
        mixed[sense] = mixed.get(sense, 0) + (1 - prior_weight) * probability
    return mixed


def compute_prior_weight(label_count: float, pseudo_count: float = 1.0) -> float:
    """Return the weight of a prior that counts as `pseudo_count` labels beside `label_count`."""
    return pseudo_count / (label_count + pseudo_count)


def smooth_for_unseen_senses(
    probabilities: SenseProbabilities,
    senses: Sequence[Sense],
    seen_sense_count: int,
    label_count: float,
    pseudo_count: float = 1.0,
) -> SenseProbabilities:
    """Flatten `probabilities` over `senses` to allow for senses that have no training label.

    `probabilities` rest on `label_count` labels of `seen_sense_count` senses, and on a prior worth
    `pseudo_count` labels. The ranking is preserved. If the inventory is open, the result sums to
    less than 1, and the remainder is the probability of a sense outside `senses`.
    """
    unknown_count = 0.0
    if senses and is_inventory_open(senses):
        unknown_count = _UNKNOWN_SENSE_COUNT / len(senses) ** _UNKNOWN_SENSE_EXPONENT
    sense_count = len(senses) + unknown_count
    # Capped at 1, because most senses of a large inventory are too rare to matter.
    unseen_count = min(1, sense_count - seen_sense_count)
    if unseen_count <= 0:
        return probabilities
    weight = compute_prior_weight(
        label_count + pseudo_count,
        unknown_count + _UNSEEN_PSEUDO_COUNT * unseen_count / max(1, label_count),
    )
    uniform_prior = {sense.id: 1 / sense_count for sense in senses}
    return interpolate_distributions(probabilities, uniform_prior, weight)


def is_inventory_open(senses: Sequence[Sense]) -> bool:
    """Return whether `senses` are known only from labels, so that their word may have others."""
    return not any(sense.listed for sense in senses)


def is_ordered_by_frequency(senses: Sequence[Sense]) -> bool:
    """Return whether `senses` are from WordNet, the only inventory known to be in that order."""
    return any(WORDNET_SENSE_KEY.search(sense.id) for sense in senses)


def compute_rank_log_odds(senses: Sequence[Sense], use_order: bool) -> SenseProbabilities:
    """Return log odds that follow Zipf's law over the sense ranks, or zeros unless `use_order`."""
    weight = _ZIPF_EXPONENT if use_order else 0
    return {sense.id: -weight * math.log(rank) for rank, sense in enumerate(senses, 1)}
