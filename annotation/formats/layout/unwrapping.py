"""Join the hard-wrapped lines of plain text. Every other line is left exactly as it is."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.layout.characters import (
    CJK_CHARACTER,
    measure_columns,
    replace_typeset_characters,
)
from annotation.formats.layout.joining import LineJoiner, must_continue
from annotation.formats.layout.wrapping import LIST_MARKER, Line, ends_sentence, find_wrapped_breaks

_OPEN_LINE_END = re.compile(r"\n(?<![。！？.!?”」\n]\n)")
_MIN_INDENT = 2
_MIN_LONG_TEXT_LINES = 200
_MIN_FIXED_LENGTH_LINES = 4


def clean_text(text: str, changes: ChangeCounts, keep_line_breaks: bool = False) -> str:
    """Return `text`, whose line ends are line feeds, without the traces of its layout."""
    if not keep_line_breaks:
        text = unwrap_text(text, changes)
    return replace_typeset_characters(text, changes)


def unwrap_text(text: str, changes: ChangeCounts, min_evidence: int = 1) -> str:
    """Join the lines of `text` that were wrapped, if at least `min_evidence` lines indicate it."""
    if not _OPEN_LINE_END.search(text):
        return text
    raw_lines = text.split("\n")
    numbers = [number for number, line in enumerate(raw_lines) if line.strip()]
    if len(numbers) < 2:
        return text
    lines = [raw_lines[number] for number in numbers]
    texts = [line.strip() for line in lines]
    gaps = [later - earlier - 1 for earlier, later in pairwise(numbers)]
    # Text copied from a PDF often has a blank line after every line.
    line_gap = int(len(gaps) > 2 and gaps.count(0) < 0.1 * len(gaps))
    follows_gap = [
        # A form feed starts a page, before which a converter writes blank lines.
        gap > line_gap and not (line.startswith("\f") and not ends_sentence(previous_text))
        for gap, line, previous_text in zip(gaps, lines[1:], texts, strict=False)
    ]
    block_starts = _find_block_starts(lines, texts, follows_gap)
    min_evidence = max(min_evidence, 3 * line_gap)

    def find_breaks(measure: Callable[[str], int]) -> list[bool]:
        measured_lines = [
            Line(line_text, measure(line.rstrip()), starts_block)
            for line, line_text, starts_block in zip(lines, texts, block_starts, strict=True)
        ]
        return find_wrapped_breaks(measured_lines, min_evidence)

    has_cjk = CJK_CHARACTER.search(text)
    is_wrapped = find_breaks(measure_columns if has_cjk else len)
    if has_cjk and (any(is_wrapped) or len(lines) < _MIN_LONG_TEXT_LINES):
        # Some programs wrap at a display width, and others at a number of characters.
        is_wrapped = max(is_wrapped, find_breaks(lambda line: 2 * len(line)), key=sum)
    joiner, has_fixed_length = LineJoiner(texts), _has_fixed_length(lines, is_wrapped)
    parts, position = [], 0
    offsets = _compute_offsets(raw_lines, numbers)
    for index, (line, next_line) in enumerate(pairwise(texts)):
        if is_wrapped[index] or (not follows_gap[index] and must_continue(line, next_line)):
            parts.append(text[position : offsets[index]])
            if has_fixed_length:
                has_space = lines[index][-1] == " " or lines[index + 1][0] == " "
                parts.append(line + " " * has_space)
            else:
                parts.append(joiner.join_line(index))
            position = offsets[index + 1]
    changes[Change.JOINED_LINE] += len(parts) // 2
    return "".join(parts) + text[position:]


def _compute_offsets(raw_lines: list[str], numbers: list[int]) -> list[int]:
    """Return the offset of the first visible character of each line in `numbers`."""
    offsets, offset = [], 0
    for line in raw_lines:
        offsets.append(offset + len(line) - len(line.lstrip()))
        offset += len(line) + 1
    return [offsets[number] for number in numbers]


def _find_block_starts(lines: list[str], texts: list[str], follows_gap: list[bool]) -> list[bool]:
    indents = [
        measure_columns(line[: len(line) - len(line.lstrip())].lstrip("\f").expandtabs(4))
        for line in lines
    ]
    indented = find_indented_starts(texts, indents, _MIN_INDENT)
    return [
        has_gap or is_indented
        for has_gap, is_indented in zip([True, *follows_gap], indented, strict=True)
    ]


def find_indented_starts(
    texts: Sequence[str], indents: Sequence[float], min_indent: float
) -> list[bool]:
    """Return, for each of `texts`, whether its indent of `min_indent` or more starts a paragraph.

    A block quotation and a hanging indent also indent lines that continue a paragraph.
    """
    base_indent, starts = min(indents), [True]
    for index in range(1, len(texts)):
        indent, previous_text = indents[index], texts[index - 1]
        if indent - base_indent < min_indent:
            starts.append(False)
        elif ends_sentence(previous_text):
            starts.append(True)
        else:
            has_marker = LIST_MARKER.match(previous_text) or previous_text[0] in "[*†"
            is_hanging = has_marker or texts[index][0].islower()
            is_outdented_next = index + 1 < len(texts) and indent - indents[index + 1] >= min_indent
            is_deeper = indent - indents[index - 1] >= min_indent
            starts.append(not is_hanging and (is_deeper or is_outdented_next))
    return starts


def _has_fixed_length(lines: list[str], is_wrapped: list[bool]) -> bool:
    """Return whether `lines` were cut at one length, even inside words, rather than justified."""
    wrapped_lines = [line for line, wraps in zip(lines, is_wrapped, strict=False) if wraps]
    if len(wrapped_lines) < _MIN_FIXED_LENGTH_LINES:
        return False
    ((__, count),) = Counter(map(len, wrapped_lines)).most_common(1)
    padded_count = sum("  " in line.strip() or line.endswith("  ") for line in wrapped_lines)
    return count == len(wrapped_lines) and padded_count < count / 2
