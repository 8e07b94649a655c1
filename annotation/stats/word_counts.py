"""Count the words, each a lemma with a tag, of a corpus or of some of its documents."""

from typing import NamedTuple

import numpy as np

from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.search.documents import Mask, expand_to_tokens, match_values
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import Integers, TextShard
from annotation.text.metadata_filter import MetadataFilter, check_field_names
from annotation.text.tags import TAGS


class WordCounts(NamedTuple):
    keys: Integers
    """In ascending order, each `lemma id * len(TAGS) + tag code`, for all words of the corpus."""
    counts: Integers
    """The count of each key in the selected documents, which may be 0."""
    total_counts: Integers
    """The count of each key in the whole corpus."""


def select_visible_documents(
    scope: SearchScope, shard: TextShard, metadata_filter: MetadataFilter
) -> Mask:
    """Return the mask of the documents of `shard` whose visible fields pass `metadata_filter`."""
    mask = np.ones(len(shard.documents or [None]), bool)
    for field in metadata_filter:
        mask &= match_values(scope.read_field(shard, field.name), field.accepts_value)
    return mask


def count_words(scope: SearchScope, metadata_filter: MetadataFilter) -> WordCounts:
    """Count the words of the documents that pass `metadata_filter`."""
    corpus = scope.corpus
    keys, total_counts = _count_corpus(corpus)
    if not metadata_filter:
        return WordCounts(keys, total_counts, total_counts)
    check_field_names((field.name for field in metadata_filter), scope.list_field_names())
    masks = (select_visible_documents(scope, shard, metadata_filter) for shard in corpus.texts)
    counts = _count_documents(corpus, tuple(mask.tobytes() for mask in masks))
    return WordCounts(keys, counts, total_counts)


@cache_per_corpus(1)
def _count_corpus(corpus: Corpus) -> tuple[Integers, Integers]:
    parts = [_count_shard(corpus, shard, slice(None)) for shard in corpus.texts]
    keys, indices = np.unique(np.concatenate([keys for keys, _ in parts]), return_inverse=True)
    counts = np.bincount(indices, np.concatenate([counts for _, counts in parts]), len(keys))
    return keys, counts.astype(np.int64)


@cache_per_corpus(8)
def _count_documents(corpus: Corpus, document_masks: tuple[bytes, ...]) -> Integers:
    """Count the documents in `document_masks`, or else the others if those are fewer."""
    keys, total_counts = _count_corpus(corpus)
    masks = [np.frombuffer(mask, bool) for mask in document_masks]
    is_inverted = 2 * sum(map(np.count_nonzero, masks)) > sum(map(len, masks))
    counts = np.zeros(len(keys), np.int64)
    for shard, mask in zip(corpus.texts, masks, strict=True):
        if (mask := mask != is_inverted).any():
            tokens = slice(None) if mask.all() else expand_to_tokens(shard, mask)
            shard_keys, shard_counts = _count_shard(corpus, shard, tokens)
            counts[keys.searchsorted(shard_keys)] += shard_counts
    return total_counts - counts if is_inverted else counts


def _count_shard(
    corpus: Corpus, shard: TextShard, tokens: Mask | slice
) -> tuple[Integers, Integers]:
    """Return the distinct keys of the `tokens` of `shard`, and their counts."""
    local_keys = np.multiply(shard.lemmas[tokens], len(TAGS), dtype=np.intp)
    local_keys += shard.tags[tokens]
    counts = np.bincount(local_keys)
    present_keys = np.flatnonzero(counts)
    lemma_ids, tag_codes = np.divmod(present_keys, len(TAGS))
    keys = corpus.get_id_map(shard)[lemma_ids].astype(np.int64) * len(TAGS) + tag_codes
    return keys, counts[present_keys]
