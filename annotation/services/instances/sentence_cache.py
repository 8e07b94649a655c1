"""In-memory cache of the sentences of a word's instances, for sorting and searching."""

from collections.abc import Iterable
from functools import lru_cache

from annotation.models import Word
from annotation.services.corpus.word_queries import get_word_instances_version
from annotation.text.languages import LANGUAGES
from annotation.text.model import Tokens

COLLOCATE_WINDOW = 5
_SORT_CONTEXT_LENGTH = 40
"""The number of context characters in a sort key."""


class SentenceCache:
    """The span, sentence text and packed tokens of each instance of one word."""

    def __init__(self, word: Word) -> None:
        self._sort_by_word = bool(LANGUAGES[word.project.language].separator)
        columns = ("pk", "start", "end", "sentence__text", "sentence__tokens")
        self._instances = {row[0]: row[1:] for row in word.instances.values_list(*columns)}
        self._sorted_ids_by_side: dict[str, list[int]] = {}

    def sort_by_context(self, side: str) -> list[int]:
        """Return the instance ids sorted by the context on `side`, outwards from the target.

        Compares words in English, and characters in Chinese and Japanese.
        """
        step = 1 if side == "right" else -1

        def make_sort_key(pk: int) -> str:
            start, end, text, _ = self._instances[pk]
            first, stop = (
                (end, end + _SORT_CONTEXT_LENGTH)
                if step > 0
                else (start - _SORT_CONTEXT_LENGTH, start)
            )
            words = text[max(first, 0) : stop].lower().split()
            return " ".join(words[::step]) if self._sort_by_word else "".join(words)[::step]

        if side not in self._sorted_ids_by_side:
            self._sorted_ids_by_side[side] = sorted(sorted(self._instances), key=make_sort_key)
        return self._sorted_ids_by_side[side]

    def filter_by_text(self, text: str, ids: Iterable[int]) -> list[int]:
        """Return the `ids` whose sentence contains `text`, ignoring case."""
        substring, instances = text.lower(), self._instances
        return [pk for pk in ids if pk in instances and substring in instances[pk][2].lower()]

    def filter_by_collocate(self, collocate: str, ids: Iterable[int]) -> list[int]:
        """Return the `ids` with `collocate` as a form or lemma within `COLLOCATE_WINDOW` tokens."""
        lowercase_collocate = collocate.lower()
        return [
            pk
            for pk in ids
            if pk in self._instances and _has_collocate(lowercase_collocate, *self._instances[pk])
        ]


def _has_collocate(collocate: str, start: int, end: int, text: str, packed: bytes) -> bool:
    # Reject most sentences without unpacking their tokens.
    if collocate.encode() not in packed.lower() and collocate not in text.lower():
        return False
    tokens = Tokens.from_bytes(packed)
    span = tokens.find_overlapping(start, end)
    first, stop = max(span.start - COLLOCATE_WINDOW, 0), span.stop + COLLOCATE_WINDOW
    return any(
        collocate
        in (tokens.lemmas[index].lower(), text[tokens.starts[index] : tokens.ends[index]].lower())
        for index in range(len(tokens))[first:stop]
        if index not in span
    )


def get_sentence_cache(word: Word) -> SentenceCache:
    """Return the cache for `word`, rebuilding it if the word's instances have changed."""
    return _load_sentence_cache(word, get_word_instances_version(word))


@lru_cache(maxsize=4)
def _load_sentence_cache(word: Word, version: object) -> SentenceCache:
    return SentenceCache(word)
