"""Parse sentences with a project's pipeline, through a cache on disk that all projects share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.core.disk_cache import DiskCache
from annotation.core.hashing import compute_digest
from annotation.core.parallel import map_parallel
from annotation.text.analyser_config import AnalyserConfig, Pipeline
from annotation.text.analysis import complete_tokens
from annotation.text.languages import load_analyser
from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import HEAD
from annotation.text.origin import Origin
from annotation.text.parse_alignment import align_parse
from annotation.text.parser import has_fixed_tokens, load_parser
from annotation.text.pipeline_registry import describe_missing_pipeline
from annotation.version import VERSION

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus

_SENTENCES_PER_CALL = 200
_MIN_PARALLEL_CALLS = 8
"""Loading a pipeline in another process takes as long as several calls."""


def get_parse_directory(cache_directory: Path, pipeline: Pipeline) -> Path:
    """Return the directory of everything that is cached from the parses of `pipeline`."""
    return cache_directory / "parses" / compute_digest(pipeline.name, pipeline.revision, VERSION)


def add_parses(
    corpus: Corpus, sentences: Sequence[Sentence], max_new_count: int | None = None
) -> list[Tokens]:
    """Return the tokens of `sentences` with heads, relations and tags in context.

    Tokens that already have a parse are unchanged, and so are all if `corpus` has no available
    pipeline. Tags that a file supplied are kept. At most `max_new_count` uncached sentences are
    parsed, and the others are unchanged.
    """
    results = [sentence.tokens for sentence in sentences]
    config = corpus.analyser_config
    if not config.pipeline or describe_missing_pipeline(config.pipeline):
        return results
    indices = [
        index
        for index, tokens in enumerate(results)
        if HEAD not in tokens.optional_columns and tokens.origin != Origin.PIPELINE
    ]
    if max_new_count is not None and len(indices) > max_new_count:
        cache = _open_cache(config.pipeline, corpus.cache_directory)
        keys = {index: _compute_sentence_key(sentences[index]) for index in indices}
        cached_keys = cache.get_many(list(keys.values())) if cache else {}
        missing = [index for index in indices if keys[index] not in cached_keys]
        indices = sorted(set(indices).difference(missing[max_new_count:]))
    parses = load_parses([sentences[index] for index in indices], config, corpus.cache_directory)
    for index, parsed in zip(indices, parses, strict=True):
        results[index] = align_parse(parsed, results[index], has_fixed_tokens(sentences[index]))
    return results


def load_parses(
    sentences: Sequence[Sentence], config: AnalyserConfig, cache_directory: Path | None
) -> list[Tokens]:
    """Return the pipeline's own tokens for each of `sentences`, parsing those not yet cached."""
    assert config.pipeline
    cache = _open_cache(config.pipeline, cache_directory)
    keys = list(map(_compute_sentence_key, sentences))
    packed_parses = cache.get_many(keys) if cache and keys else {}
    missing = {
        key: item for key, item in zip(keys, sentences, strict=True) if key not in packed_parses
    }
    missing_items, pipeline_config = list(missing.items()), config.without_words()
    calls = [
        (missing_items[first : first + _SENTENCES_PER_CALL], pipeline_config)
        for first in range(0, len(missing_items), _SENTENCES_PER_CALL)
    ]
    # A few calls stay in this process, even with a cluster: a page may be waiting for them.
    is_small = len(calls) < _MIN_PARALLEL_CALLS
    results = (
        (_parse_batch(*call) for call in calls) if is_small else map_parallel(_parse_batch, calls)
    )
    for rows in results:
        packed_parses.update(rows)
        if cache:
            cache.put_many(rows)
    return [Tokens.from_bytes(packed_parses[key]) for key in keys]


def _open_cache(pipeline: Pipeline, cache_directory: Path | None) -> DiskCache | None:
    if cache_directory is None:
        return None
    return DiskCache(get_parse_directory(cache_directory, pipeline) / "sentences.sqlite3")


def _compute_sentence_key(sentence: Sentence) -> str:
    tokens = sentence.tokens
    return compute_digest(
        sentence.text, has_fixed_tokens(sentence) and (tokens.starts, tokens.ends)
    )


def _parse_batch(
    keyed_sentences: list[tuple[str, Sentence]], config: AnalyserConfig
) -> list[tuple[str, bytes]]:
    """Return (key, packed parse) for each (key, sentence)."""
    assert config.pipeline
    analyser = load_analyser(config)
    parses = load_parser(config.pipeline).parse_sentences([item for _, item in keyed_sentences])
    return [
        (key, complete_tokens(parsed, sentence.text, analyser).to_bytes())
        for (key, sentence), parsed in zip(keyed_sentences, parses, strict=True)
    ]
