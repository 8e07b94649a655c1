"""Two words' sketches side by side: the collocates that they share, and those of only one."""

from typing import NamedTuple

import numpy as np

from annotation.stats.collocations import Candidate, build_candidates
from annotation.stats.cooccurrence import SlotCooccurrences, get_contexts, get_cooccurrences
from annotation.stats.corpus import Corpus
from annotation.stats.patterns import Slot
from annotation.stats.relations import get_slot_title, list_relation_slots
from annotation.stats.shard import Integers
from annotation.stats.sketch import SketchRow, get_written_forms
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import Word


class ComparisonTable(NamedTuple):
    """One side of one relation of two words. Each list is ranked by logDice."""

    title: str
    first_only: list[SketchRow]
    shared: list[tuple[SketchRow, SketchRow]]
    second_only: list[SketchRow]


def compare_sketches(
    corpus: Corpus, first: Word, second: Word, options: SketchOptions
) -> list[ComparisonTable]:
    """Return a table for each relation in which `first` or `second` has a collocate.

    A collocate must reach the minimum count with one word. It is shared if it occurs with the other
    at all, so that "only" is literally true of the corpus.
    """
    words = first, second
    min_counts = [options.resolve_min_count(get_contexts(corpus, word).size) for word in words]
    tables = []
    for pattern, side in list_relation_slots(corpus.language):
        counts = [get_cooccurrences(corpus, word, Slot(pattern, side)) for word in words]
        rows = [
            _build_rows(corpus, word, build_candidates(corpus.lemmas, word_counts, indices))
            for word, word_counts, indices in zip(
                words * 2,
                counts * 2,
                _select_indices(counts, min_counts, options.limit),
                strict=True,
            )
        ]
        if any(rows):
            title = get_slot_title(corpus.language, pattern, side)
            tables.append(
                ComparisonTable(title, rows[0], list(zip(*rows[2:], strict=True)), rows[1])
            )
    return tables


def _select_indices(
    counts: list[SlotCooccurrences], min_counts: list[int], limit: int
) -> list[Integers]:
    """Return the top indices of each word's own collocates, then of each word's shared ones."""
    _, *shared = np.intersect1d(counts[0].keys, counts[1].keys, True, return_indices=True)
    scores = [item.get_scores("log_dice") for item in counts]
    passes = [item.joint_counts >= least for item, least in zip(counts, min_counts, strict=True)]
    exclusive = []
    for word_scores, word_passes, shared_indices in zip(scores, passes, shared, strict=True):
        indices = np.setdiff1d(np.flatnonzero(word_passes), shared_indices)
        exclusive.append(indices[np.argsort(-word_scores[indices], kind="stable")[:limit]])
    pairs = np.array(shared)[:, passes[0][shared[0]] | passes[1][shared[1]]]
    order = np.argsort(-scores[0][pairs[0]] - scores[1][pairs[1]], kind="stable")[:limit]
    return [*exclusive, *pairs[:, order]]


def _build_rows(corpus: Corpus, word: Word, candidates: list[Candidate]) -> list[SketchRow]:
    forms = get_written_forms(corpus, word, [candidate.collocation for candidate in candidates])
    return [SketchRow(candidate, forms[candidate.collocation]) for candidate in candidates]
