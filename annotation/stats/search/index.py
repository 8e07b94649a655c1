"""The search index of a shard: its tokens' written forms, and a hash of each sentence.

It is derived from the shard, and built again if it is missing, corrupt or stale.
"""

import zlib
from collections import defaultdict
from contextlib import suppress
from itertools import count, pairwise

import numpy as np
import orjson

from annotation.core.array_file import (
    Arrays,
    CorruptFileError,
    get_file_signature,
    load_arrays,
    save_arrays,
)
from annotation.stats.shard import SHARD_FILE, Integers, TextShard, expand_ranges, sort_positions

INDEX_FILE = "search-1.index"
"""Archives and backups omit it, because they copy only .npy files."""
_CHUNK_SIZE = 1 << 15
"""In tokens. The temporary arrays of a chunk fit in the processor's cache."""


def encode_characters(text: str) -> Integers:
    """Return the code points of `text`."""
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def hash_sentence(encoded_text: bytes | memoryview) -> int:
    return zlib.crc32(encoded_text)


def load_search_index(shard: TextShard) -> Arrays:
    """Return the index of `shard`, building and storing it if necessary.

    It has `sentence_hashes`. If any token differs from its lemma, it also has `forms`, `index` and
    `index_edges`, like a shard's arrays of lemmas. Form ids continue the lemma ids with the strings
    of `vocabulary`.
    """
    path = shard.directory / INDEX_FILE
    signature = get_file_signature(shard.directory / SHARD_FILE)
    with suppress(CorruptFileError):
        if (arrays := load_arrays(path))["shard_signature"].tobytes() == signature:
            return arrays
    arrays = _build_arrays(shard) | {"shard_signature": np.frombuffer(signature, np.uint8)}
    # On a full or read-only disk, or if the shard was deleted meanwhile, it stays in memory.
    with suppress(OSError, CorruptFileError):
        if shard.directory.is_dir():
            save_arrays(path, arrays)
            return load_arrays(path)
    return arrays


def _build_arrays(shard: TextShard) -> Arrays:
    encoded_text, edges = shard.text.data, shard.text_edges.tolist()
    sentences = [encoded_text[start:end] for start, end in pairwise(edges)]
    arrays: Arrays = {"sentence_hashes": np.fromiter(map(hash_sentence, sentences), np.uint32)}
    texts = [str(sentence, "utf-8") for sentence in sentences]
    sentence_starts = np.cumsum([0, *map(len, texts)])
    starts = sentence_starts[:-1].repeat(np.diff(shard.token_edges))
    starts += shard.starts
    text, lemmas = "".join(texts), shard.read_vocabulary()
    del sentences, texts, sentence_starts
    positions = _find_inflected_tokens(shard, lemmas, text, starts)
    if not len(positions):
        return arrays
    id_by_form: dict[str, int] = defaultdict(
        count(len(lemmas)).__next__, zip(lemmas, count(), strict=False)
    )
    forms = shard.lemmas.copy()
    for chunk in np.array_split(positions, len(positions) // _CHUNK_SIZE + 1):
        ends = starts[chunk] + shard.ends[chunk] - shard.starts[chunk]
        slices = map(slice, starts[chunk].tolist(), ends.tolist(), strict=True)
        forms[chunk] = list(map(id_by_form.__getitem__, map(text.__getitem__, slices)))
    index, sorted_forms = sort_positions(forms)
    return arrays | {
        "forms": forms.astype(np.min_scalar_type(len(id_by_form))),
        "index": index,
        "index_edges": np.searchsorted(sorted_forms, np.arange(len(id_by_form) + 1, dtype="i4")),
        "vocabulary": np.frombuffer(orjson.dumps(list(id_by_form)[len(lemmas) :]), np.uint8),
    }


def _find_inflected_tokens(
    shard: TextShard, lemmas: list[str], text: str, starts: Integers
) -> Integers:
    """Return the positions of the tokens that differ from their lemma.

    `starts` are the offsets of the tokens in `text`, which is all the sentences joined.
    """
    characters, lemma_characters = encode_characters(text), encode_characters("".join(lemmas))
    lemma_lengths = np.fromiter(map(len, lemmas), np.int32)
    lemma_starts = lemma_lengths.cumsum() - lemma_lengths
    is_different = shard.ends - shard.starts != lemma_lengths.take(shard.lemmas)
    for first in range(0, len(starts), _CHUNK_SIZE):
        positions = first + np.flatnonzero(~is_different[first : first + _CHUNK_SIZE])
        ids = shard.lemmas.take(positions)
        lengths = lemma_lengths.take(ids)
        indices = expand_ranges(starts.take(positions), lengths)
        shifts = (lemma_starts.take(ids) - starts.take(positions)).repeat(lengths)
        mismatches = np.flatnonzero(
            characters.take(indices) != lemma_characters.take(indices + shifts)
        )
        is_different[positions[lengths.cumsum().searchsorted(mismatches, side="right")]] = True
    return np.flatnonzero(is_different)
