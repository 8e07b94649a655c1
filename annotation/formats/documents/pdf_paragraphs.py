"""Assemble the lines of a PDF into paragraphs, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.documents.pdf_furniture import remove_furniture
from annotation.formats.documents.pdf_lines import PdfLine
from annotation.formats.layout.characters import CJK_CHARACTER
from annotation.formats.layout.joining import LineJoiner, must_continue
from annotation.formats.layout.unwrapping import find_indented_starts
from annotation.formats.layout.wrapping import Line, find_wrapped_breaks

_READING = re.compile(r"[ぁ-ヿㄅ-ㄯˊˇˋ˙\s]+")
_MAX_RUBY_SCALE = 0.66
_MAX_NOTE_SCALE = 0.915
_MAX_SIZE_DIFFERENCE = 0.088
"""TeX sets Latin letters 8% larger than the Japanese around them, and 12 points is 9% above 11."""
_CONTENTS_ENTRY = re.compile(r"(?:[.·…．] ?){6}\s*\d{1,4}$")
_MIN_INDENT = 1.4
"""In columns. Japanese indents a paragraph by one em, which is two columns."""
_WIDTH_ERROR = 2.5


def build_paragraphs(pages: list[list[PdfLine]], changes: ChangeCounts) -> list[str]:
    """Return the paragraphs of `pages`, then their footnotes. `pages` is modified."""
    sizes: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        sizes[round(line.font_size, 1)] += len(line.text)
    if not sizes:
        return []
    body_size = sizes.most_common(1)[0][0]
    pages[:] = [_merge_fragments(_remove_ruby(lines, body_size, changes)) for lines in pages]
    leading = _find_leading(pages, body_size)
    changes[Change.PAGE_FURNITURE] += remove_furniture(pages, body_size, leading)
    for lines in pages:
        line_count = len(lines)
        lines[:] = [line for line in lines if not _CONTENTS_ENTRY.search(line.text[-30:])]
        changes[Change.FRONT_OR_BACK_MATTER] += line_count - len(lines)
    notes = [_pop_footnotes(lines, body_size) for lines in pages]
    note_paragraphs = _join_lines(notes, body_size, leading, changes)
    changes[Change.FOOTNOTE] += len(note_paragraphs)
    return _join_lines(pages, body_size, leading, changes) + note_paragraphs


def _remove_ruby(lines: list[PdfLine], body_size: float, changes: ChangeCounts) -> list[PdfLine]:
    retained_lines = []
    for line in lines:
        if line.font_size < _MAX_RUBY_SCALE * body_size and _READING.fullmatch(line.text):
            changes[Change.RUBY] += len(line.text.split())
        else:
            retained_lines.append(line)
    return retained_lines


def _merge_fragments(fragments: list[PdfLine]) -> list[PdfLine]:
    """Merge consecutive `fragments` of one line, which ruby or a superscript has separated."""
    lines = fragments[:1]
    for fragment in fragments[1:]:
        line = lines[-1]
        size, gap = max(line.font_size, fragment.font_size), fragment.start - line.end
        is_same_row = abs(fragment.position - line.position) < 0.6 * size
        if (
            not (is_same_row and -size < gap < 2 * size)
            or line.is_crosswise
            or fragment.is_crosswise
        ):
            lines.append(fragment)
            continue
        is_attached = (
            gap < 0.15 * size
            or fragment.text[0] in ",.;:!?)"
            or CJK_CHARACTER.search(line.text[-1] + fragment.text[0])
        )
        if len(fragment.text) > len(line.text):
            line.font_size, line.position = fragment.font_size, fragment.position
        line.text += fragment.text if is_attached else f" {fragment.text.lstrip()}"
        line.end = fragment.end
    for line in lines:
        line.text = line.text.lstrip()
    return lines


def _find_leading(pages: list[list[PdfLine]], body_size: float) -> float:
    """Return the usual distance between two lines of one paragraph."""
    distances = sorted(
        distance
        for lines in pages
        for line, next_line in pairwise(lines)
        if 0.8 * body_size < (distance := next_line.position - line.position) < 3.2 * body_size
        and abs(line.font_size - body_size) + abs(next_line.font_size - body_size) < 0.5
    )
    return distances[len(distances) // 4] if distances else 1.5 * body_size


def _pop_footnotes(lines: list[PdfLine], body_size: float) -> list[PdfLine]:
    """Remove and return the small print below the body, which would interrupt a sentence."""
    body_positions = [
        line.position for line in lines if line.font_size >= _MAX_NOTE_SCALE * body_size
    ]
    if not body_positions:
        return []
    body_end = max(body_positions) + body_size / 2
    notes = [line for line in lines if line.position > body_end]
    lines[:] = [line for line in lines if line.position <= body_end]
    return notes


def _iter_columns(pages: list[list[PdfLine]]) -> Iterator[list[PdfLine]]:
    """Yield each run of lines that proceeds down one page."""
    for lines in pages:
        column: list[PdfLine] = []
        for line in lines:
            if column and line.position < column[-1].position - line.font_size:
                yield column
                column = []
            column.append(line)
        if column:
            yield column


def _join_lines(
    pages: list[list[PdfLine]], body_size: float, leading: float, changes: ChangeCounts
) -> list[str]:
    lines: list[Line] = []
    indents: list[float] = []
    previous = None
    for column in _iter_columns(pages):
        left = min(line.start for line in column)
        for line in column:
            size = line.font_size
            starts_block = (
                previous is None or abs(previous.font_size - size) > _MAX_SIZE_DIFFERENCE * size
            )
            if previous and line is not column[0]:
                max_distance = (leading / body_size + 0.4) * max(size, body_size)
                starts_block |= line.position - previous.position > max_distance
            lines.append(Line(line.text, 2 * (line.end - left) / body_size, starts_block))
            indents.append(2 * (line.start - left) / body_size)
            previous = line
    if not lines:
        return []
    texts = [line.text for line in lines]
    indented_starts = find_indented_starts(texts, indents, _MIN_INDENT)
    for text_line, is_indented in zip(lines, indented_starts, strict=True):
        text_line.starts_block |= is_indented
    is_wrapped = find_wrapped_breaks(lines, min_block_evidence=1, slack=_WIDTH_ERROR)
    joiner, parts = LineJoiner(texts), []
    for index, (text, next_text) in enumerate(pairwise(texts)):
        continues_in_lower_case = (
            next_text[0].islower()
            and (text[-1].isalpha() or text[-1] in ",;")
            and not lines[index + 1].starts_block
            and not CJK_CHARACTER.search(text)
        )
        if is_wrapped[index] or continues_in_lower_case or must_continue(text, next_text):
            parts.append(joiner.join_line(index))
            changes[Change.JOINED_LINE] += 1
        else:
            parts.append(f"{text}\n")
    return "".join([*parts, texts[-1]]).split("\n")
