"""Reader of Sogou Labs' collocation counts. A line has `word-word`, whitespace and a count."""

import re
from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.records import PairCounts
from annotation.formats.source import Source

_PAIR = re.compile(r'"?(\S[^\s-]{0,99})-(\S{1,100}?)"?(?:\s+|[,;])"?(\d{1,15})(?:\.0)?"?')
_FREQUENCY = re.compile(r"\S+\t\d+(?:\t[A-Z,]+)?")


def can_read(source: Source) -> bool:
    lines = source.get_first_lines()
    count_lines = [line for line in lines if _PAIR.fullmatch(line) or _FREQUENCY.fullmatch(line)]
    return len(count_lines) > len(lines) / 2 or (len(count_lines) > 1 and lines[-1] in count_lines)


def read_pair_counts(source: Source) -> Iterator[PairCounts]:
    pairs = PairCounts([], [], [])
    for line_number, line in source.iter_lines():
        if match := _PAIR.fullmatch(line):
            pairs.firsts.append(match[1])
            pairs.seconds.append(match[2])
            pairs.counts.append(int(match[3]))
        elif _FREQUENCY.fullmatch(line):
            raise source.make_error(
                line_number,
                _(
                    "this is the frequency of one word. Import Sogou's file of pairs: PMI takes "
                    "each word's total from the pairs themselves."
                ),
            )
        elif pairs.counts:
            raise source.make_error(
                line_number, _('expected a pair and its count, such as "工艺-供应 392".')
            )
    if pairs.counts:
        yield pairs
