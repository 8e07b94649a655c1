"""Corpus examples of a collocation, ranked by suitability for a dictionary."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotation.stats.collocation_spans import find_corpus_spans
from annotation.stats.contexts import CorpusContexts
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation
from annotation.stats.example_scores import IDEAL_TOKEN_COUNT, score_examples
from annotation.stats.shard import Integers, TextShard
from annotation.text.model import ConcordanceLine, Word

_CANDIDATES_PER_EXAMPLE = 15
"""For each requested example, this many sentences nearest the ideal length are scored."""


class CollocationSpan(NamedTuple):
    shard: TextShard
    first: int
    last: int


def find_examples(
    corpus: Corpus, word: Word, collocation: Collocation, limit: int
) -> tuple[list[ConcordanceLine], int]:
    """Return up to `limit` distinct examples of `collocation`, and its occurrence count.

    The target of each concordance line is the whole collocation.
    """
    spans, count = find_example_spans(corpus, word, collocation, limit)
    return [span.shard.get_concordance_line(span.first, span.last) for span in spans], count


def find_example_spans(
    corpus: Corpus, word: Word, collocation: Collocation, limit: int
) -> tuple[list[CollocationSpan], int]:
    """Return the positions of the examples of `find_examples`, and the occurrence count."""
    contexts, spans = find_corpus_spans(corpus, word, collocation)
    rows = spans[:, 0]
    length_deviations = np.abs(contexts.get_sentence_lengths(rows) - IDEAL_TOKEN_COUNT).astype(
        np.int64
    )
    order = np.argsort(length_deviations * contexts.size + rows, kind="stable")
    by_sentence: dict[str, CollocationSpan] = {}
    for span in _iter_spans(contexts, spans[order[: limit * _CANDIDATES_PER_EXAMPLE]]):
        by_sentence.setdefault(
            "".join(span.shard.get_concordance_line(span.first, span.last)), span
        )
    candidates, scores = list(by_sentence.values()), np.zeros(len(by_sentence))
    for shard in {span.shard for span in candidates}:
        indices = [index for index, span in enumerate(candidates) if span.shard is shard]
        sentences = shard.sentence_of[[candidates[index].first for index in indices]]
        scores[indices] = score_examples(corpus, shard, sentences)
    return [candidates[index] for index in np.argsort(-scores, kind="stable")[:limit]], len(spans)


def _iter_spans(contexts: CorpusContexts, spans: Integers) -> Iterator[CollocationSpan]:
    part_indices = np.searchsorted(contexts.part_offsets, spans[:, 0], side="right") - 1
    for part_index, (row, before, after) in zip(part_indices.tolist(), spans.tolist(), strict=True):
        shard, firsts, length = contexts.parts[part_index]
        first = int(firsts[row - contexts.part_offsets[part_index]])
        yield CollocationSpan(shard, first + before, first + length - 1 + after)
