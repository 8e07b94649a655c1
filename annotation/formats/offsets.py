"""Convert other tools' character offsets to code points."""

import re
from bisect import bisect_left
from collections.abc import Callable

type OffsetConverter = Callable[[int], int]

_ASTRAL_OR_CRLF = re.compile("[\U00010000-\U0010ffff]|\r\n")


def make_offset_converters(text: str) -> dict[str, OffsetConverter]:
    """Return a converter for each way of counting that differs in `text`, code points first.

    A browser counts an emoji or a rare Chinese character as two UTF-16 units, and CR LF as one
    character. Either may reach an export, depending on the tool and its version.
    """
    matches = list(_ASTRAL_OR_CRLF.finditer(text))
    lengths = {len(match[0]) for match in matches}
    conventions = {"utf-16": {1}, "lf": {2}, "utf-16 lf": {1, 2}}
    return {"code points": int} | {
        name: _make_converter([match for match in matches if len(match[0]) in affected])
        for name, affected in conventions.items()
        if affected <= lengths
    }


def _make_converter(matches: list[re.Match[str]]) -> OffsetConverter:
    """Return a converter in which each of `matches` counts as 2 if it is 1 long, and as 1 if 2."""
    starts, shifts = [], [0]
    for match in matches:
        starts.append(match.start() - shifts[-1])
        shifts.append(shifts[-1] + (1 if len(match[0]) == 2 else -1))
    return lambda offset: offset + shifts[bisect_left(starts, offset)]


def trim_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Return `start` and `end` without the whitespace at either end of their span of `text`."""
    span_text = text[start:end]
    return end - len(span_text.lstrip()), start + len(span_text.rstrip())
