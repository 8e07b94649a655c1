"""Draft the readings of headwords and senses: pinyin by pypinyin, and kana by UniDic."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from annotation.text.dictionary import EntrySense, HeadwordEntry
from annotation.text.languages import get_analyser
from annotation.text.model import Word, fold_lemma, strip_particle
from annotation.text.polyphones import POLYPHONES

_CACHE_SIZE = 1 << 17
_HAN = re.compile("[々〆\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_CEDICT_SENSE_ID = re.compile(r"((?:[A-Za-z:]+[1-5])+)\.")
_NUMBERED_SYLLABLE = re.compile(r"[A-Za-z:]+[1-5]")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_SMALL_TO_FULL_KANA = str.maketrans("ぁぃぅぇぉっゃゅょゎ", "あいうえおつやゆよわ")
_KANA_ROWS = "あかさたなはまやらわ"
_MAX_TEXTS_PER_SENSE = 20
_tagger_lock = threading.Lock()


@lru_cache(_CACHE_SIZE)
def draft_reading(word: Word, language: str) -> str:
    """Return the reading of `word` out of context, or "" in a language that has none."""
    lemma = strip_particle(word.lemma)
    if language == "zh" and _HAN.search(lemma):
        lemma = get_analyser(language).normalise_lemma(lemma)
        if readings := POLYPHONES.get(lemma):
            return next((r for r in readings if word.pos in r.tags), readings[0]).pinyin
        from pypinyin import Style, lazy_pinyin

        return _join_syllables(lazy_pinyin(lemma, Style.TONE))
    if language == "ja":
        return "".join(token[1] for token in _read_kana(lemma)) if _HAN.search(lemma) else lemma
    return ""


def draft_entry_readings(entry: HeadwordEntry, language: str) -> None:
    """Set the reading of `entry`, and those of its senses if they differ from one another."""
    default = draft_reading(entry.word, language)
    entry.reading = default
    entry.reading_is_drafted = default not in ("", entry.lemma)
    if not entry.reading_is_drafted:
        return
    readings: dict[str, str] = {}
    for __, sense, parent in entry.iter_senses():
        fallback = readings[parent.id] if parent else default
        readings[sense.id] = _infer_sense_reading(entry.lemma, sense, language) or fallback
    distinct = sorted(dict.fromkeys(readings.values()), key=lambda reading: reading != default)
    entry.reading = ", ".join(distinct) or default
    for sense in entry.list_senses() if len(distinct) > 1 else ():
        sense.reading = readings[sense.id]


@lru_cache(_CACHE_SIZE)
def get_sort_key(lemma: str, reading: str) -> tuple[str, str, str]:
    """Return the key that orders headwords by first reading, then by tone or voicing."""
    first = (reading.partition(",")[0] or lemma).translate(_TO_HIRAGANA)
    decomposed = unicodedata.normalize("NFKD", first.lower())
    letters = "".join(filter(str.isalnum, decomposed)).translate(_SMALL_TO_FULL_KANA)
    # The four tone marks sort in the order of their tones, and before the neutral tone.
    tones = decomposed.translate({0x304: "1", 0x301: "2", 0x30C: "3", 0x300: "4"})
    marks = "".join(c for c in tones if c in "1234" or unicodedata.combining(c))
    return letters, marks or "5" * letters.isascii(), fold_lemma(lemma)


def get_index_heading(lemma: str, reading: str) -> str:
    """Return the initial letter or kana row under which a headword is listed, or "#"."""
    initial = get_sort_key(lemma, reading)[0][:1]
    if "あ" <= initial <= "ん":
        return max(row for row in _KANA_ROWS if row <= initial)
    return initial.upper() if initial.isascii() and initial.isalpha() else "#"


def _infer_sense_reading(lemma: str, sense: EntrySense, language: str) -> str:
    """Return the reading that most of the texts of `sense` give `lemma`, or ""."""
    if language == "zh" and (match := _CEDICT_SENSE_ID.match(sense.id)):
        syllables = _NUMBERED_SYLLABLE.findall(match[1])
        if len(syllables) == len(lemma):
            return convert_numbered_pinyin(syllables)
    # Longer words seldom have a second reading that their context tells apart.
    if len(lemma) > (1 if language == "zh" else 2):
        return ""
    texts = [collocation.written_form for collocation in sense.collocations]
    texts = [*texts, *sense.synonyms, *sense.inventory_examples][:_MAX_TEXTS_PER_SENSE]
    if language == "ja":
        votes = Counter(kana for text in texts for kana in _iter_kana_in_context(lemma, text))
    else:
        simplify = get_analyser(language).normalise_lemma
        character = simplify(lemma)
        votes = Counter(
            _read_character_in_context(character, simplify(text))
            for text in (*texts, sense.definition)
            if lemma in text or character in text
        )
        description = " ".join((sense.definition, *sense.synonyms[:_MAX_TEXTS_PER_SENSE], sense.id))
        for reading in POLYPHONES.get(character, ()):
            votes[reading.pinyin] += 2 * bool(re.search(reading.meanings, description, re.I))
    return next((reading for reading, count in votes.most_common() if reading and count), "")


@lru_cache(_CACHE_SIZE)
def _read_character_in_context(character: str, text: str) -> str:
    """Return the reading of `character` in `text`, or "" if `text` does not determine it."""
    from pypinyin import pinyin

    # pypinyin lists several readings for a character that is in no phrase of its dictionary.
    candidates = pinyin(text, heteronym=True, errors=lambda other: [[c] for c in other])
    readings = candidates[text.index(character)] if character in text else []
    if len(readings) == 1:
        return str(readings[0])
    matches = (r.pinyin for r in POLYPHONES.get(character, ()) if re.search(r.contexts, text))
    return next(matches, "")


def convert_numbered_pinyin(syllables: list[str]) -> str:
    from pypinyin.contrib.tone_convert import to_tone

    return _join_syllables([to_tone(s.lower().replace("u:", "v").rstrip("5")) for s in syllables])


def _join_syllables(syllables: list[str]) -> str:
    """Join `syllables`, with an apostrophe before a, e and o: xī'ān."""
    return "".join(
        "'" * (index > 0 and unicodedata.normalize("NFD", syllable)[:1] in "aeo") + syllable
        for index, syllable in enumerate(syllables)
    )


@cache
def _get_tagger() -> Any:
    import fugashi
    import unidic_lite

    return fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')


@lru_cache(_CACHE_SIZE)
def _read_kana(text: str) -> tuple[tuple[str, str], ...]:
    """Return the spelling and the reading of each token of `text`."""
    # A MeCab tagger reuses its nodes, so only one thread may use it at a time.
    with _tagger_lock:
        nodes = [(node.surface, node.feature) for node in _get_tagger()(text)]
    tokens = []
    for surface, feature in nodes:
        # `kana` may be colloquial (ゆう for 言う), but only it has the voicing of a compound.
        is_citation_form = surface == feature.lemma and not feature.iForm.startswith("濁")
        kana = feature.lForm if is_citation_form else feature.kana
        has_reading = kana and _HAN.search(surface)
        tokens.append((surface, kana.translate(_TO_HIRAGANA) if has_reading else surface))
    return tuple(tokens)


def _iter_kana_in_context(lemma: str, text: str) -> Iterator[str]:
    return (kana for surface, kana in _read_kana(text) if surface == lemma)
