"""PageRank (Huang et al.'s formula 4), solved exactly for batches of small graphs."""

import numpy as np
from numpy.typing import NDArray

DAMPING = 0.85


def compute_pagerank(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return vertex scores that sum to 1, for the matrix `weights` or a stack of matrices.

    As printed, the formula multiplies by the row-normalised matrix, which gives every vertex the
    same score. The random walk that the paper describes uses its transpose, as does this function.
    """
    totals = weights.sum(axis=-1, keepdims=True)
    transitions = np.divide(weights, totals, out=np.zeros_like(weights), where=totals > 0)
    system = np.eye(weights.shape[-1]) - DAMPING * transitions.swapaxes(-1, -2)
    scores = np.linalg.solve(system, np.ones_like(totals))[..., 0]
    # Normalising is equivalent to a uniform jump from each vertex that has no edge.
    return np.asarray(scores / scores.sum(axis=-1, keepdims=True))
