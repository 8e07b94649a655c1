"""Detect the header in a grid of CSV or XLSX cells, and convert the grid to rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from annotation.core.i18n import make_message as _
from annotation.formats.rows import Row, find_duplicate_heading, map_headings
from annotation.formats.source import Source

HEADER_SEARCH_ROWS = 50
"""The number of rows searched for the header, which a title or notes may precede."""

_KINDS_WITH_TOTALS = ("inventory", "instances", "collocations")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|[合总總総共][计計]|計|汇总)[:：]?", re.IGNORECASE)
_NUMBER = re.compile(r"[\d.,%\s]+")

NumberedCells = tuple[int, Sequence[object]]
"""A row number and the row's cells."""


def score_header(source: Source, kind: str, cells: Sequence[object]) -> tuple[int, int]:
    """Return how many of `cells` name a known column of `kind`, and how many are non-empty."""
    headings = [heading for cell in cells if (heading := _get_cell_text(cell))]
    return sum(map(bool, map_headings(source, kind, headings).values())), len(headings)


def iter_rows(
    source: Source, kind: str, grid: Iterable[NumberedCells], sheet: str = ""
) -> Iterator[Row]:
    """Yield the data rows of `grid`, and record its headings in `source`."""
    non_empty_rows = (row for row in grid if any(map(_get_cell_text, row[1])))
    if not (leading_rows := list(islice(non_empty_rows, HEADER_SEARCH_ROWS))):
        return
    scores = [score_header(source, kind, cells) for _, cells in leading_rows]
    known_counts = [score[0] for score in scores]
    header_index = (
        known_counts.index(max(known_counts)) if any(known_counts) else scores.index(max(scores))
    )
    row_number, header = leading_rows[header_index]
    headings = [_get_cell_text(cell) for cell in header]
    names = map_headings(source, kind, filter(None, headings))
    source.headings |= names
    if repeated := find_duplicate_heading(names, headings):
        raise source.make_error(
            row_number, _('two columns are headed "{repeated}". Rename one.', repeated=repeated)
        )
    keys = [names.get(heading) or f"({heading})" for heading in headings]
    body: Iterator[NumberedCells] = chain(leading_rows[header_index + 1 :], non_empty_rows)
    if kind in _KINDS_WITH_TOTALS:
        body = _skip_total_row(source, body)
    for row_number, cells in body:
        if cells == header:  # left by concatenating files
            continue
        if len(cells) < len(keys):
            cells = [*cells, *[None] * (len(keys) - len(cells))]
        yield Row(source, row_number, dict(zip(keys, cells, strict=False)), sheet)


def _skip_total_row(source: Source, rows: Iterator[NumberedCells]) -> Iterator[NumberedCells]:
    """Yield `rows` without a final row that consists of "Total" and numbers.

    The row is kept if the previous row has the same word, which is then a lemma.
    """
    previous_cells: Sequence[object] = ()
    if (last_row := next(rows, None)) is None:
        return
    for row in rows:
        yield last_row
        previous_cells, last_row = last_row[1], row
    name, *others = filter(None, map(_get_cell_text, last_row[1]))
    is_total = _TOTAL.fullmatch(name) and all(map(_NUMBER.fullmatch, others))
    if is_total and previous_cells and name not in map(_get_cell_text, previous_cells):
        source.notes.append(_("line {line} was passed over as a row of totals.", line=last_row[0]))
    else:
        yield last_row


def _get_cell_text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
