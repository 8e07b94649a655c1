"""Measure calibration: whether a method's precision matches its confidence."""

from collections.abc import Iterable
from typing import NamedTuple

CONFIDENCE_THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.99)


class Band(NamedTuple):
    """Statistics of the predictions whose confidence is at least `threshold`."""

    threshold: float
    accepted: int
    share: float
    """`accepted` as a fraction of all instances."""
    precision: float
    expected: float
    """The mean confidence, which equals `precision` for a calibrated method."""


def compute_calibration_bands(answers: Iterable[tuple[float | None, bool]]) -> list[Band]:
    """Return the non-empty bands of `answers`, one (confidence, is correct) pair per instance."""
    all_answers = list(answers)
    bands = []
    for threshold in CONFIDENCE_THRESHOLDS:
        accepted = [
            (confidence, is_correct)
            for confidence, is_correct in all_answers
            if confidence and confidence >= threshold
        ]
        if count := len(accepted):
            expected, precision = (sum(column) / count for column in zip(*accepted, strict=True))
            bands.append(Band(threshold, count, count / len(all_answers), precision, expected))
    return bands
