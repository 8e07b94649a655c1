"""Corpus shards on disk: memory-mapped arrays of token ids, with an index by lemma.

docs/storage.md specifies the format.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import orjson
from numpy.typing import NDArray

from annotation.core.array_file import Arrays, CorruptFileError, load_arrays, save_arrays
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.shard_content import DOCUMENT_KEY_DTYPE, DocumentColumns
from annotation.text.columns import TokenColumns
from annotation.text.encoded_columns import EncodedColumn, EncodedColumns, encode_items
from annotation.text.encoded_columns import Integers as Integers
from annotation.text.model import ConcordanceLine, Sentence
from annotation.text.tags import TAGS

if TYPE_CHECKING:
    # Importing it loads every file format, which a query does not need.
    from annotation.formats.records import PairCounts

SHARD_FILE = "shard.npy"
FORMAT_VERSION = 2


def has_tag(codes: Integers, tags: frozenset[str]) -> NDArray[np.bool_]:
    """Return a mask of the tag `codes` that denote one of `tags`."""
    # `bytearray.translate` is several times faster than numpy indexing.
    table = bytes(tag in tags for tag in TAGS).ljust(256, b"\0")
    return np.frombuffer(bytearray(codes.data).translate(table), bool)


def sort_positions(ids: Integers) -> tuple[Integers, Integers]:
    """Return the positions of `ids` sorted by id and then by position, and the id at each."""
    # Sorting id and position as one integer is ten times faster than a stable argsort.
    pairs = ids.astype(np.int64) << 32
    pairs |= np.arange(len(ids), dtype=np.int32)
    pairs.sort()
    return pairs.astype(np.int32), (pairs >> 32).astype(np.int32)


def expand_ranges(starts: Integers, lengths: Integers) -> Integers:
    """Return the concatenation of `range(start, start + length)` for each pair."""
    ends = lengths.cumsum()
    return np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())


def write_text_shard(directory: Path, sentences: Sequence[Sentence]) -> None:
    """Write `sentences` as a text shard without document boundaries."""
    write_columns(directory, TokenColumns.from_sentences(sentences))


def write_columns(
    directory: Path,
    columns: TokenColumns,
    documents: DocumentColumns | None = None,
    background_keys: Sequence[str] = (),
) -> None:
    """Write `columns` as a text shard in `directory`.

    `documents` are those of its sentences. `background_keys` mark documents as imported, for
    `filter_background_keys`: background text has no database rows.
    """
    lemmas, vocabulary_size = columns.lemmas, len(columns.vocabulary)
    sentence_indices = np.repeat(
        np.arange(len(columns.token_counts), dtype=np.int32), columns.token_counts
    )
    texts = [text.encode() for text in columns.texts]
    index, by_lemma = sort_positions(lemmas)
    first_in_sentence = np.ones(len(lemmas), dtype=bool)
    first_in_sentence[1:] = (np.diff(by_lemma) != 0) | (np.diff(sentence_indices.take(index)) != 0)
    _write_shard(
        directory,
        columns.vocabulary,
        lemmas=lemmas,
        tags=columns.tags,
        starts=columns.starts,
        ends=columns.ends,
        sentence_of=sentence_indices,
        origins=columns.origins,
        token_edges=np.r_[0, columns.token_counts].cumsum(dtype=np.int32),
        index=index,
        index_edges=np.searchsorted(by_lemma, np.arange(vocabulary_size + 1, dtype=np.int32)),
        sentence_frequency=np.bincount(by_lemma[first_in_sentence], minlength=vocabulary_size),
        text=np.frombuffer(b"".join(texts), np.uint8),
        text_edges=np.cumsum([0, *map(len, texts)]),
        documents=np.sort(np.array(background_keys, DOCUMENT_KEY_DTYPE)),
        **_pack_columns("optional", columns.optional_columns),
        **({} if documents is None else _pack_documents(documents)),
    )


def _pack_documents(documents: DocumentColumns) -> Arrays:
    return {
        "document_keys": documents.keys,
        "document_edges": documents.sentence_edges,
        "first_position": np.array([documents.first_position], np.int64),
        **_pack_columns("metadata", documents.metadata),
    }


def _pack_columns(prefix: str, columns: EncodedColumns) -> Arrays:
    """Return `columns` as two arrays, so that their names are not limited by the file's header."""
    if not columns:
        return {}
    values = {name: column.values for name, column in columns.items()}
    dtype = np.min_scalar_type(max(map(len, values.values())))
    return {
        f"{prefix}_values": _pack_json(values),
        f"{prefix}_ids": np.array([column.ids for column in columns.values()], dtype),
    }


def _unpack_columns(prefix: str, arrays: Arrays) -> EncodedColumns:
    if f"{prefix}_ids" not in arrays:
        return {}
    values_by_name = orjson.loads(arrays[f"{prefix}_values"].data)
    return {
        name: EncodedColumn(values, ids)
        for (name, values), ids in zip(values_by_name.items(), arrays[f"{prefix}_ids"], strict=True)
    }


def _pack_json(value: object) -> Integers:
    return np.frombuffer(orjson.dumps(value), np.uint8)


def write_pair_shard(directory: Path, pairs: PairCounts) -> None:
    vocabulary, ids = encode_items(pairs.firsts + pairs.seconds)
    _write_shard(
        directory, vocabulary, pairs=ids.reshape(2, -1), counts=np.array(pairs.counts, np.int64)
    )


def _write_shard(directory: Path, vocabulary: list[str], **arrays: Integers) -> None:
    arrays["vocabulary"] = _pack_json(vocabulary)
    arrays["version"] = np.array([FORMAT_VERSION], np.uint32)
    save_arrays(directory / SHARD_FILE, arrays)


def _get_format_version(arrays: Arrays) -> int:
    return int(arrays["version"][0]) if "version" in arrays else 1


class _StoredArray:
    """A descriptor for the shard's array of the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, shard: BaseShard, owner: type) -> Integers:
        array = vars(shard)[self._name] = shard.arrays[self._name]
        return array


class BaseShard:
    """The shard in `directory`, memory-mapped on first access."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    @cached_property
    def arrays(self) -> Arrays:
        """The stored arrays. Raises `Refusal` if the file is corrupt or has a newer format."""
        display_path = f"{self.directory.parent.name}/{self.directory.name}"
        try:
            arrays = load_arrays(self.directory / SHARD_FILE)
        except CorruptFileError:
            raise Refusal(
                _(
                    "Part of this project's counted text is damaged or missing: {folder}. Restore "
                    "that folder from a backup, or undo the import that made it and import again.",
                    folder=display_path,
                )
            ) from None
        if (version := _get_format_version(arrays)) > FORMAT_VERSION:
            raise Refusal(
                _(
                    "The shard {directory} is stored in format {version}, which needs a newer "
                    "Senseloom.",
                    directory=display_path,
                    version=version,
                )
            )
        return arrays

    @property
    def format_version(self) -> int:
        return _get_format_version(self.arrays)

    def read_vocabulary(self) -> list[str]:
        lemmas: list[str] = orjson.loads(self.arrays["vocabulary"].data)
        return lemmas


class PairShard(BaseShard):
    """A shard of imported co-occurrence counts."""

    pairs = _StoredArray()
    counts = _StoredArray()


class TextShard(BaseShard):
    """A shard of tokenised sentences."""

    # One value per token.
    lemmas = _StoredArray()
    tags = _StoredArray()
    starts = _StoredArray()
    ends = _StoredArray()
    sentence_of = _StoredArray()
    # The position of each sentence's first token, followed by the token count.
    token_edges = _StoredArray()
    # Token positions sorted by lemma, and the offset of each lemma's positions.
    index = _StoredArray()
    index_edges = _StoredArray()
    sentence_frequency = _StoredArray()
    # The sentences in UTF-8, and the byte offset of each.
    text = _StoredArray()
    text_edges = _StoredArray()

    @cached_property
    def origins(self) -> Integers:
        """The `Origin` of each sentence's tokens."""
        return self.arrays.get("origins", np.zeros(len(self.text_edges) - 1, np.uint8))

    @cached_property
    def optional_columns(self) -> EncodedColumns:
        return _unpack_columns("optional", self.arrays)

    def get_optional_column(self, name: str) -> EncodedColumn | None:
        """Return the token column `name`, or None if no token of this shard has a value for it."""
        return self.optional_columns.get(name)

    @cached_property
    def documents(self) -> DocumentColumns | None:
        """The documents of the sentences, or None if the shard has no document boundaries."""
        arrays = self.arrays
        if "document_keys" not in arrays:
            return None
        return DocumentColumns(
            arrays["document_keys"],
            arrays["document_edges"],
            _unpack_columns("metadata", arrays),
            int(arrays["first_position"][0]),
        )

    def filter_background_keys(self, keys: Sequence[str]) -> list[str]:
        """Return the `keys` of the background documents that were imported with this shard."""
        if not len(stored_keys := self.arrays["documents"]):
            return []
        query_keys = np.array(keys, DOCUMENT_KEY_DTYPE)
        return list(
            compress(
                keys,
                stored_keys.take(np.searchsorted(stored_keys, query_keys), mode="clip")
                == query_keys,
            )
        )

    def find_sequence(self, lemma_ids: Sequence[int]) -> Integers:
        """Return the positions at which the shard-local `lemma_ids` start within a sentence."""
        first, *remaining_ids = lemma_ids
        positions = self.index[self.index_edges[first] : self.index_edges[first + 1]]
        for offset, lemma in enumerate(remaining_ids, 1):
            positions = positions[self.is_in_same_sentence(positions, offset)]
            positions = positions[self.lemmas[positions + offset] == lemma]
        return positions

    def is_in_same_sentence(self, positions: Integers, offset: int) -> NDArray[np.bool_]:
        """Return whether the token `offset` away from each position is in the same sentence."""
        shifted = positions + offset
        clipped = shifted.clip(0, len(self.lemmas) - 1)
        return np.asarray(
            (shifted == clipped) & (self.sentence_of[clipped] == self.sentence_of[positions])
        )

    def get_sentence_text(self, sentence_index: int) -> str:
        start, end = self.text_edges[sentence_index : sentence_index + 2]
        return self.text[start:end].tobytes().decode()

    def get_concordance_line(self, first: int, last: int) -> ConcordanceLine:
        """Return the sentence whose target is the tokens from `first` to `last`, inclusive."""
        text = self.get_sentence_text(self.sentence_of[first])
        return ConcordanceLine.from_span(text, self.starts[first], self.ends[last])
