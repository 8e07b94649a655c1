"""Extract features from the words, tags, characters and thesaurus classes around a target.

The context is divided into slots, and each slot is represented by one or more views (lemma,
character, class or vector). Every view is normalised to unit length before weighting, so that a
long sentence does not outweigh the words adjacent to the target.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from annotation.stats.corpus import Corpus
from annotation.text.model import Instance
from annotation.text.tags import CONTENT_TAGS, NOUNS
from disambig.learning.feature_space import FeatureMatrix, normalise_rows
from disambig.learning.lemma_vectors import get_lemma_vectors

_CLAUSE_WINDOW, _NOUN_WINDOW, _SENTENCE_WINDOW, _TOPIC_WINDOW = 12, 8, 40, 60
"""Window sizes, in tokens on each side of the target."""

# Tuned by leave-one-out on the training splits of SemEval-2007's Chinese task and of OpenMWE.
_SIDE_VIEW_WEIGHTS = {
    "word": {"vector": 0.25},
    "second word": {"lemma": 0.125},
    "tag": {"lemma": 0.125},
    "clause": {"character": 0.375, "vector": 0.25, "class": 0.125},
    "noun": {"vector": 0.375, "class": 0.125},
}
_VIEW_WEIGHTS = {
    f"{side} {slot}": views
    for side in ("left", "right")
    for slot, views in _SIDE_VIEW_WEIGHTS.items()
} | {
    "sentence": {"lemma": 0.25, "character": 1.0, "vector": 1.0},
    "topic": {"lemma": 0.25, "vector": 0.5},
    "form": {"lemma": 0.125},
}
_TOTAL_VIEW_WEIGHT = sum(weight for views in _VIEW_WEIGHTS.values() for weight in views.values())
_CLAUSE_DISTANCE_WEIGHTS = [0.8**distance for distance in range(_CLAUSE_WINDOW)]
_SENTENCE_DISTANCE_WEIGHTS = [(distance + 1) ** -0.5 for distance in range(_SENTENCE_WINDOW)]
_BOUNDARY_TOKEN = "(none)"
_COLUMNS_PER_VIEW = 1 << 32


class _Slot:
    """The weighted items of one slot, for a batch of instances."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self.weights: list[float] = []
        self.row_offsets = [0]

    def add_row(self, items: list[str], weights: Iterable[float] | None = None) -> None:
        self.items += items
        self.weights += [1.0] * len(items) if weights is None else weights
        self.row_offsets.append(len(self.items))

    def to_matrix(self) -> tuple[sparse.csr_array, list[str]]:
        """Return the instance-by-item weight matrix, and the item of each column."""
        distinct = dict.fromkeys(self.items)
        column_by_item = dict(zip(distinct, range(len(distinct)), strict=True))
        columns = np.fromiter(
            map(column_by_item.__getitem__, self.items), np.int64, len(self.items)
        )
        csr_data = np.array(self.weights, np.float32), columns, np.array(self.row_offsets)
        return sparse.csr_array(
            csr_data, shape=(len(self.row_offsets) - 1, len(column_by_item))
        ), list(column_by_item)


def _fill_slots(instances: Sequence[Instance]) -> dict[str, _Slot]:
    slots = {name: _Slot() for name in _VIEW_WEIGHTS}
    left, right = (
        [slots[f"{side} {slot}"] for slot in _SIDE_VIEW_WEIGHTS] for side in ("left", "right")
    )
    for instance in instances:
        sentence = instance.sentence
        tokens = sentence.tokens
        span = tokens.find_overlapping(instance.start, instance.end)
        before = slice(max(0, span.start - _SENTENCE_WINDOW), span.start)
        after = slice(span.stop, span.stop + _SENTENCE_WINDOW)
        weighted_lemmas = _fill_side(left, tokens.lemmas[before][::-1], tokens.tags[before][::-1])
        weighted_lemmas += _fill_side(right, tokens.lemmas[after], tokens.tags[after])
        content = [lemma for lemma, _ in weighted_lemmas]
        slots["sentence"].add_row(content, [weight for _, weight in weighted_lemmas])
        slots["topic"].add_row(
            list(dict.fromkeys(content + _get_adjacent_sentence_lemmas(instance)))
        )
        target_tags = " ".join(tokens.tags[span.start : span.stop])
        slots["form"].add_row([sentence.text[instance.start : instance.end], target_tags])
    return slots


def _fill_side(slots: list[_Slot], lemmas: list[str], tags: list[str]) -> list[tuple[str, float]]:
    """Add a row to one side's `slots`, from `lemmas` and `tags` ordered nearest first.

    Returns that side's content lemmas with their distance weights.
    """
    word, second, tag, clause, noun = slots
    word.add_row(lemmas[:1])
    second.add_row(lemmas[1:2] or [_BOUNDARY_TOKEN])
    tag.add_row(tags[:1] or [_BOUNDARY_TOKEN])
    clause_tags = tags[:_CLAUSE_WINDOW]
    if "PUNCT" in clause_tags:
        clause_tags = clause_tags[: clause_tags.index("PUNCT")]
    clause.add_row(lemmas[: len(clause_tags)], _CLAUSE_DISTANCE_WEIGHTS[: len(clause_tags)])
    noun.add_row(
        [
            lemmas[index]
            for index, token_tag in enumerate(clause_tags[:_NOUN_WINDOW])
            if token_tag in NOUNS
        ][:1]
    )
    return [
        (lemmas[index], _SENTENCE_DISTANCE_WEIGHTS[index])
        for index, token_tag in enumerate(tags)
        if token_tag in CONTENT_TAGS
    ]


def _get_adjacent_sentence_lemmas(instance: Instance) -> list[str]:
    """Return the content lemmas of the sentences before and after that of `instance`."""
    sentences, position = instance.document.sentences, instance.position
    lemmas = (
        sentences[position - 1].tokens.filter_lemmas(CONTENT_TAGS, slice(-_TOPIC_WINDOW, None))
        if position
        else []
    )
    if position + 1 < len(sentences):
        lemmas += sentences[position + 1].tokens.filter_lemmas(CONTENT_TAGS, slice(_TOPIC_WINDOW))
    return lemmas


def _split_subwords(lemma: str) -> Sequence[str]:
    """Return the characters of `lemma` or, if it is ASCII, the lemma and its suffix.

    Single Latin letters carry no meaning.
    """
    return (lemma, f"-{lemma[-3:]}") if lemma.isascii() else lemma


class FeatureExtractor:
    """Converts instances to feature matrices whose columns are stable across calls."""

    def __init__(self, corpus: Corpus, thesaurus_classes: Mapping[str, Sequence[str]]) -> None:
        self._corpus = corpus
        self._part_extractors: dict[str, Callable[[str], Sequence[str]]] = {
            "lemma": lambda lemma: (lemma,),
            "character": _split_subwords,
            "class": lambda lemma: thesaurus_classes.get(lemma, ()),
        }
        self._views = [(slot, view) for slot, views in _VIEW_WEIGHTS.items() for view in views]
        self._part_ids: dict[str, int] = {}
        self._part_names: list[str] = []

    def extract_features(self, instances: Sequence[Instance]) -> FeatureMatrix:
        vectors = get_lemma_vectors(self._corpus)
        slots = {name: slot.to_matrix() for name, slot in _fill_slots(instances).items()}
        sparse_blocks, dense_blocks = [], []
        for slot, view in self._views:
            matrix, items = slots[slot]
            scale = (_VIEW_WEIGHTS[slot][view] / _TOTAL_VIEW_WEIGHT) ** 0.5
            if view == "vector":
                dense_blocks.append(normalise_rows(matrix @ vectors.get_vectors(items)) * scale)
                continue
            parts = list(map(self._part_extractors[view], items))
            block = _normalise_sparse_rows(matrix @ self._build_incidence_matrix(parts), scale)
            sparse_blocks.append((self._views.index((slot, view)), block))
        return FeatureMatrix(_join_blocks(sparse_blocks, len(self._views)), np.hstack(dense_blocks))

    def get_feature_name(self, column: int) -> str:
        """Return the English name of the sparse feature in `column`."""
        view_index, part_id = divmod(column, _COLUMNS_PER_VIEW)
        slot, view = self._views[view_index]
        return f"{slot}{'' if view == 'lemma' else f' {view}'}: {self._part_names[part_id]}"

    def _build_incidence_matrix(self, parts: list[Sequence[str]]) -> sparse.csr_array:
        """Return the item-by-part incidence matrix. A part keeps its column across batches."""
        all_parts = list(chain.from_iterable(parts))
        for part in dict.fromkeys(all_parts):
            if part not in self._part_ids:
                self._part_ids[part] = len(self._part_names)
                self._part_names.append(part)
        columns = np.fromiter(map(self._part_ids.__getitem__, all_parts), np.int64, len(all_parts))
        csr_data = np.ones(len(all_parts), np.float32), columns, np.cumsum([0, *map(len, parts)])
        return sparse.csr_array(csr_data, shape=(len(parts), len(self._part_names)))


def _normalise_sparse_rows(matrix: sparse.csr_array, scale: float) -> sparse.coo_array:
    cells = matrix.tocoo()
    lengths = np.sqrt(np.bincount(cells.row, cells.data**2)).astype(np.float32)
    cells.data *= scale / lengths[cells.row]
    return cells


def _join_blocks(blocks: list[tuple[int, sparse.coo_array]], view_count: int) -> sparse.csr_array:
    values = np.concatenate([block.data for _, block in blocks])
    rows = np.concatenate([block.row for _, block in blocks])
    columns = np.concatenate(
        [b.col.astype(np.int64) + view_index * _COLUMNS_PER_VIEW for view_index, b in blocks]
    )
    shape = blocks[0][1].shape[0], view_count * _COLUMNS_PER_VIEW
    return sparse.csr_array((values, (rows, columns)), shape=shape)
