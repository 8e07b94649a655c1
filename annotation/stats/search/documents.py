"""Evaluate conditions on the documents of a shard."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from annotation.stats.corpus import Corpus
from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn
from annotation.text.metadata import sort_field_names
from annotation.text.metadata_filter import MetadataFilter

Mask = NDArray[np.bool_]


def list_field_names(corpus: Corpus) -> list[str]:
    """Return the names of the metadata fields that any document of `corpus` has."""
    return sort_field_names(
        {name for shard in corpus.texts if shard.documents for name in shard.documents.metadata}
    )


def get_document_edges(shard: TextShard) -> Integers:
    """Return the position of each document's first token, followed by the token count.

    Here and below, a shard without document boundaries is one document without metadata.
    """
    return shard.token_edges[shard.documents.sentence_edges if shard.documents else [0, -1]]


def get_field_column(shard: TextShard, name: str) -> EncodedColumn:
    """Return the value of the field `name` for each document of `shard`."""
    if shard.documents and name in shard.documents.metadata:
        return shard.documents.metadata[name]
    return EncodedColumn([None], np.zeros(len(shard.documents or [None]), np.uint8))


def match_values(column: EncodedColumn, accepts_value: Callable[[str | None], object]) -> Mask:
    """Return the mask of the rows of `column`, calling `accepts_value` once per distinct value."""
    return np.fromiter(map(bool, map(accepts_value, column.values)), bool)[column.ids]


def select_documents(shard: TextShard, metadata_filter: MetadataFilter) -> Mask:
    """Return the mask of the documents of `shard` that pass `metadata_filter`."""
    mask = np.ones(len(shard.documents or [None]), bool)
    for field in metadata_filter:
        mask &= match_values(get_field_column(shard, field.name), field.accepts_value)
    return mask


def expand_to_tokens(shard: TextShard, document_mask: Mask) -> Mask:
    """Return the mask of the tokens of the documents in `document_mask`."""
    return np.repeat(document_mask, np.diff(get_document_edges(shard)))


def find_documents(shard: TextShard, positions: Integers) -> Integers:
    """Return the index of the document of the token at each of `positions`."""
    return get_document_edges(shard).searchsorted(positions, side="right") - 1
