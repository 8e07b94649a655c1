"""The ridge classifier, representative selection and clustering."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from disambig.learning import classifier
from disambig.learning.classifier import Classifier
from disambig.learning.clusters import cluster_instances, select_representatives
from disambig.learning.feature_space import FeatureMatrix, normalise_rows


def make_blobs(sizes, noise, seed=0):
    """Return points scattered around one axis per sense, and their gold labels."""
    senses = np.repeat(np.arange(len(sizes)), sizes)
    dense = np.eye(30)[senses] + np.random.default_rng(seed).normal(0, noise, (len(senses), 30))
    sparse_features = sparse.csr_array(np.full((len(senses), 1), 0.1))
    return FeatureMatrix(sparse_features, normalise_rows(dense)), [
        (f"s{sense}",) for sense in senses
    ]


def compute_log_odds(probabilities):
    return np.log(probabilities[:, 0] / probabilities[:, 1])


def compute_ridge_margins(points, answers, training, test_indices):
    rows = np.hstack(
        (
            points.sparse_features.toarray(),
            points.dense_features,
            np.full((len(points), 1), classifier._KERNEL_BIAS**0.5),
        )
    )
    signs = np.array([1 if answer == ("s0",) else -1 for answer in answers])
    ridge = Ridge(classifier._RIDGE_PENALTY, fit_intercept=False).fit(
        rows[training], signs[training]
    )
    return ridge.predict(rows[test_indices])


def test_scores_match_scikit_learn_ridge():
    points, answers = make_blobs((20, 20), 0.5)
    training, test_indices = list(range(0, 40, 2)), list(range(1, 40, 2))
    fitted = Classifier(points[training], answers[::2], training)
    probabilities = fitted.predict_probabilities(
        fitted.space.compute_similarities(fitted.space.transform_features(points[test_indices]))
    )
    expected = compute_ridge_margins(points, answers, training, test_indices)
    assert compute_log_odds(probabilities) == pytest.approx(fitted._logit_scale * expected)


@pytest.mark.parametrize("instances_per_document", [1, 3])
def test_held_out_scores_equal_a_fit_without_the_document(instances_per_document):
    points, answers = make_blobs((9, 9), 0.5)
    documents = np.arange(18) // instances_per_document
    fitted = Classifier(points, answers, documents.tolist())
    expected = np.concatenate(
        [
            compute_ridge_margins(points, answers, documents != d, documents == d)
            for d in set(documents)
        ]
    )
    assert compute_log_odds(fitted.predict_held_out_probabilities()) == pytest.approx(
        fitted._logit_scale * expected
    )


@pytest.mark.parametrize("noise", [0.3, 0.6])
def test_mean_confidence_matches_accuracy(noise):
    points, answers = make_blobs((100, 100, 100), noise)
    fitted = Classifier(points, answers, range(300))
    test_points, test_labels = make_blobs((1000, 1000, 1000), noise, seed=1)
    probabilities = fitted.predict_probabilities(
        fitted.space.compute_similarities(fitted.space.transform_features(test_points))
    )
    is_correct = [
        (fitted.senses[index],) == gold
        for index, gold in zip(probabilities.argmax(1), test_labels, strict=True)
    ]
    assert probabilities.max(axis=1).mean() == pytest.approx(np.mean(is_correct), abs=0.04)


def test_representatives_cover_every_sense_and_extend_the_labelled_set():
    points, answers = make_blobs((40, 15, 5), 0.1)
    selected_indices = select_representatives(points, 3)
    assert sorted(answers[index] for index in selected_indices) == [("s0",), ("s1",), ("s2",)]
    assert (
        select_representatives(points, 2, labelled_indices=selected_indices[:1])
        == selected_indices[1:]
    )
    assert sorted(select_representatives(points[:2], 5)) == [0, 1]


def test_clusters_recover_senses_and_are_numbered_by_size():
    points, _ = make_blobs((5, 20, 10), 0.1)
    assert [number for number, _ in cluster_instances(points, 3)] == [3] * 5 + [1] * 20 + [2] * 10


def test_identical_instances_form_one_cluster():
    points, _ = make_blobs((8,), 0)
    assert {number for number, _ in cluster_instances(points, 4)} == {1}
