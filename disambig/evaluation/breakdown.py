"""Group a run's words by part of speech, sense count and label count."""

import itertools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.core.i18n import make_message as _
from annotation.text.pos_names import POS_NAMES

WordScore = dict[str, Any]
"""A row of a run's `per_word`."""

# The lower bound of each bin, by `per_word` key.
_BIN_STARTS = {"senses": (1, 2, 3, 4, 6, 11), "labels": (0, 1, 2, 5, 20, 50, 100)}


class WordGroup(NamedTuple):
    """The words in one category (`name`) of one grouping criterion (`aspect`)."""

    key: str
    aspect: str
    name: str
    words: list[WordScore]

    @property
    def instance_count(self) -> int:
        return sum(word["instances"] for word in self.words)


def group_words(words: Sequence[WordScore], held_out: bool) -> list[WordGroup]:
    """Group `words` by part of speech, by sense count and by training label count."""
    by_pos = defaultdict(list)
    for word in words:
        by_pos[word["pos"].lower() or "any"].append(word)
    return [
        *(
            WordGroup(f"pos-{pos}", _("Part of speech"), _get_pos_name(pos), by_pos[pos])
            for pos in sorted(by_pos)
        ),
        *_group_into_bins(words, "senses", _("Senses")),
        # In cross-validation every gold label is also training data.
        *_group_into_bins(words, "labels", _("Training labels") if held_out else _("Gold labels")),
    ]


def _get_pos_name(pos: str) -> str:
    return _("any") if pos == "any" else POS_NAMES.get(pos.upper(), pos)


def _group_into_bins(words: Sequence[WordScore], field: str, aspect: str) -> list[WordGroup]:
    starts, bins = _BIN_STARTS[field], defaultdict(list)
    for word in words:
        bins[bisect_right(starts, word[field]) - 1].append(word)
    names = [
        *(
            str(start) if stop == start + 1 else f"{start}–{stop - 1}"
            for start, stop in itertools.pairwise(starts)
        ),
        _("{least} or more", least=starts[-1]),
    ]
    return [
        WordGroup(f"{field}-{starts[index]}", aspect, names[index], bins[index])
        for index in sorted(bins)
    ]
