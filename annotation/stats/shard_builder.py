"""Analyse a stream of passages, in parallel if it is long enough."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from annotation.core.parallel import map_parallel
from annotation.stats.shard_content import DocumentColumns, ShardContent
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.analysis import split_sentences
from annotation.text.bulk_analysis import analyse_passages, analyse_sentences
from annotation.text.columns import TokenColumns
from annotation.text.languages import load_analyser
from annotation.text.passage import Metadata, Passage

# Starting a process and loading its analyser takes about a second.
_BATCH_DURATION_SECONDS = 1.5
_MIN_PARALLEL_BATCHES = 3

_BatchItem = list[str] | Passage
"""Consecutive raw sentences of one document, or a passage that has its own tokens."""


@dataclass(slots=True)
class _BatchDocuments:
    """The document of each item of a batch. It is not sent to the worker process."""

    first_position: int = 0
    keys: list[str] = field(default_factory=list)
    metadata: list[Metadata] = field(default_factory=list)


def analyse_stream(
    keyed_passages: Iterable[tuple[str, Passage]], config: AnalyserConfig
) -> Iterator[ShardContent]:
    """Analyse (document key, passage) pairs, with only a few batches in memory at once."""
    pending_documents: deque[_BatchDocuments] = deque()

    def iter_call_arguments() -> Iterator[tuple[object, ...]]:
        for items, documents in _iter_batches(keyed_passages, config):
            pending_documents.append(documents)
            yield items, config

    results = map_parallel(_analyse_batch, iter_call_arguments(), _MIN_PARALLEL_BATCHES)
    for columns, sentence_counts in results:
        batch = pending_documents.popleft()
        yield ShardContent(
            columns,
            DocumentColumns.from_documents(
                batch.keys, batch.metadata, sentence_counts, batch.first_position
            ),
        )


def _iter_batches(
    keyed_passages: Iterable[tuple[str, Passage]], config: AnalyserConfig
) -> Iterator[tuple[list[_BatchItem], _BatchDocuments]]:
    """Yield batches of about equal duration. A raw passage may span several of them."""
    analyser = load_analyser(config)
    limit = analyser.characters_per_second * _BATCH_DURATION_SECONDS
    items: list[_BatchItem] = []
    documents, character_count = _BatchDocuments(), 0
    for key, passage in keyed_passages:
        is_raw = passage.tokens is None
        texts = split_sentences(passage, analyser) if is_raw else [passage.text]
        first = 0
        for stop, text in enumerate(texts, 1):
            character_count += len(text)
            if character_count < limit and stop < len(texts):
                continue
            if not items:
                documents.first_position = first
            items.append(texts[first:stop] if is_raw else passage)
            documents.keys.append(key)
            documents.metadata.append(passage.metadata)
            first = stop
            if character_count >= limit:
                yield items, documents
                items, documents, character_count = [], _BatchDocuments(), 0
    if items:
        yield items, documents


def _analyse_batch(
    items: list[_BatchItem], config: AnalyserConfig
) -> tuple[TokenColumns, list[int]]:
    """Return the sentences of all `items`, and the sentence count of each item."""
    analyser = load_analyser(config)
    parts, sentence_counts = [], list[int]()
    for _, group in groupby(items, type):
        group_items = list(group)
        if raw_items := [item for item in group_items if isinstance(item, list)]:
            columns = analyse_sentences(
                [text for texts in raw_items for text in texts], [], analyser
            )
            counts = list(map(len, raw_items))
        else:
            passages = [item for item in group_items if isinstance(item, Passage)]
            columns, counts = analyse_passages(passages, analyser)
        parts.append(columns)
        sentence_counts += counts
    return TokenColumns.from_parts(parts), sentence_counts
