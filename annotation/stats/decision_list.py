"""The precedence of dictionary entries that match the same occurrence."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.stats.collocations import Candidate
from annotation.stats.entries import ADJACENT, PHRASE, WINDOWS, Collocation
from annotation.stats.patterns import CollocationMatches


class DecisionRule(NamedTuple):
    """A dictionary entry with the PMI that ranks it."""

    collocate: str
    side: str
    sense: str
    pmi: float | None
    """None for a curated entry that does not occur in the corpus."""
    pattern: str = ADJACENT

    @classmethod
    def from_collocation(
        cls, collocation: Collocation, sense: str, candidate: Candidate | None
    ) -> DecisionRule:
        collocate, side, pattern = collocation
        return cls(collocate, side, sense, candidate.pmi if candidate else None, pattern)

    @property
    def collocation(self) -> Collocation:
        return Collocation(self.collocate, self.side, self.pattern)


def _get_precedence(rule: DecisionRule) -> tuple[int, bool, float, str, str, str]:
    """Return the sort key of `rule`: longer phrases first, windows last, then by PMI.

    The paper ranks only adjacent pairs, by PMI. More specific patterns precede them.
    """
    phrase_length = sum(map(len, rule.collocation.split_phrase())) if rule.pattern == PHRASE else 0
    pmi = -math.inf if rule.pmi is None else rule.pmi
    return -phrase_length, rule.pattern in WINDOWS, -pmi, rule.side, rule.collocate, rule.pattern


def explain_precedence(winner: DecisionRule, loser: DecisionRule) -> str:
    """Return a message that explains why `winner` precedes `loser`."""
    winner_key, loser_key = _get_precedence(winner), _get_precedence(loser)
    if winner_key[0] != loser_key[0]:
        return _("the longer phrase wins") if loser_key[0] else _("a fixed phrase wins over a pair")
    if winner_key[1] != loser_key[1]:
        return _("a close pair wins over a window")
    if loser.pmi is None and winner.pmi is not None:
        return _("an entry that the corpus holds wins over one that it lacks")
    if winner_key[2] != loser_key[2]:
        return _(
            "the higher PMI wins: {pmi:.2f} against {other_pmi:.2f}",
            pmi=winner.pmi,
            other_pmi=loser.pmi,
        )
    return _("their PMI is equal, so side and spelling decide")


def sort_rules(rules: Iterable[DecisionRule]) -> list[DecisionRule]:
    return sorted(rules, key=_get_precedence)


def group_rules_by_row(
    matches: CollocationMatches, rules: Sequence[DecisionRule]
) -> dict[int, list[DecisionRule]]:
    """Map each occurrence's row to its matching `rules`. After `sort_rules`, the first decides."""
    rows, positions = matches
    rules_by_row: dict[int, list[DecisionRule]] = {}
    for row, position in zip(rows.tolist(), positions.tolist(), strict=True):
        rules_by_row.setdefault(row, []).append(rules[position])
    return rules_by_row
