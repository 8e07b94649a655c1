"""Decide whether a span of text is a form of a lemma, and find a lemma's forms in a text."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from annotation.text.languages import get_analyser
from annotation.text.languages.chinese import to_simplified
from annotation.text.model import fold_lemma

type Offsets = tuple[int, int]

_WORD = re.compile(r"[^\W_]+")
# A letter of a script that separates its words with spaces, or a digit.
_LETTER = re.compile(r"[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0300-\u036f]{2}")
_INFLECTING_TAGS = ("VERB", "NOUN", "ADJ", "ADV")
_SINGULAR_SUFFIXES = (
    ("ves", "f"), ("ves", "fe"), ("a", "um"), ("a", "on"), ("i", "us"), ("es", "is"),
    ("ices", "ex"), ("ices", "ix"), ("people", "person"),
)  # fmt: skip
"""Plural and singular suffixes. The analyser has one lemma a tag, and misses "leaves" as leaf."""
_MIN_PLURAL_LENGTH = 4
_CHINESE_SUFFIXES = "儿们了着过的地得"
_MIN_SPELLING_SIMILARITY = 0.8
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def is_inside_word(text: str, start: int, end: int) -> bool:
    """Return whether `start` or `end` lies between two letters of one alphabetic word."""
    # "did" is a word of "didn't".
    cuts_end = _LETTER.match(text, end - 1) and not text.startswith(("n't", "n’t"), end)
    return bool(cuts_end or (start and _LETTER.match(text, start - 1)))


@lru_cache(maxsize=1 << 16)
def resembles_lemma(language: str, lemma: str, surface: str) -> bool:
    """Return whether `surface` may be `lemma`: inflected, respelt, or one word of a phrase."""
    lemma, surface = fold_lemma(lemma), fold_lemma(surface)
    if lemma == surface:
        return True
    if language == "en" or (lemma.isascii() and surface.isascii()):
        return _resembles_english(lemma, surface, may_inflect=language == "en")
    if language == "zh":
        return _resembles_chinese(*("".join(map(to_simplified, text)) for text in (lemma, surface)))
    return _resembles_japanese(lemma, surface)


def _resembles_english(lemma: str, surface: str, may_inflect: bool) -> bool:
    lemma_words, surface_words = _WORD.findall(lemma), _WORD.findall(surface)
    if len(surface_words) > len(lemma_words) == 1 and "_" in surface:
        return "".join(surface_words).startswith(lemma)
    stems = tuple(word.rstrip("ey") if len(word) > 3 else word for word in lemma_words)
    stems += tuple(word[:-2] + "ying" for word in lemma_words if word.endswith("ie"))
    if any(word.startswith(stems) for word in surface_words):
        return True
    if SequenceMatcher(None, lemma[:100], surface[:100]).ratio() >= _MIN_SPELLING_SIMILARITY:
        return True
    words = (surface, *surface_words)
    return may_inflect and any(
        (_list_lemmas(word) | _list_singulars(word)).intersection(lemma_words) for word in words
    )


@lru_cache(maxsize=1 << 16)
def _list_lemmas(word: str) -> frozenset[str]:
    """Return the lemmas that the English `word` has under any part of speech."""
    analyser = get_analyser("en")
    return frozenset(analyser.lemmatise_token(word, tag) for tag in _INFLECTING_TAGS)


def _list_singulars(word: str) -> set[str]:
    """Return the singulars that `word` would have if it were an irregular English plural."""
    return {
        word.removesuffix(plural) + singular
        for plural, singular in _SINGULAR_SUFFIXES
        if word.endswith(plural) and len(word) >= _MIN_PLURAL_LENGTH
    }


def _resembles_chinese(lemma: str, surface: str) -> bool:
    """Accept a suffix, a variant character, reduplication (研究研究) and separation (帮了个忙)."""
    if len(lemma) == len(surface):
        return 2 * sum(map(str.__eq__, lemma, surface, strict=True)) >= len(lemma)
    lemma, surface = (text[:1] + text[1:].rstrip(_CHINESE_SUFFIXES) for text in (lemma, surface))
    remaining = iter(surface)
    is_subsequence = all(character in remaining for character in lemma)
    return is_subsequence and (lemma[:1], lemma[-1:]) == (surface[:1], surface[-1:])


def _resembles_japanese(lemma: str, surface: str) -> bool:
    initials = (text.translate(_TO_HIRAGANA).lstrip("おご御")[:1] for text in (lemma, surface))
    if len(set(initials)) == 1 or lemma[:1] == surface[:1] or lemma in surface:
        return True
    # The two irregular verbs change their first kana.
    return surface.startswith(tuple({"する": "しさせ", "くる": "きこ"}.get(lemma, "")))


def find_occurrences(language: str, text: str, lemma: str) -> list[Offsets]:
    """Return the offsets of each occurrence of `lemma` in `text`, in any of its forms."""
    if language == "en":
        pattern = r"[\s_]+".join(map(re.escape, lemma.replace("_", " ").split()))
        matches = re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)
    else:
        matches = re.finditer(re.escape(lemma), text)
    exact = [match.span() for match in matches]
    # Analysis is slow, so skip it where it cannot add an occurrence.
    if exact and not _may_have_other_form(language, text, lemma, len(exact)):
        return exact
    inflected = [
        (start, end)
        for start, end in _find_by_analysis(language, text, lemma)
        if not any(start < other_end and other_start < end for other_start, other_end in exact)
    ]
    if language == "en" and not exact and not inflected:
        # The tagger may have chosen the wrong part of speech, as for "saw" or "leaves".
        return [
            word.span()
            for word in _WORD.finditer(text)
            if fold_lemma(lemma) in _list_lemmas(word[0].lower()) | _list_singulars(word[0].lower())
        ]
    return sorted(exact + inflected)


def _may_have_other_form(language: str, text: str, lemma: str, exact_count: int) -> bool:
    if language == "en":
        first_word = fold_lemma(lemma).partition("_")[0]
        words = re.findall(rf"\b{re.escape(first_word[:1])}[^\W_]*", text.lower())
        return any(word != first_word and first_word in _list_lemmas(word) for word in words)
    return language == "ja" and len(lemma) > 1 and text.count(lemma[:-1]) > exact_count


def _find_by_analysis(language: str, text: str, lemma: str) -> list[Offsets]:
    analyser = get_analyser(language)
    tokens = analyser.tokenise_sentence(text)
    return sorted(
        {
            (tokens.starts[index], tokens.ends[index + len(spelling) - 1])
            for spelling in analyser.get_spellings(lemma)
            for index in range(len(tokens))
            if tuple(tokens.lemmas[index : index + len(spelling)]) == spelling
        }
    )
