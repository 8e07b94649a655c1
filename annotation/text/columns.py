"""The tokens of many sentences as column arrays. Importing this module loads numpy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np

from annotation.text.encoded_columns import (
    EncodedColumns,
    Integers,
    concatenate_encoded_columns,
    encode_columns,
    encode_items,
    merge_vocabularies,
)
from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import OptionalColumns, concatenate_columns, replace_columns
from annotation.text.origin import Origin
from annotation.text.packing import HEADERS, pack_optional_columns
from annotation.text.tags import TAG_CODES, TAGS


def compact_vocabulary(vocabulary: list[str], lemmas: Integers) -> tuple[list[str], Integers]:
    """Like `encode_items`, for `lemmas` that are already indices into `vocabulary`."""
    first_positions = np.full(len(vocabulary), len(lemmas))
    np.minimum.at(first_positions, lemmas, np.arange(len(lemmas)))
    used_ids = lemmas[np.sort(first_positions[first_positions < len(lemmas)])]
    new_ids = np.empty(len(vocabulary), np.int32)
    new_ids[used_ids] = np.arange(len(used_ids))
    return [vocabulary[lemma] for lemma in used_ids.tolist()], new_ids.take(lemmas)


@dataclass(slots=True)
class TokenColumns:
    """Sentence texts with one array per token attribute."""

    texts: list[str]
    token_counts: Integers
    """The number of tokens in each sentence."""
    vocabulary: list[str]
    # One value per token.
    lemmas: Integers
    tags: Integers
    starts: Integers
    ends: Integers
    optional_columns: EncodedColumns = field(default_factory=dict)
    origins: Integers = field(default_factory=lambda: np.zeros(0, np.uint8))
    """The `Origin` of each sentence. It defaults to `Origin.UNKNOWN`."""

    def __post_init__(self) -> None:
        if not len(self.origins):
            self.set_origin(Origin.UNKNOWN)

    def set_origin(self, origin: Origin) -> None:
        self.origins = np.full(len(self.texts), origin, np.uint8)

    def __len__(self) -> int:
        return len(self.lemmas)

    @classmethod
    def from_sentences(cls, sentences: Sequence[Sentence]) -> TokenColumns:
        tokens = [sentence.tokens for sentence in sentences]
        tags = map(TAG_CODES.__getitem__, chain.from_iterable(part.tags for part in tokens))
        return cls(
            [sentence.text for sentence in sentences],
            np.fromiter((len(part.tags) for part in tokens), np.int32),
            *encode_items(chain.from_iterable(part.lemmas for part in tokens)),
            np.frombuffer(bytes(tags), np.uint8),
            np.fromiter(chain.from_iterable(part.starts for part in tokens), np.int32),
            np.fromiter(chain.from_iterable(part.ends for part in tokens), np.int32),
            encode_columns(concatenate_columns(tokens)),
            np.fromiter((part.origin for part in tokens), np.uint8),
        )

    @classmethod
    def from_parts(cls, parts: Sequence[TokenColumns]) -> TokenColumns:
        """Concatenate `parts`, merging their vocabularies."""
        if len(parts) < 2:
            return parts[0] if parts else cls.from_sentences([])
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate([part.token_counts for part in parts]),
            *merge_vocabularies([(part.vocabulary, part.lemmas) for part in parts]),
            np.concatenate([part.tags for part in parts]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            concatenate_encoded_columns([(part.optional_columns, len(part)) for part in parts]),
            np.concatenate([part.origins for part in parts]),
        )

    def replace_tokens(self, positions: Integers, replacements: Sequence[Tokens]) -> TokenColumns:
        """Return a copy in which the tokens at `positions` are replaced by `replacements`.

        `positions` are ascending. The offsets of each replacement are relative to the start of the
        token that it replaces. Optional columns follow the rules of `Tokens.replace_tokens`.
        """
        inserted = TokenColumns.from_sentences([Sentence("", tokens) for tokens in replacements])
        shifts = np.repeat(self.starts[positions], inserted.token_counts)
        inserted.starts, inserted.ends = inserted.starts + shifts, inserted.ends + shifts
        combined = TokenColumns.from_parts([self, inserted])
        repeats, is_new = np.ones(len(self), np.int32), np.zeros(len(self), bool)
        repeats[positions], is_new[positions] = inserted.token_counts, True
        indices = np.repeat(np.arange(len(self)), repeats)
        indices[is_new[indices]] = np.arange(len(self), len(combined))
        sizes = np.diff(np.r_[0, repeats].cumsum()[np.r_[0, self.token_counts].cumsum()])
        return TokenColumns(
            self.texts,
            sizes.astype(np.int32),
            *compact_vocabulary(combined.vocabulary, combined.lemmas[indices]),
            combined.tags[indices],
            combined.starts[indices],
            combined.ends[indices],
            self._replace_optional_columns(positions, replacements)
            if combined.optional_columns
            else {},
            self.origins,
        )

    def _replace_optional_columns(
        self, positions: Integers, replacements: Sequence[Tokens]
    ) -> EncodedColumns:
        # Heads are relative, so all the sentences can be treated as one.
        tokens = Tokens(
            self.starts.tolist(), self.ends.tolist(), optional_columns=self._decode_columns()
        )
        shifted_replacements = [
            (range(index, index + 1), new.slice_tokens(0, len(new), tokens.starts[index]))
            for index, new in zip(positions.tolist(), replacements, strict=True)
        ]
        return encode_columns(replace_columns(tokens, shifted_replacements))

    def _decode_columns(self) -> OptionalColumns:
        return {name: column.to_list() for name, column in self.optional_columns.items()}

    def pack_sentences(self) -> list[bytes]:
        """Return the value of `Tokens.to_bytes()` for each sentence."""
        fields = np.empty(2 * len(self), object)
        for offset, (names, codes) in enumerate(
            ((self.vocabulary, self.lemmas), (TAGS, self.tags))
        ):
            fields[offset::2] = np.array([name.encode() + b"\0" for name in names], object)[codes]
        texts = fields.tolist()
        starts, ends = (column.astype("<u4").tobytes() for column in (self.starts, self.ends))
        edges = [0, *self.token_counts.cumsum().tolist()]
        packed = [
            b"".join(
                [
                    HEADERS[origin],
                    (stop - first).to_bytes(4, "little"),
                    starts[4 * first : 4 * stop],
                    ends[4 * first : 4 * stop],
                    *texts[2 * first : 2 * stop],
                ]
            )
            for origin, (first, stop) in zip(self.origins.tolist(), pairwise(edges), strict=True)
        ]
        if columns := self._decode_columns():
            for index, (first, stop) in enumerate(pairwise(edges)):
                packed[index] += pack_optional_columns(
                    {name: values[first:stop] for name, values in columns.items()}
                )
        return packed
