"""Parse the annotations of a Label Studio task, and choose the controls that hold senses."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from annotation.formats.rows import Row
from annotation.formats.spans import format_user_name

_SENSE_CONTROL = re.compile(r"sense|wsd|synset|meaning|义项|義項|词义|詞義|語義", re.IGNORECASE)
_AUXILIARY_CONTROL = re.compile(
    r"confiden|certain|sure|quality|difficult|comment|note|flag|^u?pos$|lemma", re.IGNORECASE
)
_MARKER = re.compile(
    r"(?:target|ambiguous)?[ _-]?(?:word|token)?|head(?:word)?|keyword|span"
    r"|目[标標][词詞]?|対象語?",
    re.IGNORECASE,
)
_VALUE_KINDS = ("labels", "choices", "taxonomy", "hypertextlabels", "paragraphlabels")


class Result(NamedTuple):
    """What one control of the labelling interface says about a region, or about the whole task."""

    control: str
    kind: str
    values: list[str]
    region: tuple[str, str] | None = None
    """Its start and end."""
    quoted_text: str | None = None


class Annotation(NamedTuple):
    """One person's results for one task."""

    annotator: str
    """Empty for ground truth."""
    order: tuple[str, str, int]
    """Sorts a later annotation last."""
    results: list[Result]


def parse_annotations(row: Row) -> list[Annotation]:
    """Return the annotations of `row`. Malformed ones raise a built-in exception."""
    if "annotations" not in row.cells:
        fields = {name.strip("()").lower(): cell for name, cell in row.cells.items()}
        order = _get_order(fields, "annotation_id")
        name = _get_annotator_name(fields.get("annotator"))
        return [Annotation(name, order, list(_iter_flat_results(row)))]
    annotations = []
    nested: Any = row.cells["annotations"]
    for annotation in nested:
        if not annotation.get("was_cancelled"):
            results = [
                result
                for item in annotation["result"]
                if (result := _parse_value(str(item.get("from_name", "")), item.get("value", {})))
            ]
            names = [_get_annotator_name(annotation.get("completed_by"))]
            names += [""] if annotation.get("ground_truth") else []
            annotations += [Annotation(n, _get_order(annotation, "id"), results) for n in names]
    return annotations


def _get_order(fields: Mapping[str, object], id_key: str) -> tuple[str, str, int]:
    # A spreadsheet may have reformatted the dates, and then they do not sort.
    updated_at, created_at = (
        value if re.match(r"\d{4}-\d\d-\d\d", value := str(fields.get(name))) else ""
        for name in ("updated_at", "created_at")
    )
    number = str(fields.get(id_key)).removesuffix(".0")
    return updated_at or created_at, created_at, int(number) if number.isdecimal() else 0


def _iter_flat_results(row: Row) -> Iterator[Result]:
    """Yield the results of a JSON-MIN or CSV row, in which a single choice is a bare string."""
    headings = {column: heading for heading, column in row.source.headings.items()}
    for column, cell in row.cells.items():
        control = headings.get(column) or column.strip("()")
        if isinstance(cell, str) and column != "text" and cell.startswith(('[{"', '["', '{"')):
            cell = json.loads(cell, parse_int=str, parse_float=str)
        for value in cell if isinstance(cell, list) else [cell]:
            if isinstance(value, dict) and (result := _parse_value(control, value)):
                yield result
            elif column == "sense" and value and isinstance(value, str):
                yield Result(control, "choices", [value])


def _parse_value(control: str, value: dict[str, Any]) -> Result | None:
    region = (str(value["start"]), str(value["end"])) if "start" in value else None
    if isinstance(typed_lines := value.get("text"), list):
        return Result(control, "text", _check_texts(typed_lines), region)
    if (kind := next((kind for kind in _VALUE_KINDS if kind in value), None)) is None:
        return None
    # A taxonomy's value is the path from its root to the choice.
    values = [path[-1] for path in value[kind]] if kind == "taxonomy" else value[kind]
    return Result(control, kind, _check_texts(values), region, value.get("text"))


def _check_texts(values: object) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError(values)
    return values


def _get_annotator_name(annotator: object) -> str:
    if isinstance(annotator, dict):
        annotator = annotator.get("email") or annotator.get("id")
    return format_user_name("Label Studio", str(annotator or ""))


def choose_sense_controls(results: Iterable[Result], mapped_name: str) -> set[str]:
    """Return the names of the controls that hold senses, given all the `results` of an export.

    These are `mapped_name`, else those that are named like a sense, else the choices for a region,
    else the regions' labels unless they only mark the target, else the choices for the task.
    """
    if mapped_name:
        return {mapped_name}
    named, region_choices, labels, task_choices = (set[str]() for __ in range(4))
    label_values: set[str] = set()
    for result in results:
        if result.kind == "labels":
            label_values.update(result.values)
        if _SENSE_CONTROL.search(result.control) and not _AUXILIARY_CONTROL.search(result.control):
            named.add(result.control)
        elif result.kind == "labels":
            labels.add(result.control)
        elif result.kind != "text" and not _AUXILIARY_CONTROL.search(result.control):
            (region_choices if result.region else task_choices).add(result.control)
    if len(label_values) == 1 and _MARKER.fullmatch(label_values.pop()):
        labels.clear()
    return named or region_choices or labels or task_choices
