"""The entries of a project's user dictionary, and the merging of tokens that spell one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.text.model import Tokens, Word, fold_lemma
from annotation.text.tags import CONTENT_TAGS

_MAX_WORD_TOKENS = 12


class DictionaryWord(NamedTuple):
    """An entry of a user dictionary. A later entry for the same lemma overrides an earlier one."""

    lemma: str
    pos: str = ""
    frequency: int | None = None
    """As in a jieba dictionary, where 0 deletes the word."""
    tag: str = ""
    """The tag as the word list gave it."""


def list_merged_words(entries: Sequence[DictionaryWord]) -> list[Word]:
    """Return the words of `entries`, except those that a frequency of 0 deletes."""
    latest_entries = {entry.lemma: entry for entry in entries}.values()
    return [Word(entry.lemma, entry.pos) for entry in latest_entries if entry.frequency != 0]


class UserDictionary:
    """Words that segmentation must keep as single tokens."""

    def __init__(self, words: Iterable[Word]) -> None:
        self._words = {fold_lemma(word.lemma): word for word in words}
        self._prefixes = {key[:length] for key in self._words for length in range(1, len(key))}

    def merge_tokens(self, tokens: Tokens, text: str, separator: str) -> Tokens:
        """Merge each sequence of `tokens` that spells a word. The longest match wins."""
        if not self._words:
            return tokens
        replacements, index = [], 0
        while index < len(tokens):
            last = index
            if matches := list(self._iter_matches(tokens, text, index, "_" if separator else "")):
                last, word = matches[-1]
                content_tags = [tag for tag in tokens.tags[index : last + 1] if tag in CONTENT_TAGS]
                tag = word.pos or (content_tags[-1] if content_tags else "NOUN")
                merged = Tokens([tokens.starts[index]], [tokens.ends[last]], [word.lemma], [tag])
                replacements.append((range(index, last + 1), merged))
            index = last + 1
        return tokens.replace_tokens(replacements) if replacements else tokens

    def _iter_matches(
        self, tokens: Tokens, text: str, first: int, separator: str
    ) -> Iterable[tuple[int, Word]]:
        """Yield (last token index, word) for each match from `first`.

        Any token may be inflected.
        """
        prefixes = {""}
        for index in range(first, min(first + _MAX_WORD_TOKENS, len(tokens))):
            forms = (
                fold_lemma(tokens.lemmas[index]),
                fold_lemma(text[tokens.starts[index] : tokens.ends[index]]),
            )
            candidates = sorted({prefix + form for prefix in prefixes for form in forms})
            if index > first:
                yield from ((index, self._words[key]) for key in candidates if key in self._words)
            if not (prefixes := {key + separator for key in candidates} & self._prefixes):
                return
