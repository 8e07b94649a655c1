"""Count the collocates that fill a slot of a word. Results are cached per corpus."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from annotation.stats.compound_tokens import iter_inner_occurrences, list_included_compounds
from annotation.stats.contexts import ContextColumn, CorpusContexts, Mask
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.entries import ADJACENT, EITHER, IMPORTED_WINDOW, PHRASE, Collocation
from annotation.stats.links import SlotLinks, get_links
from annotation.stats.measures import AssociationCounts, Floats
from annotation.stats.patterns import (
    Slot,
    SlotQuery,
    compute_slot_mask,
    get_slot_offsets,
    iter_fillers,
    iter_matching_fillers,
    look_up_keys,
)
from annotation.stats.relations import RELATIONS
from annotation.stats.shard import Integers, has_tag
from annotation.text.compounds import list_token_forms
from annotation.text.model import Word
from annotation.text.tags import NOUNS

IMPORTED_SLOT = Slot(IMPORTED_WINDOW, EITHER)
MIN_PHRASE_COUNT = 2
"""A sequence that occurs once is not a fixed phrase."""

_CountColumns = tuple[Integers, Integers, Integers, Mask]


@dataclass(frozen=True, eq=False)
class SlotCooccurrences:
    """The counts of each collocation of a slot, in key order."""

    slot: Slot
    keys: Integers
    ids: Integers
    """The collocates' lemma ids: one row per word of a phrase, or a single row."""
    joint_counts: Integers
    is_noun: Mask
    word_count: int
    frequency: Integers
    """The corpus frequency of every lemma."""
    total: int
    width: int = 1
    rare_count: int = 0
    """The number of phrases omitted because they occur once."""
    _measures: dict[str, Floats] = field(default_factory=dict)

    def get_scores(self, name: str) -> Floats:
        """Return the measure `name` for every collocation. The result is cached."""
        if name not in self._measures:
            collocates = self.frequency.take(self.ids)
            counts = AssociationCounts(
                self.joint_counts, self.word_count, collocates, self.total, self.width
            )
            self._measures[name] = getattr(counts, name)()
        return self._measures[name]

    def get_counts(self, indices: Integers) -> AssociationCounts:
        collocates = self.frequency[self.ids[:, indices]]
        return AssociationCounts(
            self.joint_counts[indices], self.word_count, collocates, self.total, self.width
        )

    def get_collocations(self, indices: Integers, lemmas: list[str]) -> list[Collocation]:
        pattern, side, offsets = self.slot
        if pattern != PHRASE:
            return [
                Collocation(lemmas[lemma_id], side, pattern)
                for lemma_id in self.ids[0, indices].tolist()
            ]
        left_count = sum(offset < 0 for offset in offsets)
        phrases = (
            [lemmas[lemma_id] for lemma_id in ids] for ids in self.ids[:, indices].T.tolist()
        )
        return [
            Collocation.from_phrase(words[:left_count], words[left_count:]) for words in phrases
        ]


@cache_per_corpus(4)
def get_contexts(corpus: Corpus, word: Word) -> CorpusContexts:
    """Return the contexts of `word` in `corpus`, also inside its included compounds."""
    included = list_included_compounds(corpus, word)
    inner_occurrences = iter_inner_occurrences(corpus, included, corpus.vocabulary.__getitem__)
    return CorpusContexts(corpus, word, chain(corpus.iter_occurrences(word), inner_occurrences))


def get_cooccurrences(corpus: Corpus, word: Word, slot: Slot) -> SlotCooccurrences:
    """Return the cached counts for `slot` of `word`."""
    if slot == IMPORTED_SLOT and corpus.pair_tables:
        return _count_imported(corpus, word)
    if slot.pattern in RELATIONS[corpus.language]:
        return _count_relation(get_contexts(corpus, word), slot)
    return (_count_adjacent_cached if slot.pattern == ADJACENT else _count_non_adjacent_cached)(
        corpus, word, slot
    )


def get_query_cooccurrences(corpus: Corpus, word: Word, query: SlotQuery) -> SlotCooccurrences:
    """Return counts that include each collocation of `query` in `corpus`, however rare."""
    if query.slot.pattern != PHRASE:
        return get_cooccurrences(corpus, word, query.slot)
    contexts = get_contexts(corpus, word)
    (slot_fillers,) = iter_matching_fillers(contexts, query.slot, query.nearest_ids)
    matching_indices = np.sort(look_up_keys(query.keys, slot_fillers.keys)[0])
    columns, _ = _count_phrases(
        contexts.select_rows(slot_fillers.rows[matching_indices]), query.slot, min_count=1
    )
    return SlotCooccurrences(
        query.slot, *columns, contexts.size, corpus.frequency, corpus.token_count
    )


def _count_cooccurrences(corpus: Corpus, word: Word, slot: Slot) -> SlotCooccurrences:
    contexts = get_contexts(corpus, word)
    totals = contexts.size, corpus.frequency, corpus.token_count, slot.width
    if slot.pattern != PHRASE:
        return SlotCooccurrences(slot, *_count_pairs(contexts, slot), *totals)
    columns, rare_count = _count_phrases(contexts, slot, MIN_PHRASE_COUNT)
    return SlotCooccurrences(slot, *columns, *totals, rare_count)


# A parameter sweep repeatedly reads the small adjacent counts of every word.
_count_adjacent_cached = cache_per_corpus(1 << 14)(_count_cooccurrences)
_count_non_adjacent_cached = cache_per_corpus(128)(_count_cooccurrences)


def _count_relation(contexts: CorpusContexts, slot: Slot) -> SlotCooccurrences:
    links, corpus = get_links(contexts), contexts.corpus
    if slot not in links.cache:
        links.cache[slot] = SlotCooccurrences(
            slot,
            *count_links(links.get_slot(slot.pattern, slot.side)),
            contexts.size,
            corpus.frequency,
            corpus.token_count,
        )
    cooccurrences: SlotCooccurrences = links.cache[slot]
    return cooccurrences


def count_links(links: SlotLinks) -> _CountColumns:
    """Return the keys, ids, joint counts and noun flags of the collocates of `links`."""
    return _count_cells(2 * links.keys + has_tag(links.tags, NOUNS))


def _count_pairs(contexts: CorpusContexts, slot: Slot) -> _CountColumns:
    cells: list[Integers] = [np.empty(0, np.int32)]
    for offsets in get_slot_offsets(slot):
        if (mask := compute_slot_mask(contexts, offsets)).any():
            (column,) = contexts.get_collocate_columns(offsets)
            cells.append((2 * column.lemmas + column.match_tags(NOUNS)).compress(mask))
    return _count_cells(np.concatenate(cells))


def _count_cells(cells: Integers) -> _CountColumns:
    """Count `cells`, of which a lemma has two: 2 * id as a non-noun, and 2 * id + 1 as a noun."""
    unique_cells, counts = np.unique(cells, return_counts=True)
    ids, starts = np.unique(unique_cells >> 1, return_index=True)
    joint_counts, noun_counts = np.add.reduceat(
        [counts, counts * (unique_cells & 1)], starts, axis=1
    )
    keys = ids.astype(np.int64)
    return keys, keys[None], joint_counts, 2 * noun_counts >= joint_counts


def _count_phrases(
    contexts: CorpusContexts, slot: Slot, min_count: int
) -> tuple[_CountColumns, int]:
    """Return the phrases that occur at least `min_count` times, and the count of the others."""
    empty = np.empty(0, np.int64)
    _, rows, keys = next(iter_fillers(contexts, slot), (slot.offsets, empty, empty))
    keys, order = _sort_hashes(keys)
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    joint_counts = np.diff(starts, append=len(keys))
    frequent_indices = np.flatnonzero(joint_counts >= min_count)
    rare_count, starts = len(starts) - len(frequent_indices), starts.take(frequent_indices)
    examples = rows.take(order.take(starts))
    columns = [
        ContextColumn(*(values.take(examples) for values in contexts.get_column(offset)))
        for offset in slot.offsets
    ]
    ids = np.array([column.lemmas for column in columns])
    has_noun = np.logical_or.reduce([column.match_tags(NOUNS) for column in columns])
    return (keys.take(starts), ids, joint_counts.take(frequent_indices), has_noun), rare_count


def _sort_hashes(hashes: Integers) -> tuple[Integers, Integers]:
    """Return `hashes` sorted, with their indices. Several times faster than a stable argsort."""
    low_bits = (1 << len(hashes).bit_length()) - 1
    order = hashes & ~low_bits
    order |= np.arange(len(hashes))
    order.sort()
    order &= low_bits
    hashes = hashes.take(order)
    if (hashes[1:] < hashes[:-1]).any():  # a few may differ only in their low bits
        correction = np.argsort(hashes, kind="stable")
        return hashes.take(correction), order.take(correction)
    return hashes, order


@cache_per_corpus(1)
def _load_imported_pairs(corpus: Corpus) -> tuple[Integers, Integers, Integers, Integers]:
    """Return (firsts, seconds, counts, margins). Word order is unknown, so both are included."""
    tables = corpus.pair_tables
    pairs = np.hstack([corpus.get_id_map(table)[table.pairs] for table in tables])
    counts = np.tile(np.concatenate([table.counts for table in tables]), 2)
    firsts, seconds = pairs.ravel(), pairs[::-1].ravel()
    margins = np.bincount(firsts, counts, len(corpus.vocabulary)).astype(np.int64)
    return firsts, seconds, counts, margins


@cache_per_corpus(128)
def _count_imported(corpus: Corpus, word: Word) -> SlotCooccurrences:
    firsts, seconds, counts, margins = _load_imported_pairs(corpus)
    forms = list_token_forms(word.lemma, corpus.analyser)
    mask = np.isin(firsts, [corpus.vocabulary.get(form, -1) for form in forms])
    summed = np.bincount(seconds[mask], counts[mask]).astype(np.int64)
    # The counts come without tags, so each collocate is tagged out of context.
    tags = {
        key: corpus.analyser.tokenise_sentence(corpus.lemmas[key]).tags
        for key in np.flatnonzero(summed).tolist()
    }
    keys = np.array([key for key in tags if set(tags[key]) - {"PUNCT"}], np.int64)
    is_noun = np.array([tags[key][-1] in NOUNS for key in keys.tolist()], bool)
    total = int(margins.sum())
    return SlotCooccurrences(
        IMPORTED_SLOT, keys, keys[None], summed[keys], is_noun, int(summed.sum()), margins, total
    )
