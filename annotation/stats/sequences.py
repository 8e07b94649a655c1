"""Match adjacent pairs and phrases by their text, however it was divided into tokens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from annotation.stats.contexts import Contexts
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.entries import ADJACENT, PHRASE, Collocation
from annotation.stats.shard import Integers
from annotation.text.languages.base import Analyser, SeparableWord
from annotation.text.languages.chinese_grammar import (
    GAP_INITIALS,
    MAX_SEPARATED_TOKENS,
    can_hold_verb,
    is_separating_gap,
)
from annotation.text.model import Word

_ID_BITS = 32
_MAX_TOKEN_UNITS = 16

type Units = tuple[str, ...]
"""Text in the smallest pieces that can be tokens: characters, or words if spaces separate them."""


def is_sequence(collocation: Collocation) -> bool:
    """Return whether the words of `collocation` are next to the headword."""
    return collocation.pattern in (ADJACENT, PHRASE)


def split_sides(collocation: Collocation) -> tuple[list[str], list[str]]:
    """Return the lemmas before and after the headword in the sequence `collocation`."""
    if collocation.pattern == PHRASE:
        return collocation.split_phrase()
    lemmas = [collocation.collocate]
    return (lemmas, []) if collocation.side == "left" else ([], lemmas)


def to_units(lemmas: Sequence[str], analyser: Analyser) -> Units:
    """Divide `lemmas` into units."""
    if analyser.separator:
        return tuple(unit for lemma in lemmas for unit in lemma.split("_"))
    return tuple("".join(lemmas))


def get_separable_word(
    analyser: Analyser, word: Word, collocation: Collocation
) -> SeparableWord | None:
    """Return the separable word that `word` may form with the sequence `collocation`."""
    before, after = map("".join, split_sides(collocation))
    if not before:
        return analyser.join_separable(word, after)
    if after or len(before) > 1 or word.pos not in ("", "NOUN"):
        return None
    return analyser.join_separable(Word(before), analyser.normalise_lemma(word.lemma))


def find_sequence_spans(
    contexts: Contexts, collocations: Sequence[Collocation], allow_gaps: bool = True
) -> Integers:
    """Return the matches of the sequences among `collocations`, at most one per occurrence.

    A row is (collocation index, row of `contexts`, first token offset, last token offset). With
    `allow_gaps`, a separable word also matches when it is split.
    """
    sequences = {index: item for index, item in enumerate(collocations) if is_sequence(item)}
    no_spans = np.empty((0, 4), np.int64)
    if not sequences or not contexts.size:
        return no_spans
    spans = _match_contiguous(contexts, sequences)
    separated = list(_iter_separated_spans(contexts, sequences)) if allow_gaps else []
    spans = np.concatenate([spans, np.array(separated, np.int64).reshape(-1, 4)])
    return spans[np.unique(spans[:, 0] * contexts.size + spans[:, 1], return_index=True)[1]]


def _join_keys(table_keys: Integers, keys: Integers) -> tuple[Integers, Integers]:
    """Return the indices into `keys` and into `table_keys` of every pair of equal values."""
    order = table_keys.argsort(kind="stable")
    starts = table_keys[order].searchsorted(keys)
    counts = table_keys[order].searchsorted(keys, side="right") - starts
    indices = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    return np.repeat(np.arange(len(keys)), counts), order[indices]


class _SideAutomaton:
    """Reads tokens outwards from the word. A state is the text read so far, and 0 is none."""

    def __init__(self, contexts: Contexts, direction: int) -> None:
        self._contexts, self._direction = contexts, direction
        self._states: dict[Units, int] = {(): 0}
        self._transitions: set[tuple[int, int, int]] = set()

    def add_lemmas(self, lemmas: list[str]) -> int:
        """Add every segmentation and spelling of `lemmas`, and return the state that they reach."""
        contexts, direction = self._contexts, self._direction
        analyser = contexts.corpus.analyser
        units, joiner = to_units(lemmas, analyser)[::direction], "_" if analyser.separator else ""
        states = [
            self._states.setdefault(units[:stop], len(self._states))
            for stop in range(len(units) + 1)
        ]
        for start in range(len(units)):
            for stop in range(start + 1, min(len(units), start + _MAX_TOKEN_UNITS) + 1):
                lemma_id = contexts.get_lemma_id(joiner.join(units[start:stop][::direction]))
                self._transitions.add((states[start], lemma_id, states[stop]))
        start = 0
        for lemma in lemmas[::direction]:
            stop = start + len(to_units([lemma], analyser))
            for lemma_id in contexts.list_spelling_ids(lemma):
                self._transitions.add((states[start], lemma_id, states[stop]))
            start = stop
        return states[-1]

    def read_contexts(self) -> Integers:
        """Return a row of (occurrence, state, token offset) for every state that is reached."""
        transitions = np.array([item for item in self._transitions if item[1] >= 0], np.int64)
        results = [np.empty((0, 3), np.int64)]
        if not len(transitions):
            return results[0]
        sources, lemma_ids, targets = transitions.T
        keys, offset = sources << _ID_BITS | lemma_ids, self._direction
        column = self._contexts.get_column(offset)
        is_started = np.isin(column.lemmas, lemma_ids[sources == 0]) & column.is_word
        rows: Integers = np.flatnonzero(is_started)
        states: Integers = np.zeros(len(rows), np.int64)
        ids = column.lemmas[rows]
        while len(rows):
            indices, matches = _join_keys(keys, states << _ID_BITS | ids)
            rows, states = rows[indices], targets[matches]
            results.append(np.column_stack([rows, states, np.full(len(rows), offset)]))
            can_continue, offset = np.isin(states, sources), offset + self._direction
            rows, states = rows[can_continue], states[can_continue]
            column = self._contexts.select_rows(rows).get_column(offset)
            rows, states, ids = (array[column.is_word] for array in (rows, states, column.lemmas))
        return np.concatenate(results)


def _match_contiguous(contexts: Contexts, sequences: dict[int, Collocation]) -> Integers:
    left, right = _SideAutomaton(contexts, -1), _SideAutomaton(contexts, 1)
    goals = np.array(
        [
            (index, left.add_lemmas(before), right.add_lemmas(after))
            for index, (before, after) in zip(
                sequences, map(split_sides, sequences.values()), strict=True
            )
        ]
    )
    lefts, rights = (
        reached[np.isin(reached[:, 1], goals[:, column])]
        for column, reached in ((1, left.read_contexts()), (2, right.read_contexts()))
    )
    left_indices, right_indices = _join_keys(rights[:, 0], lefts[:, 0])
    # Each row is (occurrence, left state, first offset, right state, last offset).
    reached = np.concatenate(
        [
            np.column_stack([lefts, np.zeros((len(lefts), 2), np.int64)]),
            np.insert(rights, [1, 1], 0, axis=1),
            np.column_stack([lefts[left_indices], rights[right_indices, 1:]]),
        ]
    )
    indices, matches = _join_keys(
        goals[:, 1] << _ID_BITS | goals[:, 2], reached[:, 1] << _ID_BITS | reached[:, 3]
    )
    return np.column_stack([goals[matches, 0], reached[indices][:, [0, 2, 4]]])


def _iter_separated_spans(
    contexts: Contexts, sequences: dict[int, Collocation]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield the spans in which a gap separates a verb and its object: 打了一个电话."""
    for direction, side in ((-1, "left"), (1, "right")):
        by_collocate = defaultdict(list)
        for index, collocation in sequences.items():
            if collocation.side == side and (
                word := get_separable_word(contexts.corpus.analyser, contexts.word, collocation)
            ):
                by_collocate[word.object if direction > 0 else word.verb].append((index, word))
        for row, offset, collocate, gap in _iter_gaps(contexts, set(by_collocate), direction):
            for index, word in by_collocate[collocate]:
                if is_separating_gap(gap, word.object, word.is_known_verb):
                    yield index, row, min(offset, 0), max(offset, 0)


def _iter_gaps(
    contexts: Contexts, collocates: set[str], direction: int
) -> Iterator[tuple[int, int, str, str]]:
    """Yield (row, offset, collocate, text in between) for `collocates` in the word's clause."""
    rows = np.arange(contexts.size if collocates else 0)
    columns: list[Integers] = []
    edges = [ord(collocate[-1]) for collocate in collocates]
    for offset in range(direction, direction * MAX_SEPARATED_TOKENS, direction):
        if not len(rows):
            return
        column = (contexts.select_rows(rows) if columns else contexts).get_column(offset)
        initials, finals = _read_edge_characters(contexts, column.lemmas)
        is_alive = column.is_word
        if offset == 1:
            is_alive = is_alive & np.isin(initials, list(map(ord, GAP_INITIALS)))
        columns.append(column.lemmas)
        indices = np.flatnonzero(is_alive & np.isin(finals if direction > 0 else initials, edges))
        found = {
            lemma_id: _find_collocates(contexts.get_lemma(lemma_id), collocates, direction)
            for lemma_id in np.unique(column.lemmas[indices]).tolist()
        }
        indices = indices[np.isin(column.lemmas[indices], [key for key in found if found[key]])]
        token_lemmas = [
            map(contexts.get_lemma, item[indices].tolist()) for item in columns[::direction]
        ]
        for index, *texts in zip(indices.tolist(), *token_lemmas, strict=True):
            text = "".join(texts)
            for collocate in found[column.lemmas[index]]:
                gap = text.removesuffix(collocate) if direction > 0 else text[1:]
                yield int(rows[index]), offset, collocate, gap
        rows, columns = rows[is_alive], [item[is_alive] for item in columns]


def _list_edge_characters(lemmas: Sequence[str]) -> Integers:
    """Return two rows: the code points of the first and of the last character of `lemmas`."""
    text = "".join(f"{lemma[:1]:1}{lemma[-1:]:1}" for lemma in lemmas)
    return np.frombuffer(text.encode("utf-32-le"), "<u4").reshape(-1, 2).T


@cache_per_corpus(1)
def _get_corpus_edge_characters(corpus: Corpus) -> Integers:
    return _list_edge_characters([*corpus.lemmas, ""])


def _read_edge_characters(contexts: Contexts, lemma_ids: Integers) -> Integers:
    """Return `_list_edge_characters` for `lemma_ids`, which may be ids that the corpus lacks."""
    characters = _get_corpus_edge_characters(contexts.corpus).take(lemma_ids, axis=1, mode="clip")
    extra_rows = np.flatnonzero(lemma_ids >= len(contexts.corpus.lemmas))
    lemmas = list(map(contexts.get_lemma, lemma_ids[extra_rows].tolist()))
    characters[:, extra_rows] = _list_edge_characters(lemmas)
    return characters


def _find_collocates(lemma: str, collocates: set[str], direction: int) -> list[str]:
    """Return the objects that `lemma` ends with or, to the left, the verb that it starts with."""
    if direction < 0:
        return [lemma[0]] if lemma[:1] in collocates and can_hold_verb(lemma) else []
    return [lemma[start:] for start in range(len(lemma)) if lemma[start:] in collocates]
