"""Table writers. No cell of a CSV, TSV or XLSX file is interpreted as a formula."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import IO

import orjson

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import cells

TABLE_FORMATS = ("csv", "xlsx", "jsonl", "tsv")
_MAX_XLSX_ROWS, _MAX_XLSX_CELL_LENGTH = 1_048_576, 32_767
_LIST_TYPES = (list, tuple)

Rows = Iterable[Sequence[object]]


def write_table(
    format: str,
    columns: Sequence[str],
    rows: Rows,
    file: IO[bytes],
    column_widths: Sequence[int] = (),
) -> None:
    """Write `rows` to `file` in `format`, one of `TABLE_FORMATS`.

    A cell is a string, a number, None, or a list of strings, which is written as `a|b`.
    `column_widths`, in characters, applies to XLSX, whose cells with several lines then wrap.
    """
    join_cached = lru_cache(maxsize=1 << 12)(cells.join_values)
    flat_rows = (
        [join_cached(tuple(cell)) if isinstance(cell, _LIST_TYPES) else cell for cell in row]
        for row in rows
    )
    if format == "jsonl":
        options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        for row in flat_rows:
            file.write(orjson.dumps(dict(zip(columns, row, strict=True)), str, options))
    elif format == "xlsx":
        _write_xlsx(_iter_with_header(columns, flat_rows), file, column_widths)
    elif format in ("csv", "tsv"):
        # Without the byte order mark Excel reads the local code page.
        text = codecs.getwriter("utf-8-sig")(file)
        escape_cached = lru_cache(1 << 10)(cells.escape_formula)
        csv.writer(text, "excel" if format == "csv" else "excel-tab").writerows(
            [escape_cached(cell) if isinstance(cell, str) else cell for cell in row]
            for row in _iter_with_header(columns, flat_rows)
        )
    else:
        raise Refusal(
            _(
                'A table is written as {table_formats}, not "{format}".',
                table_formats=format_list(TABLE_FORMATS),
                format=format,
            )
        )


def _iter_with_header(columns: Sequence[str], rows: Rows) -> Iterator[Sequence[object]]:
    yield columns
    yield from rows


def _write_xlsx(rows: Rows, file: IO[bytes], column_widths: Sequence[int]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Senseloom")
    sheet.freeze_panes = "A2"
    for number, width in enumerate(column_widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    wrapped = Alignment(wrap_text=True)

    def make_cell(value: object, row_number: int) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = cells.escape_xlsx(str(value))
        if len(text) > _MAX_XLSX_CELL_LENGTH:
            raise Refusal(
                _(
                    "Row {number} has a cell too long for Excel. Choose CSV or JSONL.",
                    number=row_number,
                )
            )
        cell = WriteOnlyCell(sheet, text or None)
        # The Text number format preserves 007 and =A1 when the cell is edited.
        cell.data_type, cell.number_format = "s", "@"
        if column_widths and "\n" in text:
            cell.alignment = wrapped
        return cell

    try:
        for row_number, row in enumerate(rows, 1):
            if row_number > _MAX_XLSX_ROWS:
                raise Refusal(
                    _(
                        "An Excel sheet holds {xlsx_rows:,} rows. Choose CSV or JSONL.",
                        xlsx_rows=_MAX_XLSX_ROWS,
                    )
                )
            sheet.append([make_cell(value, row_number) for value in row])
    except BaseException:
        sheet.close()
        raise
    workbook.save(file)
