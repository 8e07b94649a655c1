"""Run users' regular expressions under a timeout.

The `regex` library has the syntax of PCRE, which CWB uses: back-references and Unicode classes.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.search.syntax import Comparison
from annotation.stats.search.timeout import SearchTimeoutError, Timeout

if TYPE_CHECKING:
    import regex

# Compiling has no timeout, and expands counted repetitions, which may be nested.
_MAX_EXPANSION = 10_000
_REPETITION_COUNT = re.compile(r"\{([0-9]+)")
# Recursion can exhaust the memory within the timeout, and the flag x would hide counts.
_UNSUPPORTED_GROUP = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?![:=!>]|<[=!]|i[:)])")
_METACHARACTER = re.compile(r"[.^$*+?{}\[\]\\|()]")
_ESCAPED_SYMBOL = re.compile(r"\\(\W)")
_BATCH_SIZE = 64
_GIL_TIMEOUT_SECONDS, _STRING_TIMEOUT_SECONDS = 0.002, 0.5
_SECONDS_PER_STRING = 5e-6


class ExpressionError(Refusal):
    """An invalid regular expression. `offset` is the index of the offending character."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


@lru_cache(maxsize=256)
def compile_expression(expression: str, ignore_case: bool = False) -> regex.Pattern[str]:
    """Compile `expression`, or raise `ExpressionError`."""
    import regex

    if group := _UNSUPPORTED_GROUP.search(expression):
        cause = _("Regular expressions do not support this kind of group.")
        raise ExpressionError(group.end() - 2, cause)
    counts = (int(digits) or 1 for digits in _REPETITION_COUNT.findall(expression))
    if math.prod(counts) > _MAX_EXPANSION or expression.count("(") > 100:
        raise ExpressionError(0, _("This regular expression has too many repetitions or groups."))
    try:
        return regex.compile(expression, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, OverflowError, ValueError) as error:
        cause = _("Invalid regular expression: {cause}.", cause=getattr(error, "msg", error))
        raise ExpressionError(getattr(error, "pos", 0) or 0, cause) from None


def list_literals(comparison: Comparison) -> list[str] | None:
    """Return the values of `comparison` if it is a literal or a choice of literals, else None."""
    if comparison.operator == "==":
        return [comparison.value]
    value = comparison.value
    if _METACHARACTER.search(_ESCAPED_SYMBOL.sub("", value).replace("|", "")) or r"\|" in value:
        return None
    return [_ESCAPED_SYMBOL.sub(r"\1", choice) for choice in value.split("|")]


def list_required_substrings(comparison: Comparison) -> list[str]:
    """Return strings of which every match of `comparison` contains one. "" is in any string."""
    if (literals := list_literals(comparison)) is not None:
        return literals
    if re.search(r"[()\[\]{}\\]", comparison.value):
        return [""]
    choices = comparison.value.split("|")
    return [max(re.split(r".[*?]+|[.+*?^$]", choice), key=len) for choice in choices]


def match_strings(comparison: Comparison, strings: Sequence[str], timeout: Timeout) -> list[bool]:
    """Return whether the expression of `comparison` matches each of `strings` entirely."""
    expression = comparison.value if comparison.operator == "=" else re.escape(comparison.value)
    pattern = compile_expression(expression, comparison.ignore_case)
    # Releasing the GIL for every string would wait for other threads each time. A slow string is
    # therefore tried again, with the GIL released.
    match_quickly = partial(pattern.fullmatch, concurrent=False, timeout=_GIL_TIMEOUT_SECONDS)
    results: list[bool] = []
    while len(results) < len(strings):
        timeout.extend_deadline(_BATCH_SIZE * _SECONDS_PER_STRING)
        timeout.check_deadline()
        batch = strings[len(results) : len(results) + _BATCH_SIZE]
        try:
            results += list(map(bool, map(match_quickly, batch)))
        except TimeoutError:
            results += [_match_slowly(pattern, string, timeout) for string in batch]
    return results


def _match_slowly(pattern: regex.Pattern[str], string: str, timeout: Timeout) -> bool:
    timeout.check_deadline()
    try:
        return bool(pattern.fullmatch(string, concurrent=True, timeout=_STRING_TIMEOUT_SECONDS))
    except TimeoutError:
        raise SearchTimeoutError from None
