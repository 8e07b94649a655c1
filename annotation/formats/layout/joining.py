"""Concatenate wrapped lines, with the right separator and without hyphenation."""

import re
from collections.abc import Sequence
from functools import cached_property

from annotation.formats.layout.characters import CJK_CHARACTER, SOFT_HYPHEN

_HYPHENS = "-‐"
_NON_INITIAL_CHARACTERS = "，。、；）」』っゃゅょッャュョを"
_LAST_WORD = re.compile(rf"([^\W\d_]+[{_HYPHENS}])?([^\W\d_]+)[{_HYPHENS}]$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(rf"\b(?=(\w{{1,40}})[{_HYPHENS}](\w{{1,40}}))")
_INFLECTION = re.compile("(?:s|es|d|ed|ing|ly)$")
_WORD_LIKE_SUFFIXES = frozenset(
    ("able", "age", "ally", "ant", "ate", "ful", "hood", "ing", "ism", "less", "ness", "ship")
)
_MAX_WORD_LENGTH = 60


def must_continue(line: str, next_line: str) -> bool:
    """Return whether the characters at the break show that `next_line` continues `line`."""
    if line[-1] in _HYPHENS:
        return line[-2:-1].isalpha() and next_line[0].islower()
    return line[-1] == SOFT_HYPHEN or (
        next_line[0] in _NON_INITIAL_CHARACTERS and len(line) >= 10 and line[-1].isalnum()
    )


class LineJoiner:
    """Joins the stripped `lines` of one text, whose spellings decide which hyphens are kept."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def join_line(self, index: int) -> str:
        """Return line `index` with the ending that attaches the next line to it."""
        line, next_line = self._lines[index : index + 2]
        last, first = line[-1], next_line[0]
        if last == SOFT_HYPHEN:
            return line[:-1]
        if last in _HYPHENS and line[-2:-1].strip():
            return line[:-1] + self._choose_hyphen(line, next_line)
        if CJK_CHARACTER.match(last) or CJK_CHARACTER.match(first) or "—" in (last, first):
            return line
        if CJK_CHARACTER.search(line[-20:] + next_line[:20]):
            # Chinese and Japanese are also wrapped inside numbers and abbreviations.
            is_between_words = last.islower() and first.isalpha()
            return f"{line} " if is_between_words else line
        return f"{line} "

    def _choose_hyphen(self, line: str, next_line: str) -> str:
        """Return "" for a hyphen that only marks the break, or else the hyphen."""
        left_match = _LAST_WORD.search(line[-_MAX_WORD_LENGTH:])
        right_match = _FIRST_WORD.match(next_line)
        if not left_match or not right_match:
            return "-"
        left, right = left_match[2].casefold(), right_match[0].casefold()
        if (left, right) in self._compounds or (next_line[0].isupper() and line[-2].islower()):
            return "-"
        if left + right in self._words:
            return ""
        from annotation.text.languages.english_tagger import load_frequent_words

        frequent_words = load_frequent_words()
        stem = _INFLECTION.sub("", left + right)
        if not frequent_words.isdisjoint((left + right, stem, f"{stem}e")):
            return ""
        if right in ("and", "or"):
            return "- "  # pre- and post-war
        is_compound = (
            {left, right} <= frequent_words
            and right not in _WORD_LIKE_SUFFIXES
            and (min(len(left), len(right)) > 2 or left_match[1])
        )
        return "-" if is_compound else ""

    @cached_property
    def _folded_text(self) -> str:
        return "\n".join(self._lines).casefold()

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._folded_text))

    @cached_property
    def _compounds(self) -> set[tuple[str, str]]:
        return set(_COMPOUND.findall(self._folded_text))
