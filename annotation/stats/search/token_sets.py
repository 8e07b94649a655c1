"""The tokens of a shard that satisfy one comparison."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from annotation.stats.search.documents import Mask
from annotation.stats.search.lexicon import StringColumn
from annotation.stats.shard import Integers

_MAX_EQUALITY_TESTS = 6
"""Up to this many vectorised comparisons are faster than one table look-up."""


class TokenSet(ABC):
    size: int | None = None
    """The number of tokens, if an index lists them."""

    @abstractmethod
    def contains_positions(self, positions: Integers) -> Mask:
        """Test each of `positions`. The result is arbitrary beyond the end of the shard."""

    @abstractmethod
    def build_mask(self) -> Mask:
        """Test every token of the shard."""

    def get_positions(self) -> Integers:
        """Return the positions of the tokens, in any order."""
        return np.flatnonzero(self.build_mask())


class ValueSet(TokenSet):
    """The tokens whose item of `token_ids` is in `ids`. All ids are below `id_count`."""

    def __init__(self, token_ids: Integers, ids: Integers, id_count: int) -> None:
        self._token_ids, self._ids, self._id_count = token_ids, ids, id_count

    def contains_positions(self, positions: Integers) -> Mask:
        return self._test_ids(self._token_ids.take(positions, mode="clip"))

    def build_mask(self) -> Mask:
        return self._test_ids(self._token_ids)

    @cached_property
    def _table(self) -> Mask:
        return _scatter_positions(self._ids, self._id_count)

    def _test_ids(self, token_ids: Integers) -> Mask:
        if not 0 < len(self._ids) <= _MAX_EQUALITY_TESTS:
            return self._table[token_ids]
        first_id, *other_ids = self._ids.tolist()
        mask: Mask = token_ids == first_id
        for other_id in other_ids:
            mask |= token_ids == other_id
        return mask


class IndexedSet(ValueSet):
    """The tokens of `column` that have one of the lexicon's `string_ids`."""

    size: int

    def __init__(self, column: StringColumn, string_ids: Integers) -> None:
        super().__init__(column.ids, column.find_local_ids(string_ids)[0], len(column.string_ids))
        self._column = column
        self.size = int(column.count_tokens(self._ids).sum())

    def get_positions(self) -> Integers:
        return self._column.get_positions(self._ids)

    def build_mask(self) -> Mask:
        if self.size > len(self._token_ids) // 8:
            return super().build_mask()
        return _scatter_positions(self.get_positions(), len(self._token_ids))


class ListedSet(TokenSet):
    """The tokens at `positions`, among `token_count`."""

    def __init__(self, positions: Integers, token_count: int) -> None:
        self._positions, self._token_count = np.unique(positions), token_count
        self.size = len(self._positions)

    def contains_positions(self, positions: Integers) -> Mask:
        return np.isin(positions, self._positions)

    def build_mask(self) -> Mask:
        return _scatter_positions(self._positions, self._token_count)

    def get_positions(self) -> Integers:
        return self._positions


def _scatter_positions(positions: Integers, length: int) -> Mask:
    mask = np.zeros(length, bool)
    mask[positions] = True
    return mask
