"""CSV and TSV reader, with detection of the delimiter."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from annotation.core.i18n import make_message as _
from annotation.formats import cells, grid
from annotation.formats.rows import Row
from annotation.formats.source import MAX_LINE_LENGTH, Source

_DELIMITERS = ",\t;|"
_NO_DELIMITER = "\x1f"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

_NumberedRows = Iterator[tuple[int, list[str]]]


def can_read(source: Source) -> bool:
    """Detect a table by its suffix, or by a header with at least two known column names.

    The header is checked because Excel saves "Unicode text" as .txt.
    """
    if source.suffix in (".csv", ".tsv"):
        return True
    headers = [re.split(r"[,\t;]", line[:2000]) for line in source.get_first_lines(5)]
    kinds = ("articles", "inventory", "instances", "collocations")
    scores = (grid.score_header(source, kind, header) for header in headers for kind in kinds)
    return any(known_count >= max(2, filled_count / 2) for known_count, filled_count in scores)


def read_rows(source: Source, kind: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_LENGTH)
    scores = {delimiter: _score_delimiter(source, kind, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(scores, key=scores.__getitem__)
    if (width := scores[delimiter][2]) == 1:
        delimiter = _NO_DELIMITER  # one column, so commas are data
    parsed_rows = _parse_unquoted_tsv(source, width) if delimiter == "\t" else None
    validated_rows = _validate_rows(
        source, parsed_rows or _parse_rows(source, kind, delimiter), width
    )
    yield from grid.iter_rows(source, kind, validated_rows)


def _score_delimiter(source: Source, kind: str, delimiter: str) -> tuple[int, int, int]:
    """Return (known names, non-empty cells, width) of the best header under `delimiter`."""
    best_score = (0, 0, 1)
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(source.head[:100_000], ""), delimiter=delimiter)
        for row in islice(reader, grid.HEADER_SEARCH_ROWS):
            score = (*grid.score_header(source, kind, row), len(row))
            if score[0] > best_score[0] or (not best_score[0] and score > best_score):
                best_score = score
    return best_score


def _parse_unquoted_tsv(source: Source, width: int) -> _NumberedRows | None:
    """Parse `source` as unquoted TSV if every line has `width` cells, else return None.

    Scripts write TSV without quoting, so a quotation mark that opens a cell is data.
    """
    if any(line.count("\t") != width - 1 and line.strip() for _, line in source.iter_all_lines()):
        return None
    return (
        (
            line_number,
            [
                cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
                for cell in line.split("\t")
            ],
        )
        for line_number, line in source.iter_all_lines()
    )


def _parse_rows(source: Source, kind: str, delimiter: str) -> _NumberedRows:
    # If the header is written "a, b, c", the space after a delimiter is not part of a cell.
    lines = [line[:2000] for line in source.get_first_lines()] or [""]
    header = max(lines, key=lambda line: grid.score_header(source, kind, line.split(delimiter))[0])
    has_space_after_delimiter = header.count(delimiter) == header.count(delimiter + " ") > 0
    text = chain.from_iterable(io.StringIO(block, "") for block in source.iter_blocks())
    reader = csv.reader(
        text, delimiter=delimiter, strict=True, skipinitialspace=has_space_after_delimiter
    )
    line_number = 1
    try:
        for row in reader:
            yield line_number, row
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise source.make_error(
            line_number,
            _(
                'the row cannot be read ({error}). Put a cell with quotation marks inside "…", and '
                "double its own.",
                error=error,
            ),
        ) from None


def _validate_rows(
    source: Source, parsed_rows: _NumberedRows, width: int
) -> Iterator[grid.NumberedCells]:
    has_started = False
    for line_number, row in parsed_rows:
        if has_started and len(row) > width and any(cell.strip() for cell in row[width:]):
            raise source.make_error(
                line_number,
                _(
                    "the row has {count} cells and the header {width}. Put a cell that holds the "
                    'separator inside "…".',
                    count=len(row),
                    width=width,
                ),
            )
        has_started = has_started or len(row) == width
        yield line_number, list(map(cells.unescape_formula, row)) if "'" in "".join(row) else row
