"""Refuse a file whose text is overwhelmingly in another script than its project's language."""

import re
from collections.abc import Iterable, Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.records import InventoryEntry, Record
from annotation.formats.source import Source
from annotation.text.languages import LANGUAGES
from annotation.text.passage import Passage

_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]+")
_LATIN = re.compile("[A-Za-zÀ-ɏＡ-Ｚａ-ｚ]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_SLICE_LENGTH, _SLICES_PER_RECORD, _MAX_SAMPLE_LENGTH = 100, 10, 100_000
_CJK_WEIGHT = 3
"""A Han character or kana carries about as much text as this many letters."""
_MIN_LETTER_COUNT = 30
_MIN_CJK_COUNT = 6
_MIN_OWN_FRACTION = 0.05


def check_script(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    """Yield `records`, and raise `Refusal` once enough of them show the wrong script."""
    sample: list[str] = []
    sample_length, iterator = 0, iter(records)
    for record in iterator:
        yield record
        if isinstance(record, Passage):
            sample.append(_sample_text(record.text))
        elif isinstance(record, InventoryEntry):
            sample.append(record.word.lemma)
        sample_length += len(sample[-1]) if sample else _SLICE_LENGTH
        if sample_length > _MAX_SAMPLE_LENGTH:
            break
    if description := _describe_foreign_text(" ".join(sample), source.language):
        cause = _(
            "{description}, but the project's language is {language}. Import it into a project of "
            "its own language.",
            description=description,
            language=LANGUAGES[source.language].title,
        )
        raise source.make_error(None, cause)
    yield from iterator


def _sample_text(text: str) -> str:
    """Return evenly spaced slices of `text`, whose start may be an abstract or a licence."""
    step = max(_SLICE_LENGTH, len(text) // _SLICES_PER_RECORD)
    return " ".join(text[start : start + _SLICE_LENGTH] for start in range(0, len(text), step))


def _describe_foreign_text(text: str, language: str) -> str:
    """Return what `text` is written in, or "" if it could be in `language`."""
    han = "".join(_HAN.findall(text))
    kana_count, latin_count, letter_count = (
        sum(map(len, pattern.findall(text))) for pattern in (_KANA, _LATIN, _LETTERS)
    )
    cjk_count = len(han) + kana_count
    weighted_count = letter_count + (_CJK_WEIGHT - 1) * cjk_count
    if cjk_count >= _MIN_CJK_COUNT and _CJK_WEIGHT * cjk_count > 0.8 * weighted_count:
        if kana_count > cjk_count / 4 and kana_count >= _MIN_CJK_COUNT / 2:
            return "" if language == "ja" else _("its text is Japanese")
        if language == "en":
            return _("its text is in Chinese characters")
    # A list of Japanese headwords, or kanbun, has no kana either, but its characters are in JIS.
    non_jis_count = han.encode("cp932", "replace").count(b"?") if language == "ja" else 0
    if non_jis_count >= max(3, len(han) / 50) and kana_count < len(han) / 100:
        return _("its text is Chinese")
    own_count = latin_count if language == "en" else _CJK_WEIGHT * cjk_count
    if letter_count < _MIN_LETTER_COUNT or own_count >= _MIN_OWN_FRACTION * weighted_count:
        return ""
    if latin_count > letter_count / 2:
        return _("its text is in Latin letters")
    return _("its text is in another script")
