"""Reader of doccano exports: one file named after each annotator, or a shared all.jsonl.

Before version 1.3 a project is one file, in which each annotation names its user.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.formats import delimited, jsonl, spans, tables
from annotation.formats.rows import Row, parse_rows
from annotation.formats.source import Source
from annotation.formats.table_metadata import iter_row_metadata
from annotation.text.languages import get_analyser
from annotation.text.passage import Passage

_SIGNATURE = re.compile(
    r'"Comments"\s*:\s*\[|"(?:start_offset|annotation_approver)"\s*:|"labels?"\s*:\s*\[\s*\[\s*\d'
)
_CSV_HEADER = re.compile(r"id,text,(?:(?=.*\blabel\b).*\bComments\b|label,user\b)")
_LABEL_KEYS = ("(entities)", "(labels)", "(label)", "(annotations)", "sense")
_TOOL_KEYS = (*_LABEL_KEYS, "(data)", "(Comments)", "(cats)", "(user)", "(annotation_approver)")


def can_read(source: Source) -> bool:
    if jsonl.can_read(source):
        return _SIGNATURE.search(source.head, 0, 1_000_000) is not None
    return _CSV_HEADER.match(source.head[:1000]) is not None


def read_instances(source: Source) -> Iterator[Passage]:
    converter = spans.SpanConverter(source)
    examples = parse_rows(_read_rows(source, "instances"), partial(_parse_example, converter))
    yield from chain.from_iterable(examples)
    converter.add_notes()


def read_documents(source: Source) -> Iterator[Passage]:
    return parse_rows(_read_rows(source, "articles"), _parse_document)


def _read_rows(source: Source, kind: str) -> Iterator[Row]:
    for row in (jsonl.read_rows if jsonl.can_read(source) else delimited.read_rows)(source, kind):
        row.cells.setdefault("text", row.cells.get("(data)"))  # the key before doccano 1.7
        yield row


def _parse_document(row: Row) -> Passage:
    fields = {name: cell for name, cell in row.cells.items() if name not in _TOOL_KEYS}
    return spans.read_document(row).add_metadata(iter_row_metadata(replace(row, cells=fields)))


def _parse_example(converter: spans.SpanConverter, row: Row) -> list[Passage]:
    cells = row.cells
    labels = next(filter(None, map(cells.get, _LABEL_KEYS)), list[object]())
    if isinstance(labels, str):
        labels = labels.split("#")
    if not isinstance(labels, list):
        raise row.make_error(_('"label" must be a list.'))
    if isinstance(meta := cells.get("(meta)"), dict):
        cells.setdefault("lemma", meta.get("lemma"))
    labelled_spans, classes = [], defaultdict(list)
    for label in labels:
        user = label.get("user") if isinstance(label, dict) else cells.get("(user)")
        annotator = _get_annotator_name(row.source, user)
        match label:
            case [start, end, name] | {"start_offset": start, "end_offset": end, "label": name}:
                labelled_spans.append(spans.Span(start, end, [name], annotator))
            case str(name) | {"label": str(name)}:
                classes[annotator].append(name)
            case _:
                raise row.make_error(_("a span must be [start, end, label]."))
    has_target = any(row.get_optional(column) for column in ("lemma", "target", "start"))
    if labelled_spans or not (classes or has_target):
        return [converter.build_passage(row, labelled_spans)]
    infer_headword = get_analyser(row.source.language).infer_headword
    return [
        tables.parse_instance(
            replace(row, cells=cells | {"sense": names, "annotator": annotator}), infer_headword
        )
        for annotator, names in (classes or {"": []}).items()
    ]


def _get_annotator_name(source: Source, user: object) -> str:
    if user and isinstance(user, str):
        return spans.format_user_name("doccano", user)
    stem = PurePosixPath(source.name).stem
    return source.annotator or ("" if stem == "all" else stem)
