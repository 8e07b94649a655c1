"""Huang et al.'s affinity graph: candidate senses and context words, with PMI edge weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import numpy as np

from annotation.stats.association import AssociationMatrix, Floats
from disambig.methods.pagerank import compute_pagerank

# Graphs per batch, which bounds the memory used for a frequent word.
_BATCH_SIZE = 256
_MAX_EVIDENCE_LINKS = 80


class SenseEdges:
    """One word's sense edges: the mean PMI of a context word with each sense's signature."""

    def __init__(self, signatures: Sequence[Sequence[str]], association: AssociationMatrix) -> None:
        self.sense_count = len(signatures)
        self.rows: dict[int, list[float]] = {}
        """Maps a context word's id to its edge weight for each sense."""
        self._association = association
        lemmas = [lemma for signature in signatures for lemma in signature]
        self._ids = np.array(association.get_ids(lemmas), np.int64)
        sizes = np.array([len(signature) for signature in signatures])
        self._averaging_matrix = np.repeat(
            np.eye(self.sense_count) / sizes.clip(min=1), sizes, axis=0
        )

    def add_context_words(self, ids: set[int]) -> None:
        """Compute `rows` for those of `ids` that have none yet."""
        new_ids = [word_id for word_id in ids if word_id not in self.rows]
        for batch in batched(new_ids, _BATCH_SIZE, strict=False):
            pmi = self._association.get_pmi(np.array(batch)[:, None], self._ids)
            self.rows.update(zip(batch, (pmi @ self._averaging_matrix).tolist(), strict=True))


def rank_graphs(
    graphs: Sequence[tuple[SenseEdges, Sequence[str]]], association: AssociationMatrix
) -> Iterator[tuple[int, Floats, Floats]]:
    """Build and rank a graph for each (sense edges, context words) pair in `graphs`.

    Yields (index in `graphs`, weight matrix, vertex scores), in no particular order. The senses are
    the first vertices.
    """
    contexts = [association.get_ids(context) for _, context in graphs]
    ids_by_edges: dict[SenseEdges, set[int]] = defaultdict(set)
    by_shape: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, ((edges, _), ids) in enumerate(zip(graphs, contexts, strict=True)):
        ids_by_edges[edges].update(ids)
        by_shape[edges.sense_count, len(ids)].append(position)
    for edges, words in ids_by_edges.items():
        edges.add_context_words(words)
    for (sense_count, context_size), positions in by_shape.items():
        for batch in batched(positions, _BATCH_SIZE, strict=False):
            weights = np.zeros((len(batch), sense_count + context_size, sense_count + context_size))
            if context_size:
                rows = [
                    [graphs[index][0].rows[word] for word in contexts[index]] for index in batch
                ]
                weights[:, sense_count:, :sense_count] = rows
                # Formula 3: PMI between two words, and 0 on the diagonal.
                context_ids = np.array([contexts[index] for index in batch])
                lower_rows, lower_columns = np.tri(context_size, k=-1).nonzero()
                pair_pmi = association.get_pmi(
                    context_ids[:, lower_rows], context_ids[:, lower_columns]
                )
                weights[:, sense_count + lower_rows, sense_count + lower_columns] = pair_pmi
                weights += weights.swapaxes(1, 2)
            yield from zip(batch, weights, compute_pagerank(weights), strict=True)


def build_graph_evidence(weights: Floats, ranks: Floats, sense_count: int) -> dict[str, Any]:
    """Return the context words' scores, and the highest-weight (vertex, vertex, weight) links."""
    rows, columns = weights.nonzero()
    cells = zip(rows.tolist(), columns.tolist(), weights[rows, columns].tolist(), strict=True)
    links = [(first, second, round(weight, 4)) for first, second, weight in cells if first < second]
    links.sort(key=lambda link: -link[2])
    return {
        "ranks": ranks[sense_count:].round(4).tolist(),
        "links": links[:_MAX_EVIDENCE_LINKS],
        "all_links": len(links),
    }
