"""Three-way merging of a headword entry, field by field, so that no edit is overwritten unseen."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.i18n import prefix_message
from annotation.text.dictionary import STATUSES, Example, HeadwordEntry, Translation

_FIELD_TITLES = {
    "reading": _("Reading"),
    "reading_is_drafted": _("Model-labelled reading"),
    "variants": _("Variants"),
    "pos_label": _("Part of speech"),
    "status": _("Status"),
    "assignee_id": _("Assignee"),
    "examples": _("Examples"),
    "order": _("Order of the senses"),
    "definition": _("Definition"),
    "labels": _("Usage labels"),
    "translations": _("Translations"),
    "synonyms": _("Synonyms"),
    "inventory_examples": _("Examples for annotators"),
    "parent": _("Subsense of"),
    "sense": _("Sense"),
    "written_form": _("Written form"),
    "note": _("Note"),
    "model_labelled": _("Model-labelled"),
}
_ENTRY_FIELDS = "reading reading_is_drafted variants pos_label status assignee_id examples"
_SENSE_FIELDS = "definition reading labels translations synonyms inventory_examples examples"
_COLLOCATION_FIELDS = "written_form note translations examples model_labelled"

type Owner = str | tuple[str, str, str] | None
"""A sense's id, a collocation's key, or None for the entry itself."""


class FieldPath(NamedTuple):
    owner: Owner
    name: str


type FieldValues = dict[FieldPath, Any]

ORDER = FieldPath(None, "order")


class Conflict(NamedTuple):
    """A field that another person changed to a different value. The values are for display."""

    key: str
    """Identifies the field and their value, so that a further change is a new conflict."""
    title: str
    mine: str
    theirs: str


def flatten_entry(entry: HeadwordEntry) -> FieldValues:
    """Return the editable fields of `entry`. A parent precedes its subsenses."""
    values = _read_fields(None, entry, _ENTRY_FIELDS)
    values[ORDER] = [sense.id for sense in entry.list_senses()]
    for __, sense, parent in entry.iter_senses():
        values |= _read_fields(sense.id, sense, _SENSE_FIELDS)
        values[FieldPath(sense.id, "parent")] = parent and parent.id
    for sense, collocation in entry.iter_collocations():
        values |= _read_fields(collocation.key, collocation, _COLLOCATION_FIELDS)
        values[FieldPath(collocation.key, "sense")] = sense.id
    return values


class EntryMerge:
    """The changes from `base` to `edited`, rebased on `current`.

    `resolutions` maps the key of a conflict to whether the edited value wins.
    """

    def __init__(
        self,
        base: HeadwordEntry,
        edited: HeadwordEntry,
        current: HeadwordEntry,
        resolutions: Mapping[str, bool],
        member_names: Mapping[int, str],
    ) -> None:
        self.changes: FieldValues = {}
        self.conflicts: list[Conflict] = []
        self.current = flatten_entry(current)
        self._member_names = member_names
        self._titles: dict[Owner, str] = {}
        for entry in (base, current, edited):
            for number, sense, __ in entry.iter_senses():
                self._titles[sense.id] = _("Sense {number}", number=number)
                self._titles |= {
                    item.key: item.written_form or item.collocate for item in sense.collocations
                }
        old, new = flatten_entry(base), flatten_entry(edited)
        new |= {path: None for path in old if path.name == "sense" and path not in new}
        for path, mine in new.items():
            self._merge_field(path, old.get(path), mine, resolutions)

    def describe_changes(self) -> list[tuple[str, str, str]]:
        """Return the title, the old value and the new value of each change, for the history."""
        rows = (
            (self._format_title(path), *(self._format_value(path, value) for value in values))
            for path, new in self.changes.items()
            for values in [(self.current.get(path), new)]
        )
        return [(title, old, new) for title, old, new in rows if old != new]

    def _merge_field(
        self, path: FieldPath, base: Any, mine: Any, resolutions: Mapping[str, bool]
    ) -> None:
        theirs = self.current.get(path)
        if mine in (base, theirs) or not (mine or base or theirs):
            return
        if path == ORDER:
            mine, base, theirs = _merge_orders(base, mine, self.current[ORDER])
        elif path.name == "examples" and base is not None and theirs is not None:
            additions = _list_added_examples(base, theirs)
            if [example for example in theirs if example not in additions] == base:
                mine, base = mine + _list_added_examples(mine, additions), theirs
        if theirs != base and (theirs or base or path not in self.current):
            mine_text, their_text = self._format_value(path, mine), self._format_value(path, theirs)
            key = compute_digest(path, theirs)
            if key not in resolutions:
                their_text = their_text if path in self.current else _("(removed)")
                self.conflicts.append(
                    Conflict(key, self._format_title(path), mine_text, their_text)
                )
            if not resolutions.get(key):
                return
        self.changes[path] = mine

    def _format_title(self, path: FieldPath) -> str:
        title = _FIELD_TITLES[path.name]
        return prefix_message(self._titles[path.owner], title) if path.owner else title

    def _format_value(self, path: FieldPath, value: Any) -> str:
        match value:
            case None:
                return ""
            case bool():
                return _("yes") if value else ""
            case int():
                return self._member_names.get(value, "")
            case list():
                return " | ".join(self._format_value(path, item) for item in value)
            case Translation():
                return f"{value.language}: {value.text}"
            case Example():
                return _format_example(value)
            case _ if path.name in ("sense", "parent", "order"):
                return self._titles.get(value, value)
        return STATUSES.get(value, value) if path.name == "status" else str(value)


def _read_fields(owner: Owner, part: object, names: str) -> FieldValues:
    return {FieldPath(owner, name): getattr(part, name) for name in names.split()}


def _list_added_examples(before: list[Example], after: list[Example]) -> list[Example]:
    texts = {example.text for example in before}
    return [example for example in after if example.text not in texts]


def _merge_orders(
    base: list[str], mine: list[str], theirs: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Return the merged order of the sense ids, and two lists that differ in a conflict."""
    shared_ids = set(base) & set(theirs)
    base_order, my_order, their_order = (
        [sense_id for sense_id in order if sense_id in shared_ids] for order in (base, mine, theirs)
    )
    first, second = (theirs, mine) if my_order == base_order else (mine, theirs)
    merged = list(first)
    for index, sense_id in enumerate(second):
        if sense_id not in merged:
            merged.insert(merged.index(second[index - 1]) + 1 if index else 0, sense_id)
    is_compatible = my_order in (base_order, their_order)
    return merged, their_order if is_compatible else base_order, their_order


def _format_example(example: Example) -> str:
    text = "".join(
        f"[{text}]" if is_marked else text for text, is_marked in example.iter_segments()
    )
    parts = (text + "†" * example.model_labelled, *(item.text for item in example.translations))
    return " — ".join(filter(None, (*parts, example.source)))
