"""Find occurrences of words in analysed sentences. `stats.occurrences` does so in shards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from annotation.text.inner_words import InnerWordIndex
from annotation.text.languages.base import Analyser, SeparableWord, Spelling
from annotation.text.languages.chinese_grammar import (
    MAX_SEPARATED_TOKENS,
    can_hold_verb,
    can_start_gap,
    count_separated_tokens,
)
from annotation.text.model import Tokens, Word
from annotation.text.optional_columns import LEXEME
from annotation.text.origin import Origin, has_context_tags
from annotation.text.origin_inference import infer_origin
from annotation.text.tags import CONTENT_TAGS, get_matching_tags

_MAX_CACHED_LEMMAS = 1 << 17


class _Match(NamedTuple):
    """A word whose form matches the tokens from `first` up to `stop`, whatever their tags."""

    word: Word
    first: int
    stop: int
    start: int
    end: int


class _Openings(NamedTuple):
    """What may start at a token with a given lemma."""

    spellings: list[tuple[Spelling, Word]]
    is_form_prefix: bool
    separable_words: list[tuple[SeparableWord, Word]]


class WordFinder:
    """Matches `words` against tokens, in every spelling.

    Among overlapping matches the longest wins, and a span gets one word. `content_only` skips
    function words.
    """

    def __init__(self, words: Iterable[Word], analyser: Analyser, content_only: bool = False):
        self._analyser, self._content_only = analyser, content_only
        self._by_first_lemma = defaultdict[str, list[tuple[Spelling, Word]]](list)
        self._by_first_lexeme = defaultdict[str, list[tuple[Spelling, Word]]](list)
        self._by_form = defaultdict[str, list[Word]](list)
        self._by_verb = defaultdict[str, list[tuple[SeparableWord, Word]]](list)
        for word in words:
            self._add_word(word)
        self._form_prefixes = {
            form[:stop] for form in self._by_form for stop in range(1, len(form))
        }
        self._get_openings = lru_cache(_MAX_CACHED_LEMMAS)(self._find_openings)

    def _add_word(self, word: Word) -> None:
        analyser = self._analyser
        for spelling in analyser.get_spellings(word.lemma):
            self._by_first_lemma[spelling[0]].append((spelling, word))
            if lexeme := analyser.get_lexeme(spelling[0], word.pos if len(spelling) == 1 else ""):
                self._by_first_lexeme[lexeme].append((spelling, word))
            if len(spelling) == 1 and analyser.matches_any_segmentation(spelling[0]):
                self._by_form[spelling[0]].append(word)
        if separable := analyser.split_separable(word):
            self._by_verb[separable.verb].append((separable, word))

    def _find_openings(self, lemma: str) -> _Openings | None:
        spellings = list(self._by_first_lemma.get(lemma, ()))
        for lexeme in self._analyser.list_lexemes(lemma):
            spellings += self._by_first_lexeme.get(lexeme, ())
        openings = _Openings(
            list(dict.fromkeys(spellings)),
            lemma in self._form_prefixes,
            self._by_verb.get(lemma[:1], []) if can_hold_verb(lemma) else [],
        )
        return openings if any(openings) else None

    def find_words(self, tokens: Tokens, text: str = "") -> Iterator[tuple[Word, int, int]]:
        """Yield (word, start, end) for each match in `tokens`.

        The sentence's `text` distinguishes 發 from 髮, which share the lemma 发, and reveals the
        origin of tokens that lack one.
        """
        has_tags = has_context_tags(tokens.origin, self._analyser.language)
        if text and not has_tags and tokens.origin == Origin.UNKNOWN:
            has_tags = infer_origin(text, tokens, self._analyser) == Origin.FILE
        next_index = 0
        for index, openings in enumerate(map(self._get_openings, tokens.lemmas)):
            if openings is None or index < next_index:
                continue
            if match := self._choose_match(
                self._iter_matches(tokens, index, openings), tokens, text, has_tags
            ):
                yield match.word, match.start, match.end
                next_index = match.stop

    def find_inner_words(
        self, tokens: Tokens, text: str, inner_words: InnerWordIndex
    ) -> Iterator[tuple[Word, int, int]]:
        """Yield (word, start, end) for each of `inner_words` that is inside one of `tokens`."""
        matches_by_span = defaultdict(list)
        for index, compound, word in inner_words.iter_inner_words(tokens) if inner_words else ():
            span = compound.find_word_span(tokens.starts[index], tokens.ends[index])
            matches_by_span[span].append(_Match(word, index, index + 1, *span))
        for span, matches in sorted(matches_by_span.items()):
            # The tag of a compound says nothing certain about its parts.
            if match := self._choose_match(matches, tokens, text, has_tags=False):
                yield match.word, *span

    def _iter_matches(self, tokens: Tokens, first: int, openings: _Openings) -> Iterator[_Match]:
        stops = [
            (word, first + len(spelling))
            for spelling, word in openings.spellings
            if self._is_spelled(spelling, word, tokens, first)
        ]
        form, stop = tokens.lemmas[first], first + 1
        while form in self._form_prefixes and stop < len(tokens):
            form, stop = form + tokens.lemmas[stop], stop + 1
            stops += [(word, stop) for word in self._by_form.get(form, ())]
        if openings.separable_words:
            lemmas = tokens.lemmas[first : first + MAX_SEPARATED_TOKENS]
            following = "".join(lemmas)[1:]
            for separable, word in openings.separable_words if can_start_gap(following) else ():
                verb, object_, is_known_verb = separable
                if object_ in following and (
                    length := count_separated_tokens(verb, object_, lemmas, is_known_verb)
                ):
                    stops.append((word, first + length))
        for word, stop in stops:
            yield _Match(word, first, stop, tokens.starts[first], tokens.ends[stop - 1])

    def _is_spelled(self, spelling: Spelling, word: Word, tokens: Tokens, first: int) -> bool:
        lemmas, analyser = tuple(tokens.lemmas[first : first + len(spelling)]), self._analyser
        if lemmas == spelling:
            return True
        if len(lemmas) < len(spelling) or not analyser.has_lexemes:
            return False
        pos, lexemes = word.pos if len(spelling) == 1 else "", tokens.get_column(LEXEME)
        return all(
            lemma == expected
            or (
                analyser.get_lexeme(expected, pos)
                == (lexemes[index] or analyser.get_lexeme(lemma, tokens.tags[index]))
                and analyser.are_variant_spellings(lemma, expected)
            )
            for index, (lemma, expected) in enumerate(zip(lemmas, spelling, strict=True), first)
        )

    def _choose_match(
        self, matches: Iterable[_Match], tokens: Tokens, text: str, has_tags: bool
    ) -> _Match | None:
        """Return the best of the `matches` that start at one token, if any is acceptable.

        `has_tags` says whether the tags of `tokens` depend on context, and so may reject a match.
        """
        accepted = [
            match
            for match in matches
            if self._accepts_tags(match, tokens, has_tags)
            and not self._analyser.is_other_word(match.word.lemma, text[match.start : match.end])
        ]
        if len(accepted) < 2:
            return accepted[0] if accepted else None

        def get_rank(match: _Match) -> tuple[object, ...]:
            word, first, stop, start, _ = match
            tag = tokens.tags[stop - 1]
            likely_tag = tag if has_tags else self._analyser.guess_tag(tokens, first, stop)
            return (
                -stop,
                not text.startswith(word.lemma, start),
                word.lemma != tokens.lemmas[first],
                not self._is_converted_noun(match, tokens),
                likely_tag not in get_matching_tags(word.pos),
                tag not in get_matching_tags(word.pos),
                not word.pos,
                word,
            )

        return min(accepted, key=get_rank)

    def _accepts_tags(self, match: _Match, tokens: Tokens, has_tags: bool) -> bool:
        word, first, stop, *_ = match
        if not has_tags:
            is_function_word = (
                word.pos not in CONTENT_TAGS
                if word.pos
                else self._analyser.normalise_lemma(word.lemma) in self._analyser.function_words
            )
            return not (self._content_only and is_function_word)
        # A phrase's tokens need not have the tag of the whole.
        tags = (
            self._analyser.get_accepted_tags(word) if stop - first == 1 else get_matching_tags("")
        )
        if self._content_only and not (word.pos in CONTENT_TAGS and stop - first == 1):
            tags &= CONTENT_TAGS
        return not tags.isdisjoint(tokens.tags[first:stop]) or self._is_converted_noun(
            match, tokens
        )

    def _is_converted_noun(self, match: _Match, tokens: Tokens) -> bool:
        converters = self._analyser.noun_converters.get(match.word.pos)
        return bool(
            converters
            and tokens.tags[match.stop - 1] == "NOUN"
            and not converters.isdisjoint(tokens.lemmas[match.stop : match.stop + 1])
        )
