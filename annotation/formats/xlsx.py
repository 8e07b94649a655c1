"""Excel workbook reader. Reads every visible sheet whose header has the best score."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import cells, grid
from annotation.formats.rows import DOCUMENT_KINDS, InvalidCell, RoundedDecimal, Row
from annotation.formats.source import Source
from annotation.formats.unpacking import check_zip

_MERGED_RANGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FIXED_DIGITS_FORMAT = re.compile(r"(0+)(?:\.(0+))?")
_RETYPE_HINT = _("Format the column as Text and type it again.")


def can_read(source: Source) -> bool:
    return source.suffix in (".xlsx", ".xlsm", ".xls", ".ods")


def read_rows(source: Source, kind: str) -> Iterator[Row]:
    sheets = _load_sheets(source)
    scores = {
        title: max(
            (
                grid.score_header(source, kind, row)[0]
                for _, row in sheet_rows[: grid.HEADER_SEARCH_ROWS]
            )
        )
        for title, sheet_rows in sheets.items()
    }
    best_score = max(scores.values(), default=0)
    selected_titles = [title for title in sheets if scores[title] == best_score][
        : None if best_score else 1
    ]
    if skipped_titles := [title for title in sheets if title not in selected_titles]:
        source.notes.append(
            _(
                "passed over sheets with other columns: {others}.",
                others=format_list(skipped_titles),
            )
        )
    for title in selected_titles:
        sheet_name = title if len(selected_titles) > 1 else ""
        rows = grid.iter_rows(source, kind, sheets[title], sheet_name)
        yield from map(_accept_metadata_dates, rows) if kind in DOCUMENT_KINDS else rows


def _accept_metadata_dates(row: Row) -> Row:
    for column, cell in row.cells.items():
        if (
            isinstance(cell, InvalidCell)
            and cell.iso_date
            and column not in ("text", "id", "title")
        ):
            row.cells[column] = cell.iso_date
    return row


def _load_sheets(source: Source) -> dict[str, list[grid.NumberedCells]]:
    from openpyxl import load_workbook

    content = io.BytesIO(source.read_bytes())
    try:
        check_zip(source, zipfile.ZipFile(content))
        with warnings.catch_warnings(action="ignore"):  # style warnings
            workbook = load_workbook(content, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return {
                sheet.title: sheet_rows
                for sheet in visible
                if (sheet_rows := list(_iter_sheet_rows(sheet)))
            }
    except Refusal:
        raise
    except Exception:  # openpyxl propagates its parsers' exceptions
        cause = _("this is not an XLSX workbook, or it is damaged. Save it as .xlsx or CSV.")
        raise source.make_error(None, cause) from None


def _iter_sheet_rows(sheet: Any) -> Iterator[grid.NumberedCells]:
    sheet.reset_dimensions()  # some writers declare wrong dimensions
    merges_by_first_row = _find_vertical_merges(sheet)
    merged: dict[int, tuple[int, object]] = {}
    for row_number, row in enumerate(sheet.iter_rows(), 1):
        values = [_read_cell(cell) for cell in row]
        has_values = any(values)
        for column, last_row in merges_by_first_row.get(row_number, ()):
            merged[column] = (last_row, values[column] if column < len(values) else None)
        for column, (last_row, value) in merged.items() if has_values else ():
            if row_number <= last_row:
                values += [None] * (column + 1 - len(values))
                values[column] = value
        if has_values:
            yield row_number, values


def _find_vertical_merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """Map the first row of each merged range to (column, last row) pairs.

    A lemma cell is often merged across the rows of its senses.
    """
    from openpyxl.utils import range_boundaries

    merges_by_first_row = defaultdict(list)
    with sheet._get_source() as xml:  # a read-only sheet has no merged_cells
        for merged in _MERGED_RANGE.finditer(xml.read()):
            column, first, _, last = (edge or 1 for edge in range_boundaries(merged[1].decode()))
            merges_by_first_row[first].append((column - 1, last))
    return merges_by_first_row


def _read_cell(cell: Any) -> object:
    value = cell.value
    if cell.data_type == "e":
        return InvalidCell(_("holds the error {value}. {retype}", value=value, retype=_RETYPE_HINT))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return InvalidCell(
            _(
                "was turned into a date or time ({value}). {retype}",
                value=value,
                retype=_RETYPE_HINT,
            ),
            str(value).removesuffix(" 00:00:00"),
        )
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(value, cell.number_format or "")
    return value and cells.unescape_xlsx(value)


def _format_number(number: float, number_format: str) -> str:
    """Format `number` as Excel does: 7 is 007 under `000`, and 1.1 is 1.10 under `0.00`."""
    if digits := _FIXED_DIGITS_FORMAT.fullmatch(number_format):
        formatted = f"{number:0{len(number_format)}.{len(digits[2] or '')}f}"
        if float(formatted) == number:
            return formatted
    return str(int(number)) if float(number).is_integer() else RoundedDecimal(f"{number:.15g}")
