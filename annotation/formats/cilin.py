"""Reader of the extended TongYiCi CiLin. Each line is one sense of every word on it.

A code such as Aa01A01= names a major class (A), a class (Aa), a subclass (Aa01) and a group
(Aa01A). Some copies have heading lines that name these.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense, Word

_LINE = re.compile(r"([A-L][a-z]\d\d[A-Z]\d\d[=#@])\s*(.*)")
_HEADING = re.compile(r"([A-L]|[A-La-l][a-z](?:\d\d[A-Z]?)?)(?![A-Za-z0-9])\W*(.*)")
_CLASS_LENGTH, _SUBCLASS_LENGTH, _GROUP_LENGTH = 2, 4, 5
_MAX_NAME_WORDS = 3

type _WordsByCode = dict[str, list[str]]


def can_read(source: Source) -> bool:
    lines = source.get_first_lines()
    if any(_LINE.match(line) for line in lines):
        return True
    heading_count = sum(bool(_HEADING.match(line)) for line in lines)
    return 2 * heading_count > len(lines) and any(map(_LINE.match, source.head.splitlines()))


def read_entries(source: Source) -> Iterator[InventoryEntry]:
    lines, headings = _parse_lines(source)
    words_by_prefix: _WordsByCode = defaultdict(list)
    for code, words in lines:
        words_by_prefix[code[:_GROUP_LENGTH]] += words
        words_by_prefix[code[:_SUBCLASS_LENGTH]] += words
    class_names = _name_classes(words_by_prefix, headings)
    for code, words in lines:
        classes = class_names[code[:_CLASS_LENGTH]], class_names[code[:_SUBCLASS_LENGTH]]
        for lemma in words:
            others = _exclude_lemma(lemma, words)
            if code.endswith("=") and others:
                sense = Sense(code, synonyms=others, classes=classes)
            else:
                # "#" lists related words. "@" marks an isolated word, which takes those of its
                # group or subclass.
                related = (
                    others
                    or _exclude_lemma(lemma, words_by_prefix[code[:_GROUP_LENGTH]])
                    or _exclude_lemma(lemma, words_by_prefix[code[:_SUBCLASS_LENGTH]])
                )
                sense = Sense(code, related=related, classes=classes)
            yield InventoryEntry(Word(lemma), sense)


def _name_classes(words_by_prefix: _WordsByCode, headings: _WordsByCode) -> dict[str, str]:
    """Return the name of each class and subclass, by code.

    Without a heading, a subclass is named by the first words of its groups, and a class by those of
    its largest subclasses.
    """
    children: dict[str, list[str]] = defaultdict(list)
    for code in words_by_prefix:
        children[code[: _CLASS_LENGTH if len(code) == _SUBCLASS_LENGTH else -1]].append(code)
    names = {}
    for code, child_codes in children.items():
        if len(code) == _CLASS_LENGTH:
            child_codes.sort(key=lambda child: -len(words_by_prefix[child]))
        words = headings.get(code) or [words_by_prefix[child][0] for child in child_codes]
        names[code] = "、".join(list(dict.fromkeys(words))[:_MAX_NAME_WORDS])
        if len(code) == _CLASS_LENGTH:
            major_name = "、".join(headings.get(code[0], ()))
            path = filter(None, (major_name, names[code].removeprefix(major_name + "-")))
            names[code] = f"{code} {' › '.join(path)}"
    return names


def _exclude_lemma(lemma: str, words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys(words) if word != lemma)


def _parse_lines(source: Source) -> tuple[list[tuple[str, list[str]]], _WordsByCode]:
    """Return the code and words of each line of senses, and the words of each heading."""
    lines, headings, has_started = [], {}, False
    for line_number, line in source.iter_lines():
        if match := _LINE.match(line):
            has_started = True
            if words := list(dict.fromkeys(match[2].split())):
                lines.append((match[1], words))
        elif match := _HEADING.match(line):
            headings[match[1][0].upper() + match[1][1:]] = match[2].split()
        elif has_started:
            raise source.make_error(
                line_number, _('a CiLin line starts with a code such as "Aa01A01=".')
            )
    return lines, headings
