"""Reader of Aozora Bunko's plain text, which has ruby, notes, a header and a colophon."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.documents.assembly import build_passages, check_markup_size
from annotation.formats.layout.unwrapping import unwrap_text
from annotation.formats.source import LINE_END, Source
from annotation.text.passage import Passage

_KANJI = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff々〆〇ヶ〓"
_SIGNATURE = re.compile(r"［＃|テキスト中に現れる記号について|^底本：|｜[^《\n]{1,40}《", re.M)
_TYPICAL_RUBY = re.compile(rf"[{_KANJI}]《[ぁ-ゟー]+》")
_RUBY = re.compile(r"(?:[｜|]([^｜|《》\n]{1,100}))?(?<=[^\s、。「])《[^《》\n]{1,100}》")
_NOTE_BODY = r"［＃((?:[^［］\n]|［[^［］\n]{0,200}］){0,600}+)］"
_NOTE = re.compile(_NOTE_BODY)
_GAIJI = re.compile(f"※{_NOTE_BODY}")
_JIS_CODE = re.compile(r"(?<![\d-])([12])-(\d\d?)-(\d\d?)(?![\d-])")
_UNICODE_CODE = re.compile(r"U\+([0-9A-Fa-f]{4,5})")
_LEGEND = re.compile(r"^-{10,}\s*\n(?:.*\n){1,60}?-{10,} *$", re.M)
_TITLE_BLOCK = re.compile(r"\s*((?:.{1,80}\n){1,6})\n")
_COLOPHON = re.compile(r"^(?:［＃本文終わり］|底本[：:])", re.M)
_EDITION = re.compile(r"^底本[：:](.*)", re.M)
_FIRST_PUBLICATION = re.compile(r"^初出[：:].*\n?.*?(\d{4})（", re.M)
_MAX_HEADER_LENGTH = 1000
_RESERVED_CHARACTERS = "《》｜［］＃"
_PLACEHOLDERS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
"""Noncharacters that stand for `_RESERVED_CHARACTERS` of the work itself during parsing."""


def can_read(source: Source) -> bool:
    """Detect the notation. 《》 also encloses titles, so alone it must mostly look like ruby."""
    head = source.head[:200_000]
    if source.language != "ja":
        return "［＃" in head and _TYPICAL_RUBY.search(head) is not None
    return bool(_SIGNATURE.search(head)) or 2 * len(_TYPICAL_RUBY.findall(head)) > head.count("《")


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the work's text. Its header and colophon become metadata."""
    check_markup_size(source, source.size)
    text = LINE_END.sub("\n", source.text)
    header_end = 0
    properties = []
    legend, colophon = _LEGEND.search(text, 0, 20_000), _COLOPHON.search(text)
    colophon_start = colophon.start() if colophon else len(text)
    title_text = ""
    if legend and legend.start() < _MAX_HEADER_LENGTH and "：" in legend[0]:
        title_text, header_end = text[: legend.start()], legend.end()
    elif colophon and (block := _TITLE_BLOCK.match(text[:colophon_start].rstrip())):
        title_text, header_end = ("", 0) if "。" in block[1] else (block[1], block.end())
    if title_lines := remove_notation(title_text, ChangeCounts()).strip().splitlines():
        contributors = [line for line in title_lines[1:] if not line.endswith(("訳", "編"))]
        properties += [("title", title_lines[0]), ("author", "".join(contributors[-1:]))]
    properties += parse_colophon(text[colophon_start:])
    removed_lines = (text[:header_end] + "\n" + text[colophon_start:]).splitlines()
    source.changes[Change.FRONT_OR_BACK_MATTER] += sum(bool(line.strip()) for line in removed_lines)
    body = text[header_end:colophon_start]
    if not source.keep_line_breaks:
        body = unwrap_text(body, source.changes, min_evidence=2)
    lines = remove_notation(body, source.changes).split("\n")
    yield from build_passages(source, filter(str.strip, lines), properties)


def parse_colophon(colophon: str) -> list[tuple[str, str]]:
    """Return the source edition and the year of first publication, where `colophon` has them."""
    matches = {"source": _EDITION.search(colophon), "date": _FIRST_PUBLICATION.search(colophon)}
    return [(name, match[1]) for name, match in matches.items() if match]


def remove_notation(text: str, changes: ChangeCounts) -> str:
    """Remove ruby and notes from `text`, and resolve the characters that notes describe."""
    protect = str.maketrans(_RESERVED_CHARACTERS, _PLACEHOLDERS)
    text = _GAIJI.sub(lambda match: _resolve_gaiji(match[1]).translate(protect), text)
    text, note_count = _NOTE.subn("", text)
    text, ruby_count = _RUBY.subn(lambda match: match[1] or "", text)
    changes.update({Change.EDITORIAL_NOTE: note_count, Change.RUBY: ruby_count})
    text = text.replace("／″＼", "〴〵").replace("／＼", "〳〵")
    return text.translate(str.maketrans(_PLACEHOLDERS, _RESERVED_CHARACTERS))


def _resolve_gaiji(description: str) -> str:
    """Return the character with the Unicode or JIS X 0213 code in `description`, or else 〓."""
    if match := _UNICODE_CODE.search(description):
        return chr(min(int(match[1], 16), sys.maxunicode))
    if match := _JIS_CODE.search(description):
        plane, row, cell = map(int, match.groups())
        with suppress(ValueError):
            code = b"\x8f" * (plane - 1) + bytes((0xA0 + row, 0xA0 + cell))
            return code.decode("euc_jis_2004")
    return "〓"
