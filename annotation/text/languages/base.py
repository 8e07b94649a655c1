"""The base class of the language analysers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from annotation.text.model import Sentence, Tokens, Word, get_width_variants
from annotation.text.tags import CONTENT_TAGS, get_matching_tags, is_punctuation, to_coarse_tag
from annotation.text.user_dictionary import UserDictionary

if TYPE_CHECKING:
    from annotation.text.columns import TokenColumns

Spelling = tuple[str, ...]

_CONTEXT_CHARACTERS = 80


class SeparableWord(NamedTuple):
    """A verb and its object, which other words may separate: 打电话 in 打了一个电话."""

    verb: str
    object: str
    is_known_verb: bool
    """Whether the analyser's dictionary lists `verb` as a verb."""


class Analyser(ABC):
    """Splits sentences, and segments, lemmatises and tags text in one language."""

    language: ClassVar[str]
    title: ClassVar[str]
    encodings: ClassVar[tuple[str, ...]]
    """The non-Unicode encodings that files in this language use."""
    packages: ClassVar[tuple[str, ...]]
    separator: ClassVar[str]
    """The string between two tokens in running text."""
    characters_per_second: ClassVar[int]
    """Approximate throughput, used to split work into batches of equal duration."""
    file_tag_prefixes: ClassVar[dict[str, str]]
    """Maps the tag prefixes of this language's tagged corpora to coarse tags."""
    function_words: ClassVar[frozenset[str]] = frozenset()
    """The lemmas that are not content words where tags do not depend on context."""
    noun_converters: ClassVar[dict[str, frozenset[str]]] = {}
    """For a part of speech, the lemmas that make the noun before them act as it: 勉強 + する."""
    copula: ClassVar[str] = ""
    """The verb that treebanks tag as an auxiliary, and dictionaries list as a verb."""
    has_affixes: ClassVar[bool] = False
    """Whether the affixes of a derived word are tokens, tagged PART."""
    has_lexemes: ClassVar[bool] = False
    """Whether `list_lexemes` relates lemmas that are spelled differently."""

    def __init__(self, words: Sequence[Word] = ()) -> None:
        """`words` is the user dictionary: segmentation keeps each of them as one token."""
        self._user_dictionary = UserDictionary(
            Word(self.normalise_lemma(word.lemma), word.pos) for word in words
        )
        self.get_spellings = lru_cache(maxsize=1 << 18)(self._compute_spellings)
        self.tag_lemma = lru_cache(maxsize=1 << 16)(self._tag_lemma)
        self.complete_token = lru_cache(maxsize=1 << 18)(self._complete_token)

    @cached_property
    def signature(self) -> str:
        return "+".join(f"{package}-{version(package)}" for package in self.packages)

    @abstractmethod
    def find_sentence_ends(self, text: str) -> list[int]:
        """Return the end offset of each sentence in `text`, including trailing whitespace."""

    @abstractmethod
    def tokenise_sentence(self, sentence: str) -> Tokens:
        """Segment, lemmatise and tag `sentence`. Whitespace yields no token."""

    def segment_sentence(self, sentence: str) -> Tokens:
        """Tokenise `sentence`, keeping each user dictionary word as one token."""
        return self._user_dictionary.merge_tokens(
            self.tokenise_sentence(sentence), sentence, self.separator
        )

    def segment_sentences(self, sentences: list[str]) -> TokenColumns:
        """Return the result of `segment_sentence` for all `sentences`, as columns."""
        from annotation.text.columns import TokenColumns

        return TokenColumns.from_sentences(
            [Sentence(text, self.segment_sentence(text)) for text in sentences]
        )

    def infer_headword(self, text: str, start: int, end: int) -> str:
        """Return the lemma of a span of `text` that a file marks without a lemma."""
        return text[start:end]

    def tokenise_span(self, text: str, start: int, end: int) -> Tokens:
        """Return the tokens of `text` that overlap `start` to `end`, analysed in context."""
        first = max(0, start - _CONTEXT_CHARACTERS)
        tokens = self.tokenise_sentence(text[first : end + _CONTEXT_CHARACTERS])
        span = tokens.find_overlapping(start - first, end - first)
        return tokens.slice_tokens(span.start, span.stop, first)

    def lemmatise_token(self, surface: str, tag: str) -> str:
        """Return the lemma of a token that a file supplies without one."""
        return surface

    def _complete_token(self, surface: str, lemma: str, file_tag: str) -> tuple[str, str]:
        tag = (
            "PUNCT" if is_punctuation(surface) else to_coarse_tag(file_tag, self.file_tag_prefixes)
        )
        return lemma or self.lemmatise_token(surface, tag), tag

    def normalise_lemma(self, lemma: str) -> str:
        """Return `lemma` as this analyser's tokens spell it."""
        return lemma

    def normalise_lemmas(self, lemmas: list[str], text: str) -> list[str]:
        """Normalise the `lemmas` that a file supplies for `text`."""
        normalised = {lemma: self.normalise_lemma(lemma) for lemma in set(lemmas)}
        return [normalised[lemma] for lemma in lemmas]

    def _compute_spellings(self, lemma: str) -> tuple[Spelling, ...]:
        """Return the token lemma sequences that match `lemma`: itself and its segmentation."""
        spellings: list[Spelling] = []
        forms = self.list_written_forms(lemma)
        for form in dict.fromkeys(map(self.normalise_lemma, forms)):
            spellings.append((form,))
            if len(parts := tuple(self.tokenise_sentence(form.replace("_", " ")).lemmas)) > 1:
                spellings.append(parts)
        return tuple(dict.fromkeys((*spellings, *((form,) for form in forms))))

    def list_written_forms(self, lemma: str) -> Sequence[str]:
        """Return the forms in which text writes `lemma`."""
        return get_width_variants(lemma)

    def matches_any_segmentation(self, form: str) -> bool:
        """Return whether any tokens whose lemmas join to `form` are an occurrence of it."""
        return False

    def is_other_word(self, lemma: str, surface: str) -> bool:
        """Return whether `surface`, whose token has a spelling of `lemma`, is another word."""
        return False

    def list_lexemes(self, lemma: str) -> Sequence[str]:
        """Return the dictionary words that `lemma` can be a spelling of."""
        return ()

    def get_lexeme(self, lemma: str, tag: str = "") -> str:
        """Return the likeliest of `list_lexemes` for the part of speech `tag`, or ""."""
        return ""

    def are_variant_spellings(self, first: str, second: str) -> bool:
        """Return whether the lemmas `first` and `second`, of one lexeme, are the same word."""
        return True

    def get_suffix_tag(self, lemma: str) -> str:
        """Return the tag of the words that the suffix `lemma` derives, or "" for any other."""
        return ""

    def is_prefix(self, lemma: str) -> bool:
        """Return whether `lemma` is a prefix that derives a word."""
        return False

    def can_take_affix(self, lemma: str) -> bool:
        """Return whether the noun or adjective `lemma` keeps its form in a derived word."""
        return True

    def get_accepted_tags(self, word: Word) -> frozenset[str]:
        """Return the tags in context that a token of `word` may have. X is an unknown tag."""
        is_copula = word == (self.copula, "VERB")
        return get_matching_tags(word.pos) | ({"X", "AUX"} if is_copula else {"X"})

    def guess_tag(self, tokens: Tokens, first: int, stop: int) -> str:
        """Guess the tag of `tokens` from `first` up to `stop`, whose own tags ignore context."""
        return tokens.tags[stop - 1]

    def split_separable(self, word: Word) -> SeparableWord | None:
        """Return the parts of `word` if it has the form of a separable word."""
        return None

    def join_separable(self, verb: Word, object_: str) -> SeparableWord | None:
        """Return the separable word that `verb` and the lemma `object_` can form."""
        return None

    def split_around(self, compound: str, form: str) -> tuple[str, str] | None:
        """Return the text before and after the word `form` in the longer lemma `compound`."""
        before, found, after = compound.partition(form)
        return (before, after) if found and (before or after) else None

    def _tag_lemma(self, lemma: str) -> str:
        """Return the tag of `lemma` out of context: that of its last token."""
        return (self.tokenise_sentence(lemma).tags or ["X"])[-1]

    def extract_content_lemmas(self, text: str) -> list[str]:
        return self.tokenise_sentence(text).filter_lemmas(CONTENT_TAGS)


def find_match_ends(pattern: re.Pattern[str], text: str) -> list[int]:
    return [match.end() for match in pattern.finditer(text)]
