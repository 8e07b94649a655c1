"""Confidence bands."""

import pytest

from disambig.evaluation.calibration import compute_calibration_bands


def test_bands_match_known_values():
    actual = compute_calibration_bands(
        [(0.96, True), (0.9, False), (0.6, True), (0.3, False), (None, False)]
    )
    assert [(band.threshold, band.accepted) for band in actual] == [
        (0.5, 3), (0.8, 2), (0.9, 2), (0.95, 1),
    ]  # fmt: skip
    assert actual[1] == pytest.approx((0.8, 2, 0.4, 0.5, 0.93))
