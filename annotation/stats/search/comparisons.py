"""Resolve the comparisons of a query to sets of tokens, and evaluate conditions over them."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.search import syntax
from annotation.stats.search.documents import Mask
from annotation.stats.search.lexicon import get_lexicon
from annotation.stats.search.regular_expressions import (
    list_literals,
    list_required_substrings,
    match_strings,
)
from annotation.stats.search.start_sets import Vector
from annotation.stats.search.timeout import Timeout
from annotation.stats.search.token_sets import IndexedSet, ListedSet, TokenSet, ValueSet
from annotation.stats.shard import Integers, TextShard
from annotation.text.encoded_columns import EncodedColumn
from annotation.text.metadata_filter import compare_values
from annotation.text.tags import TAGS

SenseFinder = Callable[[syntax.Comparison, Timeout], Mapping[TextShard, Integers]]
"""Returns the positions of the tokens whose gold sense satisfies a comparison."""

_ORDER_RESULTS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


def evaluate_condition(
    condition: syntax.Condition, full_vector: Vector, test: Callable[[syntax.Comparison], Vector]
) -> Vector:
    """Combine the vectors that `test` returns for the comparisons of `condition`."""
    match condition:
        case syntax.Comparison():
            return test(condition)
        case syntax.Not(operand):
            return ~evaluate_condition(operand, full_vector, test)
        case syntax.And(()):
            return full_vector
    combine = operator.and_ if isinstance(condition, syntax.And) else operator.or_
    vectors = (evaluate_condition(item, full_vector, test) for item in condition.operands)
    return reduce(combine, vectors)


def match_field(comparison: syntax.Comparison, column: EncodedColumn, timeout: Timeout) -> Mask:
    """Return the mask of the documents whose value in `column` satisfies `comparison`."""
    values = [value or "" for value in column.values]
    if accepted_results := _ORDER_RESULTS.get(comparison.operator):
        results = [
            bool(value)
            and compare_values(comparison.name, value, comparison.value) in accepted_results
            for value in values
        ]
    else:
        results = match_strings(comparison, values, timeout)
    return np.asarray(np.array(results, bool).take(column.ids))


def resolve_comparison(
    corpus: Corpus, comparison: syntax.Comparison, find_senses: SenseFinder, timeout: Timeout
) -> Callable[[TextShard], TokenSet]:
    """Return a function that gives the tokens of a shard that satisfy `comparison`."""
    if comparison.name == "sense":
        positions, no_positions = find_senses(comparison, timeout), np.empty(0, np.int32)
        return lambda shard: ListedSet(positions.get(shard, no_positions), len(shard.lemmas))
    if comparison.name in ("pos", "tag"):
        return lambda shard: _find_tagged_tokens(shard, comparison, timeout)
    cache = _get_string_cache(corpus, comparison)
    if not cache:
        cache.append(_find_strings(corpus, comparison, timeout))
    columns = get_lexicon(corpus).columns[comparison.name]
    return lambda shard: IndexedSet(columns[shard], cache[0])


@cache_per_corpus(32)
def _get_string_cache(corpus: Corpus, comparison: syntax.Comparison) -> list[Integers]:
    """Return the list that holds the result of `_find_strings`, for the next page of a search."""
    return []


def _find_strings(corpus: Corpus, comparison: syntax.Comparison, timeout: Timeout) -> Integers:
    lexicon, literals = get_lexicon(corpus), list_literals(comparison) or []
    if comparison.name == "lemma":
        # Lemmas are stored in lower case and in Simplified Chinese.
        literals += [corpus.analyser.normalise_lemma(literal) for literal in literals]
    literal_ids = lexicon.get_ids(literals)
    if literals and not comparison.ignore_case:
        return literal_ids
    if all(substrings := list_required_substrings(comparison)):
        candidate_parts = []
        for substring in substrings:
            timeout.check_deadline()
            candidate_parts.append(lexicon.find_superstrings(substring))
        ids = np.unique(np.concatenate(candidate_parts))
        strings = [lexicon.strings[string_id] for string_id in ids.tolist()]
    else:
        ids, strings = np.arange(len(lexicon.strings)), lexicon.strings
    ids = ids[np.array(match_strings(comparison, strings, timeout), bool)]
    return np.union1d(ids, literal_ids) if len(literal_ids) else ids


def _find_tagged_tokens(
    shard: TextShard, comparison: syntax.Comparison, timeout: Timeout
) -> TokenSet:
    """`tag` is the fine tag that a corpus file brought, or else the same as `pos`."""

    def match_column(values: list[str], token_ids: Integers) -> ValueSet:
        ids = np.flatnonzero(match_strings(comparison, values, timeout))
        return ValueSet(token_ids, ids, len(values))

    fine_tags = shard.get_optional_column("xpos") if comparison.name == "tag" else None
    if fine_tags is None:
        return match_column(list(TAGS), shard.tags)
    values, token_ids = list(fine_tags.values), fine_tags.ids
    if None in values:
        is_missing = token_ids == values.index(None)
        token_ids = np.where(is_missing, shard.tags + np.int32(len(values)), token_ids)
        values = [value or "" for value in values] + list(TAGS)
    return match_column(values, token_ids)
