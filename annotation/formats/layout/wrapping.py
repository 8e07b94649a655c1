"""Decide which line breaks are the result of wrapping.

Wrapped prose has many lines that reach one right margin and stop in the middle of a clause. Verse,
headings, lists and one-sentence-a-line files do not. A break is attributed to wrapping only if
such a margin is found and the line reaches it. Widths are in columns, of which an em has two.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotation.formats.layout.characters import CJK_CHARACTER

_SENTENCE_MARKS = "。｡．！？.!?…"
_CLOSING_MARKS = "”’」』）)》】\"']"
_CJK_PUNCTUATION = re.compile("[，。、；：！？｡､．,;]")
_SENTENCE_MARK = re.compile(r"[。｡．！？!?]|\.(?!\w)")
_FIRST_WORD = re.compile(r"[!-~\xa1-\u024f’]+")
LIST_MARKER = re.compile(
    r"[•●○■□◆◇▪▶※\uf0a7\uf0b7①-⑳]|[-*+] |\d{1,2}(?:[.)] |[.．、）](?![\d\s]))"
    r"|[一二三四五六七八九十]{1,3}、(?![一二三四五六七八九十])|[（(][一二三四五六七八九十]{1,3}[）)]"
    r"|第[\d一二三四五六七八九十百]+[章节節条條回]\s"
)

_MIN_CJK_MARGIN, _MIN_LATIN_MARGIN = 20, 24
_MAX_CJK_VERSE_WIDTH, _MAX_LATIN_VERSE_WIDTH = 39, 57
"""Up to these widths, lines of similar length may be verse, so more evidence is required."""
_MAX_MARGIN = 260
_CJK_UNIT_WIDTH = 6
"""A character, and the punctuation that line-breaking rules attach to it."""
_RAGGED_TOLERANCE = 0.15
"""How far, as a fraction of the margin, widths vary in text copied from a proportional font."""
_MAX_COLUMNS_PER_SENTENCE = 800


@dataclass(slots=True)
class Line:
    """A non-blank line of text."""

    text: str
    """Without leading or trailing white space."""
    width: float
    """From the left edge of the column to the end of the line."""
    starts_block: bool
    """Whether spacing, an indent or a font change separates the line from the previous one."""


@dataclass(frozen=True, slots=True)
class _Margin:
    min_reach: float
    """A line is full if appending the next line's first word would make it wider than this."""
    max_width: float

    def is_reached(self, line_break: _Break) -> bool:
        return line_break.width <= self.max_width and line_break.reach > self.min_reach


class _Break:
    """The features of the break between `line` and `next_line`."""

    def __init__(self, line: Line, next_line: Line, slack: float) -> None:
        self.text, self.width = line.text, line.width
        self.is_closed = ends_sentence(line.text)
        self.is_cjk = not line.text.isascii() and bool(CJK_CHARACTER.search(line.text))
        word = _FIRST_WORD.match(next_line.text)
        word_width = len(word[0]) + 1 if word else 2
        self.reach = line.width + slack + max(word_width, _CJK_UNIT_WIDTH * self.is_cjk)
        self.continues_in_lower_case = not self.is_cjk and next_line.text[0].islower()
        ends_in_word = line.text[-1].isalnum()
        if self.is_cjk:
            self.is_mid_clause = ends_in_word
        else:
            self.is_mid_clause = not self.is_closed and (
                self.continues_in_lower_case
                or (ends_in_word and line.width > _MAX_LATIN_VERSE_WIDTH)
            )


def ends_sentence(text: str) -> bool:
    """Return whether `text` ends with a sentence mark, or with a closing quotation bracket."""
    return text[-1] in "」』" or text.rstrip(_CLOSING_MARKS)[-1:] in _SENTENCE_MARKS


def find_wrapped_breaks(
    lines: Sequence[Line], min_evidence: int = 1, min_block_evidence: int = 3, slack: float = 0
) -> list[bool]:
    """Return, for each of `lines` except the last, whether it continues on the next line.

    A margin must be supported by `min_evidence` lines of the whole text, or by `min_block_evidence`
    lines of one block. `slack` is the measurement error of a width.
    """
    blocks = _split_blocks(lines)
    block_breaks = [[_Break(*pair, slack) for pair in pairwise(block)] for block in blocks]
    all_breaks = [line_break for breaks in block_breaks for line_break in breaks]
    text_margin = _find_margin(lines, all_breaks, min_evidence)
    # In a text that marks its paragraphs, a sentence end at the margin is not a paragraph end.
    has_paragraph_marks = len(blocks) > 1 and len(lines) < 25 * len(blocks)
    is_wrapped: list[bool] = []
    recent_margin = None
    for block, breaks in zip(blocks, block_breaks, strict=True):
        margin = _choose_margin(breaks, text_margin, recent_margin)
        if len(blocks) > 1 and not (margin and all(map(margin.is_reached, breaks))):
            block_margin = _find_margin(block, breaks, min_block_evidence)
            recent_margin = block_margin or recent_margin
            margin = _choose_margin(breaks, margin, block_margin)
        if margin:
            is_wrapped += _classify_breaks(breaks, margin, has_paragraph_marks)
        else:
            is_wrapped += [False] * len(breaks)
        is_wrapped.append(False)
    return is_wrapped[:-1]


def _classify_breaks(breaks: list[_Break], margin: _Margin, is_one_paragraph: bool) -> list[bool]:
    """Return whether each of a block's `breaks` is wrapped at `margin`."""
    is_prose = any(item.is_mid_clause and margin.is_reached(item) for item in breaks)
    is_wrapped: list[bool] = []
    for line_break in breaks:
        if line_break.is_closed:
            is_wrapped.append(is_one_paragraph and is_prose and margin.is_reached(line_break))
            continue
        # A long word or address leaves a short line, which is no heading if it continues another.
        is_continuation = line_break.continues_in_lower_case or any(is_wrapped[-1:])
        min_fraction = 0.5 if line_break.continues_in_lower_case else 0.8
        is_wrapped.append(
            margin.is_reached(line_break)
            or (
                is_prose
                and is_continuation
                and line_break.is_mid_clause
                and line_break.reach > min_fraction * margin.min_reach
            )
        )
    return is_wrapped


def _split_blocks(lines: Sequence[Line]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for line in lines:
        if not blocks or line.starts_block or LIST_MARKER.match(line.text):
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _choose_margin(breaks: list[_Break], *margins: _Margin | None) -> _Margin | None:
    """Return the first of `margins` that the most of `breaks` reach."""
    return max(
        filter(None, margins), key=lambda margin: sum(map(margin.is_reached, breaks)), default=None
    )


def _find_margin(lines: Sequence[Line], breaks: list[_Break], min_evidence: int) -> _Margin | None:
    """Return the margin at which `lines` were wrapped, or None if `breaks` do not indicate one."""
    open_breaks = [line_break for line_break in breaks if not line_break.is_closed]
    if len(open_breaks) < min_evidence:
        return None
    typical_width = sorted(item.width for item in open_breaks)[int(len(open_breaks) * 0.85)]
    tolerance = typical_width * _RAGGED_TOLERANCE
    ragged_margin = _Margin(typical_width - tolerance, typical_width + max(tolerance, 4))
    full_breaks = list(filter(ragged_margin.is_reached, breaks))
    open_full_breaks = [line_break for line_break in full_breaks if not line_break.is_closed]
    evidence_count = sum(line_break.is_mid_clause for line_break in full_breaks)
    long_open_count = sum(line_break.width > typical_width / 2 for line_break in open_breaks)
    overlong_count = sum(line.width > ragged_margin.max_width for line in lines)
    if (
        evidence_count < max(min_evidence, len(full_breaks) / 2)
        or len(open_full_breaks) < 0.7 * long_open_count
        or overlong_count > 0.2 * len(full_breaks)
        or typical_width > _MAX_MARGIN
        or not _has_sentences(lines)
    ):
        return None
    widths = sorted(line_break.width for line_break in open_full_breaks)
    exact_margin = _Margin(widths[int(len(widths) * 0.95)], ragged_margin.max_width)
    is_exact = sum(map(exact_margin.is_reached, open_full_breaks)) >= 0.9 * len(widths)
    if not _excludes_verse(full_breaks, typical_width, is_exact):
        return None
    return exact_margin if is_exact else ragged_margin


def _has_sentences(lines: Sequence[Line]) -> bool:
    mark_count = len(_SENTENCE_MARK.findall("\n".join(line.text for line in lines)))
    return mark_count * _MAX_COLUMNS_PER_SENTENCE >= sum(line.width for line in lines)


def _excludes_verse(full_breaks: list[_Break], width: float, is_exact: bool) -> bool:
    """Return whether `full_breaks`, at about `width`, are unlikely to be verse or a heading."""
    count = len(full_breaks)
    is_regular = is_exact or count >= 15
    if 2 * sum(line_break.is_cjk for line_break in full_breaks) < count:
        return width > _MAX_LATIN_VERSE_WIDTH or (width >= _MIN_LATIN_MARGIN and is_regular)
    # Verse has its punctuation at the ends of lines, and wrapped prose has it anywhere.
    inner_count = sum(bool(_CJK_PUNCTUATION.search(item.text[:-1])) for item in full_breaks)
    if width > _MAX_CJK_VERSE_WIDTH:
        return inner_count >= count / 4 or (is_exact and count > 1)
    return width >= _MIN_CJK_MARGIN and is_regular and count > 1 and inner_count >= count / 4
