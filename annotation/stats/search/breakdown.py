"""Count the matches of a search by their form, a neighbour or a metadata field."""

import heapq
from collections import Counter
from typing import NamedTuple

import numpy as np

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.search.documents import get_document_edges
from annotation.stats.search.engine import CorpusSearch
from annotation.stats.search.request import DATE_GROUPINGS, FIELD_PREFIX, TOKEN_GROUPINGS
from annotation.stats.shard import Integers
from annotation.text.encoded_columns import EncodedColumn

MAX_GROUP_COUNT = 1_000_000
_CHRONOLOGICAL_GROUPINGS = {*DATE_GROUPINGS, f"{FIELD_PREFIX}date"}


class Group(NamedTuple):
    value: str
    """Empty for a sentence boundary, or for documents without the field."""
    match_count: int
    token_count: int
    """The size of the searched text: all of it, or the documents that have this value."""

    @property
    def per_million(self) -> float:
        return 1e6 * self.match_count / self.token_count


class Breakdown(NamedTuple):
    groups: list[Group]
    group_count: int
    """Includes the groups beyond the limit."""

    def to_json(self) -> dict[str, object]:
        groups = [
            {
                "value": group.value,
                "count": group.match_count,
                "tokens": group.token_count,
                "per_million": group.per_million,
            }
            for group in self.groups
        ]
        return {"group_count": self.group_count, "groups": groups}


def count_searched_tokens(search: CorpusSearch) -> int:
    """Return the number of tokens in the documents that `search` covers."""
    return sum(
        int(np.diff(get_document_edges(shard))[search.select_documents(shard)].sum())
        for shard in search.scope.corpus.texts
    )


def compute_breakdown(search: CorpusSearch, grouping: str, limit: int) -> Breakdown:
    """Return the `limit` groups with the most matches. Dates are then put in their own order.

    A sample does not apply. Metadata values without matches are included.
    """
    search.scope.check_grouping(grouping)
    match_counts, token_counts = Counter[str](), Counter[str]()
    for shard, result in search.iter_shard_matches():
        _add_counts(match_counts, search.read_matches(shard, result.load(), grouping))
        if len(match_counts) > MAX_GROUP_COUNT:
            raise Refusal(
                _(
                    "The matches fall into more than {limit:,} groups. Narrow the query.",
                    limit=MAX_GROUP_COUNT,
                )
            )
    for shard in () if grouping in TOKEN_GROUPINGS else search.scope.corpus.texts:
        sizes = np.diff(get_document_edges(shard)) * search.select_documents(shard)
        _add_counts(token_counts, search.scope.read_grouping(shard, grouping), sizes)
    all_values = token_counts or match_counts
    values = heapq.nsmallest(limit, all_values, key=lambda value: (-match_counts[value], value))
    if grouping in _CHRONOLOGICAL_GROUPINGS:
        values.sort(key=lambda value: (not value, value))
    total = 0 if token_counts else count_searched_tokens(search)
    groups = [Group(value, match_counts[value], token_counts[value] or total) for value in values]
    return Breakdown(groups, len(all_values))


def _add_counts(
    counter: Counter[str], column: EncodedColumn, weights: Integers | None = None
) -> None:
    counts = np.bincount(column.ids, weights, len(column.values)).astype(np.int64).tolist()
    counter.update({value: n for value, n in zip(column.values, counts, strict=True) if n})
