"""Find words inside the longer tokens that a curator has chosen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from annotation.text.compounds import Compound, IncludedCompounds, iter_included_compounds
from annotation.text.languages.base import Analyser, SeparableWord
from annotation.text.languages.chinese_grammar import (
    MAX_SEPARATED_TOKENS,
    can_hold_verb,
    count_separated_tokens,
)
from annotation.text.model import Tokens, Word


class InnerWordIndex:
    """The tokens in which `words` count: `included` compounds, and those of dictionary entries.

    Each of `entries` is a word with the text before and after it in an adjacent pair.
    """

    def __init__(
        self,
        analyser: Analyser,
        words: Iterable[Word],
        included: IncludedCompounds,
        entries: Iterable[tuple[Word, str, str]] = (),
    ) -> None:
        self._by_lemma = defaultdict[str, list[tuple[Compound, Word]]](list)
        self._by_verb = defaultdict[str, list[tuple[SeparableWord, Word]]](list)
        for word, compound in iter_included_compounds(words, included, analyser):
            self._by_lemma[compound.lemma].append((compound, word))
        for word, before, after in () if analyser.separator else entries:
            compound = Compound(before, analyser.normalise_lemma(word.lemma), after)
            self._by_lemma[compound.lemma].append((compound, word))
            if separable := analyser.join_separable(word, after):
                self._by_verb[separable.verb].append((separable, word))

    def __bool__(self) -> bool:
        return bool(self._by_lemma)

    def has_compound(self, lemma: str, token_lemma: str) -> bool:
        """Return whether the headword `lemma` counts inside every token with `token_lemma`."""
        return any(word.lemma == lemma for _, word in self._by_lemma.get(token_lemma, ()))

    def iter_inner_words(self, tokens: Tokens) -> Iterator[tuple[int, Compound, Word]]:
        """Yield (token index, its division, word) for each word inside one of `tokens`."""
        for index, lemma in enumerate(tokens.lemmas):
            for compound, word in self._by_lemma.get(lemma, ()):
                yield index, compound, word
            if len(lemma) > 1 and lemma[0] in self._by_verb and can_hold_verb(lemma):
                lemmas = tokens.lemmas[index : index + MAX_SEPARATED_TOKENS]
                for (verb, object_, is_known_verb), word in self._by_verb[lemma[0]]:
                    if count_separated_tokens(verb, object_, lemmas, is_known_verb):
                        yield index, Compound("", verb, lemma[1:]), word
