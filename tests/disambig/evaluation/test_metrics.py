"""Macro precision, micro precision and coverage."""

import pytest

from disambig.evaluation.metrics import ScoredPrediction, Scores
from disambig.methods.contract import Example, Prediction
from tests.support.texts import make_instance


def test_scores_match_known_values():
    rows = [
        ("[bank]", ("a",), "a"),
        ("[bank]", ("a", "b"), "b"),  # any one of several gold senses is right
        ("[bank]", ("a",), "b"),
        ("[bank]", ("a",), None),  # an abstention is wrong
        ("[bass]", ("x",), "x"),
    ]
    scores = Scores.from_outcomes(
        ScoredPrediction(Example(make_instance(text), gold), Prediction(answer))
        for text, gold, answer in rows
    )
    assert scores.macro == pytest.approx((2 / 4 + 1 / 1) / 2)
    assert (scores.micro, scores.coverage) == pytest.approx((3 / 5, 4 / 5))
