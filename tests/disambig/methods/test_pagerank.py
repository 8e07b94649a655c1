"""Batched PageRank, compared with NetworkX."""

import networkx as nx
import numpy as np
import pytest

from disambig.methods.pagerank import compute_pagerank


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_batched_pagerank_matches_networkx(size):
    random = np.random.default_rng(size)
    # Sparse enough that some vertices have no edge.
    upper = np.triu(random.random((10, size, size)) * (random.random((10, size, size)) < 0.3), 1)
    graphs = upper + upper.swapaxes(1, 2)
    for weights, scores in zip(graphs, compute_pagerank(graphs), strict=True):
        expected = nx.pagerank(nx.from_numpy_array(weights), 0.85, tol=1e-13, max_iter=1000)
        assert scores == pytest.approx([expected[vertex] for vertex in range(size)], abs=1e-9)
