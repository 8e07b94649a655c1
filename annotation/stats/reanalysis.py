"""Analyse stored sentences again under another configuration, keeping a file's own tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from annotation.core.parallel import map_parallel
from annotation.stats.sentence_parses import load_parses
from annotation.stats.shard import TextShard, write_columns
from annotation.stats.shard_sentences import ShardReader
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.analysis import compute_sentence_starts, split_token_at
from annotation.text.bulk_analysis import analyse_sentences
from annotation.text.columns import TokenColumns
from annotation.text.languages import get_analyser, load_analyser
from annotation.text.model import Sentence, Tokens
from annotation.text.origin import FIXED_ORIGINS, Origin
from annotation.text.origin_inference import infer_origin
from annotation.text.packing import get_packed_origin
from annotation.text.parse_alignment import align_parse
from annotation.text.passage import Passage
from annotation.text.user_dictionary import UserDictionary, list_merged_words

_MAX_BATCH_SIZE = 4000
_CHARACTERS_PER_SENTENCE = 50
_MIN_PARALLEL_BATCHES = 3
_MIN_RAW_SHARE = 0.9
"""The share of a batch's uncertain sentences that must look raw for any of them to count as raw."""


class StoredSentence(NamedTuple):
    text: str
    cuts: Sequence[int] = ()
    """The offsets that must be token boundaries: the edges of its instances."""
    fixed_tokens: bytes | None = None
    """Its packed tokens, if a file may have supplied them."""
    is_uncertain: bool = False
    """Whether only `fixed_tokens` themselves can tell if a file supplied them."""


def get_batch_size(config: AnalyserConfig) -> int:
    """Return the sentence count of a batch, which takes at most about a second to segment."""
    characters_per_second = load_analyser(config).characters_per_second
    return min(_MAX_BATCH_SIZE, characters_per_second // _CHARACTERS_PER_SENTENCE)


def reanalyse_batches(
    batches: Iterable[list[StoredSentence]], config: AnalyserConfig, cache_directory: Path
) -> Iterator[TokenColumns]:
    """Yield the tokens of each of `batches` under `config`, parsed if it has a pipeline."""
    if not config.pipeline:
        calls = ((batch, config) for batch in batches)
        yield from map_parallel(_segment_batch, calls, _MIN_PARALLEL_BATCHES)
        return
    for batch in batches:
        columns = _segment_batch(batch, config.segmenter_config)
        all_tokens = map(Tokens.from_bytes, columns.pack_sentences())
        sentences = list(map(Sentence, columns.texts, all_tokens, strict=True))
        _replace_with_parses(sentences, [item.cuts for item in batch], config, cache_directory)
        yield TokenColumns.from_sentences(sentences)


def parse_documents(
    passages: Sequence[Passage], documents: Sequence[list[Sentence]], config: AnalyserConfig
) -> None:
    """Give `documents`, the analysed `passages`, the pipeline's tokens. Nothing is cached."""
    cuts = []
    for passage, sentences in zip(passages, documents, strict=True):
        edges = sorted({edge for target in passage.targets for edge in (target.start, target.end)})
        for start, end in pairwise(
            [*compute_sentence_starts(s.text for s in sentences), len(passage.text)]
        ):
            inner_edges = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            cuts.append([edge - start for edge in inner_edges])
    _replace_with_parses(list(chain.from_iterable(documents)), cuts, config, None)


def _replace_with_parses(
    sentences: Sequence[Sentence],
    cuts: Sequence[Sequence[int]],
    config: AnalyserConfig,
    cache_directory: Path | None,
) -> None:
    """Give the raw `sentences` the pipeline's tokens, with a boundary at each of their `cuts`."""
    analyser, dictionary = load_analyser(config), _build_dictionary(config)
    raw_items = [
        item
        for item in zip(sentences, cuts, strict=True)
        if item[0].tokens.origin == Origin.ANALYSER
    ]
    parses = load_parses([sentence for sentence, _ in raw_items], config, cache_directory)
    for (sentence, sentence_cuts), parsed in zip(raw_items, parses, strict=True):
        tokens = _join_hyphenated_words(parsed, sentence.tokens) if analyser.separator else parsed
        tokens = dictionary.merge_tokens(tokens, sentence.text, analyser.separator)
        for cut in sentence_cuts:
            tokens = split_token_at(cut, tokens, sentence.text, analyser)
        sentence.tokens = align_parse(parsed, tokens, keep_tags=True)


def _join_hyphenated_words(parsed: Tokens, segmented: Tokens) -> Tokens:
    """Restore the hyphenated tokens of `segmented`. spaCy's well, -, know hides well-known."""
    replacements = []
    for index, lemma in enumerate(segmented.lemmas):
        if "-" in lemma.strip("-"):
            start, end = segmented.starts[index], segmented.ends[index]
            span = parsed.find_overlapping(start, end)
            if len(span) > 1 and (parsed.starts[span[0]], parsed.ends[span[-1]]) == (start, end):
                replacements.append((span, segmented.slice_tokens(index, index + 1)))
    return parsed.replace_tokens(replacements) if replacements else parsed


@lru_cache(maxsize=2)
def _build_dictionary(config: AnalyserConfig) -> UserDictionary:
    normalise = load_analyser(config).normalise_lemma
    words = list_merged_words(config.words)
    return UserDictionary(word._replace(lemma=normalise(word.lemma)) for word in words)


def _segment_batch(batch: list[StoredSentence], config: AnalyserConfig) -> TokenColumns:
    analyser, parts = load_analyser(config), []
    items = zip(batch, _unpack_file_tokens(batch, config.language), strict=True)
    for is_raw, group in groupby(items, lambda item: item[1] is None):
        if is_raw:
            raw_sentences = [sentence for sentence, _ in group]
            texts = [sentence.text for sentence in raw_sentences]
            starts = zip(compute_sentence_starts(texts), raw_sentences, strict=True)
            cuts = [start + cut for start, sentence in starts for cut in sentence.cuts]
            parts.append(analyse_sentences(texts, cuts, analyser))
        else:
            sentences = [
                Sentence(item.text, tokens) for item, tokens in group if tokens is not None
            ]
            parts.append(TokenColumns.from_sentences(sentences))
    return TokenColumns.from_parts(parts)


def _unpack_file_tokens(batch: list[StoredSentence], language: str) -> list[Tokens | None]:
    """Return the tokens of each sentence that a file may have supplied, and None for raw text.

    An uncertain sentence is raw if the default analyser reproduces it and most of its
    neighbours: in a tagged corpus, a few short sentences agree by chance.
    """
    tokens = [
        None if item.fixed_tokens is None else Tokens.from_bytes(item.fixed_tokens)
        for item in batch
    ]
    uncertain = {
        index: item_tokens
        for index, item_tokens in enumerate(tokens)
        if item_tokens is not None and batch[index].is_uncertain
    }
    analyser = get_analyser(language)
    raw_indices = [
        index
        for index, item_tokens in uncertain.items()
        if infer_origin(batch[index].text, item_tokens, analyser) == Origin.ANALYSER
    ]
    if len(raw_indices) >= _MIN_RAW_SHARE * len(uncertain):
        for index in raw_indices:
            tokens[index] = None
    return tokens


class SentenceReader(NamedTuple):
    """Makes the `StoredSentence`s of one import."""

    unmarked_origin: Origin
    """The origin of its unmarked tokens, as far as the formats of its files tell."""

    def resolve_origin(self, origin: int) -> int:
        return self.unmarked_origin if origin == Origin.UNKNOWN else origin

    def read_row(self, text: str, cuts: Sequence[int], packed: bytes) -> StoredSentence:
        origin = self.resolve_origin(get_packed_origin(packed))
        fixed_tokens = packed if origin in FIXED_ORIGINS else None
        return StoredSentence(text, cuts, fixed_tokens, origin == Origin.UNKNOWN)

    def has_raw_text(self, shard: TextShard) -> bool:
        return any(
            self.resolve_origin(origin) != Origin.FILE for origin in set(shard.origins.tolist())
        )

    def iter_shard_sentences(
        self, shard: TextShard, cuts_by_text: Mapping[str, Sequence[int]]
    ) -> Iterator[StoredSentence]:
        reader = ShardReader(shard)
        for index, origin in enumerate(shard.origins.tolist()):
            cuts = cuts_by_text.get(text := reader.read_text(index), ())
            if self.resolve_origin(origin) in FIXED_ORIGINS:
                yield self.read_row(text, cuts, reader.read_sentence(index).tokens.to_bytes())
            else:
                yield StoredSentence(text, cuts)


def copy_shard(shard: TextShard, parts: Iterable[TokenColumns], output_directory: Path) -> int:
    """Write `shard` to `output_directory` with the tokens in `parts`, and return their count."""
    columns = TokenColumns.from_parts(list(parts))
    background_keys = [key.decode() for key in shard.arrays["documents"].tolist()]
    write_columns(output_directory, columns, shard.documents, background_keys)
    return len(columns)
