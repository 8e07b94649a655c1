"""The Chinese analyser: rjieba, with Traditional text converted to Simplified."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, compress
from typing import TYPE_CHECKING, Any

from annotation.core.i18n import make_message as _
from annotation.text.languages import chinese_grammar
from annotation.text.languages.base import Analyser, SeparableWord, find_match_ends
from annotation.text.languages.chinese_scripts import (
    are_distinct_characters,
    convert_script,
    list_script_variants,
)
from annotation.text.languages.chinese_scripts import to_simplified as to_simplified
from annotation.text.model import TokenPiece, Tokens, Word, get_width_variants, strip_particle
from annotation.text.tags import build_prefix_table, is_punctuation, to_coarse_tag

if TYPE_CHECKING:
    from annotation.text.columns import TokenColumns

# A regex that starts with a single character class is searched several times faster.
_SENTENCE_END = re.compile(r"[。｡！？!?\r\n](?:(?<![\r\n])[。｡！？!?]*[”’」』）)》】]*)?\s*")

# The Peking University tag set, which jieba's extends.
_PKU = build_prefix_table(
    {
        "NOUN": "n t s j an",
        "PROPN": "nr ns nt nz",
        "VERB": "v",
        "ADJ": "a b z",
        "ADV": "d ad",
        "ADP": "p f",
        "CCONJ": "c",
        "INTJ": "e o",
        "NUM": "m",
        "PART": "u y h k q",
        "PRON": "r",
        "X": "nx eng",
    }
)
# Nouns, verbs and set phrases; not names or idioms.
_COMPOUND_TAGS = {"n", "v", "vn", "l"}
_MIN_COMPOUND_LENGTH = 4
_MAX_PART_LENGTH = 4
_MIN_PART_FREQUENCY = 1500
"""In jieba's dictionary. The parts of an idiom or a transliterated name are rarer."""
_WHOLE_WORD_ENDINGS = ("主义", "共和国", "大学")
_MIN_FREE_FREQUENCY = 10_000
"""A character that is a word this often is seldom part of a word that the dictionary lacks."""
_UNSPLIT_GUESS_TAGS = ("nr", "ns", "nt", "nz", "m", "eng", "x")
_GRAMMATICAL_WORDS = chinese_grammar.FUNCTION_WORDS | frozenset("很不没也都就还又再才已是去来")
_PHRASE_LINKS = frozenset("的和与在")
_MAX_SEPARABLE_LENGTH = 3
_MIN_UNSEGMENTED_LENGTH = 3
_MAX_CACHED_SEGMENTS = 1 << 18
_JIEBA_TAGS = {"PROPN": "nz", "VERB": "v", "ADJ": "a", "ADV": "d"}


@cache
def _map_pku_tag(fine_tag: str) -> str:
    return to_coarse_tag(fine_tag, _PKU)


@cache
def _import_rjieba() -> Any:
    import rjieba

    return rjieba


@lru_cache(maxsize=1 << 16)
def _is_common_word(word: str) -> bool:
    rjieba = _import_rjieba()
    return bool(rjieba.has_word(word) and rjieba.suggest_freq(word) >= _MIN_PART_FREQUENCY)


@lru_cache(maxsize=1 << 14)
def _is_free_word(word: str) -> bool:
    return len(word) > 1 or _import_rjieba().suggest_freq(word) >= _MIN_FREE_FREQUENCY


@cache
def _list_cuts(length: int) -> list[int]:
    """Return the offsets that leave two characters on each side, from the middle outwards."""
    return sorted(range(2, length - 1), key=lambda cut: abs(2 * cut - length))


def _split_into_common_words(phrase: str, is_whole: bool = False) -> list[str]:
    """Return the common words that make up `phrase`, or []. If `is_whole`, two or more."""
    if not is_whole and _is_common_word(phrase) and 1 < len(phrase) < _MIN_COMPOUND_LENGTH:
        return [phrase]
    for length in range(2, min(_MAX_PART_LENGTH, len(phrase) - 2) + 1):
        first, rest = phrase[:length], phrase[length:]
        if _is_common_word(first):
            if parts := _split_into_common_words(rest):
                return [first, *parts]
            if rest[0] in _PHRASE_LINKS and (parts := _split_into_common_words(rest[1:])):
                return [first, rest[0], *parts]
    return []


class Chinese(Analyser):
    language = "zh"
    copula = "是"
    function_words = chinese_grammar.FUNCTION_WORDS
    title = _("Chinese")
    encodings = ("gb18030", "cp950")
    packages = ("rjieba",)
    separator = ""
    characters_per_second = 1_000_000
    file_tag_prefixes = _PKU

    def __init__(self, words: Sequence[Word] = ()) -> None:
        super().__init__(words)
        self._words = words
        self._split_segment_cached = lru_cache(maxsize=_MAX_CACHED_SEGMENTS)(self._split_segment)

    @cached_property
    def _jieba(self) -> Any:
        import rjieba

        if not self._words:
            return rjieba
        segmenter = rjieba.Jieba()
        for word in self._words:
            if not segmenter.has_word(form := to_simplified(word.lemma)):
                segmenter.add_word(form, None, _JIEBA_TAGS.get(word.pos, "n"))
        return segmenter

    def normalise_lemma(self, lemma: str) -> str:
        return to_simplified(lemma)

    def normalise_lemmas(self, lemmas: list[str], text: str) -> list[str]:
        return lemmas if to_simplified(text) == text else list(map(convert_script, lemmas))

    def list_written_forms(self, lemma: str) -> Sequence[str]:
        variants = list_script_variants(strip_particle(lemma))
        return [form for variant in variants for form in get_width_variants(variant)]

    def is_other_word(self, lemma: str, surface: str) -> bool:
        return are_distinct_characters(lemma, surface)

    def matches_any_segmentation(self, form: str) -> bool:
        # The analyser has a reason to divide a short word that it knows: 三|个|人 is not 个人.
        return len(form) >= _MIN_UNSEGMENTED_LENGTH or not _import_rjieba().has_word(form)

    def guess_tag(self, tokens: Tokens, first: int, stop: int) -> str:
        return chinese_grammar.guess_tag_in_context(tokens, first, stop)

    def split_separable(self, word: Word) -> SeparableWord | None:
        lemma = convert_script(word.lemma)
        if not 1 < len(lemma) <= _MAX_SEPARABLE_LENGTH:
            return None
        return self.join_separable(Word(lemma[0], word.pos), lemma[1:])

    def join_separable(self, verb: Word, object_: str) -> SeparableWord | None:
        lemma = convert_script(verb.lemma)
        if verb.pos not in ("", "VERB") or not chinese_grammar.can_be_separable(lemma, object_):
            return None
        return SeparableWord(lemma, object_, self.tag_lemma(lemma) == "VERB")

    def find_sentence_ends(self, text: str) -> list[int]:
        return find_match_ends(_SENTENCE_END, text)

    def _split_compound(self, word: str, tag: str) -> list[tuple[str, str]]:
        """Split a compound `word` into two dictionary words, or a phrase into common words.

        jieba keeps 建筑材料 and 采取措施 whole, which would hide 材料, 措施 and their most frequent
        collocations.
        """
        if not self._jieba.has_word(word):
            return self._split_guessed_word(word, tag)
        if word.endswith(_WHOLE_WORD_ENDINGS):
            return [(word, tag)]
        if tag in _COMPOUND_TAGS:
            for cut in _list_cuts(len(word)):
                if self._jieba.has_word(word[:cut]) and self._jieba.has_word(word[cut:]):
                    parts = self._tag_part(word[:cut]) + self._tag_part(word[cut:])
                    if len(parts) == 2:
                        return parts
        if tag not in ("m", "mq") and (words := _split_into_common_words(word, True)):
            return [part for text in words for part in self._tag_part(text)]
        return [(word, tag)]

    @cached_property
    def _tag_part(self) -> Callable[[str], list[tuple[str, str]]]:
        """Tags a part of a compound. Few distinct parts make up most compounds."""
        return lru_cache(maxsize=1 << 16)(self._jieba.tag)

    def _split_guessed_word(self, word: str, tag: str) -> list[tuple[str, str]]:
        """Split a `word` that jieba's hidden Markov model made of frequent words, such as 他花.

        A name stays whole, and so does a new word of less frequent characters.
        """
        if not tag.startswith(_UNSPLIT_GUESS_TAGS):
            parts: list[tuple[str, str]] = self._jieba.tag(word, False)
            texts = [text for text, _ in parts]
            if not _GRAMMATICAL_WORDS.isdisjoint(texts) or all(map(_is_free_word, texts)):
                return parts
        return [(word, tag)]

    def _split_segment(self, segment: tuple[str, str]) -> Sequence[TokenPiece]:
        word, fine_tag = segment
        if not word.isalpha() and is_punctuation(word):
            return [(len(word), "", "") if word.isspace() else (len(word), word, "PUNCT")]
        if len(word) < _MIN_COMPOUND_LENGTH and self._jieba.has_word(word):
            return [(len(word), word, _map_pku_tag(fine_tag))]
        return [
            (len(part), part, _map_pku_tag(tag))
            for part, tag in self._split_compound(word, fine_tag)
        ]

    def tokenise_sentence(self, sentence: str) -> Tokens:
        if not sentence:
            return Tokens()
        pieces = chain.from_iterable(
            map(self._split_segment_cached, self._jieba.tag(to_simplified(sentence)))
        )
        lengths, lemmas, tags = zip(*pieces, strict=True)
        ends = list(accumulate(lengths))
        starts = [0, *ends[:-1]]
        if "" not in tags:
            return Tokens(starts, ends, list(lemmas), list(tags))
        token_columns: list[Any] = [
            list(compress(column, tags)) for column in (starts, ends, lemmas, tags)
        ]
        return Tokens(*token_columns)

    def segment_sentences(self, sentences: list[str]) -> TokenColumns:
        from annotation.text.segments import SegmentTable

        if self._words:
            return super().segment_sentences(sentences)
        # jieba never segments across whitespace, so sentences can be batched.
        lines = [f"{to_simplified(sentence)} " for sentence in sentences]
        # Detach the table while it is in use, so that neither another thread nor an exception
        # leaves it inconsistent.
        table = vars(self).pop("_table", None) or SegmentTable(self._jieba.cut, self._tag_segments)
        columns = table.build_columns(sentences, lines)
        if len(table) < _MAX_CACHED_SEGMENTS:
            self._table = table
        return columns

    def _tag_segments(self, words: list[str], lines: list[str]) -> list[Sequence[TokenPiece]]:
        """Return the pieces of each of `words`, which occurs in the corresponding one of `lines`.

        A tag depends on the word alone, but a word that jieba guessed may be split without context.
        """
        tags = dict(self._jieba.tag(" ".join(words)))
        for word, line in zip(words, lines, strict=True):
            if word not in tags:
                tags.update(self._jieba.tag(line))
        return [self._split_segment((word, tags[word])) for word in words]
