"""Reversible escaping of table cells, so that values stay text and round-trip exactly."""

import re
from collections.abc import Iterable

# Text that already starts with apostrophes gets one more, which makes the escape reversible.
_FORMULA = re.compile(r"'*+(?:[\t\r\n]|\s*+[=+\-@＝＋－＠])")
_PIPE = re.compile(r"(?<!\\)(\\*+)\|")
# Characters that are invalid in XML, and text that resembles their escape (ECMA-376, ST_Xstring).
_NEEDS_XML_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F]|0000)([0-9A-Fa-f]{4})_")


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def join_values(values: Iterable[str]) -> str:
    """Join `values` as `a|b`.

    A literal pipe is escaped, and backslashes before a pipe are doubled.
    """
    *others, last = [_PIPE.sub(r"\1\1\\|", item) if "|" in item else item for item in values] or [
        ""
    ]
    doubled = (value + value[len(value.rstrip("\\")) :] for value in others)
    return "|".join([*doubled, last])


def split_values(cell: str) -> list[str]:
    """Split `cell` into the values that `join_values` joined."""
    if "\\|" not in cell:
        return cell.split("|")
    delimited = _PIPE.sub(
        lambda match: match[1][: len(match[1]) // 2] + "\0|"[len(match[1]) % 2], cell
    )
    return delimited.split("\0")


def escape_xlsx(text: str) -> str:
    return _NEEDS_XML_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_xlsx(text: str) -> str:
    return _XML_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
