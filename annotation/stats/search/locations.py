"""Find stored documents, and spans of their sentences, in the shards."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotation.stats.corpus import Corpus
from annotation.stats.search.index import hash_sentence
from annotation.stats.search.lexicon import get_lexicon
from annotation.stats.shard import Integers, TextShard, expand_ranges
from annotation.stats.shard_content import DOCUMENT_KEY_DTYPE


class DocumentPart(NamedTuple):
    """The sentences of a document that one shard has."""

    shard: TextShard
    positions: range
    """Their indices in the document."""
    shift: int
    """What to add to a position to get the index in the shard."""


class Span(NamedTuple):
    """Offsets in the sentence at `position` of the document with `document_key`."""

    document_key: str
    position: int
    start: int
    end: int


def locate_by_key(corpus: Corpus, keys: Collection[str]) -> dict[str, list[DocumentPart]]:
    """Return the parts of those documents of `keys` that a shard with boundaries has."""
    parts = defaultdict(list)
    prefixes = _get_key_prefixes(np.array(list(keys), DOCUMENT_KEY_DTYPE))
    for shard in corpus.texts:
        if not (documents := shard.documents):
            continue
        for index in np.flatnonzero(np.isin(_get_key_prefixes(documents.keys), prefixes)).tolist():
            if (key := documents.get_key(index)) in keys:
                start, stop = documents.sentence_edges[index : index + 2].tolist()
                shift = start - (0 if index else documents.first_position)
                parts[key].append(DocumentPart(shard, range(start - shift, stop - shift), shift))
    return dict(parts)


def _get_key_prefixes(keys: np.typing.NDArray[np.bytes_]) -> Integers:
    """Return the first eight bytes of `keys` as integers, which compare much faster."""
    return keys.astype("S8").view(np.uint64)


def locate_by_text(
    corpus: Corpus, sentences_by_key: Mapping[str, Sequence[str]]
) -> dict[str, list[DocumentPart]]:
    """Find each document as the first unclaimed run of sentences that equals its own."""
    keys_by_hash = defaultdict(list)
    for key, sentences in sentences_by_key.items():
        keys_by_hash[hash_sentence(sentences[0].encode())].append(key)
    parts: dict[str, list[DocumentPart]] = {}
    hashes = np.fromiter(keys_by_hash, np.uint32)
    for shard, sentence_hashes in (
        get_lexicon(corpus).sentence_hashes.items() if len(hashes) else ()
    ):
        for index in np.flatnonzero(np.isin(sentence_hashes, hashes)).tolist():
            candidate_keys = keys_by_hash[int(sentence_hashes[index])]
            for key in candidate_keys:
                sentences = sentences_by_key[key]
                if index + len(sentences) <= len(sentence_hashes) and all(
                    shard.get_sentence_text(index + offset) == sentence
                    for offset, sentence in enumerate(sentences)
                ):
                    parts[key] = [DocumentPart(shard, range(len(sentences)), index)]
                    candidate_keys.remove(key)
                    break
    return parts


def iter_span_tokens(
    parts_by_key: Mapping[str, list[DocumentPart]], spans: Sequence[Span]
) -> Iterator[tuple[TextShard, Integers]]:
    """Yield each shard with the positions of its tokens that overlap any of `spans`."""
    rows_by_shard = defaultdict(list)
    for key, position, start, end in spans:
        for shard, positions, shift in parts_by_key.get(key, ()):
            if position in positions:
                rows_by_shard[shard].append((position + shift, start, end))
    for shard, rows in rows_by_shard.items():
        sentence_indices, starts, ends = np.array(rows).T
        firsts = shard.token_edges[sentence_indices]
        lengths = shard.token_edges[sentence_indices + 1] - firsts
        tokens = expand_ranges(firsts, lengths)
        is_overlapping = shard.starts[tokens] < ends.repeat(lengths)
        is_overlapping &= shard.ends[tokens] > starts.repeat(lengths)
        yield shard, tokens[is_overlapping]
