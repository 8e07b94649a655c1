"""The English analyser: a regex tokeniser, HanTa's tagger and sentencex."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from annotation.core.i18n import make_message as _
from annotation.text.languages.base import Analyser, Spelling, find_match_ends
from annotation.text.model import Tokens, Word, fold_lemma, get_width_variants
from annotation.text.tags import build_prefix_table, is_punctuation, to_coarse_tag

if TYPE_CHECKING:
    from annotation.text.languages.english_tagger import EnglishTagger

_LETTER = r"(?:[^\W_]|[\u0300-\u036f]|(?<=\w)\u00ad)"
# Apostrophes, soft hyphens and ligatures, as HanTa's lexicon lacks them.
_TYPOGRAPHY = {ord("’"): "'", 0xAD: ""} | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
_TOKEN = re.compile(
    rf"""
      (?:[a-z]\.){{2,}}                          # U.S., e.g.
    | (?:mr|mrs|ms|dr|prof|st|jr|vs)\.
    | \d+(?:[.,:]\d+)+                           # 3.5, 1,000, 10:30
    | [a-z]{{1,6}}(?=n['’]t\b) | n['’]t\b        # do + n't
    | ['’](?:s|re|ve|ll|d|m)\b
    | {_LETTER}+(?:(?:-|['’](?!(?:s|re|ve|ll|d|m)\b)){_LETTER}+)*
    | `` | '' | --+ | \.\.+ | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A line break ends a sentence unless the text appears hard-wrapped: the next line starts in lower
# case, or a long line ends in the middle of a clause.
_PARAGRAPH_END = re.compile(
    r"(?:\r\n?+|\n)[ \t]*+[\r\n]\s*+|(?<![^\r\n]{54}[a-z,])(?:\r\n?+|(?<!\r)\n)[ \t]*+(?![a-z])"
)

# CLAWS5, HanTa's tag set.
_CLAWS = build_prefix_table(
    {
        "NOUN": "nn",
        "PROPN": "np",
        "VERB": "v",
        "AUX": "vm",
        "ADJ": "aj ord",
        "ADV": "av",
        "ADP": "pr avp",
        "DET": "at d",
        "PRON": "pn ex",
        "CCONJ": "cjc",
        "SCONJ": "cj",
        "NUM": "crd",
        "INTJ": "itj",
        "PART": "to pos xx",
    }
)
_PENN = build_prefix_table(
    {
        "NOUN": "nn",
        "PROPN": "np nnp",
        "VERB": "vb",
        "AUX": "md",
        "ADJ": "jj",
        "ADV": "rb wrb",
        "ADP": "in rp",
        "DET": "dt at pdt wdt",
        "PRON": "prp pp wp ex",
        "CCONJ": "cc",
        "NUM": "cd",
        "INTJ": "uh",
        "PART": "to pos",
    }
)
# HanTa's run time is quadratic in word length, and no real word is longer than this.
_MAX_WORD_LENGTH = 30
_fold_lemma_cached = lru_cache(maxsize=1 << 16)(fold_lemma)


class English(Analyser):
    language = "en"
    title = _("English")
    encodings = ("cp1252",)
    packages = ("HanTa", "sentencex")
    separator = " "
    copula = "be"
    characters_per_second = 250_000
    file_tag_prefixes = _PENN

    def __init__(self, words: Sequence[Word] = ()) -> None:
        super().__init__(words)
        self._analyse_token_cached = lru_cache(maxsize=1 << 18)(self._analyse_token)

    @cached_property
    def _tagger(self) -> EnglishTagger:
        from annotation.text.languages.english_tagger import EnglishTagger

        return EnglishTagger()

    def find_sentence_ends(self, text: str) -> list[int]:
        import sentencex

        ends, start = [], 0
        for end in (*find_match_ends(_PARAGRAPH_END, text), len(text)):
            unwrapped = text[start:end].replace("\r", " ").replace("\n", " ")
            boundaries = sentencex.get_sentence_boundaries("en", unwrapped)
            ends += [start + sentence["start_index"] for sentence in boundaries[1:]]
            ends.append(start := end)
        return ends

    def tokenise_sentence(self, sentence: str) -> Tokens:
        matches = list(_TOKEN.finditer(sentence))
        words = [match[0] for match in matches]
        if not sentence.isascii():
            words = [word.translate(_TYPOGRAPHY) or word for word in words]
        claws_tags = self._tagger.tag_words([word[:_MAX_WORD_LENGTH] for word in words])
        analyses = list(map(self._analyse_token_cached, words, claws_tags, strict=False))
        return Tokens(
            [match.start() for match in matches],
            [match.end() for match in matches],
            [lemma for lemma, _ in analyses],
            [tag for _, tag in analyses],
        )

    def _analyse_token(self, word: str, claws_tag: str) -> tuple[str, str]:
        if is_punctuation(word):
            return word, "PUNCT"
        lemma = (
            word if len(word) > _MAX_WORD_LENGTH else self._tagger.lemmatise_word(word, claws_tag)
        )
        return lemma.lower(), to_coarse_tag(claws_tag, _CLAWS)

    def infer_headword(self, text: str, start: int, end: int) -> str:
        tokens = self.tokenise_span(text, start, end)
        is_token_aligned = tokens and (tokens.starts[0], tokens.ends[-1]) == (start, end)
        return "_".join(tokens.lemmas) if is_token_aligned else fold_lemma(text[start:end])

    def list_written_forms(self, lemma: str) -> Sequence[str]:
        return (lemma,)

    def split_around(self, compound: str, form: str) -> tuple[str, str] | None:
        # Only a hyphen marks a word inside a token: "bankrupt" does not contain "bank".
        before, found, after = f"-{compound}-".partition(f"-{form}-")
        if not found or not (before or after):
            return None
        return compound[: len(before)], compound[len(before) + len(form) :]

    def lemmatise_token(self, surface: str, tag: str) -> str:
        for claws_tag in self._tagger.get_possible_tags(surface[:_MAX_WORD_LENGTH]):
            if to_coarse_tag(claws_tag, _CLAWS) == tag:
                return self._analyse_token_cached(surface, claws_tag)[0]
        return surface

    def normalise_lemma(self, lemma: str) -> str:
        return _fold_lemma_cached(lemma)

    def _compute_spellings(self, lemma: str) -> tuple[Spelling, ...]:
        folded = fold_lemma(lemma)
        spellings: list[Spelling] = [(form,) for form in get_width_variants(folded)]
        if "_" in folded:
            spellings = [(folded,), tuple(self.tokenise_sentence(lemma.replace("_", " ")).lemmas)]
        if "-" in folded.strip("-"):
            # Treebanks and spaCy split at a hyphen.
            spellings.append(tuple(filter(None, re.split("(-)|_", folded))))
        return tuple(dict.fromkeys(filter(None, spellings)))
