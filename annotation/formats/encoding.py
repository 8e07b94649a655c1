"""Decode bytes, detecting the encoding among those of a project's language."""

import re
from contextlib import suppress
from functools import cache

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.languages import LANGUAGES

_COMMON_ROWS = {
    "zh": (("gb2312", 0xA1, 0xA3), ("gb2312", 0xB0, 0xD7), ("big5", 0xA1, 0xC5)),
    "ja": (("euc_jp", 0xA1, 0xA5), ("euc_jp", 0xB0, 0xCF)),
}
"""The lead bytes of the punctuation, kana and level-1 characters of each national standard."""
_NON_ASCII = re.compile(r"[^\0-\x7f]")
_UNUSUAL_WESTERN = re.compile(r"[^\0-\x7f‘’“”–—…•\xa0]{2,}|[ƒ„†‡ˆ‰‹›˜¤¦¨ª¬¯¸ÐÞðþ×÷](?=\S)")
_DOUBLE_BYTE = re.compile(rb"[\xa1-\xfe]{2}")
_BIG5_ONLY = re.compile(rb"(?<![\x80-\xff])(?:[\x80-\xff]{2})*+[\x80-\xff][@-~]")
"""A character whose second byte is ASCII, as in 40% of Big5 text and in no EUC text."""
_SAMPLE_LENGTH = 20_000
_MAX_UNUSUAL_FRACTION = 0.5
_FOREIGN_PENALTY = 0.15


def decode_text(data: bytes, language: str, encoding: str = "") -> tuple[str, str]:
    """Return the text of `data` and its encoding. An empty `language` tries all languages.

    Raises `Refusal` if `data` is not ordinary text in `encoding`, or else in any encoding of
    `language`. Most bytes are valid in several encodings, so validity alone would admit mojibake.
    """
    if encoding:
        try:
            return data.decode(encoding), encoding
        except LookupError, ValueError:
            raise Refusal(_("this is not {encoding} text.", encoding=encoding)) from None
    with suppress(UnicodeError):
        return data.decode(), "utf_8"
    from charset_normalizer import from_bytes

    owners = {name: code for code, analyser in LANGUAGES.items() for name in analyser.encodings}
    own_encodings = [
        "utf_8",
        "utf_16",
        *(name for name in owners if language in ("", owners[name])),
    ]
    # The default threshold rejects corpora with many tags and much punctuation.
    matches = from_bytes(
        data, cp_isolation=["utf_16", *owners], threshold=1e3, preemptive_behaviour=False
    )
    # The library's own ranking mistakes most short GBK files for Big5.
    scores = {
        name: _measure_unusual_fraction(str(match), owners.get(name, ""))
        + _FOREIGN_PENALTY * (name not in own_encodings)
        for name in ("utf_16", *owners)
        for match in matches
        if name in match.could_be_from_charset
    }
    if len(_DOUBLE_BYTE.findall(data, 0, _SAMPLE_LENGTH)) > 12 and not _BIG5_ONLY.search(data):
        scores.pop("cp950", None)  # the kana of EUC-JP are the commonest characters of Big5
    best = min(scores, key=scores.__getitem__, default="")
    if not best or scores[best] > _MAX_UNUSUAL_FRACTION:
        cause = _(
            "this is not text in any of {encodings}. It has a damaged byte, or another encoding, "
            "which you can name.",
            encodings=format_list(own_encodings),
        )
        raise Refusal(cause)
    if best not in own_encodings:
        cause = _(
            "this looks like {encoding} text, which is unusual for this project's language, or it "
            "has a damaged byte. Name its encoding.",
            encoding=best,
        )
        raise Refusal(cause)
    return str(matches[best]), best


def _measure_unusual_fraction(text: str, language: str) -> float:
    """Return the fraction of the non-ASCII characters of `text` that are rare in `language`."""
    first = _NON_ASCII.search(text)
    if not language or not first:
        return 0
    sample = text[first.start() : first.start() + _SAMPLE_LENGTH]
    characters = _NON_ASCII.findall(sample)
    if language not in _COMMON_ROWS:
        return sum(map(len, _UNUSUAL_WESTERN.findall(sample))) / len(characters)
    common_count = sum(map(_list_common_characters(language).__contains__, characters))
    return 1 - common_count / len(characters)


@cache
def _list_common_characters(language: str) -> frozenset[str]:
    characters = frozenset(
        bytes((lead, trail)).decode(encoding, "replace")[0]
        for encoding, first_lead, last_lead in _COMMON_ROWS[language]
        for lead in range(first_lead, last_lead + 1)
        for trail in range(0x40, 0xFF)
    )
    return characters | frozenset("—·～－")
