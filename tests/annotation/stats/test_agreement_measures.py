"""Agreement coefficients, checked against statsmodels, krippendorff and scikit-learn."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotation.stats import agreement
from annotation.stats.agreement import (
    NO_OVERLAP,
    ONE_CATEGORY,
    compute_agreement_sums,
    compute_pairwise_measures,
)

category = st.integers(0, 3)


def compute_table_sums(table):
    return compute_agreement_sums(
        {index: cell for index, cell in enumerate(row) if cell is not None} for row in table
    )


def compute_table_measures(table):
    return agreement.compute_agreement_measures(compute_table_sums(table))


def make_table_strategy(cell, rater_count):
    return st.lists(
        st.lists(cell, min_size=rater_count, max_size=rater_count), min_size=1, max_size=25
    )


@given(st.integers(2, 5).flatmap(lambda raters: make_table_strategy(category, raters)))
def test_fleiss_kappa_equals_statsmodels(table):
    assume(len(np.unique(table)) > 1)
    expected = fleiss_kappa(aggregate_raters(table)[0])
    assert compute_table_measures(table).fleiss_kappa == pytest.approx(expected)


@given(make_table_strategy(category | st.none(), 4))
def test_alpha_equals_krippendorff_with_missing_labels(table):
    items = [[cell for cell in row if cell is not None] for row in table]
    assume(len({cell for item in items if len(item) > 1 for cell in item}) > 1)
    expected = krippendorff.alpha(np.array(table, dtype=float).T, level_of_measurement="nominal")
    assert compute_table_measures(items).alpha == pytest.approx(expected)


@given(make_table_strategy(category, 2))
def test_cohen_kappa_equals_sklearn(table):
    assume(len(np.unique(table)) > 1)
    expected = cohen_kappa_score(*np.transpose(table))
    assert compute_table_measures(table).cohen_kappa == pytest.approx(expected)


def test_items_are_weighted_equally_when_label_count_varies():
    measures = compute_table_measures(["aab", "bb", "a"])
    # Agreement is 1/3 and 1. The shares are a = 1/3 and b = 2/3, so chance is 5/9.
    assert (measures.instances, measures.observed) == (2, pytest.approx(2 / 3))
    assert measures.fleiss_kappa == pytest.approx(1 / 4)


def test_undefined_values_have_a_reason():
    no_overlap = compute_table_measures(["a", "b"])
    one_category = compute_table_measures(["aa", "aaa"])
    assert (no_overlap.observed, no_overlap.alpha, no_overlap.reason) == (None, None, NO_OVERLAP)
    assert (one_category.observed, one_category.fleiss_kappa, one_category.alpha) == (1, None, None)
    assert one_category.reason == ONE_CATEGORY
    assert one_category.cohen_kappa is None


@given(
    make_table_strategy(category | st.none(), 3),
    make_table_strategy(st.integers(4, 6) | st.none(), 3),
)
def test_sums_of_two_words_are_additive(first, second):
    assert compute_table_sums(first) + compute_table_sums(second) == compute_table_sums(
        first + second
    )


@given(make_table_strategy(category | st.none(), 3))
def test_pairwise_measures_ignore_other_annotators(table):
    for (a, b), measures in compute_pairwise_measures(compute_table_sums(table)).items():
        assert measures == compute_table_measures([[row[a], row[b]] for row in table])


def test_cohen_kappa_weights_pairs_by_shared_instances():
    large_pair = [["a", "a", None], ["b", "b", None]] * 100  # kappa 1
    small_pair = [["a", None, "b"], ["b", None, "a"]]  # kappa -1
    measures = compute_table_measures(large_pair + small_pair)
    assert measures.cohen_kappa == pytest.approx((200 - 2) / 202)
