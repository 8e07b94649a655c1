"""Remove running heads, footers and page numbers from the lines of a PDF."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from annotation.formats.documents.pdf_lines import PdfLine
from annotation.formats.layout.wrapping import ends_sentence

_PAGE_NUMBER = re.compile(
    r"[-–—·•(（\[\s]*(?:page|p\.|第)?\s*(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))?"
    r"\s*(?:页|頁|ページ)?"
    r"(?:\s*(?:of|[/／,，]?\s*共|[/／])\s*\d{1,4}\s*(?:页|頁|ページ)?)?[-–—·•)）\]\s]*",
    re.I,
)
_NUMBER = re.compile(r"\d{1,4}")
_MAX_EDGE_DISTANCE = 0.2
_MAX_TRIM_DISTANCE = 0.07
"""Body text is rarely this close to the page's edge."""
_MAX_ROWS = 3
_MAX_HEADING_SCALE = 1.15
_MAX_PAGE_INTERVAL = 2
"""Left and right pages have different heads."""


def remove_furniture(pages: list[list[PdfLine]], body_size: float, leading: float) -> int:
    """Remove the furniture from `pages`, and return its line count.

    Furniture is set apart at the edge of a page. It is a page number or small print at the very
    edge, or it recurs on a nearby page with the same text or with the corresponding page number.
    """
    occurrences: dict[object, list[tuple[int, PdfLine]]] = defaultdict(list)
    furniture_ids = set()
    for page_index, lines in enumerate(pages):
        for line in _iter_marginal_lines(lines, body_size, leading):
            is_small_print = line.font_size < 0.95 * body_size and not ends_sentence(line.text)
            if (is_small_print and line.edge_distance < _MAX_TRIM_DISTANCE) or (
                len(line.text) < 40 and _PAGE_NUMBER.fullmatch(line.text)
            ):
                furniture_ids.add(id(line))
            else:
                for key in _iter_recurrence_keys(line, page_index):
                    occurrences[key].append((page_index, line))
        for line in _iter_unseparated_edge_lines(pages, page_index):
            if _PAGE_NUMBER.fullmatch(line.text[:40]) and line.edge_distance < _MAX_TRIM_DISTANCE:
                furniture_ids.add(id(line))
            occurrences["edge", line.text].append((page_index, line))
    for group in occurrences.values():
        for (page_index, line), (next_index, next_line) in pairwise(group):
            is_aligned = abs(line.edge_distance - next_line.edge_distance) < 0.005
            if is_aligned and 0 < next_index - page_index <= _MAX_PAGE_INTERVAL:
                furniture_ids |= {id(line), id(next_line)}
    if len(furniture_ids) == sum(map(len, pages)):
        return 0  # slides or labels, whose only text is at the edges
    for lines in pages:
        lines[:] = [line for line in lines if id(line) not in furniture_ids]
    return len(furniture_ids)


def _iter_unseparated_edge_lines(pages: list[list[PdfLine]], page_index: int) -> Iterator[PdfLine]:
    """Yield the first and last line of a page, unless its neighbour recurs too, as in a form."""
    rows = sorted(pages[page_index], key=lambda line: line.position)
    if len(rows) < 2:
        return
    adjacent_lines = chain(
        *pages[max(0, page_index - 1) : page_index], *pages[page_index + 1 : page_index + 2]
    )
    adjacent_texts = {line.text for line in adjacent_lines}
    for line, neighbour in (rows[:2], (rows[-1], rows[-2])):
        is_marginal = line.edge_distance <= _MAX_EDGE_DISTANCE and not ends_sentence(line.text)
        if is_marginal and neighbour.text not in adjacent_texts:
            yield line


def _iter_recurrence_keys(line: PdfLine, page_index: int) -> Iterator[object]:
    is_sentence = ends_sentence(line.text)
    if not is_sentence or line.edge_distance < _MAX_TRIM_DISTANCE:
        yield line.text
    if not is_sentence:
        for match in _NUMBER.finditer(line.text):
            # A head may name the current section, and then only its page number is predictable.
            is_outermost = match.start() == 0 or match.end() == len(line.text)
            remainder = "" if is_outermost else _NUMBER.sub("", line.text)
            yield remainder, int(match[0]) - page_index


def _iter_marginal_lines(
    lines: list[PdfLine], body_size: float, leading: float
) -> Iterator[PdfLine]:
    """Yield the lines near an edge of the page that a gap separates from the other lines."""
    candidates = [line for line in lines if line.is_crosswise]
    rows = sorted((line for line in lines if not line.is_crosswise), key=lambda line: line.position)
    for ordered_lines in (rows, rows[::-1]):
        row_count, separated_count = 1, 0
        for index, line in enumerate(ordered_lines):
            if line.edge_distance > _MAX_EDGE_DISTANCE or row_count > _MAX_ROWS:
                break
            following = ordered_lines[index + 1 : index + 2]
            gap = abs(following[0].position - line.position) if following else 0
            if gap > 1.3 * leading or (gap > 1 and line.font_size < 0.95 * body_size):
                separated_count = index + 1
            row_count += gap > line.font_size / 2
        candidates += ordered_lines[:separated_count]
    # In vertical text a page number is too short to have a direction.
    candidates += [
        line for line in lines if len(line.text) < 3 and line.edge_distance < _MAX_TRIM_DISTANCE
    ]
    for line in {id(line): line for line in candidates}.values():
        is_heading = (
            line.font_size > _MAX_HEADING_SCALE * body_size
            and line.edge_distance > _MAX_TRIM_DISTANCE
        )
        if line.edge_distance <= _MAX_EDGE_DISTANCE and not is_heading:
            yield line
