"""The input of the grammars: the tokens of many sentences as flat arrays."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.text.columns import TokenColumns
from annotation.text.encoded_columns import EncodedColumn, EncodedColumns, Integers
from annotation.text.optional_columns import HEAD, RELATION
from annotation.text.tags import TAG_CODES

Mask = NDArray[np.bool_]


class Parses(NamedTuple):
    """The dependencies of the tokens of a `TokenSequence`."""

    is_parsed: Mask
    """Whether the token's sentence has dependencies."""
    heads: Integers
    """The position of the token's head, or its own for a root or an unknown head."""
    labels: EncodedColumn
    """The relation to the head, in the label set of the treebank or the parser."""


@dataclass(slots=True, eq=False)
class TokenSequence:
    """Sentences in a row, with a separator before each and after the last.

    A separator is tagged as punctuation, and has the length 0.
    """

    vocabulary: list[str]
    lemmas: Integers
    tags: Integers
    lengths: Integers
    """The length of each token in characters."""
    parses: Parses | None = None
    headwords: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions of tokens whose tag is certain, whatever a grammar's lexicon says."""

    @classmethod
    def from_columns(cls, columns: TokenColumns) -> TokenSequence:
        return cls.from_arrays(
            columns.vocabulary,
            columns.token_counts,
            (columns.lemmas, columns.tags, columns.ends - columns.starts),
            columns.optional_columns,
        )

    @classmethod
    def from_arrays(
        cls,
        vocabulary: list[str],
        token_counts: Integers,
        token_arrays: tuple[Integers, Integers, Integers],
        optional_columns: EncodedColumns,
    ) -> TokenSequence:
        """Insert the separators between sentences that have `token_counts` tokens.

        `token_arrays` are the lemma ids, tag codes and lengths.
        """
        is_token = np.ones(token_counts.sum() + len(token_counts) + 1, bool)
        is_token[get_sentence_starts(token_counts) - 1] = is_token[-1] = False

        def insert_separators(values: Integers, separator: int) -> Integers:
            result = np.full(len(is_token), separator, values.dtype)
            result[is_token] = values
            return result

        lemmas, tags, lengths = map(
            insert_separators, token_arrays, (0, TAG_CODES["PUNCT"], 0), strict=True
        )
        sequence = cls(vocabulary or [""], lemmas, tags, lengths)
        heads, labels = optional_columns.get(HEAD), optional_columns.get(RELATION)
        if heads is None or labels is None:
            return sequence
        offsets = np.array([head or 0 for head in heads.values], np.int64)[heads.ids]
        offsets = insert_separators(offsets, 0)
        sentence_indices = np.cumsum(~is_token)
        is_parsed = np.bincount(sentence_indices, offsets != 0)[sentence_indices] > 0
        label_ids = insert_separators(labels.ids.astype(np.int32), len(labels.values))
        sequence.parses = Parses(
            is_parsed,
            (np.arange(len(offsets)) + offsets).clip(0, len(offsets) - 1),
            EncodedColumn([*labels.values, None], label_ids),
        )
        return sequence


def get_sentence_starts(token_counts: Integers) -> Integers:
    """Return the position in a `TokenSequence` of the first token of each sentence."""
    return np.asarray(np.cumsum(token_counts + 1, dtype=np.int64) - token_counts)
