"""Similar words: those that share collocations, by Lin's (1998) measure."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.stats.context_sentences import read_corpus_batch, split_into_batches
from annotation.stats.contexts import CorpusContexts
from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus, Occurrences, cache_per_corpus
from annotation.stats.grammar import find_links
from annotation.stats.links import get_links, tag_derived_words
from annotation.stats.measures import Floats
from annotation.stats.relations import list_relation_slots
from annotation.stats.shard import Integers, expand_ranges
from annotation.stats.word_parses import WordParses
from annotation.text.model import Word

MAX_SAMPLE_TOKENS = 20_000_000
"""A larger corpus is represented by evenly spaced sentences with about this many tokens."""
_IGNORED_PATTERNS = ("preposition", "measure")
"""Their collocates are closed classes, which nearly all words share."""
_WORD_BITS = 28
"""A *triple* is a feature shifted by this, plus a lemma id. A *feature* is a collocate's lemma id
shifted by `_SLOT_BITS`, plus a slot's index."""
_SLOT_BITS = 5
_MIN_SHARED_FEATURES = 2
_SMOOTHING_EXPONENT = 0.75


class SimilarWord(NamedTuple):
    lemma: str
    score: float
    """From 0 to 1."""
    frequency: int
    shared_count: int
    """The number of collocations that both words have."""


@dataclass(frozen=True, eq=False)
class _Profiles:
    """The weighted features of every lemma of a corpus, sorted by feature."""

    features: Integers
    """Distinct."""
    edges: Integers
    """The index of each feature's first item in `words` and `weights`, then their length."""
    probabilities: Floats
    """Of each feature within its slot."""
    words: Integers
    weights: Floats
    weight_sums: Floats
    """By lemma id."""


def find_similar_words(corpus: Corpus, word: Word, limit: int) -> list[SimilarWord]:
    """Return up to `limit` lemmas by descending similarity to `word`, which needs no senses."""
    contexts = get_contexts(corpus, word)
    links = get_links(contexts)
    parts = [
        (links.get_slot(*slot).keys.astype(np.int64) << _SLOT_BITS) + index
        for index, slot in enumerate(_list_slots(corpus.language))
    ]
    features, counts = np.unique(np.concatenate(parts), return_counts=True)
    if not len(features) or not len((profiles := _build_profiles(corpus)).features):
        return []
    indices = profiles.features.searchsorted(features).clip(max=len(profiles.features) - 1)
    is_known = profiles.features[indices] == features
    indices, counts, slots = indices[is_known], counts[is_known], _get_slots(features[is_known])
    weights = _compute_weights(counts, slots, profiles.probabilities[indices])
    sizes = np.diff(profiles.edges)[indices]
    items = expand_ranges(profiles.edges[indices], sizes)
    words, vocabulary_size = profiles.words[items], len(profiles.weight_sums)
    shared_weights = profiles.weights[items] + np.repeat(weights, sizes)
    shared_counts = np.bincount(words, minlength=vocabulary_size)
    scores = np.bincount(words, shared_weights, vocabulary_size).astype(np.float64)
    scores /= profiles.weight_sums + (weights.sum() or 1)
    shared_counts[contexts.get_column(0).lemmas] = 0
    # One shared collocation is chance, unless the corpus is so small that no word shares more.
    candidates = np.flatnonzero(shared_counts >= shared_counts.max().clip(1, _MIN_SHARED_FEATURES))
    return [
        SimilarWord(
            corpus.lemmas[key],
            float(scores[key]),
            int(corpus.frequency[key]),
            int(shared_counts[key]),
        )
        for key in candidates[np.argsort(-scores[candidates], kind="stable")[:limit]].tolist()
    ]


def _list_slots(language: str) -> list[tuple[str, str]]:
    return [slot for slot in list_relation_slots(language) if slot[0] not in _IGNORED_PATTERNS]


def _get_slots(features: Integers) -> Integers:
    return features & ((1 << _SLOT_BITS) - 1)


def _compute_weights(counts: Integers, groups: Integers, probabilities: Floats) -> Floats:
    """Return a smoothed PMI of features with `counts`. A group is one slot of one word.

    It is log(1 + O/E), so that no collocate has the weight 0, discounted for low counts.
    """
    expected = np.bincount(groups, counts)[groups] * probabilities
    return np.asarray(np.log2(1 + counts / expected) * counts / (counts + 1))


@cache_per_corpus(1)
def _build_profiles(corpus: Corpus) -> _Profiles:
    triples, counts = _count_triples(corpus)
    words = (triples & ((1 << _WORD_BITS) - 1)).astype(np.int32)
    features, starts, sizes = np.unique(
        triples >> _WORD_BITS, return_index=True, return_counts=True
    )
    slots = _get_slots(features)
    smoothed_counts = np.add.reduceat(counts, starts) ** _SMOOTHING_EXPONENT
    probabilities = smoothed_counts / np.bincount(slots, smoothed_counts)[slots]
    groups = (words.astype(np.int64) << _SLOT_BITS) + np.repeat(slots, sizes)
    weights = _compute_weights(counts, groups, np.repeat(probabilities, sizes))
    weight_sums = np.bincount(words, weights, len(corpus.lemmas))
    return _Profiles(
        features, np.r_[starts, len(words)], probabilities, words, weights, weight_sums
    )


def _count_triples(corpus: Corpus) -> tuple[Integers, Integers]:
    """Return the sorted, distinct triples of the corpus, and their counts."""
    stride = -(-corpus.token_count // MAX_SAMPLE_TOKENS)
    # The first token of each sentence stands for an occurrence, so that every sentence is read.
    sentences = CorpusContexts(
        corpus,
        Word(""),
        (
            Occurrences(shard, shard.token_edges[:-1][np.diff(shard.token_edges) > 0][::stride], 1)
            for shard in corpus.texts
        ),
    )

    def list_triples(rows: range) -> Integers:
        batch = read_corpus_batch(sentences, rows, WordParses(0, 0))
        derived_words = tag_derived_words(sentences, batch.sequence)
        ids = batch.context_ids[batch.sequence.lemmas]
        if len(derived_words.firsts):
            word_indices = derived_words.find_containing(np.arange(len(ids)))
            derived_ids = derived_words.get_lemma_ids(sentences.get_lemma_id)[word_indices]
            ids = np.where((word_indices >= 0) & (derived_ids >= 0), derived_ids, ids)
        links = find_links(batch.sequence, corpus.language)
        parts = []
        for index, (pattern, side) in enumerate(_list_slots(corpus.language)):
            pairs = links[pattern] if side == "right" else links[pattern].reverse()
            words, collocates = pairs.select_where(ids[pairs.first] != ids[pairs.second])
            parts.append((((ids[collocates] << _SLOT_BITS) + index) << _WORD_BITS) + ids[words])
        return np.concatenate(parts)

    batches = sentences.map_threaded(list_triples, split_into_batches(sentences))
    return np.unique(np.concatenate(batches), return_counts=True)
