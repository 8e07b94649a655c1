"""The Japanese analyser: fugashi (MeCab) with unidic-lite."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

from annotation.core.i18n import make_message as _
from annotation.text.languages.base import Analyser
from annotation.text.languages.japanese_spelling import (
    HIRAGANA,
    compose_kana,
    have_compatible_kanji,
)
from annotation.text.model import Tokens
from annotation.text.optional_columns import LEXEME
from annotation.text.tags import (
    CONTENT_TAGS,
    build_prefix_table,
    get_matching_tags,
    is_punctuation,
    to_coarse_tag,
)

# A quotation is matched only to skip it: 「行く。」と言った。 is one sentence.
_QUOTATION_OR_END = re.compile(
    r"「[^「」\r\n]{0,300}」|(?P<end>[。｡！？!?]+[」』）)】”]*\s*|．(?![0-9０-９])\s*|[\r\n]\s*)"
)

_UNIDIC = build_prefix_table(
    {
        "NOUN": "名詞",
        "PROPN": "名詞-固有名詞",
        "NUM": "名詞-数",
        "PRON": "代名詞",
        "VERB": "動詞",
        "ADJ": "形容詞 形状詞",
        "ADV": "副詞",
        "DET": "連体詞",
        "CCONJ": "接続詞",
        "INTJ": "感動詞",
        "ADP": "助詞",
        "AUX": "助動詞",
        "PART": "接頭辞 接尾辞",
    }
)
_CONJUGATION_INDEX, _READING_INDEX, _LEMMA_INDEX, _ORTH_BASE_INDEX = 4, 6, 7, 10
_MAX_ANALYSES = 12
_MIN_UNSEGMENTED_LENGTH = 3
_SUFFIX_TAGS = {"名詞的": "NOUN", "形状詞的": "ADJ"}
# Plurals, titles, quantifiers and the like, which attach to a phrase and derive no word.
_FREE_AFFIXES = frozenset(
    "たち 達 ら 等 ども さん 氏 様 さま 君 くん ちゃん 殿 目 ごと 毎 ずつ 中 上 内 後 付 付け "  # noqa: SIM905
    "約 第 計 同 各 両 全 当 本 前 元 現 故".split()
)

# A MeCab tagger reuses its nodes, so threads cannot share one.
_thread_local = threading.local()


def _get_tagger(name: str = "text") -> Any:
    """Return this thread's tagger `name`. A call invalidates that tagger's previous nodes."""
    if not hasattr(_thread_local, name):
        import fugashi
        import unidic_lite

        dictionary_directory = unidic_lite.DICDIR
        options = f'-r "{dictionary_directory}/mecabrc" -d "{dictionary_directory}"'
        setattr(_thread_local, name, fugashi.GenericTagger(options))
    return getattr(_thread_local, name)


def _get_coarse_tag(fields: list[str]) -> str:
    return to_coarse_tag(f"{fields[0]}-{fields[1]}", _UNIDIC)


def _format_lexeme(fields: list[str]) -> str:
    """Identify the word of UniDic's `fields`. The conjugation separates 読める from 読む."""
    return ":".join(fields[index] for index in (_LEMMA_INDEX, _READING_INDEX, _CONJUGATION_INDEX))


@lru_cache(maxsize=1 << 18)
def _analyse_lemma(lemma: str) -> tuple[tuple[str, str], ...]:
    """Return (lexeme, tag) for each word whose dictionary form is `lemma`, the likeliest first."""
    lemma, tagger = compose_kana(lemma)[0], _get_tagger("lemmas")
    is_ambiguous = HIRAGANA.fullmatch(lemma)
    paths = tagger.nbestToNodeList(lemma, _MAX_ANALYSES) if is_ambiguous else [tagger(lemma)]
    analyses = (path[0].feature_raw.split(",") for path in paths if len(path) == 1)
    return tuple(
        (_format_lexeme(fields), _get_coarse_tag(fields))
        for fields in analyses
        if fields[_ORTH_BASE_INDEX : _ORTH_BASE_INDEX + 1] == [lemma]
    )


@lru_cache(maxsize=1 << 12)
def _list_affix_classes(lemma: str) -> list[tuple[str, ...]]:
    """Return UniDic's first two tag levels for each analysis of `lemma`, unless a free affix."""
    paths = _get_tagger("lemmas").nbestToNodeList(lemma, 4 * _MAX_ANALYSES)
    classes = [tuple(path[0].feature_raw.split(",")[:2]) for path in paths if len(path) == 1]
    return [] if lemma in _FREE_AFFIXES else classes


@lru_cache(maxsize=1 << 18)
def _get_lexeme(lemma: str, tag: str) -> str:
    tags = get_matching_tags(tag) if tag else CONTENT_TAGS - {"PROPN"}
    analyses = _analyse_lemma(lemma)
    preferred = [analysis for analysis in analyses if analysis[1] in tags]
    return (preferred or analyses)[0][0] if analyses else ""


@lru_cache(maxsize=1 << 18)
def _parse_features(surface: str, features: str) -> tuple[str, str, str | None]:
    """Return a token's lemma, its tag and its value in the column `LEXEME`."""
    if is_punctuation(surface):
        return surface, "PUNCT", None
    fields = features.split(",")
    tag = _get_coarse_tag(fields)
    if len(fields) <= _ORTH_BASE_INDEX:
        return surface, tag, None
    # orthBase, because UniDic's `lemma` merges spellings: it turns 帰る into 返る.
    lemma, lexeme = fields[_ORTH_BASE_INDEX], _format_lexeme(fields)
    is_ambiguous = tag in CONTENT_TAGS and HIRAGANA.fullmatch(lemma)
    return lemma, tag, lexeme if is_ambiguous and lexeme != _get_lexeme(lemma, tag) else None


class Japanese(Analyser):
    language = "ja"
    title = _("Japanese")
    # EUC-JP often also decodes as Shift_JIS, and seldom the other way round.
    encodings = ("euc_jp", "cp932")
    packages = ("fugashi", "unidic-lite")
    separator = ""
    characters_per_second = 500_000
    file_tag_prefixes = _UNIDIC
    noun_converters: ClassVar = {
        "VERB": frozenset({"する", "できる", "出来る"}),
        "ADJ": frozenset({"だ", "です"}),
    }
    has_affixes = has_lexemes = True

    def find_sentence_ends(self, text: str) -> list[int]:
        return [match.end() for match in _QUOTATION_OR_END.finditer(text) if match["end"]]

    def tokenise_sentence(self, sentence: str) -> Tokens:
        text, offsets = compose_kana(sentence)
        tokens, lexemes, end = Tokens(), [], 0
        for node in _get_tagger()(text):
            if surface := node.surface.strip():
                start = text.index(surface, end)
                end = start + len(surface)
                lemma, tag, lexeme = _parse_features(surface, node.feature_raw)
                tokens.add_token(start, end, lemma, tag)
                lexemes.append(lexeme)
        if offsets:
            tokens.starts = [offsets[start] for start in tokens.starts]
            tokens.ends = [offsets[end] for end in tokens.ends]
        if any(lexemes):
            tokens.optional_columns[LEXEME] = lexemes
        return tokens

    def normalise_lemma(self, lemma: str) -> str:
        return compose_kana(lemma)[0]

    def matches_any_segmentation(self, form: str) -> bool:
        # Hiragana in several tokens are usually other words: は|いる is not はいる.
        return len(form) >= _MIN_UNSEGMENTED_LENGTH and not HIRAGANA.search(form)

    def list_lexemes(self, lemma: str) -> Sequence[str]:
        return [lexeme for lexeme, _tag in _analyse_lemma(lemma)] or [self.get_lexeme(lemma)]

    def get_lexeme(self, lemma: str, tag: str = "") -> str:
        # The spellings of a word that UniDic lacks differ only in their encoding.
        return _get_lexeme(lemma, tag) or compose_kana(lemma)[0]

    def are_variant_spellings(self, first: str, second: str) -> bool:
        return have_compatible_kanji(first, second)

    def get_suffix_tag(self, lemma: str) -> str:
        classes = [subclass for name, subclass in _list_affix_classes(lemma) if name == "接尾辞"]
        return next((_SUFFIX_TAGS[name] for name in classes if name in _SUFFIX_TAGS), "")

    def is_prefix(self, lemma: str) -> bool:
        return any(name == "接頭辞" for name, _subclass in _list_affix_classes(lemma))

    def can_take_affix(self, lemma: str) -> bool:
        # The lemmas of 高|さ would join to 高いさ.
        return not (lemma.endswith("い") and self.tag_lemma(lemma) == "ADJ")

    def infer_headword(self, text: str, start: int, end: int) -> str:
        tokens = self.tokenise_span(text, start, end)
        stem_indices = [index for index, tag in enumerate(tokens.tags) if tag not in ("AUX", "ADP")]
        if (
            not stem_indices
            or tokens.starts[0] != start
            or tokens.tags[stem_indices[-1]] not in ("VERB", "ADJ")
        ):
            return text[start:end]
        return text[start : tokens.starts[stem_indices[-1]]] + tokens.lemmas[stem_indices[-1]]

    def lemmatise_token(self, surface: str, tag: str) -> str:
        lemmas = self.tokenise_sentence(surface).lemmas if tag in ("VERB", "ADJ") else []
        return lemmas[0] if len(lemmas) == 1 else surface
