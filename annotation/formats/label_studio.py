"""Reader of Label Studio exports of spans or choices: JSON, JSON-MIN, CSV and TSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.formats import delimited, jsonl, spans, tables
from annotation.formats.label_studio_results import (
    Annotation,
    choose_sense_controls,
    parse_annotations,
)
from annotation.formats.rows import Row, map_headings, parse_rows
from annotation.formats.source import Source
from annotation.formats.table_metadata import iter_row_metadata
from annotation.text.languages import get_analyser
from annotation.text.passage import Passage

_SIGNATURE = re.compile(
    r'"(?:completed_by|from_name|annotation_id)"\s*:|"annotations"\s*:\s*\[\s*\]'
)
_DOCCANO_SIGNATURE = re.compile(r'"(?:annotation_approver|start_offset)"\s*:')
_TASK_COLUMNS = ("id", "text", "lemma", "target", "start", "left", "right")
_NON_TEXT_COLUMNS = ("id", "lemma", "target", "title", "pos", "sense")


def can_read(source: Source) -> bool:
    if jsonl.can_read(source):
        head = source.head[:1_000_000]
        return bool(_SIGNATURE.search(head)) and (
            '"from_name"' in head or not _DOCCANO_SIGNATURE.search(head)
        )
    headers = (line[:2000].lower() for line in source.get_first_lines(5))
    return any("annotation_id" in header and "lead_time" in header for header in headers)


def read_documents(source: Source) -> Iterator[Passage]:
    # The flat exports repeat a task for each annotation of it.
    passages = parse_rows(_read_rows(source), _parse_document)
    yield from {(passage.id, passage.text): passage for passage in passages}.values()


def _parse_document(row: Row) -> Passage:
    passage = spans.read_document(row)
    # A flat export does not tell a task's data from its labels.
    return passage.add_metadata(iter_row_metadata(row)) if "annotations" in row.cells else passage


def read_instances(source: Source) -> Iterator[Passage]:
    tasks: dict[tuple[str, ...], tuple[Row, list[Annotation]]] = {}
    for row, annotations in parse_rows(_read_rows(source), _parse_row):
        key = tuple(" ".join(row.get_raw(column).split()) for column in _TASK_COLUMNS)
        tasks.setdefault(key, (row, []))[1].extend(annotations)
    annotations_by_row = {id(row): _keep_latest(annotations) for row, annotations in tasks.values()}
    results = [
        result
        for annotations in annotations_by_row.values()
        for annotation in annotations
        for result in annotation.results
    ]
    controls = choose_sense_controls(results, source.columns.get("sense", ""))
    converter = spans.SpanConverter(source)
    yield from chain.from_iterable(
        parse_rows(
            (row for row, __ in tasks.values()),
            lambda row: _parse_task(row, annotations_by_row[id(row)], controls, converter),
        )
    )
    converter.add_notes()
    if unused := sorted({result.control for result in results} - controls):
        source.notes.append(
            _(
                'these controls were not read as senses: {names}. To read one, map it to "sense".',
                names=format_list(unused[:20]),
            )
        )


def _read_rows(source: Source) -> Iterator[Row]:
    if not jsonl.can_read(source):
        yield from map(_find_text, delimited.read_rows(source, "instances"))
        return
    for line_number, task in jsonl.iter_objects(source):
        fields = task
        if isinstance(data := task.get("data"), dict):
            fields = {"id": task.get("id"), **data}
        names = map_headings(source, "instances", fields)
        source.headings |= names
        cells = {names[name] or f"({name})": value for name, value in fields.items()}
        if fields is not task:
            cells["annotations"] = task.get("annotations") or task.get("completions") or []
        yield _find_text(Row(source, line_number, cells))


def _find_text(row: Row) -> Row:
    """Give `row` a "text" cell from a field of another name: HTML, or a task's only text field."""
    cells = row.cells
    if "text" not in cells:
        texts = [
            cell
            for name, cell in cells.items()
            if isinstance(cell, str) and name not in _NON_TEXT_COLUMNS
        ]
        only_text = texts[0] if len(texts) == 1 and "target" not in cells else None
        cells["text"] = cells.get("(html)") or cells.get("($undefined$)") or only_text
    return row


def _parse_row(row: Row) -> tuple[Row, list[Annotation]]:
    try:
        annotations = parse_annotations(row)
    except LookupError, TypeError, AttributeError, ValueError, RecursionError:
        raise row.make_error(
            _("its annotations are not labelled spans of text, or choices.")
        ) from None
    if (
        row.cells.get("(annotation_id)")
        and not annotations[0].results
        and "sense" not in row.source.headings.values()
    ):
        raise row.make_missing_column_error(
            _('there are no spans, and no "sense" column of choices')
        )
    return row, annotations


def _keep_latest(annotations: list[Annotation]) -> list[Annotation]:
    """Return each annotator's latest of `annotations`, in the order of their first ones."""
    latest: dict[str, Annotation] = {}
    for annotation in annotations:
        if annotation.order >= latest.setdefault(annotation.annotator, annotation).order:
            latest[annotation.annotator] = annotation
    return list(latest.values())


def _parse_task(
    row: Row, annotations: list[Annotation], controls: set[str], converter: spans.SpanConverter
) -> list[Passage]:
    labelled_spans = [
        span for annotation in annotations for span in _iter_spans(row, annotation, controls)
    ]
    choices_by_annotator = {
        annotation.annotator: [
            value
            for result in annotation.results
            if result.control in controls
            for value in result.values
        ]
        for annotation in annotations
    }
    has_target = any(row.get_optional(column) for column in ("lemma", "target", "start"))
    if labelled_spans or not (has_target or any(choices_by_annotator.values())):
        return [converter.build_passage(row, labelled_spans)]
    if row.get_optional("text"):
        spans.read_document(row)
    infer_headword = get_analyser(row.source.language).infer_headword
    return [
        tables.parse_instance(
            replace(row, cells=row.cells | {"sense": choices, "annotator": name}), infer_headword
        )
        for name, choices in (choices_by_annotator or {"": []}).items()
    ]


def _iter_spans(row: Row, annotation: Annotation, controls: set[str]) -> Iterator[spans.Span]:
    """Yield a span for each region of `annotation`, with the values that `controls` give it."""
    senses: dict[tuple[str, str], list[str]] = {}
    quoted_texts: dict[tuple[str, str], str | None] = {}
    task_results = []
    for result in annotation.results:
        if result.kind in ("hypertextlabels", "paragraphlabels") or (
            result.region and result.region[0].startswith("/")
        ):
            raise row.make_error(_("its spans are in HTML or in a dialogue, not in plain text."))
        if result.region:
            senses.setdefault(result.region, []).extend(
                result.values * (result.control in controls)
            )
            quoted_texts[result.region] = result.quoted_text or quoted_texts.get(result.region)
        elif result.control in controls:
            task_results.append(result)
    # The flat exports drop the offsets of a region's choice, but keep the regions' order.
    if task_results and (unlabelled := [values for values in senses.values() if not values]):
        is_flat = "annotations" not in row.cells
        if len(task_results) != len(unlabelled) or not (is_flat or len(unlabelled) == 1):
            raise row.make_error(
                _(
                    "its choices cannot be matched to its spans. Make them per region, and export "
                    "as JSON."
                )
            )
        for values, result in zip(unlabelled, task_results, strict=True):
            values += result.values
    for region, values in senses.items():
        yield spans.Span(*region, values, annotation.annotator, quoted_texts[region])
