"""Match collocation patterns against the contexts of a word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from annotation.stats.contexts import Contexts, Mask
from annotation.stats.entries import EITHER, PHRASE, WINDOWS, Collocation
from annotation.stats.keys import compute_keys
from annotation.stats.links import SlotLinks, get_links
from annotation.stats.relations import RELATIONS
from annotation.stats.sequences import find_sequence_spans, is_sequence
from annotation.stats.shard import Integers

# Lemma ids span less than this range. Phrase hashes do not.
_MAX_LOOKUP_TABLE_SIZE = 1 << 22
_MAX_CACHE_RESIDENT_KEYS = 1000


class Slot(NamedTuple):
    """A pattern and a side relative to the word, which different collocates fill."""

    pattern: str
    side: str
    offsets: tuple[int, ...] = ()
    """The token offsets of a phrase's words from the headword."""

    @classmethod
    def from_phrase_lengths(cls, left_count: int, right_count: int) -> Slot:
        offsets = (*range(-left_count, 0), *range(1, right_count + 1))
        return cls(PHRASE, "left" if left_count else "right", offsets)

    @classmethod
    def from_collocation(cls, collocation: Collocation) -> Slot:
        if collocation.pattern == PHRASE:
            return cls.from_phrase_lengths(*map(len, collocation.split_phrase()))
        return cls(collocation.pattern, collocation.side)

    @property
    def width(self) -> int:
        """The number of token positions that the slot spans."""
        return WINDOWS.get(self.pattern, 1) * (2 if self.side == EITHER else 1)


class SlotFillers(NamedTuple):
    """The collocates that fill a slot at one set of offsets."""

    offsets: tuple[int, ...]
    rows: Integers
    keys: Integers
    """The collocate's id, or a hash of a phrase's ids."""


def iter_fillers(contexts: Contexts, slot: Slot) -> Iterator[SlotFillers]:
    """Yield the fillers of `slot` in `contexts`, for each set of offsets that has any."""
    if slot.pattern in RELATIONS[contexts.corpus.language]:
        yield from _group_by_offset(get_links(contexts).get_slot(slot.pattern, slot.side))
        return
    for offsets in get_slot_offsets(slot):
        if len(rows := np.flatnonzero(compute_slot_mask(contexts, offsets))):
            keys = compute_keys(
                [column.lemmas for column in contexts.get_collocate_columns(offsets)]
            )
            yield SlotFillers(offsets, rows, keys.take(rows))


def iter_matching_fillers(contexts: Contexts, slot: Slot, ids: Integers) -> Iterator[SlotFillers]:
    """Yield the fillers whose word nearest the headword is in `ids`. Others are not read."""
    if relation := RELATIONS[contexts.corpus.language].get(slot.pattern):
        for pattern in (slot.pattern, *relation.also_matches):
            links = get_links(contexts).get_slot(pattern, slot.side)
            yield from _group_by_offset(links.select_where(np.isin(links.keys, ids)))
        return
    for offsets in get_slot_offsets(slot):
        nearest = (
            contexts.get_column(min(offsets, key=abs))
            if slot.pattern == PHRASE
            else contexts.get_collocate_columns(offsets)[0]
        ).lemmas
        if len(ids) == 1:
            rows = np.flatnonzero(nearest == ids[0])
        else:
            # The last element stays false, and larger ids are clipped to it.
            is_requested = np.bincount(ids, minlength=ids.max() + 2) > 0
            rows = np.flatnonzero(is_requested.take(nearest, mode="clip"))
        subset = contexts.select_rows(rows)
        filled_rows = np.flatnonzero(compute_slot_mask(subset, offsets))
        yield SlotFillers(
            offsets,
            rows[filled_rows],
            compute_keys([column.lemmas for column in subset.get_collocate_columns(offsets)]).take(
                filled_rows
            ),
        )


def _group_by_offset(links: SlotLinks) -> Iterator[SlotFillers]:
    for offset in sort_unique(links.offsets).tolist():
        rows, _, keys, _ = links.select_where(links.offsets == offset)
        yield SlotFillers((offset,), rows.astype(np.int64), keys.astype(np.int64))


class SlotQuery(NamedTuple):
    """The requested collocations of one slot."""

    slot: Slot
    keys: Integers
    """Sorted."""
    positions: Integers
    """The index of each key's collocation in the requested list."""
    nearest_ids: Integers
    """The id of each collocation's word nearest the headword."""


def group_by_slot(contexts: Contexts, collocations: Sequence[Collocation]) -> Iterator[SlotQuery]:
    """Group `collocations` by slot, skipping those with a lemma that `contexts` lacks."""
    rows = defaultdict(list)
    for position, collocation in enumerate(collocations):
        before, after = (
            collocation.split_phrase()
            if collocation.pattern == PHRASE
            else ([collocation.collocate], [])
        )
        ids = [contexts.get_lemma_id(lemma) for lemma in before + after]
        if min(ids) >= 0:
            rows[Slot.from_collocation(collocation)].append((position, *ids))
    for slot, table in rows.items():
        positions, *columns = np.array(table).T
        keys = compute_keys(columns)
        order = np.argsort(keys)
        nearest = columns[np.argmin(np.abs(slot.offsets or [0]))]
        yield SlotQuery(slot, keys[order], positions[order], nearest)


def look_up_keys(sorted_keys: Integers, keys: Integers) -> tuple[Integers, Integers]:
    """Return the indices of the `keys` that are in `sorted_keys`, and their indices there."""
    if not len(sorted_keys):
        return sorted_keys, sorted_keys
    if int(sorted_keys[-1]) - int(sorted_keys[0]) < _MAX_LOOKUP_TABLE_SIZE:
        present = np.flatnonzero(np.isin(keys, sorted_keys, kind="table"))
        return present, np.searchsorted(sorted_keys, keys[present])
    # Searching in sorted order avoids CPU cache misses.
    order = (
        np.argsort(keys) if len(sorted_keys) > _MAX_CACHE_RESIDENT_KEYS else np.arange(len(keys))
    )
    indices = np.searchsorted(sorted_keys, keys[order])
    is_found = sorted_keys.take(indices, mode="clip") == keys[order]
    return order[is_found], indices[is_found]


class CollocationMatches(NamedTuple):
    """Distinct (occurrence, collocation) pairs, sorted by occurrence."""

    rows: Integers
    collocations: Integers
    """Indices into the requested list."""


def match_collocations(
    contexts: Contexts, collocations: Sequence[Collocation], by_token: bool = False
) -> CollocationMatches:
    """Return the occurrences in `contexts` that match each of `collocations`. See `find_spans`."""
    spans, count = find_spans(contexts, collocations, by_token), max(len(collocations), 1)
    return CollocationMatches(*np.divmod(sort_unique(spans[:, 1] * count + spans[:, 0]), count))


def find_spans(
    contexts: Contexts,
    collocations: Sequence[Collocation],
    by_token: bool = False,
    allow_gaps: bool = True,
) -> Integers:
    """Return rows of (collocation index, occurrence, first token offset, last token offset).

    An adjacent pair or a phrase matches in any segmentation and spelling, and if `allow_gaps` as a
    split separable word. With `by_token` each of its words must be one token, as in extraction.
    """
    spans = [
        np.empty((0, 4), np.int64)
        if by_token
        else find_sequence_spans(contexts, collocations, allow_gaps)
    ]
    indices = np.flatnonzero([by_token or not is_sequence(item) for item in collocations])
    for query in group_by_slot(contexts, [collocations[index] for index in indices.tolist()]):
        for offsets, rows, keys in iter_matching_fillers(contexts, query.slot, query.nearest_ids):
            present, found = look_up_keys(query.keys, keys)
            extents = np.tile([min(*offsets, 0), max(*offsets, 0)], (len(present), 1))
            spans.append(np.column_stack([indices[query.positions[found]], rows[present], extents]))
    return np.concatenate(spans)


def sort_unique(values: Integers) -> Integers:
    """Return the distinct `values`, sorted.

    `return_counts` makes numpy sort, which is many times faster than its hashing.
    """
    return np.unique(values, return_counts=True)[0]


def get_slot_offsets(slot: Slot) -> list[tuple[int, ...]]:
    """Return each tuple of token offsets from the word at which `slot`, no relation, is filled."""
    if slot.pattern == PHRASE:
        return [slot.offsets]
    distances = range(1, WINDOWS.get(slot.pattern, 1) + 1)
    signs = {"left": (-1,), "right": (1,), EITHER: (-1, 1)}[slot.side]
    return [(sign * distance,) for sign in signs for distance in distances]


def compute_slot_mask(contexts: Contexts, offsets: tuple[int, ...]) -> Mask:
    """Return a mask of the `contexts` that have a word at each of `offsets`."""
    return reduce(
        np.logical_and, (column.is_word for column in contexts.get_collocate_columns(offsets))
    )
