"""Conversion between Traditional and Simplified Chinese."""

import re
from functools import cache
from typing import Any


@cache
def _get_converter(configuration: str) -> Any:
    from opencc import OpenCC

    return OpenCC(configuration)


def convert_script(text: str, configuration: str = "tw2s") -> str:
    """Convert `text` with the OpenCC `configuration`, whichever script it is in."""
    converted: str = _get_converter(configuration).convert(text)
    return converted


def _decode_code_range(encoding: str, first: int, last: int) -> frozenset[str]:
    """Return the characters with two-byte codes from `first` to `last` in `encoding`."""
    codes = b"\n".join(code.to_bytes(2) for code in range(first, last + 1))
    # An invalid code decodes as U+FFFD and at most one more character, up to its line end.
    decoded = codes.decode(encoding, "replace").split("\n")
    return frozenset(character for character in decoded if len(character) == 1) - {"\ufffd"}


@cache
def _get_script_characters() -> tuple[frozenset[str], frozenset[str]]:
    """Return the Traditional-only and the Simplified-only characters. Both use 乾 and 於."""
    simplified_characters = _decode_code_range("gb2312", 0xB0A1, 0xF7FE) - {"後"}
    others = [chr(code) for code in range(0x4E00, 0xA000) if chr(code) not in simplified_characters]
    converted = convert_script("\n".join(others)).split("\n")
    pairs = {
        old: new for old, new in zip(others, converted, strict=True) if new in simplified_characters
    }
    return frozenset(pairs), frozenset(pairs.values()) - _decode_code_range("big5", 0xA440, 0xF9D5)


@cache
def _get_traditional_pattern() -> re.Pattern[str]:
    return re.compile(f"[{''.join(sorted(_get_script_characters()[0]))}]")


def to_simplified(text: str) -> str:
    """Convert Traditional `text` to Simplified character by character, preserving offsets."""
    if not _get_traditional_pattern().search(text):
        return text
    traditional_characters, simplified_characters = _get_script_characters()
    if _count_characters(simplified_characters, text) >= _count_characters(
        traditional_characters, text
    ):
        return text
    converted = convert_script(text)
    return converted if len(converted) == len(text) else text


def _count_characters(characters: frozenset[str], text: str) -> int:
    return sum(map(characters.__contains__, text))


def list_script_variants(lemma: str) -> list[str]:
    """Return `lemma` as given, in Simplified characters, and as Taiwan and Hong Kong write it.

    A single word often does not reveal its script (乾燥, 睡著), so every conversion is applied.
    """
    simplified = convert_script(convert_script(lemma), "hk2s")
    traditional = [convert_script(simplified, name) for name in ("s2tw", "s2hk")]
    return list(dict.fromkeys((lemma, simplified, *traditional)))


def are_distinct_characters(first: str, second: str) -> bool:
    """Return whether `first` and `second` are different Traditional characters, as 發 and 髮 are.

    Regional variants of one character, such as 裏 and 裡, are not different.
    """
    if first == second or not {first, second} <= _get_script_characters()[0]:
        return False
    simplified = convert_script(first)
    usual_forms = {convert_script(simplified, name) for name in ("s2t", "s2tw", "s2hk")}
    standard_forms = {convert_script(character, "t2tw") for character in (first, second)}
    return len(standard_forms) > 1 and not {first, second} <= usual_forms
