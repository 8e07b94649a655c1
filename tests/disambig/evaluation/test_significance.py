"""Paired significance tests and bootstrap confidence intervals."""

import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from annotation.text.model import Instance, Word
from disambig.evaluation.comparison import PairedComparison
from disambig.evaluation.metrics import ScoredPrediction
from disambig.evaluation.significance import compute_intervals
from disambig.methods.contract import Example, Prediction


def make_outcomes(words, answers):
    """Return an outcome for each of `words` and `answers`. The gold is always "right"."""
    return [
        ScoredPrediction(
            Example(Instance(str(n), Word(word), None, 0, 0, 1), ("right",)), Prediction(answer)
        )
        for n, (word, answer) in enumerate(zip(words, answers, strict=True))
    ]


def test_a_run_against_itself_gives_p_one():
    assert PairedComparison("aabb", [0, 0, 0, 0]).compute_macro_difference() == (0, 0, 0, 1)


@pytest.mark.parametrize("gain", [1, -1, 1 / 3])
def test_one_instance_is_never_significant(gain):
    comparison = PairedComparison("aaabbbbbbb", [gain] + [0] * 9)
    assert comparison.compute_macro_difference().value == pytest.approx(gain / 3 / 2)
    assert comparison.compute_micro_difference().value == pytest.approx(gain / 10)
    assert comparison.compute_macro_difference().p == comparison.compute_micro_difference().p == 1


def test_three_gains_in_76_instances_give_p_of_one_quarter():
    assert PairedComparison(
        [0] * 76, [1] * 3 + [0] * 73
    ).compute_micro_difference().p == pytest.approx(0.25, abs=0.015)


def test_the_micro_test_is_the_sign_test():
    gains = [1] * 30 + [-1] * 16 + [0] * 200
    expected = stats.binomtest(30, 46).pvalue
    assert PairedComparison([0] * 246, gains).compute_micro_difference().p == pytest.approx(
        expected, abs=0.008
    )


def test_macro_test_matches_scipy_exact_permutation_test():
    words = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4])
    first = np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0.5])
    second = np.array([1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 0])

    def compute_macro_difference(a, b):
        return np.mean([(b - a)[words == word].mean() for word in range(5)])

    exact = stats.permutation_test(
        (first, second), compute_macro_difference, permutation_type="samples"
    )
    actual = PairedComparison(words.tolist(), (second - first).tolist()).compute_macro_difference()
    assert actual.value == pytest.approx(exact.statistic)
    assert actual.p == pytest.approx(exact.pvalue, abs=0.015)


def test_comparison_is_invariant_to_instance_and_run_order():
    words, gains = "aabbbc", [1, 0, -1, 1, 1, 1]
    forward = PairedComparison(words, gains).compute_macro_difference()
    assert PairedComparison(words[::-1], gains[::-1]).compute_macro_difference() == pytest.approx(
        forward
    )
    assert (
        PairedComparison(words, [-gain for gain in gains]).compute_macro_difference().p == forward.p
    )


def test_word_is_unchanged_when_gains_and_losses_cancel():
    comparison = PairedComparison("aaabcdd", [0.1, 0.2, -0.3, 1, -1, 1, 0])
    assert comparison.count_word_changes() == (2, 1, 1)


def test_intervals_match_scipy_bootstrap():
    rng = random.Random(1)
    words = [str(int(rng.paretovariate(0.7))) for _ in range(400)]
    answers = rng.choices(["right", "wrong", None], (5, 3, 2), k=400)
    sizes = Counter(words)
    columns = (
        np.array([answer == "right" for answer in answers], float),
        np.array([answer is not None for answer in answers], float),
        np.array([1 / sizes[word] for word in words]),
    )
    statistics = {
        "macro": lambda right, _, weight: (right * weight).sum() / weight.sum(),
        "precision": lambda right, answered, _: right.sum() / answered.sum(),
        "recall": lambda right, *_: right.mean(),
        "f1": lambda right, answered, _: stats.hmean([right.sum() / answered.sum(), right.mean()]),
        "coverage": lambda _, answered, __: answered.mean(),
    }
    actual = compute_intervals(make_outcomes(words, answers))
    for name, statistic in statistics.items():
        expected = stats.bootstrap(
            columns, statistic, paired=True, method="percentile", n_resamples=1500, random_state=0
        )
        assert actual[name] == pytest.approx(tuple(expected.confidence_interval), abs=0.015), name


def test_words_with_one_instance_still_widen_the_interval():
    low, high = compute_intervals(make_outcomes(map(str, range(100)), ["right", "wrong"] * 50))[
        "macro"
    ]
    assert (low, high) == pytest.approx((0.4, 0.6), abs=0.015)


def test_a_run_that_never_answers_has_intervals_at_zero():
    assert set(compute_intervals(make_outcomes("ab", [None, None])).values()) == {(0, 0)}
