"""Match the synsets of one wordnet to those of another, by interlingual index or by offset."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

_OFFSET_ID = re.compile(r"(?:.*-)?(\d{8})-([nvasr])")
_MAX_SHIFT = 1000
_CONFIRMING_OFFSETS = 6
"""About one number in 200 is an offset, so this many do not match under one shift by chance."""


class SynsetDescription(NamedTuple):
    """What a wordnet in another language says about one synset."""

    id: str
    ili: str
    """Its id in the Collaborative Interlingual Index, or ""."""
    gloss: str
    related_ids: tuple[str, ...]


def match_synsets(
    ids: Collection[str], descriptions: Iterable[SynsetDescription]
) -> dict[str, SynsetDescription]:
    """Return the description of each of `ids` that is a known synset id, index or offset."""
    by_id = {
        key: description
        for description in descriptions
        for key in (description.id, description.ili)
        if key
    }
    described, requested = _group_by_offset(by_id), _group_by_offset(ids)
    matches: dict[str, SynsetDescription] = {}
    for letter, ids_by_offset in requested.items():
        for offset, other in _align_offsets(sorted(ids_by_offset), described[letter]).items():
            matches |= dict.fromkeys(ids_by_offset[offset], by_id[described[letter][other][0]])
    return matches | {key: by_id[key] for key in ids if key in by_id and not key[0].isdecimal()}


def _group_by_offset(ids: Iterable[str]) -> dict[str, dict[int, list[str]]]:
    groups: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for match in filter(None, map(_OFFSET_ID.fullmatch, ids)):
        groups[match[2].replace("s", "a")].setdefault(int(match[1]), []).append(match[0])
    return groups


def _align_offsets(offsets: list[int], others: Mapping[int, object]) -> dict[int, int]:
    """Map the ascending `offsets` of one data file to `others`, those of another build of it.

    An offset is a byte position, so a corrected line shifts all later ones, as in Debian's WordNet
    3.0. If most offsets have no match, `others` are from another version, and none is mapped.
    """
    sorted_others, aligned, shift = sorted(others), {}, 0
    for index, offset in enumerate(offsets):
        following = offsets[index : index + _CONFIRMING_OFFSETS]
        if len(following) == _CONFIRMING_OFFSETS and not _all_match(following, shift, others):
            first, stop = (
                bisect_left(sorted_others, offset + shift + limit)
                for limit in (-_MAX_SHIFT, _MAX_SHIFT)
            )
            shifts = (other - offset for other in sorted_others[first:stop])
            shift = next((new for new in shifts if _all_match(following, new, others)), shift)
        if offset + shift in others:
            aligned[offset] = offset + shift
    return aligned if 2 * len(aligned) >= len(offsets) else {}


def _all_match(offsets: list[int], shift: int, others: Mapping[int, object]) -> bool:
    return all(offset + shift in others for offset in offsets)
