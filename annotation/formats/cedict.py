"""CC-CEDICT reader. Each line is `Traditional Simplified [pin1 yin1] /field/field/`.

A slash separates senses only in a line that separates synonyms with semicolons. In older lines it
separates both, so there a sense runs on until something shows that the meaning changes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from annotation.core.i18n import make_message as _
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense, Word
from annotation.text.readings import convert_numbered_pinyin

_LINE = re.compile(r"(\S+) (\S+) \[\[?([^\[\]]*)\]\]? /(.*)/")
# These fields give a measure word or a pronunciation, and have no number.
_UNNUMBERED_FIELD = re.compile(r"CL:|\(?(?:also|Taiwan|colloquial) pr\. ")
_NOTE = re.compile(r"\(?(?:[\w.]+ ){0,2}pr\. ")
_INLINE_NOTE = re.compile(r" ?\((?:CL:|(?:also|Taiwan) pr\. )[^()]*\)|; CL:[^;]*")
_CROSS_REFERENCE = re.compile(
    r"(?:\([^()]*\) )?\(?(?:(?:[\w.]+ ){0,3}variant of .*|.*\(variant of [^()]*\)"
    r"|(?:see|also written) [^\0-~].*"
    r"|(?:see(?: also)?|same as|cf\.?|also(?: called| known as)?|(?:\w+ )?written(?: as)?|used in"
    r"|abbr\. (?:for|to|of)|opposite:?(?: of)?|contrasted with|\w+ equivalent(?::| of))"
    r" \S*[^\0-~](?:\[[^\]]*\]|[^A-Za-z\[]|\b(?:or|and)\b|[A-Za-z]+(?=[^\0-~]))*+)"
)
_REFERENCED_WORD = re.compile(r"[^\0-\x7f]++(?!\|)")
_SURNAME = re.compile(r"(?:[\w-]+ )?surname\b|[^(]*\([^()]*\bsurname\)$")
_SENSE_START = re.compile(r"\([^()]*\) |(?:fig|lit)\. |(?:classifier|abbr\.) ")
_COMMON, _PROPER, _SURNAME_RANK, _REFERENCE = range(4)


@dataclass(slots=True)
class _DraftSense:
    reading: str
    rank: int
    """Senses are listed by ascending rank."""
    ids: list[str] = field(default_factory=list)
    glosses: list[str] = field(default_factory=list)


def can_read(source: Source) -> bool:
    lines = [line for line in source.get_first_lines(100) if not line.startswith("#")]
    return any(_LINE.fullmatch(line) for line in lines[:5])


def read_entries(source: Source) -> Iterator[InventoryEntry]:
    """Yield the entries of `source`.

    Each field has an id of its reading and number, such as `xing2.1`. A sense has that of its first
    field, and the others as aliases.
    """
    lines_by_lemma: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for line_number, line in source.iter_lines():
        if line.startswith("#"):
            continue
        if not (match := _LINE.fullmatch(line)):
            raise source.make_error(
                line_number, _('expected an entry such as "詞 词 [ci2] /word/".')
            )
        lines_by_lemma[match[2]].append((match[3], match[4]))
    for lemma, lines in lines_by_lemma.items():
        for sense in _build_senses(lemma, _parse_lines(lines)):
            yield InventoryEntry(Word(lemma), sense)


def _parse_lines(lines: list[tuple[str, str]]) -> list[_DraftSense]:
    """Divide the fields of one word's (reading, fields) `lines` into senses."""
    senses: list[_DraftSense] = []
    field_counts: Counter[str] = Counter()
    senses_by_gloss: dict[tuple[str, str], _DraftSense] = {}
    for reading, fields in lines:
        current: _DraftSense | None = None
        for text in filter(None, fields.split("/")):
            if _UNNUMBERED_FIELD.match(text):
                current = None
                continue
            field_counts[reading] += 1
            field_id = f"{reading.replace(' ', '')}.{field_counts[reading]}"
            gloss = _INLINE_NOTE.sub("", text) or text
            rank = _get_rank(reading, gloss)
            # A variant's line may repeat the glosses of the main line.
            if (sense := senses_by_gloss.get((reading, gloss))) is None:
                if current and current.rank == rank and ";" not in fields:
                    sense = current if _continues_sense(current.glosses[-1], gloss) else None
                if sense is None:
                    senses.append(sense := _DraftSense(reading, rank))
                sense.glosses.append(gloss)
                senses_by_gloss[reading, gloss] = sense
            sense.ids.append(field_id)
            current = current if rank == _REFERENCE else sense
    return senses


def _get_rank(reading: str, gloss: str) -> int:
    if _CROSS_REFERENCE.fullmatch(gloss) or _NOTE.match(gloss):
        return _REFERENCE
    if not reading[:1].isupper():
        return _COMMON
    return _SURNAME_RANK if _SURNAME.match(gloss) else _PROPER


def _continues_sense(previous: str, gloss: str) -> bool:
    """Return whether `gloss` has no usage label, and is a verb only if `previous` is one."""
    if gloss.startswith("(") and gloss.find(")") == len(gloss) - 1:
        return True
    is_verb, was_verb = (
        text.rpartition(") to ")[1] or text[:3] == "to " for text in (gloss, previous)
    )
    return bool(is_verb) == bool(was_verb) and not _SENSE_START.match(gloss)


def _build_senses(lemma: str, drafts: list[_DraftSense]) -> Iterator[Sense]:
    references = [draft for draft in drafts if draft.rank == _REFERENCE]
    senses = [draft for draft in drafts if draft.rank != _REFERENCE]
    related: dict[str, list[str]] = defaultdict(list)
    for draft in references:
        related[draft.reading] += _REFERENCED_WORD.findall(" ".join(draft.glosses))
    if references and all(sense.rank == _SURNAME_RANK for sense in senses):
        # The references are all that the dictionary says about the word's meaning.
        ids = [field_id for draft in references for field_id in draft.ids]
        glosses = [gloss for draft in references for gloss in draft.glosses]
        senses.append(_DraftSense(references[0].reading, _COMMON, ids, glosses))
    readings = list(dict.fromkeys(sense.reading for sense in senses))
    for sense in sorted(senses, key=lambda sense: (sense.rank, readings.index(sense.reading))):
        yield Sense(
            sense.ids[0],
            "; ".join(sense.glosses),
            related=tuple(dict.fromkeys(word for word in related[sense.reading] if word != lemma)),
            aliases=tuple(sense.ids[1:]),
            classes=(_format_reading(sense.reading),) if len(readings) > 1 else (),
        )


def _format_reading(reading: str) -> str:
    pinyin = convert_numbered_pinyin(reading.split()) or reading
    return pinyin.capitalize() if reading[:1].isupper() else pinyin
