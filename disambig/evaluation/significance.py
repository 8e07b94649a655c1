"""Bootstrap confidence intervals and a paired randomisation test.

Both resample instances, and treat macro precision as a weighted mean in which an instance has
weight 1 / (instance count of its word). Resampling within each word would be simpler, but a word
with one instance would then have no variance, and most words in all-words data have one instance.

Instances with identical values are sampled as a group, so the cost does not grow with their number.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from disambig.evaluation.metrics import ScoredPrediction

RESAMPLE_COUNT = 2000
PERMUTATION_COUNT = 10_000
_MAX_CELLS_PER_BATCH = 1_000_000
_ROUNDING_TOLERANCE = 1e-9

Interval = tuple[float, float]


class Difference(NamedTuple):
    """A difference between two scores, with its 95% interval and two-sided p-value."""

    value: float
    low: float
    high: float
    p: float


def compute_macro_weights(words: Sequence[Hashable]) -> list[float]:
    """Return each instance's weight in the macro average. `words` has one item per instance."""
    instance_counts = Counter(words)
    return [1 / instance_counts[word] for word in words]


def compute_intervals(outcomes: Sequence[ScoredPrediction]) -> dict[str, Interval]:
    """Return 95% percentile intervals of macro, precision, recall, f1 and coverage."""
    weights = compute_macro_weights([outcome.example.instance.word for outcome in outcomes])
    rows = (
        (weight, weight * outcome.credit, outcome.credit, outcome.prediction.sense is not None)
        for weight, outcome in zip(weights, outcomes, strict=True)
    )
    weight, weighted_credit, credit, attempted = _compute_resampled_sums(rows)
    return {
        "macro": _compute_percentile_interval(weighted_credit / weight),
        "precision": _compute_percentile_interval(credit / attempted.clip(min=1)),
        "recall": _compute_percentile_interval(credit / len(outcomes)),
        "f1": _compute_percentile_interval(2 * credit / (attempted + len(outcomes))),
        "coverage": _compute_percentile_interval(attempted / len(outcomes)),
    }


def compute_difference(gains: Sequence[float], weights: Sequence[float]) -> Difference:
    """Return the weighted mean of the per-instance `gains`, with its interval and p-value."""
    weighted = [gain * weight for gain, weight in zip(gains, weights, strict=True)]
    gain, weight = _compute_resampled_sums(zip(weighted, weights, strict=True))
    return Difference(
        sum(weighted) / sum(weights),
        *_compute_percentile_interval(gain / weight),
        _compute_p_value(weighted),
    )


def _compute_p_value(gains: Sequence[float]) -> float:
    """Return the fraction of random sign flips of `gains` with at least the observed |sum|.

    The comparison must include equality. On binary data most permutations tie with the observed
    difference, and a strict comparison would make a single instance significant.
    """
    if not (groups := sorted(Counter(abs(gain) for gain in gains if gain).items())):
        return 1.0
    magnitudes, counts = map(np.array, zip(*groups, strict=True))
    observed, rng, extreme_count = abs(sum(gains)), np.random.default_rng(0), 0
    for draw_count in _iter_batch_sizes(PERMUTATION_COUNT, len(groups)):
        positive_counts = rng.binomial(counts, 0.5, (draw_count, len(groups)))
        extreme_count += int(
            (
                abs((2 * positive_counts - counts) @ magnitudes) >= observed - _ROUNDING_TOLERANCE
            ).sum()
        )
    return (extreme_count + 1) / (PERMUTATION_COUNT + 1)


def _compute_resampled_sums(rows: Iterable[tuple[float, ...]]) -> NDArray[np.float64]:
    """Return each column's sum in each bootstrap resample of `rows`."""
    values, counts = map(np.array, zip(*sorted(Counter(rows).items()), strict=True))
    total, rng = counts.sum(), np.random.default_rng(0)
    sums = [
        rng.multinomial(total, counts / total, draw_count) @ values
        for draw_count in _iter_batch_sizes(RESAMPLE_COUNT, len(counts))
    ]
    return np.concatenate(sums).T


def _iter_batch_sizes(draw_count: int, cells_per_draw: int) -> Iterator[int]:
    size = max(1, _MAX_CELLS_PER_BATCH // cells_per_draw)
    return (min(size, draw_count - offset) for offset in range(0, draw_count, size))


def _compute_percentile_interval(values: NDArray[np.float64]) -> Interval:
    low, high = np.quantile(values, (0.025, 0.975)).tolist()
    return low, high
