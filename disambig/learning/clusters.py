"""Cluster a word's instances and select representative ones, without sense labels."""

from collections.abc import Sequence

import numpy as np

from disambig.learning.feature_space import FeatureMatrix, Floats, SimilaritySpace, normalise_rows

_COMPONENT_COUNT = 10
"""Senses differ along the leading principal components; the others are per-instance noise."""


def _compute_centred_cosines(features: FeatureMatrix) -> Floats:
    """Return the pairwise cosine similarities of `features`, after subtracting their mean."""
    space = SimilaritySpace(features, label_count=0)
    products = space.compute_similarities(space.reference).astype(float)
    means = products.mean(axis=0)
    products += means.mean() - means - means[:, None]
    lengths = np.sqrt(np.diag(products).clip(min=1e-9))
    return np.asarray(products / lengths / lengths[:, None])


def select_representatives(
    features: FeatureMatrix, count: int, labelled_indices: Sequence[int] = ()
) -> list[int]:
    """Return the indices of up to `count` representative rows, by greedy facility location.

    Each step selects the row that most increases the total similarity of all rows to their nearest
    selected row. `labelled_indices` count as already selected.
    """
    cosines = _compute_centred_cosines(features)
    coverage = cosines[list(labelled_indices)].max(axis=0, initial=-1)
    is_available = np.ones(len(features), bool)
    is_available[list(labelled_indices)] = False
    selected_indices: list[int] = []
    while len(selected_indices) < count and is_available.any():
        best_index = int(
            np.where(is_available, np.maximum(cosines, coverage).sum(axis=1), -np.inf).argmax()
        )
        selected_indices.append(best_index)
        is_available[best_index], coverage = False, np.maximum(coverage, cosines[best_index])
    return selected_indices


def cluster_instances(features: FeatureMatrix, count: int) -> list[tuple[int, float]]:
    """Return each row's cluster number and its cosine similarity to that cluster's centre.

    There are at most `count` clusters, numbered from 1 in descending order of size.
    """
    from sklearn.cluster import KMeans

    eigenvalues, eigenvectors = np.linalg.eigh(_compute_centred_cosines(features))
    leading = slice(-max(_COMPONENT_COUNT, count), None)
    rows = normalise_rows(
        (eigenvectors[:, leading] * np.sqrt(eigenvalues[leading].clip(min=0))).round(4)
    )
    kmeans = KMeans(min(count, len(np.unique(rows.round(3), axis=0))), n_init=10, random_state=0)
    assignments = kmeans.fit_predict(rows)
    typicality = (rows * normalise_rows(kmeans.cluster_centers_)[assignments]).sum(axis=1)
    numbers = np.argsort(np.argsort(-np.bincount(assignments), kind="stable")) + 1
    return list(zip(numbers[assignments].tolist(), typicality.tolist(), strict=True))
