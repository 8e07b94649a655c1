"""Estimate a word's senses across a corpus, from predictions for a sample of each group."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from annotation.core.hashing import compute_digest
from annotation.stats.occurrences import Occurrences
from annotation.stats.search.document_groupings import get_group_value
from annotation.stats.search.documents import find_documents
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import Integers
from annotation.stats.shard_sentences import ShardReader
from annotation.stats.word_counts import select_visible_documents
from annotation.text.encoded_columns import EncodedColumn, encode_items, merge_vocabularies
from annotation.text.metadata_filter import check_field_names, parse_metadata_filter
from annotation.text.model import Document, Instance, Word
from disambig.evaluation.sense_distribution import (
    SenseDistribution,
    build_groups,
    get_grouping_field,
    resolve_grouping,
)
from disambig.methods.contract import Prediction

MAX_SAMPLE_SIZE = 2000
"""Divided equally among the groups."""
MAX_GROUP_SAMPLE_SIZE = 400

type Predictor = Callable[[list[Instance]], Mapping[Instance, Prediction]]


def estimate_distribution(
    scope: SearchScope, word: Word, predict: Predictor, grouping: str, where: Sequence[str] = ()
) -> SenseDistribution:
    """Group the occurrences of `word` in the documents `where`, and predict a seeded sample.

    `predict` sees each occurrence's sentence only.
    """
    field_names = scope.list_field_names()
    occurrences = list(_iter_occurrences(scope, word, where))
    documents = [find_documents(part.shard, part.first_positions) for part in occurrences]

    def read_groups(name: str) -> EncodedColumn:
        parts: list[tuple[list[str], Integers]] = [([], np.zeros(0, np.int32))]
        for part, document_indices in zip(occurrences, documents, strict=True):
            column = scope.read_field(part.shard, get_grouping_field(name))
            values, ids = encode_items(get_group_value(name, value) for value in column.values)
            parts.append((values, ids[column.ids[document_indices]]))
        return EncodedColumn(*merge_vocabularies(parts))

    grouping = resolve_grouping(
        grouping, field_names, lambda name: _count_values(read_groups(name))
    )
    counts = _count_values(column := read_groups(grouping))
    groups = build_groups(grouping, counts)
    size = min(MAX_GROUP_SAMPLE_SIZE, MAX_SAMPLE_SIZE // max(1, len(groups)))
    generator, read_instance = np.random.default_rng(0), _build_instance_reader(word, occurrences)
    samples = []
    for group in groups:
        rows = np.flatnonzero(column.ids == column.values.index(group.value))
        sample_rows = generator.choice(rows, min(size, len(rows)), replace=False)
        samples.append([read_instance(row) for row in sample_rows.tolist()])
    predictions = predict([instance for sample in samples for instance in sample])
    for group, sample in zip(groups, samples, strict=True):
        for instance in sample:
            if instance in predictions and (sense := predictions[instance].sense):
                group.add_answer([sense])
    return SenseDistribution(grouping, groups, len(counts), field_names)


def _iter_occurrences(
    scope: SearchScope, word: Word, where: Sequence[str]
) -> Iterator[Occurrences]:
    metadata_filter = parse_metadata_filter(where)
    check_field_names((field.name for field in metadata_filter), scope.list_field_names())
    for shard, positions, length in scope.corpus.iter_occurrences(word):
        mask = select_visible_documents(scope, shard, metadata_filter)
        yield Occurrences(shard, positions[mask[find_documents(shard, positions)]], length)


def _count_values(column: EncodedColumn) -> Counter[str]:
    counts = np.bincount(column.ids, minlength=len(column.values)).tolist()
    return +Counter(dict(zip(column.values, counts, strict=True)))


def _build_instance_reader(word: Word, occurrences: list[Occurrences]) -> Callable[[int], Instance]:
    """Return a function from an index into all `occurrences` to that occurrence's instance."""
    edges = np.cumsum([0, *(len(part.first_positions) for part in occurrences)])
    get_reader = cache(ShardReader)

    def read_instance(row: int) -> Instance:
        part_index = int(edges.searchsorted(row, side="right")) - 1
        shard, positions, length = occurrences[part_index]
        first = positions[row - edges[part_index]]
        sentence = get_reader(shard).read_sentence(int(shard.sentence_of[first]))
        start, end = int(shard.starts[first]), int(shard.ends[first + length - 1])
        document = Document(compute_digest(sentence.text, row), [sentence])
        return Instance(f"{document.key}:{start}", word, document, 0, start, end)

    return read_instance
