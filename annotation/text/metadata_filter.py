"""Select documents by their metadata, with conditions of the form KEY=VALUE."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.dates import normalise_date
from annotation.text.metadata import Metadata, normalise_field_name, sort_field_names

_CONDITION = re.compile(r"([^=!]+)(!?)=(.*)", re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class FieldFilter:
    """The conditions on one field: it matches any of `included`, and none of `excluded`."""

    name: str
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    def accepts_value(self, value: str | None) -> bool:
        """Return whether the field's `value` passes. None, a missing value, equals ""."""

        def matches_pattern(pattern: str) -> bool:
            return _match_value(self.name, pattern, value or "")

        is_included = not self.included or any(map(matches_pattern, self.included))
        return is_included and not any(map(matches_pattern, self.excluded))


MetadataFilter = tuple[FieldFilter, ...]
"""A document passes if all of these accept it."""


def parse_metadata_filter(conditions: Iterable[str]) -> MetadataFilter:
    """Parse `conditions`, each KEY=VALUE or KEY!=VALUE. Blank ones are ignored.

    A value is literal, has the wildcard `*`, or is a range LOW..HIGH with optional, inclusive
    bounds. A date also matches its year and its month.
    """
    patterns: dict[str, tuple[list[str], list[str]]] = {}
    for condition in filter(str.strip, conditions):
        match = _CONDITION.fullmatch(condition.strip())
        if not match or not (name := normalise_field_name(match[1])):
            raise Refusal(
                _(
                    'The filter "{condition}" is not of the form KEY=VALUE, such as date=1998-01.',
                    condition=condition,
                )
            )
        patterns.setdefault(name, ([], []))[bool(match[2])].append(match[3].strip())
    return tuple(
        FieldFilter(name, tuple(included), tuple(excluded))
        for name, (included, excluded) in patterns.items()
    )


def accepts_metadata(metadata_filter: MetadataFilter, metadata: Metadata) -> bool:
    """Return whether a document with `metadata` passes `metadata_filter`."""
    return all(field.accepts_value(metadata.get(field.name)) for field in metadata_filter)


def check_field_names(names: Iterable[str], known_names: Collection[str]) -> None:
    """Raise `Refusal` for the first of `names` that is not in `known_names`."""
    for name in names:
        if name in known_names:
            continue
        if not known_names:
            raise Refusal(_('No document has the field "{name}", or any other.', name=name))
        raise Refusal(
            _(
                'No document has the field "{name}". The fields are: {names}.',
                name=name,
                names=format_list(sort_field_names(known_names)),
            )
        )


def compare_values(name: str, value: str, bound: str) -> int:
    """Return -1, 0 or 1 as `value`, of the field `name`, is below, at or above `bound`.

    Numbers compare as numbers, and a date at the precision of `bound`.
    """
    if name == "date":
        bound = normalise_date(bound) or bound
        if value.startswith(f"{bound}-"):
            return 0
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return (float(value) > float(bound)) - (float(value) < float(bound))
    return (value > bound) - (value < bound)


def _match_value(name: str, pattern: str, value: str) -> bool:
    if value == pattern or not value:
        return value == pattern
    if "*" in pattern:
        return fnmatchcase(value, re.sub(r"[?\[]", r"[\g<0>]", pattern))
    low, separator, high = pattern.partition("..")
    if separator:
        return (not low or compare_values(name, value, low.strip()) >= 0) and (
            not high or compare_values(name, value, high.strip()) <= 0
        )
    return name == "date" and compare_values(name, value, pattern) == 0
