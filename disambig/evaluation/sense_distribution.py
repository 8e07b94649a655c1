"""The shares of a word's senses in groups of documents, with confidence intervals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any, NamedTuple

from annotation.core.i18n import make_message as _
from annotation.stats.search.document_groupings import get_field_name, get_group_value
from annotation.stats.search.request import DATE_GROUPINGS, FIELD_PREFIX
from annotation.text.metadata_filter import check_field_names

MAX_GROUP_COUNT = 40
ALL_DOCUMENTS = "all"
"""The grouping that has one group."""

_Z_95 = 1.959964
_DATE_FIELD = f"{FIELD_PREFIX}date"


class Share(NamedTuple):
    """A sense's part of a group's answers, with its 95% interval."""

    weight: float
    share: float
    low: float
    high: float


@dataclass(slots=True)
class SenseGroup:
    """The answers in the documents that have `value`, which is "" if they have none."""

    value: str
    occurrence_count: int = 0
    answer_count: int = 0
    weights: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add_answer(self, senses: Sequence[str]) -> None:
        """Count one answer, divided equally among `senses`. An empty one is not counted."""
        self.answer_count += bool(senses)
        for sense in senses:
            self.weights[sense] += 1 / len(senses)

    def compute_share(self, sense: str) -> Share | None:
        """Return the share of `sense`, or None if the group has no answer."""
        if not self.answer_count:
            return None
        weight = self.weights.get(sense, 0)
        share = min(1, weight / self.answer_count)
        return Share(weight, share, *compute_wilson_interval(share, self.answer_count))


@dataclass(slots=True)
class SenseDistribution:
    grouping: str
    groups: list[SenseGroup]
    group_count: int
    """With the groups beyond `MAX_GROUP_COUNT`, which are left out."""
    field_names: list[str]

    @property
    def is_chronological(self) -> bool:
        return is_chronological(self.grouping)

    def to_json(self, senses: Sequence[str]) -> dict[str, Any]:
        groups = [
            {
                "value": group.value,
                "occurrences": group.occurrence_count,
                "answers": group.answer_count,
                "senses": [
                    {"sense": sense, "count": share.weight}
                    | {"share": share.share, "low": share.low, "high": share.high}
                    for sense in senses
                    if (share := group.compute_share(sense))
                ],
            }
            for group in self.groups
        ]
        return {"by": self.grouping, "group_count": self.group_count, "groups": groups}


def compute_wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of `share` among `count` trials."""
    correction = _Z_95**2 / count
    centre = (share + correction / 2) / (1 + correction)
    margin = _Z_95 * sqrt((share * (1 - share) + correction / 4) / count) / (1 + correction)
    return max(0, min(share, centre - margin)), min(1, max(share, centre + margin))


def is_chronological(grouping: str) -> bool:
    return grouping in (*DATE_GROUPINGS, _DATE_FIELD)


def get_grouping_field(grouping: str) -> str:
    """Return the field of `grouping`. That of `ALL_DOCUMENTS` is "", which no document has."""
    return "" if grouping == ALL_DOCUMENTS else get_field_name(grouping)


def list_document_groupings(field_names: Sequence[str]) -> dict[str, str]:
    """Return the title of each grouping of documents that have `field_names`."""
    fields = {FIELD_PREFIX + name: _("Document: {name}", name=name) for name in field_names}
    return (
        (DATE_GROUPINGS if "date" in field_names else {}) | fields | {ALL_DOCUMENTS: _("Nothing")}
    )


def resolve_grouping(
    grouping: str, field_names: Sequence[str], count_groups: Callable[[str], Counter[str]]
) -> str:
    """Validate `grouping`, in which `doc.` is optional.

    If it is empty, return the first grouping with 2 to `MAX_GROUP_COUNT` values, dates first.
    """
    if not grouping.strip():
        names = sorted(set(field_names) - {"id", "title"}, key=lambda name: (name != "date", name))
        group_counts = (
            (candidate, len(count_groups(candidate).keys() - {""}))
            for candidate in list_document_groupings(names)
        )
        return next(
            (name for name, count in group_counts if 1 < count <= MAX_GROUP_COUNT), ALL_DOCUMENTS
        )
    if grouping not in (*DATE_GROUPINGS, ALL_DOCUMENTS):
        grouping = FIELD_PREFIX + get_field_name(grouping)
    if grouping != ALL_DOCUMENTS:
        check_field_names([get_field_name(grouping)], field_names)
    return grouping


def build_groups(grouping: str, occurrence_counts: Mapping[str, int]) -> list[SenseGroup]:
    """Return the `MAX_GROUP_COUNT` largest groups, without answers. Dates are in their order."""
    values = sorted(occurrence_counts, key=lambda value: (-occurrence_counts[value], value))
    values = values[:MAX_GROUP_COUNT]
    values.sort(key=lambda value: (not value, value if is_chronological(grouping) else ""))
    return [SenseGroup(value, occurrence_counts[value]) for value in values]


def distribute_answers(
    answers: Iterable[tuple[Mapping[str, str], Sequence[str]]],
    grouping: str,
    field_names: list[str],
) -> SenseDistribution:
    """Group `answers`, each the metadata of an instance's document and its senses."""
    answers = list(answers)

    def list_values(name: str) -> list[str]:
        field_name = get_grouping_field(name)
        return [get_group_value(name, metadata.get(field_name)) for metadata, __ in answers]

    grouping = resolve_grouping(grouping, field_names, lambda name: Counter(list_values(name)))
    counts = Counter(values := list_values(grouping))
    groups = {group.value: group for group in build_groups(grouping, counts)}
    for value, (__, senses) in zip(values, answers, strict=True):
        if value in groups:
            groups[value].add_answer(senses)
    return SenseDistribution(grouping, list(groups.values()), len(counts), field_names)
