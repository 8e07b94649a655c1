"""Traverse a sense hierarchy, given as a mapping from each sense to its parent."""

import re
from collections import defaultdict
from collections.abc import Mapping

from annotation.core.i18n import make_message as _

MAX_DEPTH = 10
"""The most ancestors that a sense may have."""
_CILIN_CODE = re.compile(r"([A-L][a-z])\d\d[A-Z]\d\d[=#@]?")


def find_coarse_id(sense_id: str, sense_map: Mapping[str, str]) -> str:
    """Return `sense_map[sense_id]`, else the class of a CiLin code, else `sense_id`."""
    if sense_id in sense_map:
        return sense_map[sense_id]
    return match[1] if (match := _CILIN_CODE.fullmatch(sense_id)) else sense_id


def format_cycle_error(sense_id: str) -> str:
    return _(
        'the parents of "{sense}" form a cycle, or are nested over {n} levels deep.',
        sense=sense_id,
        n=MAX_DEPTH,
    )


def list_ancestors[T](parents: Mapping[T, T | None], sense: T) -> list[T]:
    """Return the ancestors of `sense`, nearest first.

    In a cycle, `sense` is one of them. The list ends after `MAX_DEPTH` + 1 items.
    """
    ancestors: dict[T, None] = {}
    parent = parents.get(sense)
    while parent and parent not in ancestors and len(ancestors) <= MAX_DEPTH:
        ancestors[parent] = None
        parent = parents.get(parent)
    return list(ancestors)


def list_depth_first[T](parents: Mapping[T, T | None]) -> list[tuple[T, int]]:
    """Return (sense, depth) for each key of `parents`, with subsenses directly after their parent.

    Siblings keep the order of `parents`. A sense whose parent is no key has depth 0.
    """
    children: dict[T | None, list[T]] = defaultdict(list)
    for sense, parent in parents.items():
        children[parent if parent in parents else None].append(sense)
    depths: dict[T, int] = {}
    # The second group reaches the senses of a cycle, which have no root.
    stack = [(sense, 0) for sense in reversed([*children[None], *parents])]
    while stack:
        sense, depth = stack.pop()
        if sense not in depths:
            depths[sense] = depth
            stack += [(child, depth + 1) for child in reversed(children[sense])]
    return list(depths.items())
