"""An in-memory view of a shard in which compounds are split around a word."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn
from annotation.text.model import Tokens
from annotation.text.optional_columns import HEAD, RELATION
from annotation.text.tags import TAG_CODES

_SENTENCE_ARRAYS = ("text", "text_edges", "origins", "version")
_DOCUMENT_ARRAY_PREFIXES = ("document", "metadata", "first_position")


class CompoundParts(NamedTuple):
    """The tokens that replace a compound, with offsets into its lemma."""

    tokens: Tokens
    word_index: int


class SplitShard(TextShard):
    """The sentences of `source` that have a token at one of the sorted `positions`, split.

    Sentences keep their indices, and all others have no tokens. There is no index by lemma, and
    no dependencies, which a split would invalidate.
    """

    def __init__(
        self,
        source: TextShard,
        source_id_map: Integers,
        positions: Integers,
        parts_by_id: Mapping[int, CompoundParts],
        get_lemma_id: Callable[[str], int],
    ) -> None:
        """`parts_by_id` has the parts of each token at `positions`, by its corpus lemma id."""
        super().__init__(source.directory)
        self.source = source
        ids, kinds = np.unique(source_id_map[source.lemmas[positions]], return_inverse=True)
        parts = [parts_by_id[lemma_id] for lemma_id in ids.tolist()]
        part_tokens = Tokens()
        for item in parts:
            part_tokens.append_tokens(item.tokens)
        self.id_map = np.r_[
            source_id_map, np.fromiter(map(get_lemma_id, part_tokens.lemmas), np.int32)
        ]
        sizes = np.array([len(item.tokens) for item in parts])

        sentences = np.unique(source.sentence_of[positions])
        starts = source.token_edges[sentences]
        old_positions = _expand_ranges(starts, source.token_edges[sentences + 1] - starts)
        indices, repeats = old_positions.searchsorted(positions), np.ones(len(old_positions), int)
        repeats[indices] = counts = sizes[kinds]
        self.source_positions = np.repeat(old_positions, repeats)
        """For each token, the position in `source` of the token that it is, or is a part of."""
        firsts = (repeats.cumsum() - repeats)[indices]
        self.word_positions = firsts + np.array([item.word_index for item in parts])[kinds]
        """The position of the word in each compound."""

        arrays = {
            name: source.arrays[name].take(self.source_positions)
            for name in ("lemmas", "tags", "starts", "ends", "sentence_of")
        }
        targets = _expand_ranges(firsts, counts)
        part_indices = _expand_ranges((sizes.cumsum() - sizes)[kinds], counts)
        arrays["lemmas"][targets] = len(source_id_map) + part_indices
        arrays["tags"][targets] = np.array([TAG_CODES[tag] for tag in part_tokens.tags])[
            part_indices
        ]
        # An inflected compound may be longer or shorter than its lemma.
        starts, ends = arrays["starts"][targets], arrays["ends"][targets]
        arrays["starts"][targets] = np.minimum(
            starts + np.take(part_tokens.starts, part_indices), ends
        )
        arrays["ends"][targets] = np.minimum(starts + np.take(part_tokens.ends, part_indices), ends)
        arrays["ends"][firsts + counts - 1] = source.ends[positions]
        arrays["token_edges"] = (
            arrays["sentence_of"]
            .searchsorted(np.arange(len(source.token_edges), dtype=np.int32))
            .astype(np.int32)
        )
        self.arrays = arrays | {
            name: array
            for name, array in source.arrays.items()
            if name in _SENTENCE_ARRAYS or name.startswith(_DOCUMENT_ARRAY_PREFIXES)
        }

    def get_optional_column(self, name: str) -> EncodedColumn | None:
        column = None if name in (HEAD, RELATION) else self.source.get_optional_column(name)
        return column and EncodedColumn(column.values, column.ids.take(self.source_positions))


def _expand_ranges(starts: Integers, lengths: Integers) -> Integers:
    """Concatenate the integer ranges with `starts` and `lengths`."""
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
