"""Japanese spelling: the encodings of kana, and which spellings belong to one word."""

import re
import unicodedata

# Half-width katakana, with an optional voicing mark, or a kana with a separate voicing mark.
_IRREGULAR_KANA = re.compile("[ｦ-ﾝ][ﾞﾟ\u3099\u309a]?|[ぁ-ヿ][ﾞﾟ\u3099-\u309c]")
_SEPARATE_MARKS = str.maketrans("゛゜", "\u3099\u309a")
_KANJI = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
HIRAGANA = re.compile("[ぁ-ゖ]+")


def compose_kana(text: str) -> tuple[str, list[int] | None]:
    """Return `text` with full-width, composed kana, and the original offset of each offset.

    The offsets are None if `text` is unchanged.
    """
    if not _IRREGULAR_KANA.search(text):
        return text, None
    parts, offsets, end = list[str](), list[int](), 0
    for match in _IRREGULAR_KANA.finditer(text):
        composed = unicodedata.normalize("NFKC", match[0].translate(_SEPARATE_MARKS))
        parts += text[end : match.start()], composed
        offsets += range(end, match.start() + len(composed))
        end = match.end()
    return "".join((*parts, text[end:])), [*offsets, *range(end, len(text) + 1)]


def have_compatible_kanji(first: str, second: str) -> bool:
    """Return whether one spelling only has kana for some kanji of the other: 子ども and 子供.

    UniDic gives 帰る and 返る one lemma, but dictionaries treat other kanji as another word.
    """
    first_kanji, second_kanji = set(_KANJI.findall(first)), set(_KANJI.findall(second))
    return first_kanji <= second_kanji or second_kanji <= first_kanji
