"""Character classes, and the replacement of characters that only typesetting produces."""

import re
import unicodedata

from annotation.formats.changes import Change, ChangeCounts

CJK_RANGES = (
    "\u2e80-\u2fdf\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uffef"
    "\U00020000-\U0003ffff"
)
"""Han characters, kana and full-width forms, for use inside a character class."""
CJK_CHARACTER = re.compile(f"[{CJK_RANGES}]")
SOFT_HYPHEN = "\xad"

# Fonts share glyphs between these radicals and ordinary characters, so PDFs often name the
# radical. NFKC maps the Kangxi radicals, but not this supplementary block.
_SUPPLEMENTARY_RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟",
)
_REPLACEMENTS = (
    {
        code: unicodedata.normalize("NFKC", chr(code))
        for start, stop in ((0xFB00, 0xFB07), (0x2F00, 0x2FD6), (0xFE10, 0xFE19), (0xFE35, 0xFE45))
        for code in range(start, stop)
    }
    | {code: chr(value) for code, value in _SUPPLEMENTARY_RADICALS.items()}
    # NFKC would turn these vertical forms into ASCII.
    | dict(zip(map(ord, "︐︓︔︕︖︵︶"), "，：；！？（）", strict=True))
    | dict.fromkeys(map(ord, f"{SOFT_HYPHEN}\u200b\u2060\ufeff"), "")
)
_TYPESET_CHARACTER = re.compile(f"[{''.join(map(chr, _REPLACEMENTS))}]")


def replace_typeset_characters(text: str, changes: ChangeCounts) -> str:
    """Expand ligatures, map radicals and vertical forms, and remove invisible break hints."""
    text, count = _TYPESET_CHARACTER.subn(lambda match: _REPLACEMENTS[ord(match[0])], text)
    changes[Change.TYPESET_CHARACTER] += count
    return text


def measure_columns(text: str) -> int:
    """Estimate the display width of `text`: 1 for an ASCII character and 2 for a CJK one."""
    return (len(text.encode(errors="replace")) + len(text)) // 2
