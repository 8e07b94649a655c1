"""The whole sentences around the occurrences of a word, as the grammars read them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.stats.contexts import CorpusContexts
from annotation.stats.corpus import Occurrences
from annotation.stats.grammar.sequence import TokenSequence, get_sentence_starts
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.sentence_parses import add_parses
from annotation.stats.shard import Integers, expand_ranges
from annotation.stats.word_parses import WordParses
from annotation.text.columns import TokenColumns
from annotation.text.encoded_columns import (
    EncodedColumn,
    EncodedColumns,
    concatenate_encoded_columns,
)
from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import HEAD, RELATION

_OCCURRENCES_PER_BATCH = 20_000
"""This bounds the memory that a frequent word needs."""


class SentenceBatch(NamedTuple):
    """Some occurrences of a word, and the sentences that contain them."""

    sequence: TokenSequence
    context_ids: Integers
    """Maps the lemma ids of `sequence` to those of the contexts."""
    rows: Integers
    firsts: Integers
    """The position in `sequence` of each occurrence's first token."""
    lasts: Integers


class _PartSentences(NamedTuple):
    """The distinct sentences of some occurrences in one shard."""

    token_counts: Integers
    lemmas: Integers
    tags: Integers
    lengths: Integers
    dependencies: EncodedColumns
    sentence_indices: Integers
    """For each occurrence, the index of its sentence among these."""
    first_indices: Integers
    """For each occurrence, the index of its first token in its sentence."""


def split_into_batches(contexts: CorpusContexts) -> list[range]:
    """Return the rows of each batch of `contexts`."""
    starts = range(0, contexts.size, _OCCURRENCES_PER_BATCH)
    return [range(start, min(start + starts.step, contexts.size)) for start in starts]


def read_corpus_batch(contexts: CorpusContexts, rows: range, parses: WordParses) -> SentenceBatch:
    """Return the sentences of the occurrences `rows`, with stored dependencies and `parses`."""
    row_array = np.arange(rows.start, rows.stop)
    subset = contexts.select_rows(row_array)
    parts = [_read_part(contexts, occurrences, parses) for occurrences in subset.parts]
    token_counts, lemmas, tags, lengths = (
        np.concatenate(arrays) for arrays in zip(*(part[:4] for part in parts), strict=True)
    )
    is_used = np.zeros(lemmas.max() + 1, bool)
    is_used[lemmas] = True
    context_ids, names = np.flatnonzero(is_used), contexts.corpus.lemmas
    dependencies = concatenate_encoded_columns([(p.dependencies, len(p.lemmas)) for p in parts])
    sequence = TokenSequence.from_arrays(
        [names[lemma_id] for lemma_id in context_ids.tolist()],
        token_counts,
        ((is_used.cumsum(dtype=np.int32) - 1).take(lemmas), tags, lengths),
        dependencies,
    )
    starts = np.split(
        get_sentence_starts(token_counts), np.cumsum([len(p.token_counts) for p in parts])
    )
    firsts = np.concatenate(
        [
            part_starts[part.sentence_indices] + part.first_indices
            for part, part_starts in zip(parts, starts, strict=False)
        ]
    )
    word_lengths = np.repeat([part.length for part in subset.parts], np.diff(subset.part_offsets))
    return SentenceBatch(sequence, context_ids, row_array, firsts, firsts + word_lengths - 1)


def _read_part(
    contexts: CorpusContexts, occurrences: Occurrences, parses: WordParses
) -> _PartSentences:
    shard, first_positions = occurrences.shard, occurrences.first_positions
    sentences, inverse = np.unique(shard.sentence_of[first_positions], return_inverse=True)
    starts = shard.token_edges[sentences].astype(np.intp)
    token_counts = shard.token_edges[sentences + 1] - starts
    positions = expand_ranges(starts, token_counts)
    tags = shard.tags.take(positions)
    dependencies = {
        name: EncodedColumn(column.values, column.ids.take(positions))
        for name in (HEAD, RELATION)
        if (column := shard.get_optional_column(name))
    }
    if parsed := parses.shards.get(shard):
        indices = parsed.positions.searchsorted(positions).clip(max=len(parsed.positions) - 1)
        is_parsed = parsed.positions[indices] == positions
        indices = indices[is_parsed]
        tags[is_parsed] = parsed.tags[indices]
        head_values, head_ids = np.unique(parsed.heads[indices], return_inverse=True)
        for name, column in (
            (HEAD, EncodedColumn(head_values.tolist(), head_ids)),
            (RELATION, EncodedColumn(parses.relation_names, parsed.relations[indices])),
        ):
            stored = dependencies.get(name) or EncodedColumn([None], np.zeros(len(tags), np.int32))
            ids = stored.ids.astype(np.int32)
            ids[is_parsed] = column.ids + len(stored.values)
            dependencies[name] = EncodedColumn(stored.values + column.values, ids)
    return _PartSentences(
        token_counts,
        contexts.corpus.get_id_map(shard).take(shard.lemmas.take(positions)),
        tags,
        shard.ends.take(positions) - shard.starts.take(positions),
        dependencies,
        inverse,
        first_positions - starts[inverse],
    )


def iter_instance_batches(contexts: InstanceContexts) -> Iterator[SentenceBatch]:
    """Yield the sentences of the instances, parsed if the corpus has a pipeline."""
    sentence_tokens: Sequence[Tokens] = list(map(Tokens.from_bytes, contexts.packed_sentences))
    if contexts.corpus.analyser_config.pipeline and (texts := contexts.texts):
        sentences = list(map(Sentence, texts.read_texts(), sentence_tokens, strict=True))
        sentence_tokens = add_parses(contexts.corpus, sentences, texts.max_new_parses)
    spans = contexts.spans.tolist()
    for start in range(0, len(spans), _OCCURRENCES_PER_BATCH):
        batch_spans = spans[start : start + _OCCURRENCES_PER_BATCH]
        indices, inverse = np.unique([index for index, _, _ in batch_spans], return_inverse=True)
        columns = TokenColumns.from_sentences(
            [Sentence("", sentence_tokens[index]) for index in indices.tolist()]
        )
        token_ranges = [
            sentence_tokens[index].find_overlapping(*span) for index, *span in batch_spans
        ]
        starts = get_sentence_starts(columns.token_counts)[inverse]
        yield SentenceBatch(
            TokenSequence.from_columns(columns),
            np.fromiter(map(contexts.get_lemma_id, columns.vocabulary), np.int64),
            np.arange(start, start + len(batch_spans)),
            starts + [tokens.start for tokens in token_ranges],
            starts + [tokens.stop - 1 for tokens in token_ranges],
        )
