"""Analyse one part of an import. This runs in worker processes, so it imports no Django."""

import marshal
from itertools import groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from annotation.core.garbage_collection import disable_gc
from annotation.text.analyser_config import AnalyserConfig
from annotation.text.languages import load_analyser
from annotation.text.model import Tokens, Word
from annotation.text.passage import Passage, Target

if TYPE_CHECKING:
    from annotation.stats.shard_content import ShardContent

_PLACEHOLDER_WORD = Word("")


def serialise_passage(passage: Passage, key: str, is_counted: bool) -> tuple[Any, ...]:
    """Return the fields of `passage` that analysis needs, as built-in types.

    Those are sent to another process ten times as fast as the objects. `key` is the document key,
    and `is_counted` says whether the document goes into a shard.
    """
    spans = [(target.start, target.end) for target in passage.targets]
    tokens = None if passage.tokens is None else passage.tokens.to_bytes()
    return passage.text, spans, tokens, passage.sentence_ends, key, passage.metadata, is_counted


@disable_gc()
def analyse_part(part: bytes, config: AnalyserConfig) -> tuple[bytes, ShardContent]:
    """Analyse the marshalled passages in `part`.

    Returns each passage's sentences as marshalled (text, packed tokens) pairs, and the content
    to write to a shard.
    """
    from annotation.stats.shard_content import DocumentColumns, ShardContent
    from annotation.text.bulk_analysis import analyse_passages

    analyser = load_analyser(config)
    sentences_by_passage, shard_parts = [], []
    for is_counted, group in groupby(marshal.loads(part), itemgetter(-1)):
        *passage_fields, keys, metadata, _ = zip(*group, strict=True)
        columns, sentence_counts = analyse_passages(
            list(map(_deserialise_passage, *passage_fields, strict=True)), analyser
        )
        sentences = zip(columns.texts, columns.pack_sentences(), strict=True)
        sentences_by_passage += [list(islice(sentences, count)) for count in sentence_counts]
        if is_counted:
            documents = DocumentColumns.from_documents(keys, metadata, sentence_counts)
            shard_parts.append(ShardContent(columns, documents))
    return marshal.dumps(sentences_by_passage), ShardContent.from_parts(shard_parts)


def _deserialise_passage(
    text: str, spans: list[tuple[int, int]], tokens: bytes | None, sentence_ends: list[int] | None
) -> Passage:
    targets = [Target(_PLACEHOLDER_WORD, start, end, 0) for start, end in spans]
    return Passage(
        text, "", "", targets, None if tokens is None else Tokens.from_bytes(tokens), sentence_ends
    )
