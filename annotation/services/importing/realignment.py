"""Move targets to a stored text that differs from their passage only in white space."""

import re
from bisect import bisect_left
from dataclasses import replace

from annotation.text.passage import Passage, Target

_NON_SPACE = re.compile(r"\S")


def realign_targets(passage: Passage, stored_text: str) -> list[Target] | None:
    """Return the targets of `passage` with offsets into `stored_text`.

    Returns None if the two texts differ in anything but white space.
    """
    if "".join(passage.text.split()) != "".join(stored_text.split()):
        return None
    old_offsets, new_offsets = (
        [match.start() for match in _NON_SPACE.finditer(text)]
        for text in (passage.text, stored_text)
    )
    return [
        replace(
            target,
            start=new_offsets[bisect_left(old_offsets, target.start)],
            end=new_offsets[bisect_left(old_offsets, target.end) - 1] + 1,
        )
        for target in passage.targets
    ]
