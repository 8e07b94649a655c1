"""The positions at which a match may start, for running an automaton from all of them at once.

A *vector* has one truth value per start, and supports `&`, `|` and `~`.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.stats.search.automaton import MAX_MATCH_LENGTH
from annotation.stats.search.documents import Mask
from annotation.stats.search.token_sets import TokenSet
from annotation.stats.shard import Integers

Vector = NDArray[Any]
Bitmap = NDArray[np.uint64]
"""One bit per token, followed by enough zeros to read `MAX_MATCH_LENGTH` tokens ahead."""

_PADDING_WORDS = MAX_MATCH_LENGTH // 64 + 2


def pack_mask(mask: Mask, token_count: int) -> Bitmap:
    """Return `mask`, which may be one item longer than `token_count`, as a bitmap."""
    bitmap = np.zeros(token_count // 64 + 1 + _PADDING_WORDS, "<u8")
    packed = np.packbits(mask, bitorder="little")
    bitmap.view(np.uint8)[: len(packed)] = packed
    return bitmap


class StartSet(ABC):
    full_vector: Vector
    """True for every start."""
    size: int

    @abstractmethod
    def test_tokens(self, tokens: TokenSet, offset: int) -> Vector:
        """Return whether the token `offset` after each start is in `tokens`."""

    @abstractmethod
    def test_bitmap(self, bitmap: Bitmap, offset: int) -> Vector:
        """Return the bit of the token `offset` after each start."""

    @abstractmethod
    def count_true(self, vector: Vector) -> int: ...

    @abstractmethod
    def find_true(self, vector: Vector) -> Integers:
        """Return the ascending indices of the starts for which `vector` is true."""

    @abstractmethod
    def get_positions(self, indices: Integers) -> Integers: ...


class SparseStarts(StartSet):
    """The ascending `positions` near the occurrences of a rare token. A vector is a mask."""

    def __init__(self, positions: Integers) -> None:
        self._positions = positions.astype(np.intp)
        self.size = len(positions)
        self.full_vector = np.ones(self.size, bool)

    def test_tokens(self, tokens: TokenSet, offset: int) -> Vector:
        return tokens.contains_positions(self._positions + offset)

    def test_bitmap(self, bitmap: Bitmap, offset: int) -> Vector:
        positions = self._positions + offset
        shifted = bitmap.view(np.uint8).take(positions >> 3) >> (positions & 7).astype(np.uint8)
        return (shifted & 1).view(bool)

    def count_true(self, vector: Vector) -> int:
        return int(np.count_nonzero(vector))

    def find_true(self, vector: Vector) -> Integers:
        return np.flatnonzero(vector)

    def get_positions(self, indices: Integers) -> Integers:
        return self._positions[indices]


class DenseStarts(StartSet):
    """All positions below `token_count`. A vector packs 64 of them into each integer."""

    def __init__(self, token_count: int) -> None:
        self.size = token_count
        self.full_vector = np.full(token_count // 64 + 1, 2**64 - 1, "<u8")
        self.full_vector[-1] = (1 << token_count % 64) - 1
        self._bitmaps: dict[TokenSet, Bitmap] = {}

    def test_tokens(self, tokens: TokenSet, offset: int) -> Vector:
        if tokens not in self._bitmaps:
            self._bitmaps[tokens] = pack_mask(tokens.build_mask(), self.size)
        return self.test_bitmap(self._bitmaps[tokens], offset)

    def test_bitmap(self, bitmap: Bitmap, offset: int) -> Vector:
        word_offset, bit_offset = divmod(offset, 64)
        words = bitmap[word_offset : word_offset + len(self.full_vector) + 1]
        if not bit_offset:
            return words[:-1]
        return words[:-1] >> np.uint64(bit_offset) | words[1:] << np.uint64(64 - bit_offset)

    def count_true(self, vector: Vector) -> int:
        return int(np.bitwise_count(vector).sum())

    def find_true(self, vector: Vector) -> Integers:
        word_indices = np.flatnonzero(vector != 0)
        is_sparse = len(word_indices) < len(vector) // 4
        words = vector[word_indices] if is_sparse else vector
        indices = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little").view(bool))
        return word_indices[indices >> 6] << 6 | indices & 63 if is_sparse else indices

    def get_positions(self, indices: Integers) -> Integers:
        return indices
