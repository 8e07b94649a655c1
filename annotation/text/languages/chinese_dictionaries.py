"""Chinese analysers that apply a user dictionary as jieba does: rjieba, and jieba itself."""

import logging
import threading
import warnings
from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from annotation.text.languages.base import Analyser
from annotation.text.languages.chinese import _JIEBA_TAGS, Chinese, to_simplified
from annotation.text.model import TokenPiece
from annotation.text.tags import to_coarse_tag
from annotation.text.user_dictionary import DictionaryWord, list_merged_words

if TYPE_CHECKING:
    from annotation.text.columns import TokenColumns

_import_lock = threading.Lock()


def _simplify_entries(entries: Sequence[DictionaryWord]) -> list[DictionaryWord]:
    return [entry._replace(lemma=to_simplified(entry.lemma)) for entry in entries]


class RjiebaWithDictionary(Chinese):
    """The default analyser with a user dictionary. A word with no frequency always stays whole."""

    def __init__(self, entries: Sequence[DictionaryWord]) -> None:
        self._entries = _simplify_entries(entries)
        self._frequencies = {entry.lemma: entry.frequency for entry in self._entries}
        self._tags = {
            entry.lemma: to_coarse_tag(entry.tag, self.file_tag_prefixes)
            for entry in self._entries
            if entry.tag
        }
        words = list_merged_words(self._entries)
        super().__init__([word for word in words if self._frequencies[word.lemma] is None])

    @cached_property
    def _jieba(self) -> Any:
        import rjieba

        segmenter = rjieba.Jieba()
        for lemma, pos, frequency, tag in self._entries:
            if frequency is not None or tag or not segmenter.has_word(lemma):
                segmenter.add_word(lemma, frequency, _JIEBA_TAGS.get(pos, "n"))
        return segmenter

    def _split_compound(self, word: str, tag: str) -> list[tuple[str, str]]:
        parts = super()._split_compound(word, tag)
        is_kept = word in self._frequencies or any(self._frequencies.get(p) == 0 for p, _ in parts)
        return [(word, tag)] if is_kept else parts

    def _split_segment(self, segment: tuple[str, str]) -> Sequence[TokenPiece]:
        # The hidden Markov model can join a deleted word again. jieba then splits it up.
        is_deleted = self._frequencies.get(segment[0]) == 0
        segments = [self._jieba.tag(part)[0] for part in segment[0]] if is_deleted else [segment]
        return [
            (length, lemma, self._tags.get(lemma, tag))
            for part in segments
            for length, lemma, tag in super()._split_segment(part)
        ]


class Jieba(Chinese):
    """The words and tags of `jieba.posseg.cut`, unchanged, after `jieba.load_userdict`."""

    packages = ("jieba",)
    characters_per_second = 30_000

    def __init__(self, entries: Sequence[DictionaryWord]) -> None:
        super().__init__()
        self._entries = entries

    @cached_property
    def _jieba(self) -> Any:
        return _JiebaTagger(_simplify_entries(self._entries))

    def _split_compound(self, word: str, tag: str) -> list[tuple[str, str]]:
        return [(word, tag)]

    def segment_sentences(self, sentences: list[str]) -> TokenColumns:
        # The batched path assumes one tag per word, and jieba tags an unknown word in context.
        return Analyser.segment_sentences(self, sentences)


class _JiebaTagger:
    """A jieba tokenizer of its own, with the interface of rjieba's.

    jieba also keeps deleted words in a global set, which `posseg` never reads, so one project's
    dictionary cannot affect another's.
    """

    def __init__(self, entries: Sequence[DictionaryWord]) -> None:
        with _import_lock, warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            import jieba
            import jieba.posseg

        jieba.setLogLevel(logging.WARNING)
        self._tokenizer = tokenizer = jieba.Tokenizer()
        # By default jieba loads a cache from the temporary directory, which any user can write.
        with TemporaryDirectory() as tokenizer.tmp_dir:
            tokenizer.initialize()
        for lemma, pos, frequency, tag in entries:
            is_untagged = bool(pos) and not tag and not self.has_word(lemma)
            tokenizer.add_word(lemma, frequency, _JIEBA_TAGS.get(pos, "n") if is_untagged else tag)
        self._tagger = jieba.posseg.POSTokenizer(tokenizer)
        self._tagger.makesure_userdict_loaded()

    def has_word(self, word: str) -> bool:
        return bool(self._tokenizer.FREQ.get(word))

    def tag(self, text: str) -> list[tuple[str, str]]:
        return [(pair.word, pair.flag) for pair in self._tagger.cut(text)]
