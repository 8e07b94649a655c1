"""Run a search over a corpus: count, filter, sample and order its matches.

Shards are processed one at a time, so memory does not grow with the corpus.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.example_scores import score_examples
from annotation.stats.search import syntax
from annotation.stats.search.comparisons import evaluate_condition, match_field
from annotation.stats.search.cql_matcher import CqlMatcher
from annotation.stats.search.cql_parser import parse_cql
from annotation.stats.search.documents import Mask, find_documents, match_values
from annotation.stats.search.lexicon import get_lexicon
from annotation.stats.search.match_values import MatchValues
from annotation.stats.search.matches import LazyMatches, Match, Matches
from annotation.stats.search.ranking import SortKey, hash_integers, select_first_matches
from annotation.stats.search.request import (
    MAX_LINE_COUNT,
    TOKEN_GROUPINGS,
    SearchRequest,
)
from annotation.stats.search.scope import SearchScope
from annotation.stats.search.text_matcher import (
    TextMatcher,
    normalise_text_query,
    translate_wildcards,
)
from annotation.stats.search.timeout import Timeout
from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn
from annotation.text.metadata_filter import check_field_names, parse_metadata_filter

_SECONDS_PER_TOKEN = 5e-8
_SECONDS_PER_LISTED_MATCH = 1e-6
_SECONDS_PER_SORTED_LINE = 2e-5
_SHUFFLED_KEY_BASE = 1 << 62

_ShardMatches = tuple[TextShard, LazyMatches]


class CorpusSearch:
    """One `request` on `scope`. Use it in one thread, and at once: its timeout starts here."""

    def __init__(self, scope: SearchScope, request: SearchRequest) -> None:
        self.scope, self._request, corpus = scope, request, scope.corpus
        text = normalise_text_query(request.text)
        query = translate_wildcards(corpus, text) if text else parse_cql(request.cql)
        self._document_condition = query.document_condition if query else syntax.And()
        self._metadata_filter = parse_metadata_filter(request.where)
        field_names = [field.name for field in self._metadata_filter]
        field_names += [item.name for item in syntax.iter_comparisons(self._document_condition)]
        if field_names:
            check_field_names(field_names, scope.list_field_names())
        self._selections = [condition.partition("=")[::2] for condition in request.only]
        for grouping, __ in self._selections:
            scope.check_grouping(grouping)
        self._lexicon = get_lexicon(corpus)
        self._matcher: CqlMatcher | TextMatcher
        if query:
            self._timeout = Timeout()
            self._matcher = CqlMatcher(corpus, query, scope.find_senses, self._timeout)
        else:
            # Its time is linear, and includes loading the analyser.
            self._matcher = TextMatcher(corpus, text, request.whole_words)
            self._timeout = Timeout()
        token_counts = (len(shard.lemmas) for shard in corpus.texts)
        self._bases = dict(zip(corpus.texts, accumulate(token_counts, initial=0), strict=False))

    def select_documents(self, shard: TextShard) -> Mask:
        """Return the mask of the documents of `shard` that the request covers."""
        read_field = partial(self.scope.read_field, shard)
        mask = evaluate_condition(
            self._document_condition,
            np.ones(len(shard.documents or [None]), bool),
            lambda item: match_field(item, read_field(item.name), self._timeout),
        )
        for field in self._metadata_filter:
            mask = mask & match_values(read_field(field.name), field.accepts_value)
        for grouping, value in self._selections:
            if grouping not in TOKEN_GROUPINGS:
                mask = mask & match_values(self.scope.read_grouping(shard, grouping), value.__eq__)
        return mask

    def read_matches(self, shard: TextShard, matches: Matches, grouping: str) -> EncodedColumn:
        """Return the value of each of `matches` for `grouping`."""
        if grouping in TOKEN_GROUPINGS:
            return self._get_values(shard, matches).read_grouping(matches, grouping)
        column = self.scope.read_grouping(shard, grouping)
        return EncodedColumn(column.values, column.ids[find_documents(shard, matches.firsts)])

    def _get_values(self, shard: TextShard, matches: Matches) -> MatchValues:
        self._timeout.extend_deadline(len(matches) * _SECONDS_PER_LISTED_MATCH)
        return MatchValues(self._lexicon, shard, self._timeout)

    def iter_shard_matches(self) -> Iterator[_ShardMatches]:
        """Yield the shards that have matches, the shuffled ones last."""
        for shard in sorted(self._bases, key=self.scope.shuffled_shards.__contains__):
            self._timeout.extend_deadline(len(shard.lemmas) * _SECONDS_PER_TOKEN)
            self._timeout.check_deadline()
            if not len(shard.lemmas) or not (mask := self.select_documents(shard)).any():
                continue
            result = self._matcher.match_shard(shard, None if mask.all() else mask)
            for grouping, value in self._selections:
                if grouping in TOKEN_GROUPINGS and result.match_count:
                    column = self.read_matches(shard, matches := result.load(), grouping)
                    matches = matches.select_rows(match_values(column, value.__eq__))
                    result = LazyMatches.from_matches(matches)
            if result.match_count:
                yield shard, result

    def find_matches(self, offset: int, limit: int) -> tuple[int, list[Match]]:
        """Return the count of all matches, and `limit` of them from `offset` in the sort order.

        With a sample, `offset` counts the sampled matches.
        """
        request, counts = self._request, []
        is_sorted = request.sort != "corpus"
        if min(offset, limit) < 0:
            raise Refusal(_("The limit and the offset are whole numbers from 0 up."))
        if limit > MAX_LINE_COUNT or (is_sorted and offset + limit > MAX_LINE_COUNT):
            raise Refusal(
                _(
                    "At most {limit:,} lines can be sorted or read at once. Take a sample, or "
                    "narrow the query.",
                    limit=MAX_LINE_COUNT,
                )
            )

        def iter_counted() -> Iterator[_ShardMatches]:
            for shard, result in self.iter_shard_matches():
                counts.append(result.match_count)
                yield shard, result

        parts = all_parts = iter_counted()
        if request.sample:
            sample = self._select_first(parts, [self._compute_sample_keys], request.sample)
            parts = self._group_by_shard(sample)
        if is_sorted:
            matches = self._select_first(parts, self._list_sort_keys(), offset + limit)[offset:]
        else:
            matches = self._slice_corpus_order(parts, offset, limit)
        for __ in all_parts:
            pass
        return sum(counts), matches

    def _select_first(
        self, parts: Iterable[_ShardMatches], sort_keys: list[SortKey], limit: int
    ) -> list[Match]:
        def iter_loaded() -> Iterator[tuple[TextShard, Matches]]:
            for shard, (match_count, load) in parts:
                self._timeout.extend_deadline(
                    match_count * _SECONDS_PER_LISTED_MATCH
                    + min(match_count, limit) * _SECONDS_PER_SORTED_LINE
                )
                yield shard, load()

        return select_first_matches(iter_loaded(), [*sort_keys, self._compute_order_keys], limit)

    def _slice_corpus_order(
        self, parts: Iterator[_ShardMatches], offset: int, limit: int
    ) -> list[Match]:
        selected: list[Match] = []
        shuffled_parts = []
        for shard, result in parts:
            if len(selected) == limit:
                break
            if shard in self.scope.shuffled_shards:
                shuffled_parts.append((shard, result))
                continue
            if offset < result.match_count:
                keys = (matches := result.load()).start_keys
                stop = min(offset + limit - len(selected), len(keys))
                rows = np.flatnonzero(keys <= np.partition(keys, stop - 1)[stop - 1])
                selected += matches.select_rows(rows[keys[rows].argsort()][offset:]).to_list(shard)
            offset = max(0, offset - result.match_count)
        return (
            selected
            + self._select_first(shuffled_parts, [], offset + limit - len(selected))[offset:]
        )

    def _group_by_shard(self, matches: list[Match]) -> Iterator[_ShardMatches]:
        shuffled_shards = self.scope.shuffled_shards
        matches.sort(key=lambda match: (match.shard in shuffled_shards, self._bases[match.shard]))
        for shard, group in groupby(matches, lambda match: match.shard):
            arrays = np.array([match[1:] for match in group], np.int32).T
            yield shard, LazyMatches.from_matches(Matches(*arrays))

    def _list_sort_keys(self) -> list[SortKey]:
        order = self._request.sort
        if order == "examples":
            return [self._compute_example_keys]
        side = "left" if order == "left" else "right"
        keys: list[SortKey] = [partial(self._read_context, side, step) for step in (1, 2, 3)]
        return [partial(self.read_matches, grouping="form"), *keys] if order == "match" else keys

    def _read_context(
        self, side: str, distance: int, shard: TextShard, matches: Matches
    ) -> EncodedColumn:
        return self._get_values(shard, matches).read_neighbours(matches, side, distance)

    def _compute_example_keys(self, shard: TextShard, matches: Matches) -> NDArray[Any]:
        sentence_indices, rows = np.unique(shard.sentence_of[matches.firsts], return_inverse=True)
        return -score_examples(self.scope.corpus, shard, sentence_indices)[rows]

    def _compute_order_keys(self, shard: TextShard, matches: Matches) -> Integers:
        """Return the keys of corpus order. In a shuffled shard they depend only on the sentence."""
        if shard not in self.scope.shuffled_shards:
            return matches.start_keys + (self._bases[shard] << 16)
        hashes = self._lexicon.sentence_hashes[shard][shard.sentence_of[matches.firsts]]
        offsets = shard.starts[matches.firsts] + matches.start_trims
        return np.asarray(_SHUFFLED_KEY_BASE + (hashes.astype(np.int64) << 29) + offsets)

    def _compute_sample_keys(self, shard: TextShard, matches: Matches) -> Integers:
        return hash_integers(self._compute_order_keys(shard, matches), self._request.seed)
