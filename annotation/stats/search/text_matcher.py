"""Match plain text: its characters, whatever the segmentation, and the forms of it as a word."""

import re
from collections import defaultdict

import numpy as np

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.stats.search import syntax
from annotation.stats.search.documents import Mask, find_documents
from annotation.stats.search.lexicon import fold_characters, get_lexicon
from annotation.stats.search.matches import LazyMatches, Matches
from annotation.stats.search.substrings import Boundary, SubstringFinder
from annotation.stats.shard import Integers, TextShard
from annotation.text.model import Word
from annotation.text.tags import TAG_CODES

MAX_TEXT_LENGTH = 200
MAX_GAP_TOKENS = 10
"""The most whole tokens that `*` stands for inside Chinese or Japanese text."""

_SPACE_BETWEEN_WIDE_CHARACTERS = re.compile(r"(?<=[\u2e80-\U0003ffff]) (?=[\u2e80-\U0003ffff])")


def normalise_text_query(text: str) -> str:
    """Return `text` with single spaces and single, half-width wildcards."""
    if len(text := re.sub("[*＊]+", "*", " ".join(text.split()))) > MAX_TEXT_LENGTH:
        raise Refusal(_("Plain text has at most {limit} characters.", limit=MAX_TEXT_LENGTH))
    return text


def translate_wildcards(corpus: Corpus, text: str) -> syntax.Query | None:
    """Return `text` as a token pattern if its wildcards stand within or for spaced words."""
    words = text.split()
    if "*" not in text or not (corpus.analyser.separator or "*" in words):
        return None
    tokens: list[syntax.Pattern] = []
    for word in words:
        if word == "*":
            tokens.append(syntax.Token())
        elif "*" in word:
            expression = ".*".join(map(re.escape, word.split("*"))).replace("\\-", "-")
            tokens.append(syntax.Token(syntax.Comparison("word", expression, ignore_case=True)))
        else:
            parts = corpus.analyser.tokenise_sentence(word)
            forms = [word[start:end] for start, end in zip(parts.starts, parts.ends, strict=True)]
            tokens.append(_build_word_pattern(word, forms))
    return syntax.Query(syntax.Concatenation(tuple(tokens)), within_sentence=True)


def _build_word_pattern(word: str, forms: list[str]) -> syntax.Pattern:
    """Return the pattern of `word` as one token, or as its `forms`."""

    def build_token(form: str) -> syntax.Token:
        as_form = syntax.Comparison("word", form, "==", ignore_case=True)
        return syntax.Token(syntax.Or((as_form, syntax.Comparison("lemma", form, "=="))))

    if len(forms) < 2:
        return build_token(word)
    sequence = syntax.Concatenation(tuple(map(build_token, forms)))
    return syntax.Alternation((build_token(word), sequence))


class TextMatcher:
    """Matches `text`, in which `*` stands for any characters short of punctuation.

    With a wildcard at either end, or with `whole_words`, a match consists of whole tokens.
    """

    def __init__(self, corpus: Corpus, text: str, whole_words: bool) -> None:
        is_spaced = bool(corpus.analyser.separator)
        if not is_spaced:
            text = _SPACE_BETWEEN_WIDE_CHARACTERS.sub("", text)
        self._has_open_edge = text.startswith("*") or text.endswith("*")
        edge = Boundary.WORD if is_spaced else Boundary.CHARACTER
        if whole_words or self._has_open_edge:
            edge = Boundary.TOKEN
        pieces = [piece.strip() for piece in text.split("*")]
        self._pieces = [
            _Piece(
                corpus,
                piece,
                (
                    edge if index == 0 else Boundary.CHARACTER,
                    edge if index == len(pieces) - 1 else Boundary.CHARACTER,
                ),
            )
            for index, piece in enumerate(pieces)
            if piece
        ]

    def match_shard(self, shard: TextShard, document_mask: Mask | None) -> LazyMatches:
        """Return the matches in `shard`, in the documents of `document_mask` if it is given."""
        matches = self._pieces[-1].find_matches(shard)
        for piece in reversed(self._pieces[:-1]):
            if len(matches):
                matches = _join_across_gap(shard, piece.find_matches(shard), matches)
        if self._has_open_edge:
            matches = _widen_to_tokens(matches)
        if document_mask is not None:
            matches = matches.select_rows(document_mask[find_documents(shard, matches.firsts)])
        return LazyMatches.from_matches(matches)


class _Piece:
    """Text without a wildcard."""

    def __init__(self, corpus: Corpus, text: str, boundaries: tuple[Boundary, Boundary]) -> None:
        self._lexicon, self._text = get_lexicon(corpus), fold_characters(text)
        self._spellings: list[str] = []
        self._occurrences: dict[TextShard, list[Matches]] = defaultdict(list)
        # Chinese has no inflections, and its lemmas are the text in Simplified characters, so a
        # spelling matches them character by character, also inside longer words.
        if corpus.language == "zh":
            spellings = map("".join, corpus.analyser.get_spellings(text))
            folded = (fold_characters(item) for item in spellings if len(item) == len(text))
            self._spellings = list(dict.fromkeys(folded))
        else:
            self._add_occurrences(corpus, text)
        is_spaced = bool(corpus.analyser.separator)
        self._finders = {
            string: SubstringFinder(self._lexicon, string, boundaries, is_spaced)
            for string in {self._text, *self._spellings}
        }

    def _add_occurrences(self, corpus: Corpus, text: str) -> None:
        token_count, inflected_forms = _find_inflected_forms(corpus, text)
        for shard, firsts, length in corpus.iter_occurrences(Word(text)):
            column, rows = self._lexicon.columns["word"][shard], np.ones(len(firsts), bool)
            for offset, string_ids in inflected_forms.items() if length == token_count else ():
                rows &= np.isin(column.string_ids[column.ids[firsts + offset]], string_ids)
            positions = firsts[rows]
            self._occurrences[shard].append(
                Matches.from_tokens(positions, positions + (length - 1))
            )

    def find_matches(self, shard: TextShard) -> Matches:
        forms, lemmas = (self._lexicon.columns[name][shard] for name in ("word", "lemma"))
        # In a shard whose forms are its lemmas, the two columns are one object.
        searches = dict.fromkeys([(self._text, forms), *((s, lemmas) for s in self._spellings)])
        parts = [self._finders[text].find_matches(shard, column) for text, column in searches]
        return _merge_matches(shard, [*parts, *self._occurrences.get(shard, ())])


def _find_inflected_forms(corpus: Corpus, text: str) -> tuple[int, dict[int, Integers]]:
    """Return the token count of the phrase `text`, and the forms of its inflected tokens by index.

    A token that the user inflected matches only that form: "took off" does not find "takes off".
    """
    lexicon, tokens = get_lexicon(corpus), corpus.analyser.tokenise_sentence(text)
    forms = {}
    for index, lemma in enumerate(tokens.lemmas if len(tokens) > 1 else ()):
        form = text[tokens.starts[index] : tokens.ends[index]]
        if fold_characters(corpus.analyser.normalise_lemma(form)) != fold_characters(lemma):
            ids = lexicon.find_superstrings(form)
            forms[index] = ids[lexicon.lengths[ids] == len(form)]
    return len(tokens), forms


def _merge_matches(shard: TextShard, parts: list[Matches]) -> Matches:
    """Return the union of `parts`. Of two matches with one start, the earlier part's is kept."""
    merged, *other_parts = parts
    for part in filter(len, other_parts):
        is_taken = np.zeros(len(shard.lemmas), bool)
        is_taken[merged.firsts[merged.start_trims == 0]] = True
        is_new = ~is_taken[part.firsts]
        if len(rows := np.flatnonzero(part.start_trims != 0)):
            inner_keys = merged.select_rows(merged.start_trims != 0).start_keys
            is_new[rows] = ~np.isin(part.select_rows(rows).start_keys, inner_keys)
        merged = Matches.from_parts([merged, part.select_rows(is_new)])
    return merged


def _widen_to_tokens(matches: Matches) -> Matches:
    """Return `matches` as whole tokens, with the shortest one for each first token."""
    spans = np.sort(matches.firsts.astype(np.int64) << 32 | matches.lasts)
    spans = spans[np.diff(spans >> 32, prepend=-1) != 0]
    return Matches.from_tokens((spans >> 32).astype(np.int32), spans.astype(np.int32))


def _join_across_gap(shard: TextShard, left: Matches, right: Matches) -> Matches:
    """Extend each match of `left` over the nearest following match of `right` in its clause."""

    def to_keys(positions: Integers, offsets: Integers) -> Integers:
        return shard.sentence_of[positions].astype(np.int64) << 32 | offsets

    right_keys = to_keys(right.firsts, shard.starts[right.firsts] + right.start_trims)
    order = np.argsort(right_keys, kind="stable")
    left_keys = to_keys(left.lasts, shard.ends[left.lasts] - left.end_trims)
    indices = right_keys[order].searchsorted(left_keys)
    right = right.select_rows(order.take(indices, mode="clip"))
    gaps = right.firsts - left.lasts - 1
    is_valid = (indices < len(order)) & (gaps <= MAX_GAP_TOKENS)
    is_valid &= shard.sentence_of[right.firsts] == left_keys >> 32
    rows, distance = np.flatnonzero(is_valid), 1
    while len(rows := rows[gaps[rows] >= distance]):
        is_punctuation = shard.tags.take(left.lasts[rows] + distance) == TAG_CODES["PUNCT"]
        is_valid[rows[is_punctuation]] = False
        distance += 1
    return Matches(left.firsts, right.lasts, left.start_trims, right.end_trims).select_rows(
        is_valid
    )
