"""Select the first matches of a sort order, one shard at a time and without sorting them all."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.stats.search.matches import Match, Matches
from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn

SortKey = Callable[[TextShard, Matches], NDArray[Any] | EncodedColumn]
"""Returns a number or a string for each match. Strings sort by code point, ignoring case."""


def select_first_matches(
    parts: Iterable[tuple[TextShard, Matches]], sort_keys: Sequence[SortKey], limit: int
) -> list[Match]:
    """Return the first `limit` matches of `parts`, ordered by each of `sort_keys` in turn."""
    best: list[tuple[tuple[Any, ...], Match]] = []
    for shard, all_matches in parts if limit else ():
        matches = _select_in_shard(shard, all_matches, sort_keys, limit)
        keys = zip(*(_to_list(sort_key(shard, matches)) for sort_key in sort_keys), strict=True)
        best += zip(keys, matches.to_list(shard), strict=True)
        best.sort(key=itemgetter(0))
        del best[limit:]
    return [match for _, match in best]


def _select_in_shard(
    shard: TextShard, matches: Matches, sort_keys: Sequence[SortKey], limit: int
) -> Matches:
    """Return the first `limit` of `matches`, unsorted. Each key decides the previous one's ties."""
    selected = []
    for sort_key in sort_keys:
        if len(matches) <= limit:
            break
        ranks = _to_ranks(sort_key(shard, matches))
        threshold = np.partition(ranks, limit - 1)[limit - 1]
        selected.append(matches.select_rows(ranks < threshold))
        matches, limit = matches.select_rows(ranks == threshold), limit - len(selected[-1])
    return Matches.from_parts([*selected, matches.select_rows(np.arange(min(limit, len(matches))))])


def _to_string_key(value: str) -> str:
    return f"{value.casefold()}\0{value}"


def _to_ranks(values: NDArray[Any] | EncodedColumn) -> NDArray[Any]:
    if not isinstance(values, EncodedColumn):
        return values
    keys = list(map(_to_string_key, values.values))
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[values.ids]


def _to_list(values: NDArray[Any] | EncodedColumn) -> list[Any]:
    if isinstance(values, EncodedColumn):
        return list(map(_to_string_key, values.to_list()))
    return list(values.tolist())


def hash_integers(values: Integers, seed: int) -> Integers:
    """Return a seeded pseudo-random permutation of `values`, by the finaliser of SplitMix64."""
    hashes = values.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        hashes = (hashes ^ hashes >> np.uint64(shift)) * np.uint64(multiplier)
    return hashes ^ hashes >> np.uint64(31)
