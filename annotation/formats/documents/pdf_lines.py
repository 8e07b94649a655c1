"""Extract positioned lines from the pages of a PDF, through PDFium.

Coordinates are in points and follow the reading direction: `start` and `end` increase along a
line, and `position` increases from one line to the next, also in vertical text.
"""

import ctypes
import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from annotation.formats.layout.characters import CJK_CHARACTER, CJK_RANGES

# PDFium replaces a hyphen at the end of a line with U+FFFE or U+0002, and omits the line break.
_HYPHEN_MARKS = "\ufffe\x02"
_FRAGMENT = re.compile(rf"\S(?:[^\r\n{_HYPHEN_MARKS}]*\S)?")
_ASTRAL_CHARACTER = re.compile("[\U00010000-\U0010ffff]")
_SPACE_BESIDE_CJK = re.compile(rf" (?:(?<=[{CJK_RANGES}] )|(?=[{CJK_RANGES}]))")
_POSSIBLE_NOTE_MARKER = re.compile(r"\d(?<!\d\d)(?<!\b[A-Za-z]\d)(?<!\b[A-Za-z]{2}\d)\d{0,2}(?!\d)")
_SUPERSCRIPT_SCALE = 0.86
_RIGHT, _DOWN, _LEFT, _UP = (1, 0), (0, -1), (-1, 0), (0, 1)

_Box = tuple[float, float, float, float]
_Direction = tuple[int, int]


@dataclass(slots=True)
class PdfLine:
    text: str
    """Starts with a space if a note marker before that space was removed."""
    start: float
    end: float
    position: float
    font_size: float
    edge_distance: float
    """To the nearer of the two page edges parallel to the line, as a fraction of the page."""
    is_crosswise: bool
    """Whether the line runs in another direction than most of its page."""


@dataclass(slots=True)
class PdfPage:
    lines: list[PdfLine]
    has_images: bool
    """Determined only for a page with little text."""


def extract_page(page: Any) -> PdfPage:
    """Return the lines of the pypdfium2 `page`, in the order in which it draws them."""
    from pypdfium2 import raw

    text_page = page.get_textpage()
    lines = _LineExtractor(text_page, page.get_bbox()).extract_lines()
    text_page.close()
    has_images = len(lines) < 4 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return PdfPage(lines, has_images)


class _LineExtractor:
    """Measures a few characters of each line, because each call into PDFium costs microseconds."""

    def __init__(self, text_page: Any, page_box: _Box) -> None:
        from pypdfium2 import raw

        self._api, self._handle, self._page_box = raw, text_page.raw, page_box
        # PDFium indexes UTF-16 code units, so `_text` holds surrogate pairs.
        self._text: str = _ASTRAL_CHARACTER.sub(_split_surrogates, text_page.get_text_range())
        self._has_index_gaps = len(self._text) != text_page.count_chars()
        self._matrix, self._rectangle = raw.FS_MATRIX(), raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def extract_lines(self) -> list[PdfLine]:
        spans = [match.span() for match in _FRAGMENT.finditer(self._text)]
        boxes = [(self._get_box(start), self._get_box(end - 1)) for start, end in spans]
        directions = [
            _find_direction(*box_pair) if end - start > 2 else None
            for (start, end), box_pair in zip(spans, boxes, strict=True)
        ]
        votes: Counter[_Direction] = Counter({_RIGHT: 1})
        for (start, end), direction in zip(spans, directions, strict=True):
            if direction:
                votes[direction] += end - start
        # Some programs draw vertical text one character at a time.
        for index, (first, second) in enumerate(pairwise(boxes)):
            if spans[index][1] - spans[index][0] == 1 and not directions[index + 1]:
                votes[_find_direction(first[0], second[0])] += 1
        page_direction = votes.most_common(1)[0][0]
        return [
            line
            for span, box_pair, direction in zip(spans, boxes, directions, strict=True)
            if (line := self._build_line(span, box_pair, direction, page_direction)).text
        ]

    def _build_line(
        self,
        span: tuple[int, int],
        boxes: tuple[_Box, _Box],
        direction: _Direction | None,
        page_direction: _Direction,
    ) -> PdfLine:
        start, end = span
        middle = (start + end) // 2
        while self._text[middle].isspace():  # a generated space has no font
            middle -= 1
        font_size = self._get_font_size(middle)
        if not self._text[middle].isalpha():
            font_size = max(font_size, self._get_font_size(start), self._get_font_size(end - 1))
        self._api.FPDFText_GetCharOrigin(self._handle, self._to_index(middle), self._x, self._y)
        x, y = self._x.value, self._y.value
        left, bottom, right, top = self._page_box
        dx, dy = page_direction
        is_horizontal = (direction or _RIGHT)[0] != 0
        offset, extent = (y - bottom, top - bottom) if is_horizontal else (x - left, right - left)
        (x0, y0, x1, y1), (x2, y2, x3, y3) = boxes
        return PdfLine(
            self._read_text(start, end, font_size),
            min(dx * x0 + dy * y0, dx * x1 + dy * y1),
            max(dx * x2 + dy * y2, dx * x3 + dy * y3),
            dy * x - dx * y,
            font_size,
            min(offset, extent - offset) / (extent or 1),
            direction not in (None, page_direction),
        )

    def _read_text(self, start: int, end: int, font_size: float) -> str:
        """Return the text from `start` to `end`, without note markers and justification gaps."""
        text = self._text[start:end]
        removed_spans = [
            match.span()
            for match in _POSSIBLE_NOTE_MARKER.finditer(text)
            if self._get_font_size(start + match.start()) < _SUPERSCRIPT_SCALE * font_size
        ]
        if not text.isascii() and CJK_CHARACTER.search(text):
            removed_spans += [
                match.span()
                for match in _SPACE_BESIDE_CJK.finditer(text)
                if self._is_justification_gap(start + match.start(), font_size)
            ]
        for span_start, span_end in sorted(removed_spans, reverse=True):
            text = text[:span_start] + text[span_end:]
        if text and text[-1] in _HYPHEN_MARKS:
            text = f"{text[:-1]}-"
        return text.rstrip().encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _is_justification_gap(self, offset: int, font_size: float) -> bool:
        if not self._api.FPDFText_IsGenerated(self._handle, self._to_index(offset)):
            return False
        before, after = self._get_box(offset - 1), self._get_box(offset + 1)
        return max(after[0] - before[2], before[1] - after[3]) < 0.9 * font_size

    def _to_index(self, offset: int) -> int:
        if not self._has_index_gaps:
            return offset
        return int(self._api.FPDFText_GetCharIndexFromTextIndex(self._handle, offset))

    def _get_box(self, offset: int) -> _Box:
        box = self._rectangle
        self._api.FPDFText_GetLooseCharBox(self._handle, self._to_index(offset), box)
        return box.left, box.bottom, box.right, box.top

    def _get_font_size(self, offset: int) -> float:
        index = self._to_index(offset)
        self._api.FPDFText_GetMatrix(self._handle, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return max(0.1, abs(float(self._api.FPDFText_GetFontSize(self._handle, index))) * scale)


def _split_surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _find_direction(first: _Box, last: _Box) -> _Direction:
    dx, dy = last[0] - first[0], last[1] - first[1]
    if abs(dx) >= abs(dy):
        return _RIGHT if dx >= 0 else _LEFT
    return _UP if dy > 0 else _DOWN
