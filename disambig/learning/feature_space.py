"""Feature matrices of instances, and the space in which one word's instances are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from disambig.encoders.encoder import SpanVectors

Floats = NDArray[np.floating]

# Relative to the target's contextual vector, whose weight is 1.
_CONTEXT_WEIGHT, _FEATURE_WEIGHT = 0.4, 0.7
_HALF_WEIGHT_LABEL_COUNT = 10
"""With few labels topical context is misleading, so everything except the target vector gains
weight with the label count, and has half its weight at this count.
"""


def normalise_rows(rows: Floats) -> Floats:
    """Scale `rows` to unit length. A zero row remains zero."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1e-6)
    return rows / lengths[:, None]


@dataclass(frozen=True)
class FeatureMatrix:
    """Sparse features, dense features and optional encoder vectors, one row per instance."""

    sparse_features: sparse.csr_array
    """Interpretable features, such as a lemma at a position."""
    dense_features: Floats
    vectors: SpanVectors | None = None

    def __len__(self) -> int:
        return len(self.dense_features)

    def __getitem__(self, rows: slice | Sequence[int]) -> FeatureMatrix:
        indices = rows if isinstance(rows, slice) else np.array(rows, int)
        vectors = self.vectors and SpanVectors(
            self.vectors.targets[indices], self.vectors.contexts[indices]
        )
        return FeatureMatrix(self.sparse_features[indices], self.dense_features[indices], vectors)


class SimilaritySpace:
    """Compares instances with a word's `reference` rows: its labelled instances, or all of them."""

    def __init__(self, reference: FeatureMatrix, label_count: int | None = None) -> None:
        reference_count = len(reference)
        label_count = reference_count if label_count is None else label_count
        self._context_scale = label_count / (label_count + _HALF_WEIGHT_LABEL_COUNT)
        self._feature_weight = self.total_weight = 1.0
        if reference.vectors:
            self._feature_weight = _FEATURE_WEIGHT * self._context_scale
            self.total_weight += self._feature_weight + _CONTEXT_WEIGHT * self._context_scale
            # Subtract the mean, which is uninformative. The + 1 keeps a single instance's vector
            # non-zero.
            self._centres = [rows.sum(axis=0) / (reference_count + 1) for rows in reference.vectors]
        self.columns = np.unique(reference.sparse_features.indices)
        self.reference = self.transform_features(reference)
        self._transposed = sparse.csr_array(self.reference.sparse_features.T)

    def transform_features(self, features: FeatureMatrix) -> FeatureMatrix:
        """Drop sparse features that the reference lacks; append the centred encoder vectors."""
        sparse_features, scale = features.sparse_features, self._feature_weight**0.5
        column_indices = np.searchsorted(self.columns, sparse_features.indices).clip(
            max=len(self.columns) - 1
        )
        in_reference = self.columns[column_indices] == sparse_features.indices
        row_offsets = np.concatenate(([0], np.cumsum(in_reference)))[sparse_features.indptr]
        shape = len(features), len(self.columns)
        projected_sparse = sparse.csr_array(
            (sparse_features.data[in_reference] * scale, column_indices[in_reference], row_offsets),
            shape=shape,
        )
        if not features.vectors:
            return FeatureMatrix(projected_sparse, features.dense_features)
        targets, contexts = (
            normalise_rows(rows - centre)
            for rows, centre in zip(features.vectors, self._centres, strict=True)
        )
        contexts *= (_CONTEXT_WEIGHT * self._context_scale) ** 0.5
        return FeatureMatrix(
            projected_sparse, np.hstack((features.dense_features * scale, targets, contexts))
        )

    def compute_similarities(self, projected: FeatureMatrix) -> Floats:
        """Return the similarity of each `projected` row to each reference row.

        The maximum is 1, for an instance and itself.
        """
        products = (projected.sparse_features @ self._transposed).toarray()
        products += projected.dense_features @ self.reference.dense_features.T
        return np.asarray(products / self.total_weight)
