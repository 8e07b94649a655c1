"""Words inside longer tokens, which are called compounds here: 打 in 打电话."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from annotation.text.languages.base import Analyser
from annotation.text.model import Tokens, Word
from annotation.text.tags import is_punctuation

_MAX_LENGTH = 60
"""A longer token is an address or a code, not a word."""

type IncludedCompounds = frozenset[tuple[str, str]]
"""The (headword key, token lemma) pairs in which the headword counts as an occurrence."""


class Compound(NamedTuple):
    """The lemma of a token, split around the word that it contains."""

    prefix: str
    form: str
    suffix: str

    @property
    def lemma(self) -> str:
        return self.prefix + self.form + self.suffix

    def find_word_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets of the word in a token from `start` to `end`, which may inflect."""
        word_start = min(start + len(self.prefix), end - 1)
        return word_start, min(word_start + len(self.form), end) if self.suffix else end


def get_headword_key(lemma: str, analyser: Analyser) -> str:
    """Return the form of the headword `lemma` under which its included compounds are stored."""
    return analyser.get_spellings(lemma)[0][0]


def list_token_forms(lemma: str, analyser: Analyser) -> list[str]:
    """Return the lemmas that the headword `lemma` has as a single token."""
    return [spelling[0] for spelling in analyser.get_spellings(lemma) if len(spelling) == 1]


def split_compound(token_lemma: str, lemma: str, analyser: Analyser) -> Compound | None:
    """Split `token_lemma` around the headword `lemma`, if it contains it and is longer."""
    forms = list_token_forms(lemma, analyser)
    for form in () if token_lemma in forms or len(token_lemma) > _MAX_LENGTH else forms:
        if parts := analyser.split_around(token_lemma, form):
            return Compound(parts[0], form, parts[1])
    return None


def iter_words_inside(
    lemmas: Iterable[str], token_lemmas: Iterable[str], analyser: Analyser
) -> Iterator[tuple[str, str]]:
    """Yield (lemma, token lemma) for each of the headwords `lemmas` inside `token_lemmas`."""
    lemmas_by_form: dict[str, list[str]] = {}
    for lemma in lemmas:
        for form in list_token_forms(lemma, analyser):
            lemmas_by_form.setdefault(form, []).append(lemma)
    for token in token_lemmas:
        edges = combinations(range(len(token[:_MAX_LENGTH]) + 1), 2)
        parts = (
            token.split("-") if analyser.separator else (token[start:stop] for start, stop in edges)
        )
        for lemma in {lemma for part in parts for lemma in lemmas_by_form.get(part, ())}:
            if split_compound(token, lemma, analyser):
                yield lemma, token


def iter_included_compounds(
    words: Iterable[Word], included: IncludedCompounds, analyser: Analyser
) -> Iterator[tuple[Word, Compound]]:
    """Yield each of `words` with each of its `included` compounds."""
    lemmas_by_key: dict[str, list[str]] = {}
    for key, token_lemma in sorted(included):
        lemmas_by_key.setdefault(key, []).append(token_lemma)
    for word in words if included else ():
        for token_lemma in lemmas_by_key.get(get_headword_key(word.lemma, analyser), ()):
            if compound := split_compound(token_lemma, word.lemma, analyser):
                yield word, compound


def tokenise_compound(compound: Compound, analyser: Analyser) -> tuple[Tokens, int]:
    """Return the parts of `compound` as tokens of its lemma, and the index of the word."""
    tokens, word_index, start = Tokens(), 0, len(compound.prefix)
    for text, offset in ((compound.prefix, 0), (compound.suffix, start + len(compound.form))):
        if offset:
            word_index = len(tokens)
            tokens.add_token(start, offset, compound.form, analyser.tag_lemma(compound.form))
        parts = analyser.tokenise_sentence(text)
        for first, stop, tag in zip(parts.starts, parts.ends, parts.tags, strict=True):
            if not is_punctuation(text[first:stop]):
                tokens.add_token(first + offset, stop + offset, text[first:stop], tag)
    return tokens, word_index


def split_token_around(tokens: Tokens, start: int, end: int, analyser: Analyser) -> Tokens:
    """Split the token of `tokens` that is longer than the span from `start` to `end` inside it.

    Returns `tokens` itself if there is no such token.
    """
    span = tokens.find_overlapping(start, end)
    if len(span) != 1:
        return tokens
    first, last, lemma = tokens.starts[span[0]], tokens.ends[span[0]], tokens.lemmas[span[0]]
    stop = end - first if end < last else len(lemma)
    compound = Compound(lemma[: start - first], lemma[start - first : stop], lemma[stop:])
    if start < first or end > last or not compound.form or compound.form == lemma:
        return tokens
    parts, word_index = tokenise_compound(compound, analyser)
    parts.starts = [min(first + offset, last - 1) for offset in parts.starts]
    parts.ends = [*(min(first + offset, last) for offset in parts.ends[:-1]), last]
    parts.ends[word_index] = end
    return tokens.replace_tokens([(span, parts)])
