"""Arrange a word's senses for display: by class, with subsenses under their parents."""

from collections.abc import Iterable
from typing import NamedTuple

from annotation.models import Sense
from annotation.text.sense_tree import list_depth_first


class SenseGroup(NamedTuple):
    name: str
    """The broadest class of its main senses, or ""."""
    senses: list[tuple[Sense, int]]
    """Each sense with its depth, which is 0 for a main sense."""


def group_senses(senses: Iterable[Sense]) -> list[SenseGroup]:
    """Group one word's `senses`, keeping their order within and between the groups."""
    senses_by_id = {sense.pk: sense for sense in senses}
    groups: dict[str, SenseGroup] = {}
    name = ""
    for pk, depth in list_depth_first({pk: sense.parent_id for pk, sense in senses_by_id.items()}):
        sense = senses_by_id[pk]
        if not depth:
            name = sense.classes[0] if sense.classes else ""
        groups.setdefault(name, SenseGroup(name, [])).senses.append((sense, depth))
    return list(groups.values())
