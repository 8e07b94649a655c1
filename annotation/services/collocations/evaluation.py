"""Evaluate a word's dictionary entries: corpus coverage and accuracy on training gold."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.models import Member
from annotation.services.collocations.matching import CollocationMatcher, load_training_gold
from annotation.stats.collocations import measure_collocations
from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.decision_list import DecisionRule, explain_precedence, sort_rules
from annotation.stats.entries import Collocation
from annotation.stats.patterns import CollocationMatches, match_collocations, sort_unique
from annotation.text import model as text


@cache_per_corpus(8)
def _match_in_corpus(
    corpus: Corpus, word: text.Word, collocations: tuple[Collocation, ...]
) -> CollocationMatches:
    return match_collocations(get_contexts(corpus, word), collocations)


@cache_per_corpus(4096)
def _compute_coverage(
    corpus: Corpus, word: text.Word, collocations: tuple[Collocation, ...]
) -> tuple[int, int]:
    rows = _match_in_corpus(corpus, word, collocations).rows
    return len(sort_unique(rows)), get_contexts(corpus, word).size


class DictionarySummary(NamedTuple):
    """Coverage and accuracy counts of one word's entries. Sent as JSON under these field names."""

    entries: int
    covered: int
    occurrences: int
    decided: int
    open: int
    """The number of open instances, of which `decided` are matched by an entry."""
    right: int
    wrong: int
    """With `right`: training instances, scored by their highest-priority entry."""
    contradicted: int

    @property
    def coverage(self) -> float:
        return self.covered / (self.occurrences or 1)


class OverlappingRule(NamedTuple):
    """A rule that matches some of a collocation's occurrences. Sent as JSON by field name."""

    rule: DecisionRule
    shared: int
    """The number of corpus occurrences that both match."""
    instances: int
    wins: bool
    why: str


class DictionaryEvaluator:
    """Evaluates the decision list of the word of one `CollocationMatcher`."""

    def __init__(self, member: Member | None, matcher: CollocationMatcher) -> None:
        """Use the training gold that `member` may see, or all of it if `member` is None."""
        self._member, self._matcher = member, matcher
        self._corpus_and_word = matcher.corpus, matcher.word.to_text_model()
        self._collocations = tuple(rule.collocation for rule in matcher.rules)

    @cached_property
    def _rule_results(self) -> list[list[tuple[DecisionRule, bool]]]:
        """For each matched training instance: its rules, each with whether it is correct."""
        if not self._collocations:
            return []
        gold = load_training_gold(self._member, self._matcher.word)
        sense_ids = dict(self._matcher.word.senses.values_list("source_id", "pk"))
        return [
            [(rule, sense_ids[rule.sense] in gold[pk].senses) for rule in rules]
            for pk, rules in (self._matcher.rules_by_instance.items() if gold else ())
            if pk in gold
        ]

    @cached_property
    def hit_counts(self) -> Counter[tuple[Collocation, bool]]:
        """Each entry's hits (True) and misses (False), regardless of its priority."""
        return Counter(
            (rule.collocation, is_hit) for results in self._rule_results for rule, is_hit in results
        )

    @property
    def contradicted_collocations(self) -> set[Collocation]:
        return {collocation for collocation, is_hit in self.hit_counts if not is_hit}

    def build_summary(self) -> DictionarySummary:
        is_open = self._matcher.is_open
        correct_count = sum(results[0][1] for results in self._rule_results)
        return DictionarySummary(
            len(self._collocations),
            *_compute_coverage(*self._corpus_and_word, self._collocations),
            decided=int((is_open & self._matcher.is_decided).sum()),
            open=int(is_open.sum()),
            right=correct_count,
            wrong=len(self._rule_results) - correct_count,
            contradicted=len(self.contradicted_collocations),
        )

    def find_overlapping_rules(self, collocation: Collocation) -> list[OverlappingRule]:
        """Return the rules that share matches with `collocation`, largest overlap first."""
        rules = self._matcher.rules
        if not rules:
            return []
        instance_contexts = self._matcher.instances.contexts
        corpus_matches = _match_in_corpus(*self._corpus_and_word, self._collocations)
        corpus_overlaps = _count_overlaps(
            corpus_matches,
            match_collocations(get_contexts(*self._corpus_and_word), [collocation]),
            len(rules),
        )
        instance_overlaps = _count_overlaps(
            self._matcher.rule_matches,
            match_collocations(instance_contexts, [collocation]),
            len(rules),
        )
        candidate_rule = DecisionRule.from_collocation(
            collocation,
            "",
            measure_collocations(*self._corpus_and_word, [collocation]).get(collocation),
        )
        overlapping_rules = []
        for rule, corpus_count, instance_count in zip(
            rules, corpus_overlaps, instance_overlaps, strict=True
        ):
            if (corpus_count or instance_count) and rule.collocation != collocation:
                winner, loser = sort_rules([candidate_rule, rule])
                reason = explain_precedence(winner, loser)
                overlapping_rules.append(
                    OverlappingRule(rule, corpus_count, instance_count, winner is rule, reason)
                )
        return sorted(overlapping_rules, key=lambda overlap: (-overlap.shared, -overlap.instances))


def _count_overlaps(
    entry_matches: CollocationMatches, candidate_matches: CollocationMatches, rule_count: int
) -> list[int]:
    overlapping = entry_matches.collocations[np.isin(entry_matches.rows, candidate_matches.rows)]
    return list(np.bincount(overlapping, minlength=rule_count).tolist())
