"""The matches of a query in one shard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.stats.search.documents import Mask
from annotation.stats.shard import Integers, TextShard


class Match(NamedTuple):
    """The tokens from `first` to `last`, inclusive, without some characters at either end."""

    shard: TextShard
    first: int
    last: int
    start_trim: int = 0
    end_trim: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """The fields of `Match` as arrays, in no particular order."""

    firsts: Integers
    lasts: Integers
    start_trims: Integers
    end_trims: Integers

    def __len__(self) -> int:
        return len(self.firsts)

    @classmethod
    def from_tokens(cls, firsts: Integers, lasts: Integers) -> Matches:
        """Return matches of whole tokens."""
        zeros = np.zeros(len(firsts), np.int32)
        return cls(firsts, lasts, zeros, zeros)

    @classmethod
    def from_parts(cls, parts: Sequence[Matches]) -> Matches:
        if len(non_empty_parts := [part for part in parts if len(part)]) < 2:
            return non_empty_parts[0] if non_empty_parts else NO_MATCHES
        return cls(*map(np.concatenate, zip(*(part.arrays for part in parts), strict=True)))

    @property
    def arrays(self) -> tuple[Integers, Integers, Integers, Integers]:
        return self.firsts, self.lasts, self.start_trims, self.end_trims

    @property
    def start_keys(self) -> Integers:
        """Integers that identify and order the starts of the matches."""
        return self.firsts.astype(np.int64) << 16 | np.minimum(self.start_trims, 0xFFFF)

    def select_rows(self, rows: Integers | Mask) -> Matches:
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Matches(*(array.take(indices) for array in self.arrays))

    def to_list(self, shard: TextShard) -> list[Match]:
        rows = zip(*(array.tolist() for array in self.arrays), strict=True)
        return [Match(shard, *row) for row in rows]


NO_MATCHES = Matches(*np.empty((4, 0), np.int32))


class LazyMatches(NamedTuple):
    """Matches that are counted, and listed only on demand: a page needs few shards' lists."""

    match_count: int
    load: Callable[[], Matches]

    @classmethod
    def from_matches(cls, matches: Matches) -> LazyMatches:
        return cls(len(matches), lambda: matches)
