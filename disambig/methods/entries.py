"""Apply a dictionary of sense-tagged collocations as a decision list."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from annotation.stats.entries import Dictionary
from annotation.text.model import Instance, Word

if TYPE_CHECKING:
    from annotation.stats.collocations import Thresholds
    from annotation.stats.corpus import Corpus
    from annotation.stats.decision_list import DecisionRule


class DictionaryDecision(NamedTuple):
    """The first applicable rule that matches an instance, if any."""

    rule: DecisionRule | None = None
    withheld: bool = False
    """Whether a matching entry was excluded because its curator had seen this instance's gold."""


class DecisionList:
    """A dictionary's entries as ranked rules, built for each word on first use."""

    def __init__(
        self,
        dictionary: Dictionary,
        corpus: Corpus,
        thresholds: Thresholds | None,
        by_token: bool = False,
    ):
        """If `thresholds` is set, use only entries that occur in `corpus` and satisfy it.

        With `by_token`, an entry matches only the tokens that it was learned from.
        """
        self._by_token = by_token
        self._dictionary, self._corpus, self._thresholds = dictionary, corpus, thresholds
        self._rules: dict[Word, list[DecisionRule]] = {}

    def is_empty(self) -> bool:
        return not any(map(self._get_rules, self._dictionary))

    def match_instances(self, instances: Sequence[Instance]) -> list[DictionaryDecision]:
        """Return a decision for each of `instances`, in order."""
        by_word = defaultdict(list)
        for instance in instances:
            by_word[instance.word].append(instance)
        decisions: dict[Instance, DictionaryDecision] = {}
        for word, word_instances in by_word.items():
            if self._get_rules(word):
                decisions |= self._match_word_instances(word, word_instances)
        return [decisions.get(instance, DictionaryDecision()) for instance in instances]

    def _get_rules(self, word: Word) -> list[DecisionRule]:
        from annotation.stats.collocations import measure_collocations
        from annotation.stats.decision_list import DecisionRule, sort_rules

        if word not in self._rules and (entries := self._dictionary.get(word)):
            statistics = measure_collocations(
                self._corpus, word, [entry.collocation for entry in entries], self._by_token
            )
            if self._thresholds:
                passed = {
                    c.collocation for c in self._thresholds.filter_candidates(statistics.values())
                }
                entries = [entry for entry in entries if entry.collocation in passed]
            self._rules[word] = sort_rules(
                DecisionRule.from_collocation(e.collocation, e.sense, statistics.get(e.collocation))
                for e in entries
            )
        return self._rules.get(word, [])

    def _match_word_instances(
        self, word: Word, instances: list[Instance]
    ) -> dict[Instance, DictionaryDecision]:
        from annotation.stats.decision_list import group_rules_by_row
        from annotation.stats.instance_contexts import InstanceContexts, SentenceTexts
        from annotation.stats.patterns import match_collocations

        spans = [(instance.sentence.tokens, instance.start, instance.end) for instance in instances]
        texts = SentenceTexts(lambda: [instance.sentence.text for instance in instances])
        contexts = InstanceContexts.from_spans(self._corpus, word, spans, texts)
        matched = match_collocations(
            contexts, [rule.collocation for rule in self._rules[word]], self._by_token
        )
        seen_pairs = {
            (shuffle_key, e.collocation) for e in self._dictionary[word] for shuffle_key in e.seen
        }
        decisions = {}
        for row, rules in group_rules_by_row(matched, self._rules[word]).items():
            shuffle_key = instances[row].key.partition(":")[0]
            allowed = [rule for rule in rules if (shuffle_key, rule.collocation) not in seen_pairs]
            decisions[instances[row]] = DictionaryDecision(
                next(iter(allowed), None), allowed != rules
            )
        return decisions


def build_curated_decision_list(dictionary: Dictionary, corpus: Corpus) -> DecisionList:
    """Return a decision list of all entries in `dictionary`, without thresholds."""
    return DecisionList(dictionary, corpus, None)
