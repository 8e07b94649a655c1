"""A project's text shards and imported counts under one merged vocabulary."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial, wraps
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from annotation.core.array_file import get_file_signature
from annotation.stats.affixes import find_derived_words
from annotation.stats.occurrences import Occurrences as Occurrences
from annotation.stats.occurrences import WordSearch
from annotation.stats.shard import SHARD_FILE, BaseShard, Integers, PairShard, TextShard
from annotation.stats.shard_sentences import ShardReader
from annotation.stats.split_shard import SplitShard
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.compounds import IncludedCompounds, split_compound, tokenise_compound
from annotation.text.languages import load_analyser
from annotation.text.model import Word
from annotation.text.origin import Origin, has_context_tags
from annotation.text.origin_inference import infer_origin

_ORIGIN_SAMPLE_SIZE = 15


class _Vocabulary(NamedTuple):
    ids: dict[str, int]
    id_maps: dict[BaseShard, Integers]
    stored_count: int
    derived_counts: Counter[str]
    """The occurrences of collocates that are not tokens."""


class Corpus:
    """A read-only view of the shard directories `texts` and `pair_tables`."""

    def __init__(
        self,
        language: str,
        texts: Sequence[Path] = (),
        pair_tables: Sequence[Path] = (),
        cache_directory: Path | None = None,
        analyser_config: AnalyserConfig | None = None,
        included_compounds: IncludedCompounds = frozenset(),
    ) -> None:
        self.language = language
        self.cache_directory = cache_directory
        """The directory for derived data that is slow to compute."""
        self.analyser_config = analyser_config or AnalyserConfig(language)
        self.analyser = load_analyser(self.analyser_config)
        self.included_compounds = included_compounds
        self._sorted_id_maps: dict[BaseShard, tuple[Integers, Integers]] = {}
        self._context_tag_masks: dict[TextShard, NDArray[np.bool_]] = {}
        self.caches: dict[object, Callable[..., Any]] = {}
        self.texts = [TextShard(directory) for directory in texts]
        self.pair_tables = [PairShard(directory) for directory in pair_tables]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle by path: the receiving process opens the same files once for all calls."""
        texts, tables = (
            tuple(shard.directory for shard in part) for part in (self.texts, self.pair_tables)
        )
        return open_corpus, (
            self.analyser_config,
            texts,
            tables,
            self.cache_directory,
            self.included_compounds,
        )

    @cached_property
    def _merged_vocabulary(self) -> _Vocabulary:
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        ids: dict[BaseShard, Integers] = {
            shard: np.fromiter(map(vocabulary.__getitem__, shard.read_vocabulary()), np.int32)
            for shard in (*self.texts, *self.pair_tables)
        }
        vocabulary.default_factory, stored_count = None, len(vocabulary)
        derived_counts = self._count_derived_lemmas(vocabulary, ids)
        for lemma in derived_counts:
            vocabulary.setdefault(lemma, len(vocabulary))
        return _Vocabulary(vocabulary, ids, stored_count, derived_counts)

    def _count_derived_lemmas(
        self, vocabulary: dict[str, int], id_maps: dict[BaseShard, Integers]
    ) -> Counter[str]:
        """Count the words that span a stem and affixes, and the parts of included compounds."""
        analyser, counts = self.analyser, Counter[str]()
        for shard in self.texts if analyser.has_affixes else ():
            get_lemma = shard.read_vocabulary().__getitem__
            words = find_derived_words(
                analyser, shard.lemmas, shard.tags, get_lemma, shard.sentence_of
            )
            for lemma, word_count in zip(
                words.lemmas, np.bincount(words.lemma_indices).tolist(), strict=True
            ):
                counts[lemma] += word_count
        if not self.included_compounds:
            return counts
        frequency = np.zeros(len(vocabulary), np.int64)
        for shard in self.texts:
            frequency[id_maps[shard]] += np.diff(shard.index_edges)
        for key, lemma in sorted(self.included_compounds):
            if lemma in vocabulary and (compound := split_compound(lemma, key, analyser)):
                parts, word_index = tokenise_compound(compound, analyser)
                for index, part in enumerate(parts.lemmas):
                    counts[part] += int(frequency[vocabulary[lemma]]) * (index != word_index)
        return counts

    @property
    def vocabulary(self) -> dict[str, int]:
        """The id of each lemma: first the stored ones, then collocates that are not tokens."""
        return self._merged_vocabulary.ids

    @property
    def stored_lemma_count(self) -> int:
        return self._merged_vocabulary.stored_count

    @cached_property
    def lemmas(self) -> list[str]:
        return list(self.vocabulary)

    def get_id_map(self, shard: BaseShard) -> Integers:
        """Return the array that maps the lemma ids of `shard` to corpus ids."""
        if isinstance(shard, SplitShard):
            return shard.id_map
        return self._merged_vocabulary.id_maps[shard]

    def get_shard_ids(self, shard: BaseShard, lemma_ids: Sequence[int] | Integers) -> Integers:
        """Return the ids in `shard` of those corpus `lemma_ids` that it has."""
        if shard not in self._sorted_id_maps:
            order: Integers = self.get_id_map(shard).argsort().astype(np.int32)
            self._sorted_id_maps[shard] = self.get_id_map(shard)[order], order
        sorted_ids, order = self._sorted_id_maps[shard]
        if not len(order):
            return order
        ids = np.asarray(lemma_ids, np.int32)
        indices = sorted_ids.searchsorted(ids)
        return order[indices[sorted_ids.take(indices, mode="clip") == ids]]

    def find_positions(self, shard: TextShard, lemma_ids: Sequence[int] | Integers) -> Integers:
        """Return the sorted positions in `shard` of the tokens with one of `lemma_ids`."""
        index, edges = shard.index, shard.index_edges
        parts = [
            index[edges[i] : edges[i + 1]] for i in self.get_shard_ids(shard, lemma_ids).tolist()
        ]
        return parts[0] if len(parts) == 1 else np.sort(np.concatenate([index[:0], *parts]))

    @cached_property
    def _lemma_lines(self) -> tuple[str, Integers]:
        """The stored lemmas, each between two newlines, and the offset of each first newline."""
        lemmas = self.lemmas[: self.stored_lemma_count]
        lengths = np.fromiter(map(len, lemmas), np.int64) + 1
        return "\n".join(("", *lemmas, "")), lengths.cumsum() - lengths

    def find_lemmas_containing(self, text: str) -> list[int]:
        """Return the ids of the stored lemmas that contain `text`. A newline marks an edge."""
        lines, starts = self._lemma_lines
        offsets = [match.start() for match in re.finditer(re.escape(text), lines)] if text else []
        return list(dict.fromkeys((starts.searchsorted(offsets, side="right") - 1).tolist()))

    @cached_property
    def _ids_by_lexeme(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        for lemma_id, lemma in enumerate(self.lemmas[: self.stored_lemma_count]):
            for lexeme in set(self.analyser.list_lexemes(lemma)):
                ids[lexeme].append(lemma_id)
        return ids

    def find_variant_ids(self, lemma: str, tag: str = "") -> list[int]:
        """Return the ids of the other lemmas that can spell the word `lemma` with `tag`."""
        analyser = self.analyser
        if not analyser.has_lexemes:
            return []
        return [
            lemma_id
            for lemma_id in self._ids_by_lexeme.get(analyser.get_lexeme(lemma, tag), ())
            if self.lemmas[lemma_id] != lemma
            and analyser.are_variant_spellings(self.lemmas[lemma_id], lemma)
        ]

    def get_context_tag_mask(self, shard: TextShard) -> NDArray[np.bool_]:
        """Return whether the tags of each sentence of `shard` depend on context."""
        if shard not in self._context_tag_masks:
            by_origin = np.array([has_context_tags(origin, self.language) for origin in Origin])
            unknown = np.flatnonzero(shard.origins == Origin.UNKNOWN)
            if len(unknown) and not by_origin[Origin.UNKNOWN]:
                sample = unknown[:: max(1, len(unknown) // _ORIGIN_SAMPLE_SIZE)].tolist()
                by_origin[Origin.UNKNOWN] = self._are_from_file(shard, sample)
            self._context_tag_masks[shard] = by_origin[shard.origins]
        return self._context_tag_masks[shard]

    def _are_from_file(self, shard: TextShard, sentence_indices: Iterable[int]) -> bool:
        """Return whether a file supplied the tokens of most of these sentences of `shard`."""
        sentences = map(ShardReader(shard).read_sentence, sentence_indices)
        origins = [infer_origin(item.text, item.tokens, self.analyser) for item in sentences]
        return 2 * origins.count(Origin.FILE) >= len(origins)

    @cached_property
    def token_count(self) -> int:
        return sum(len(shard.lemmas) for shard in self.texts)

    @cached_property
    def sentence_count(self) -> int:
        return sum(len(shard.text_edges) - 1 for shard in self.texts)

    @cached_property
    def token_frequency(self) -> Integers:
        """The number of tokens with each lemma."""
        return self._sum_over_shards([np.diff(shard.index_edges) for shard in self.texts])

    @cached_property
    def frequency(self) -> Integers:
        """The frequency of each lemma as a collocate, which need not be one whole token."""
        frequency = self.token_frequency.copy()
        for lemma, derived_count in self._merged_vocabulary.derived_counts.items():
            frequency[self.vocabulary[lemma]] += derived_count
        return frequency

    @cached_property
    def sentence_frequency(self) -> Integers:
        return self._sum_over_shards([shard.sentence_frequency for shard in self.texts])

    def _sum_over_shards(self, per_shard: list[Integers]) -> Integers:
        total = np.zeros(len(self.vocabulary), np.int64)
        for shard, counts in zip(self.texts, per_shard, strict=True):
            total[self.get_id_map(shard)] += counts
        return total

    def iter_occurrences(self, word: Word) -> Iterator[Occurrences]:
        """Yield the occurrences of `word` as whole tokens, in any spelling, by shard and length."""
        search = WordSearch(self, word)
        for shard in self.texts:
            yield from search.iter_shard_occurrences(shard)


def open_corpus(
    config: AnalyserConfig,
    texts: tuple[Path, ...],
    pair_tables: tuple[Path, ...],
    cache_directory: Path | None,
    included_compounds: IncludedCompounds = frozenset(),
) -> Corpus:
    """Return a cached `Corpus`, with its caches, as long as its shard files are unchanged."""
    file_signatures = tuple(
        get_file_signature(directory / SHARD_FILE) for directory in (*texts, *pair_tables)
    )
    return _open_corpus_cached(
        file_signatures,
        config.language,
        texts,
        pair_tables,
        cache_directory,
        config,
        included_compounds,
    )


@lru_cache(maxsize=4)
def _open_corpus_cached(file_signatures: object, *arguments: Any) -> Corpus:
    return Corpus(*arguments)


def cache_per_corpus[OfCorpus: Callable[..., Any]](max_size: int) -> Callable[[OfCorpus], OfCorpus]:
    """Decorate a function of a corpus with an LRU cache that is freed with that corpus."""

    def wrap_function(function: OfCorpus) -> OfCorpus:
        @wraps(function)
        def call_cached(corpus: Corpus, *arguments: object) -> object:
            if call_cached not in corpus.caches:
                corpus.caches.setdefault(
                    call_cached, lru_cache(max_size)(partial(function, corpus))
                )
            return corpus.caches[call_cached](*arguments)

        return cast(OfCorpus, call_cached)

    return wrap_function
