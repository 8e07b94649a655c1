"""Parse the sentences of one word on demand, so that a large corpus need not be parsed whole.

The sentences are parsed in a seeded random order, so those parsed so far are a fair sample. They
are cached as one array file per word.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from annotation.core.array_file import Arrays, CorruptFileError, load_arrays, save_arrays
from annotation.core.hashing import compute_digest
from annotation.stats.corpus import Corpus
from annotation.stats.sentence_parses import add_parses, get_parse_directory
from annotation.stats.shard import Integers, TextShard
from annotation.stats.shard_sentences import ShardReader
from annotation.text.model import Tokens, Word
from annotation.text.optional_columns import HEAD, RELATION
from annotation.text.origin import Origin
from annotation.text.pipeline_registry import describe_missing_pipeline
from annotation.text.tags import TAG_CODES

FIRST_SAMPLE_SECONDS = 5.5
"""The time budget of a word's first sample, including loading the pipeline."""
MAX_SAMPLE_SIZE = 20_000
"""In sentences. Otherwise a function word would have the whole corpus parsed."""
_BATCH_SIZE = 100
_SEED = 0
_SHARD_SHIFT = 32
"""A *key* is a shard's index in the corpus, shifted by this, plus an index within that shard."""
_TOKEN_DTYPES = {"positions": np.int64, "heads": np.int32, "relations": np.int16, "tags": np.uint8}


class ShardParses(NamedTuple):
    """The parses of some sentences of one shard, aligned to its tokens."""

    sentences: Integers
    """Sorted sentence indices."""
    positions: Integers
    """The sorted positions of their tokens. The remaining arrays have one value per position."""
    heads: Integers
    """Relative, with 0 for a root."""
    relations: Integers
    """Indices into `WordParses.relation_names`."""
    tags: Integers


@dataclass(frozen=True, eq=False)
class WordParses:
    """The parses that exist so far for the sentences of a word."""

    sentence_count: int
    parsed_count: int
    """This includes the sentences whose shard stores a parse, which `shards` omits."""
    is_complete: bool = True
    """Whether no further sentence will be parsed."""
    shards: dict[TextShard, ShardParses] = field(default_factory=dict)
    relation_names: list[str] = field(default_factory=list)
    problem: str = ""
    """Why the project's pipeline cannot parse the other sentences, for display."""


def get_word_parses(corpus: Corpus, word: Word) -> WordParses:
    """Return the parses of the sentences of `word`. Only its first call parses, for seconds."""
    sample = _WordSample(corpus, word)
    if not sample.visited_count:
        sample.extend_sample(FIRST_SAMPLE_SECONDS)
    return sample.build_result()


def complete_word_parses(corpus: Corpus, word: Word, timeout: float = float("inf")) -> WordParses:
    """Parse the remaining sentences of `word`, for about `timeout` seconds at most."""
    sample = _WordSample(corpus, word)
    sample.extend_sample(timeout)
    return sample.build_result()


class _WordSample:
    """The unparsed sentences of `word`, and the cached parses of the first `visited_count`."""

    def __init__(self, corpus: Corpus, word: Word) -> None:
        self._corpus, pipeline = corpus, corpus.analyser_config.pipeline
        self._sentence_count = self._stored_count = 0
        keys = np.concatenate([np.zeros(0, np.int64), *self._iter_unparsed_keys(word)])
        self._problem = describe_missing_pipeline(pipeline) if pipeline and len(keys) else ""
        self._path: Path | None = None
        self._keys = keys[:0]
        self._arrays: Arrays = {
            name: np.zeros(0, dtype)
            for name, dtype in (_TOKEN_DTYPES | {"sentences": np.int64}).items()
        }
        self._relation_names: list[str] = []
        self.visited_count = 0
        if pipeline and len(keys) and not self._problem:
            self._keys = np.random.default_rng(_SEED).permutation(keys)[:MAX_SAMPLE_SIZE]
            if corpus.cache_directory:
                shard_paths = [str(shard.directory) for shard in corpus.texts]
                name = compute_digest(shard_paths, self._keys.tolist())
                self._path = get_parse_directory(corpus.cache_directory, pipeline) / f"{name}.npy"
                with suppress(CorruptFileError):
                    self._arrays = load_arrays(self._path)
                    state = orjson.loads(self._arrays.pop("state").data)
                    self.visited_count, self._relation_names = state

    def _iter_unparsed_keys(self, word: Word) -> Iterator[Integers]:
        """Yield the keys of the unparsed sentences of `word` by shard, and count all of them."""
        occurrences = list(self._corpus.iter_occurrences(word))
        for shard_index, shard in enumerate(self._corpus.texts):
            positions = [item.first_positions for item in occurrences if item.shard is shard]
            if not positions:
                continue
            sentences = np.unique(shard.sentence_of[np.concatenate(positions)])
            is_parsed = np.zeros(len(sentences), bool)
            if heads := shard.get_optional_column(HEAD):
                is_known = np.array([value is not None for value in heads.values])
                is_parsed = is_known[heads.ids[shard.token_edges[sentences]]]
            self._sentence_count += len(sentences)
            self._stored_count += int(is_parsed.sum())
            is_pending = ~is_parsed & (shard.origins[sentences] != Origin.PIPELINE)
            yield sentences[is_pending].astype(np.int64) + (shard_index << _SHARD_SHIFT)

    def extend_sample(self, timeout: float) -> None:
        """Parse at least one batch, and more until `timeout` seconds have passed."""
        if self.visited_count == len(self._keys):
            return
        deadline, parts = time.monotonic() + timeout, [self._arrays]
        get_reader = cache(lambda shard_index: ShardReader(self._corpus.texts[shard_index]))
        while self.visited_count < len(self._keys):
            keys = self._keys[self.visited_count :][:_BATCH_SIZE].tolist()
            sentences = [
                get_reader(shard_index).read_sentence(index)
                for shard_index, index in (divmod(key, 1 << _SHARD_SHIFT) for key in keys)
            ]
            parts.append(self._encode_parses(keys, add_parses(self._corpus, sentences)))
            self.visited_count += len(keys)
            if time.monotonic() > deadline:
                break
        arrays = {name: np.concatenate([part[name] for part in parts]) for name in self._arrays}
        order = arrays["positions"].argsort(kind="stable")
        self._arrays = {name: arrays[name][order] for name in _TOKEN_DTYPES}
        self._arrays["sentences"] = np.sort(arrays["sentences"])
        if self._path:
            state = orjson.dumps([self.visited_count, self._relation_names])
            save_arrays(self._path, self._arrays | {"state": np.frombuffer(state, np.uint8)})

    def _encode_parses(self, keys: list[int], parses: list[Tokens]) -> Arrays:
        columns: dict[str, list[int]] = {name: [] for name in self._arrays}
        relation_ids = {name: index for index, name in enumerate(self._relation_names)}
        for key, tokens in zip(keys, parses, strict=True):
            if HEAD not in tokens.optional_columns:
                continue
            shard_index, index = divmod(key, 1 << _SHARD_SHIFT)
            first = key - index + int(self._corpus.texts[shard_index].token_edges[index])
            columns["sentences"].append(key)
            columns["positions"] += range(first, first + len(tokens))
            columns["heads"] += [head or 0 for head in tokens.get_column(HEAD)]
            columns["tags"] += [TAG_CODES[tag] for tag in tokens.tags]
            columns["relations"] += [
                relation_ids.setdefault(name or "dep", len(relation_ids))
                for name in tokens.get_column(RELATION)
            ]
        self._relation_names = list(relation_ids)
        return {
            name: np.array(values, self._arrays[name].dtype) for name, values in columns.items()
        }

    def build_result(self) -> WordParses:
        arrays, shards = self._arrays, {}
        for shard_index, shard in enumerate(self._corpus.texts):
            first_key = shard_index << _SHARD_SHIFT
            bounds = first_key, first_key + (1 << _SHARD_SHIFT)
            sentences = arrays["sentences"][slice(*arrays["sentences"].searchsorted(bounds))]
            span = slice(*arrays["positions"].searchsorted(bounds))
            if len(sentences):
                shards[shard] = ShardParses(
                    sentences - first_key,
                    arrays["positions"][span] - first_key,
                    *(arrays[name][span] for name in ("heads", "relations", "tags")),
                )
        return WordParses(
            self._sentence_count,
            self._stored_count + len(arrays["sentences"]),
            self.visited_count == len(self._keys),
            shards,
            self._relation_names,
            self._problem,
        )
