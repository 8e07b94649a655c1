"""The content of a text shard before it is written: tokens, and the documents that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.text.columns import TokenColumns
from annotation.text.encoded_columns import (
    EncodedColumn,
    EncodedColumns,
    Integers,
    concatenate_encoded_columns,
    encode_columns,
)
from annotation.text.passage import Metadata

DOCUMENT_KEY_DTYPE = np.dtype("S24")


@dataclass(frozen=True, slots=True, eq=False)
class DocumentColumns:
    """The documents of consecutive sentences. The first and the last may be incomplete."""

    keys: NDArray[np.bytes_]
    sentence_edges: Integers
    """The index of each document's first sentence, followed by the sentence count."""
    metadata: EncodedColumns
    """One column per metadata field, with one row per document."""
    first_position: int = 0
    """How many sentences of the first document precede these, in earlier parts or shards."""

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def from_documents(
        cls,
        keys: Sequence[str],
        metadata: Sequence[Metadata],
        sentence_counts: Sequence[int],
        first_position: int = 0,
    ) -> DocumentColumns:
        """Build the columns from sequences that have one item per document."""
        names = set[str]().union(*metadata)
        return cls(
            np.array(keys, DOCUMENT_KEY_DTYPE),
            np.cumsum([0, *sentence_counts], dtype=np.int32),
            encode_columns({name: [fields.get(name) for fields in metadata] for name in names}),
            first_position,
        )

    @classmethod
    def from_parts(cls, parts: Sequence[DocumentColumns]) -> DocumentColumns:
        """Concatenate consecutive `parts`. A document that spans several of them gets one row."""
        if len(parts) < 2:
            return parts[0] if parts else cls.from_documents([], [], [])
        first_rows = np.cumsum([0, *map(len, parts)])
        # One flag per row, and one for the edge that follows the last row.
        is_start = np.ones(first_rows[-1] + 1, bool)
        is_start[first_rows[1:-1][[part.first_position > 0 for part in parts[1:]]]] = False
        sentence_counts = np.concatenate([[0], *(np.diff(part.sentence_edges) for part in parts)])
        metadata = concatenate_encoded_columns([(part.metadata, len(part)) for part in parts])
        return cls(
            np.concatenate([part.keys for part in parts])[is_start[:-1]],
            sentence_counts.cumsum(dtype=np.int32)[is_start],
            {
                name: EncodedColumn(column.values, column.ids[is_start[:-1]])
                for name, column in metadata.items()
            },
            parts[0].first_position,
        )

    def find_documents(self, sentence_indices: Integers) -> Integers:
        """Return the index of the document that contains each of `sentence_indices`."""
        return np.searchsorted(self.sentence_edges, sentence_indices, side="right") - 1

    def get_key(self, index: int) -> str:
        return bytes(self.keys[index]).decode()

    def get_metadata(self, index: int) -> Metadata:
        """Return the fields that the document at `index` has a value for."""
        values = {name: column.get_value(index) for name, column in self.metadata.items()}
        return {name: value for name, value in values.items() if value is not None}


class ShardContent(NamedTuple):
    """Analysed sentences and their documents: a whole shard, or one part of it."""

    tokens: TokenColumns
    documents: DocumentColumns

    @classmethod
    def from_parts(cls, parts: Sequence[ShardContent]) -> ShardContent:
        return cls(
            TokenColumns.from_parts([part.tokens for part in parts]),
            DocumentColumns.from_parts([part.documents for part in parts]),
        )
