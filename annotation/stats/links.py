"""The collocates that grammatical relations link to the occurrences of a word."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from annotation.stats.affixes import MAX_DERIVED_LENGTH, DerivedWords, find_derived_words
from annotation.stats.context_sentences import (
    SentenceBatch,
    iter_instance_batches,
    read_corpus_batch,
    split_into_batches,
)
from annotation.stats.contexts import Contexts, CorpusContexts, Mask
from annotation.stats.grammar import GRAMMARS, find_links
from annotation.stats.grammar.chinese_lexicon import extract_measure_word
from annotation.stats.grammar.sequence import TokenSequence
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.keys import compute_keys
from annotation.stats.shard import Integers, expand_ranges
from annotation.stats.word_parses import WordParses, get_word_parses
from annotation.text.tags import TAG_CODES, TAGS

_REFRESH_INTERVAL_SECONDS = 1


class SlotLinks(NamedTuple):
    """The collocates on one side of one relation, with one item per link."""

    rows: Integers
    offsets: Integers
    """The collocate's offset from the word in the text, as in `Contexts.get_column`."""
    keys: Integers
    """The collocate's lemma id."""
    tags: Integers

    def select_where(self, mask: Mask) -> SlotLinks:
        return SlotLinks(self.rows[mask], self.offsets[mask], self.keys[mask], self.tags[mask])


_NO_IDS = np.empty(0, np.int32)
_NO_LINKS = SlotLinks(_NO_IDS, _NO_IDS, _NO_IDS, np.empty(0, np.uint8))
type _LinksBySlot = dict[tuple[str, str], SlotLinks]


@dataclass(eq=False)
class WordLinks:
    """The links of all occurrences of a word, and the parses that they rest on."""

    by_slot: _LinksBySlot
    parses: WordParses = field(default_factory=lambda: WordParses(0, 0))
    is_parsed: Mask = field(default_factory=lambda: np.empty(0, bool))
    """For instances only: whether each has a parse."""
    check_time: float = field(default_factory=time.monotonic)
    cache: dict[object, Any] = field(default_factory=dict)
    """Values derived from these links, which are dropped with them when parsing advances."""

    def get_slot(self, pattern: str, side: str) -> SlotLinks:
        return self.by_slot.get((pattern, side), _NO_LINKS)


_links_by_contexts = WeakKeyDictionary[Contexts, WordLinks]()


def get_links(contexts: Contexts) -> WordLinks:
    """Return the cached links of `contexts`. The first call for a word may parse for seconds."""
    links = _links_by_contexts.get(contexts)
    if isinstance(contexts, CorpusContexts):
        links = _refresh_corpus_links(contexts, links)
    elif links is None:
        assert isinstance(contexts, InstanceContexts)
        links = _find_instance_links(contexts)
    _links_by_contexts[contexts] = links
    return links


def _find_instance_links(contexts: InstanceContexts) -> WordLinks:
    batch_links, is_parsed = [], np.zeros(contexts.size, bool)
    for batch in iter_instance_batches(contexts) if _can_have_links(contexts) else ():
        batch_links.append(_link_batch(contexts, batch))
        if batch.sequence.parses:
            is_parsed[batch.rows] = batch.sequence.parses.is_parsed[batch.firsts]
    return WordLinks(_join_batches(batch_links), is_parsed=is_parsed)


def _refresh_corpus_links(contexts: CorpusContexts, links: WordLinks | None) -> WordLinks:
    """Return `links`, or new ones if there are none or parsing has advanced enough."""
    if links is None and not _can_have_links(contexts):
        return WordLinks({})
    if links and (
        links.parses.is_complete or time.monotonic() < links.check_time + _REFRESH_INTERVAL_SECONDS
    ):
        return links
    parses = get_word_parses(contexts.corpus, contexts.word)
    if links and not parses.is_complete and parses.parsed_count < 2 * links.parses.parsed_count:
        links.check_time = time.monotonic()
        return links
    read_batch = partial(read_corpus_batch, contexts, parses=parses)
    batches = contexts.map_threaded(
        lambda rows: _link_batch(contexts, read_batch(rows)), split_into_batches(contexts)
    )
    return WordLinks(_join_batches(batches), parses)


def _can_have_links(contexts: Contexts) -> bool:
    """Return False for a word such as 的, whose sentences would be most of the corpus."""
    grammar = GRAMMARS[contexts.corpus.language]
    lemma = "" if contexts.word.pos in ("NOUN", "VERB") else contexts.word.lemma
    return any(
        grammar.classify_token(lemma, TAGS[code]) not in grammar.unlinked_classes
        for code in np.flatnonzero(np.bincount(contexts.get_column(0).tags))
    )


def _join_batches(batches: list[_LinksBySlot]) -> _LinksBySlot:
    parts = defaultdict(list)
    for batch in batches:
        for slot, links in batch.items():
            parts[slot].append(links)
    return {
        slot: SlotLinks(*map(np.concatenate, zip(*links, strict=True)))
        for slot, links in parts.items()
    }


def _link_batch(contexts: Contexts, batch: SentenceBatch) -> _LinksBySlot:
    sequence, firsts, lasts = batch.sequence, batch.firsts, batch.lasts
    derived_words = tag_derived_words(contexts, sequence)
    if contexts.word.pos:
        # The inventory's part of speech is more reliable than a tagger's, but not than a parser's.
        sequence.headwords = firsts[firsts == lasts]
        if sequence.parses:
            sequence.headwords = sequence.headwords[~sequence.parses.is_parsed[sequence.headwords]]
        sequence.tags[sequence.headwords] = TAG_CODES[contexts.word.pos]
    # Every token of an occurrence takes part in its relations: look and up in "look up".
    lengths = (lasts - firsts + 1).clip(0)
    if len(derived_words.firsts):
        # The relations of 運転手 are not those of 手.
        word_indices = derived_words.find_containing(firsts)
        word_lengths = (derived_words.lasts - derived_words.firsts + 1)[word_indices]
        lengths[(word_indices >= 0) & (lengths < word_lengths)] = 0
    owners = np.repeat(np.arange(len(firsts)), lengths)
    positions = expand_ranges(firsts, lengths)
    order = positions.argsort(kind="stable")
    positions, owners = positions[order], owners[order]
    is_headword = np.zeros(len(sequence.lemmas), bool)
    is_headword[positions] = True
    result = {}
    for pattern, links in find_links(sequence, contexts.corpus.language, is_headword).items():
        for side, (headwords, collocates) in (("right", links), ("left", links.reverse())):
            # Instances may overlap, so one token can belong to several occurrences.
            starts = positions.searchsorted(headwords)
            counts = positions.searchsorted(headwords, side="right") - starts
            targets: Integers = np.repeat(collocates, counts)
            indices: Integers = owners[expand_ranges(starts, counts)]
            keys = batch.context_ids[sequence.lemmas[targets]]
            if pattern == "measure" and side == "left":
                keys = _to_measure_word_ids(contexts, batch, sequence.lemmas[targets])
            elif len(derived_words.firsts):
                indices, targets, keys = _link_derived_words(
                    contexts, batch, derived_words, (indices, targets, keys)
                )
            offsets = targets - targets.clip(firsts[indices], lasts[indices])
            result[pattern, side] = SlotLinks(
                batch.rows[indices].astype(np.int32),
                offsets.astype(np.int32),
                keys.astype(np.int32),
                sequence.tags[targets],
            ).select_where(offsets != 0)
    return result


def tag_derived_words(contexts: Contexts, sequence: TokenSequence) -> DerivedWords:
    """Give each token of a derived word, such as 負傷|者, the tag of the whole."""
    words = find_derived_words(
        contexts.corpus.analyser, sequence.lemmas, sequence.tags, sequence.vocabulary.__getitem__
    )
    for offset in range(MAX_DERIVED_LENGTH):
        sequence.tags[np.minimum(words.firsts + offset, words.lasts)] = words.tags
    return words


def _link_derived_words(
    contexts: Contexts,
    batch: SentenceBatch,
    words: DerivedWords,
    links: tuple[Integers, Integers, Integers],
) -> tuple[Integers, Integers, Integers]:
    """Make the `links` (occurrence indices, targets, keys) to parts of `words` link the whole."""
    indices, targets, keys = links
    word_indices = words.find_containing(targets)
    is_derived = word_indices >= 0
    firsts, lasts = words.firsts[word_indices], words.lasts[word_indices]
    is_after = firsts > batch.lasts[indices]
    is_kept = ~is_derived | is_after | (lasts < batch.firsts[indices])
    # The far end of the word, so that an example shows all of it.
    targets = np.where(is_derived, np.where(is_after, lasts, firsts), targets)
    ids = words.get_lemma_ids(contexts.get_lemma_id)[word_indices]
    keys = np.where(is_derived & (ids >= 0), ids, keys)
    kept = np.flatnonzero(is_kept)
    kept = kept[np.unique(compute_keys([indices[kept], targets[kept]]), return_index=True)[1]]
    return indices[kept], targets[kept], keys[kept]


def _to_measure_word_ids(contexts: Contexts, batch: SentenceBatch, lemma_ids: Integers) -> Integers:
    """Return the id of 只 for a token such as 一只, if the corpus has that lemma."""
    unique_ids, inverse = np.unique(lemma_ids, return_inverse=True)
    keys = batch.context_ids[unique_ids]
    for index, lemma_id in enumerate(unique_ids.tolist()):
        measure_word = extract_measure_word(batch.sequence.vocabulary[lemma_id])
        keys[index] = contexts.corpus.vocabulary.get(measure_word, keys[index])
    return keys[inverse]
