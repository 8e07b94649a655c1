"""Compile a token pattern to a position (Glushkov) automaton, which has no empty transitions."""

from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.search import syntax

MAX_MATCH_LENGTH = 500
"""In tokens. It bounds `*` and `+`."""
MAX_STATE_COUNT = 250


class _Fragment(NamedTuple):
    """The states that can match the first and the last token of a subpattern."""

    firsts: frozenset[int] = frozenset()
    lasts: frozenset[int] = frozenset()
    is_optional: bool = True


class Automaton:
    """Each state matches one token, by its item of `conditions`."""

    def __init__(self, pattern: syntax.Pattern) -> None:
        self.conditions: list[syntax.Condition] = []
        self.successors: list[set[int]] = []
        self.initial_states, self.final_states, is_optional = self._add_pattern(pattern)
        if is_optional:
            raise Refusal(_("Every token of the query is optional. Make one of them required."))

    def _add_pattern(self, pattern: syntax.Pattern) -> _Fragment:
        match pattern:
            case syntax.Token(condition):
                return self._add_state(condition)
            case syntax.Concatenation(parts):
                fragment = _Fragment()
                for part in parts:
                    fragment = self._join_fragments(fragment, self._add_pattern(part))
                return fragment
            case syntax.Alternation(parts):
                firsts, lasts, optional_flags = zip(*map(self._add_pattern, parts), strict=True)
                union = frozenset[int]().union
                return _Fragment(union(*firsts), union(*lasts), any(optional_flags))
            case syntax.Repetition():
                return self._add_repetition(pattern)

    def _add_state(self, condition: syntax.Condition) -> _Fragment:
        if len(self.conditions) == MAX_STATE_COUNT:
            raise Refusal(
                _(
                    "With its repetitions written out, the query has more than {limit} tokens.",
                    limit=MAX_STATE_COUNT,
                )
            )
        states = frozenset({len(self.conditions)})
        self.conditions.append(condition)
        self.successors.append(set())
        return _Fragment(states, states, is_optional=False)

    def _add_repetition(self, repetition: syntax.Repetition) -> _Fragment:
        """Write `x{1,3}` out as `x (x x?)?`, and `x{2,}` as `x x+`, from the last copy back."""
        min_count, max_count, fragment = repetition.min_count, repetition.max_count, _Fragment()
        for index in reversed(range(max(min_count, 1) if max_count is None else max_count)):
            copy = self._add_pattern(repetition.body)
            if not copy.firsts:
                break
            if max_count is None and not fragment.firsts:
                self._join_fragments(copy, copy)
            fragment = self._join_fragments(copy, fragment)
            if index >= min_count:
                fragment = fragment._replace(is_optional=True)
        return fragment

    def _join_fragments(self, left: _Fragment, right: _Fragment) -> _Fragment:
        for state in left.lasts:
            self.successors[state] |= right.firsts
        return _Fragment(
            left.firsts | right.firsts if left.is_optional else left.firsts,
            left.lasts | right.lasts if right.is_optional else right.lasts,
            left.is_optional and right.is_optional,
        )


def compute_length_range(pattern: syntax.Pattern) -> tuple[int, int]:
    """Return the minimum and the maximum number of tokens that `pattern` matches."""
    match pattern:
        case syntax.Token():
            return 1, 1
        case syntax.Repetition(body, min_count, max_count):
            low, high = compute_length_range(body)
            low, high = (
                low * min_count,
                high * (MAX_MATCH_LENGTH if max_count is None else max_count),
            )
        case syntax.Concatenation(parts):
            low, high = map(sum, zip(*map(compute_length_range, parts), strict=True))
        case syntax.Alternation(parts):
            lows, highs = zip(*map(compute_length_range, parts), strict=True)
            low, high = min(lows), max(highs)
    return low, min(high, MAX_MATCH_LENGTH)
