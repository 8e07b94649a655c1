"""Reader of MeCab's output with IPADIC, UniDic or JUMAN, and of ChaSen's and Sudachi's."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from pathlib import PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.source import Source
from annotation.formats.tag_sets import JAPANESE
from annotation.text.passage import Passage

_CHUNK_LINE = re.compile(r"\* \d+ -?\d+[A-Z]\b.*")
"""CaboCha adds these lines to MeCab's output."""
_IPADIC_BASE_INDEX, _JUMAN_BASE_INDEX, _UNIDIC_ORTH_BASE_INDEX = 6, 4, 10
_JUMAN_FEATURE_COUNT = 7
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_STEM = re.compile("[^ぁ-ゖ]*")
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_INFLECTED_TAGS = ("動詞", "形容詞", "助動詞")


def can_read(source: Source) -> bool:
    lines = source.get_first_lines(200)
    token_lines = [line for line in lines if line != "EOS" and not _CHUNK_LINE.fullmatch(line)]
    if not any("\t" in line for line in token_lines):
        return False
    tagged_count = sum(_parse_line(line) is not None for line in token_lines)
    has_features = all(line.count(",") >= 5 for line in token_lines[:-1] or token_lines)
    return tagged_count > len(token_lines) / 2 and ("EOS" in lines or has_features)


def read_passages(source: Source, max_length: float = inf) -> Iterator[Passage]:
    """Yield the file as one document, split at an `EOS` after `max_length` characters.

    `EOS` ends a line of MeCab's input, which may hold several sentences.
    """
    builder, previous_surface = RunningTextBuilder(source.language), ""
    for line_number, line in source.iter_all_lines():
        line = line.removeprefix("\ufeff")
        if line.strip() == "EOS":
            builder.end_line()
            previous_surface = ""
            if builder.length > max_length:
                yield from _emit_passage(source, builder)
                builder = RunningTextBuilder(source.language)
        elif token := _parse_line(line):
            surface, lemma, tag = token
            if not surface.strip():
                builder.set_separator(surface)
                continue
            if _are_latin_letters(previous_surface[-1:] + surface[0]):
                builder.set_separator(" ")  # MeCab drops the space between two Latin words
            builder.add_token(previous_surface := surface.strip(), lemma, tag)
        elif line.strip() and not _CHUNK_LINE.fullmatch(line):
            cause = _("a line of MeCab's output is EOS, or a word, a tab and its features.")
            raise source.make_error(line_number, cause)
    yield from _emit_passage(source, builder)


def _are_latin_letters(pair: str) -> bool:
    return len(pair) == 2 and pair.isascii() and pair.isalpha()


def _emit_passage(source: Source, builder: RunningTextBuilder) -> Iterator[Passage]:
    if builder.tokens:
        passage = builder.build_passage(PurePosixPath(source.name).stem)
        builder.tokens.tags = list(map(JAPANESE.map_tag, builder.tokens.tags))
        yield passage


@lru_cache(maxsize=1 << 16)
def _parse_line(line: str) -> tuple[str, str, str] | None:
    """Return the surface, lemma and hyphenated tag of a token line, or None for any other."""
    surface, *cells = line.rstrip(" ").split("\t")
    if cells and "," in cells[0] and JAPANESE.pattern.fullmatch(cells[0]):
        lemma, tag = _parse_features(cells)
    elif len(cells) > 2 and JAPANESE.pattern.fullmatch(cells[2]) and not _is_tag(cells[3:4]):
        lemma, tag = cells[1:3]  # ChaSen: reading, base form, tag
    elif _is_tag(cells[3:4]):  # UniDic's default: pronunciation, reading, lemma, tag
        lemma, tag = _restore_spelling(surface, *cells[1:4]), cells[3]
    else:
        return None
    return surface, surface.strip() if lemma in ("", "*") else lemma, tag


def _is_tag(cells: list[str]) -> bool:
    return bool(cells and JAPANESE.pattern.fullmatch(cells[0]))


def _parse_features(cells: list[str]) -> tuple[str, str]:
    """Return the base form and the tag from comma-separated features, the first of `cells`."""
    text = cells[0][:10_000]
    features = next(csv.reader([text])) if '"' in text else text.split(",")
    is_juman = len(features) == _JUMAN_FEATURE_COUNT and features[_JUMAN_BASE_INDEX] != "*"
    levels = features[:2] if is_juman else features[:4]
    tag = "-".join(level for level in levels if level not in ("", "*"))
    if is_juman:
        return features[_JUMAN_BASE_INDEX], tag
    if len(features) > _UNIDIC_ORTH_BASE_INDEX + 2:
        return features[_UNIDIC_ORTH_BASE_INDEX], tag
    if len(features) > _IPADIC_BASE_INDEX:
        return features[_IPADIC_BASE_INDEX], tag
    # Sudachi has a normalised form and, with -a, a dictionary form. An unknown word has neither.
    return next(filter(None, reversed(cells[1:3])), ""), tag


def _restore_spelling(surface: str, reading: str, lemma: str, tag: str) -> str:
    """Return the base form in the spelling of `surface`, as the project's analyser has it.

    UniDic's `lemma` merges spellings: it gives 為る for し, and 返る for 帰っ.
    """
    lemma = lemma.partition("-")[0]
    if not tag.startswith(_INFLECTED_TAGS) or not lemma:
        return surface
    if _HIRAGANA.fullmatch(surface):
        return reading.translate(_KATAKANA_TO_HIRAGANA)
    stem, lemma_stem = (_STEM.findall(form)[0] for form in (surface, lemma))
    return stem + lemma.removeprefix(lemma_stem) if stem and lemma_stem else lemma
