"""Read JSON Lines, or one JSON array of objects, as a table."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.formats.rows import Row, find_duplicate_heading, map_headings
from annotation.formats.source import Source

_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")
_ARRAY_START = re.compile(r"\s*\[\s*(?=[{\]])")
_ITEM_SEPARATOR = re.compile(r"\s*,?\s*")
# Numbers are kept as strings: the sense 1.10 is not 1.1. pandas writes NaN for an empty cell.
_decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

NumberedObjects = Iterator[tuple[int, dict[str, Any]]]


def _make_syntax_message(column: int) -> str:
    return _(
        "this is not JSON (column {column}). Put one whole object on each line.", column=column
    )


def can_read(source: Source) -> bool:
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return True
    return re.match(r'\s*(?:\[\s*)?\{\s*"', source.head) is not None


def read_rows(source: Source, kind: str) -> Iterator[Row]:
    keys: dict[tuple[str, ...], list[str]] = {}
    for line_number, record in iter_objects(source):
        if (headings := tuple(record)) not in keys:
            names = map_headings(source, kind, headings)
            if repeated := find_duplicate_heading(names, list(headings)):
                raise source.make_error(
                    line_number,
                    _('two fields are named "{repeated}". Rename one.', repeated=repeated),
                )
            source.headings |= names
            keys[headings] = [names[heading] or f"({heading})" for heading in headings]
        yield Row(source, line_number, dict(zip(keys[headings], record.values(), strict=True)))


def iter_objects(source: Source) -> NumberedObjects:
    """Yield (first line number, object) for each object in `source`."""
    if array_start := _ARRAY_START.match(source.head):
        yield from _iter_array_items(source, array_start.end())
        return
    for line_number, line in source.iter_lines():
        line = line.removeprefix("\ufeff")  # left by concatenating files
        record, end = _decode_object(source, line, 0, line_number)
        if end < len(line) and line[end:].strip(" \t,"):
            raise source.make_error(line_number, _make_syntax_message(end + 1))
        yield line_number, record


def _iter_array_items(source: Source, offset: int) -> NumberedObjects:
    text, line_number, counted_offset = source.text, 1, 0
    while not text.startswith("]", offset):
        line_number, counted_offset = line_number + text.count("\n", counted_offset, offset), offset
        record, end = _decode_object(source, text, offset, line_number)
        yield line_number, record
        offset = separator.end() if (separator := _ITEM_SEPARATOR.match(text, end)) else end
    if text[offset + 1 :].strip():
        raise source.make_error(
            text.count("\n", 0, offset) + 1, _("there is more after the JSON list.")
        )


def _decode_object(
    source: Source, text: str, offset: int, line_number: int
) -> tuple[dict[str, Any], int]:
    try:
        record, end = _decoder.raw_decode(text, offset)
        has_invalid_text = text.find("\\u", offset, end) >= 0 and _contains_invalid_text(record)
    except json.JSONDecodeError as error:
        cause = _make_syntax_message(error.colno)
        error_line = line_number + text.count("\n", offset, error.pos)
        raise source.make_error(error_line, cause) from None
    except RecursionError:
        raise source.make_error(line_number, _("the JSON is nested too deeply.")) from None
    if not isinstance(record, dict):
        raise source.make_error(
            line_number, _('each line must be one object, such as {"text": "…"}.')
        )
    if has_invalid_text:
        cause = _("it holds a NUL or half of a surrogate pair, which is not text.")
        raise source.make_error(line_number, cause)
    return record, end


def _contains_invalid_text(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_contains_invalid_text, (*value, *value.values())))
    if isinstance(value, list):
        return any(map(_contains_invalid_text, value))
    return isinstance(value, str) and _INVALID_CHARACTER.search(value) is not None
