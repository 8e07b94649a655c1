"""The form in which a corpus usually writes a collocation: 打官司, 手を打つ, take a look."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.stats.affixes import MAX_DERIVED_LENGTH
from annotation.stats.contexts import CorpusContexts
from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus
from annotation.stats.entries import PHRASE, WINDOWS, Collocation
from annotation.stats.patterns import find_spans
from annotation.stats.shard import Integers, TextShard
from annotation.text.model import ConcordanceLine, Word
from annotation.text.tags import CONTENT_TAGS, TAGS

SAMPLE_SIZE = 40
"""The forms of at most this many evenly spaced occurrences of a collocation are compared."""
_ELLIPSIS = "…"
_MAX_FUNCTION_WORDS = 3
_MIN_USUAL_COUNT = 3
_INCIDENTAL_TAGS = CONTENT_TAGS | {"PUNCT", "NUM", "PRON", "X"}
_POSSESSIVES = frozenset({"my", "your", "his", "her", "its", "our", "their", "'s"})
_JAPANESE_VERB_SUFFIXES = frozenset({"する", "れる", "られる", "せる", "させる"})
_MAX_SUFFIX_COUNT = 2
_CHINESE_ASPECT_MARKERS = frozenset({"了", "过"})
_LEADING_TAGS = {("zh", "measure"): "NUM", ("ja", "measure"): "NUM", ("zh", "prep-object"): "ADP"}


class _Token(NamedTuple):
    space: str
    """The whitespace before the token, as one space or none."""
    text: str
    lemma: str
    tag: str


class _Occurrence(NamedTuple):
    """The tokens from the first word of a collocation to its last."""

    tokens: list[_Token]
    headword: slice
    """The indices of the headword in `tokens`."""
    gap: slice
    """The indices of the tokens between the headword and the collocate."""

    def has_incidental_gap(self) -> bool:
        gap = self.tokens[self.gap]
        return len(gap) > _MAX_FUNCTION_WORDS or any(
            (token.tag in _INCIDENTAL_TAGS and token.lemma not in ("、", "不"))
            or token.lemma in _POSSESSIVES
            for token in gap
        )

    def elide_gap(self, separator: str) -> _Occurrence:
        """Replace the gap by an ellipsis, but for the words that mark the relation: 手を…打つ."""
        gap = self.tokens[self.gap]
        marker = next((token for token in gap if token.tag == "ADP"), None)
        retained: list[_Token] = []
        for token in gap:
            if token is marker or (token is gap[0] and token.lemma == "着"):
                retained.append(token)
            elif not retained or retained[-1].text != _ELLIPSIS:
                retained.append(_Token(separator, _ELLIPSIS, _ELLIPSIS, "PUNCT"))
        return self.replace_gap(retained, separator)

    def replace_gap(self, retained: list[_Token], separator: str) -> _Occurrence:
        """Return the occurrence with the tokens `retained` as its gap."""
        start, stop = self.gap.start, self.gap.stop
        if start >= stop:
            return self
        shift = len(retained) - (stop - start) if self.headword.start >= stop else 0
        following = self.tokens[stop]._replace(space=separator)
        return _Occurrence(
            [*self.tokens[:start], *retained, following, *self.tokens[stop + 1 :]],
            slice(self.headword.start + shift, self.headword.stop + shift),
            slice(start, start + len(retained)),
        )

    def remove_aspect_markers(self) -> _Occurrence:
        gap = self.tokens[self.gap]
        return self.replace_gap(
            [token for token in gap if token.lemma not in _CHINESE_ASPECT_MARKERS], ""
        )

    def to_line(self) -> ConcordanceLine:
        texts = [token.space + token.text for token in self.tokens]
        left = "".join(texts[: self.headword.start]) + self.tokens[self.headword.start].space
        return ConcordanceLine(
            left.lstrip(),
            "".join(texts[self.headword]).lstrip(),
            "".join(texts[self.headword.stop :]),
        )


def find_written_forms(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation]
) -> dict[Collocation, ConcordanceLine]:
    """Return the commonest form of each of `collocations`, split around the headword.

    A verb that heads the form is in its citation form. A collocation that `corpus` lacks is
    composed from its lemmas.
    """
    contexts = get_contexts(corpus, word)
    occurrences = defaultdict(list)
    for index, row, before, after in _sample_spans(contexts, collocations).tolist():
        part_index = int(np.searchsorted(contexts.part_offsets, row, side="right")) - 1
        part = contexts.parts[part_index]
        first = int(part.first_positions[row - contexts.part_offsets[part_index]])
        pattern = collocations[index].pattern
        start, stop = first + before, first + part.length + after
        lead = _count_leading_tokens(part.shard, start, pattern, corpus.language)
        tokens = _read_tokens(corpus, part.shard, start - lead, stop)
        tokens = _to_citation_form(tokens, stop - start + lead, pattern, corpus.language)
        headword = slice(lead - before, lead - before + part.length)
        gap = (
            slice(lead + 1, headword.start)
            if before
            else slice(headword.stop, headword.stop + after - 1)
        )
        gap = _exclude_collocate(tokens, gap, collocations[index].collocate, is_left=before < 0)
        occurrences[index].append(_Occurrence(tokens, headword, gap))
    return {
        collocation: _choose_form(occurrences[index], collocation, corpus)
        if index in occurrences
        else compose_written_form(collocation, word.lemma, corpus)
        for index, collocation in enumerate(collocations)
    }


def compose_written_form(collocation: Collocation, lemma: str, corpus: Corpus) -> ConcordanceLine:
    """Return `collocation` with the headword `lemma`, spaced as the language of `corpus` is."""
    separator = corpus.analyser.separator
    left, right = (
        (text if collocation.pattern in WINDOWS else text.replace(f" {_ELLIPSIS}", ""))
        .replace("_", " ")
        .replace(" ", separator)
        for text in collocation.format_context(corpus.language)
    )
    return ConcordanceLine(left, lemma.replace("_", " "), right)


def _sample_spans(contexts: CorpusContexts, collocations: Sequence[Collocation]) -> Integers:
    """Return rows of (collocation index, occurrence, first token offset, last token offset)."""
    spans = find_spans(contexts, collocations, allow_gaps=False)
    spans = spans[np.argsort(spans[:, 0] * contexts.size + spans[:, 1])]
    counts = np.bincount(spans[:, 0], minlength=len(collocations))
    ranks = np.arange(len(spans)) - np.repeat(counts.cumsum() - counts, counts)
    strides = -(-counts // SAMPLE_SIZE)
    return np.asarray(spans[ranks % strides[spans[:, 0]] == 0])


def _exclude_collocate(tokens: list[_Token], gap: slice, collocate: str, is_left: bool) -> slice:
    """Return `gap` without the further tokens of a `collocate` such as 負傷|者."""
    for size in range(1, min(gap.stop - gap.start, MAX_DERIVED_LENGTH - 1) + 1):
        start = gap.start - 1 if is_left else gap.stop - size
        if "".join(token.lemma for token in tokens[start : start + size + 1]) == collocate:
            return slice(gap.start + size, gap.stop) if is_left else slice(gap.start, start)
    return gap


def _count_leading_tokens(shard: TextShard, first: int, pattern: str, language: str) -> int:
    """Return 1 if the token before `first` belongs to the form, as in 一只手 and 用手打, else 0."""
    tag = _LEADING_TAGS.get((language, pattern))
    if tag is None or first == shard.token_edges[shard.sentence_of[first]]:
        return 0
    return int(TAGS[shard.tags[first - 1]] == tag)


def _read_tokens(corpus: Corpus, shard: TextShard, first: int, stop: int) -> list[_Token]:
    """Return the tokens from `first` up to `stop`, and any verb suffixes that may follow."""
    sentence = int(shard.sentence_of[first])
    positions = slice(first, min(stop + _MAX_SUFFIX_COUNT, int(shard.token_edges[sentence + 1])))
    text = (
        shard.text[shard.text_edges[sentence] : shard.text_edges[sentence + 1]].tobytes().decode()
    )
    columns = (
        shard.starts[positions],
        shard.ends[positions],
        corpus.get_id_map(shard)[shard.lemmas[positions]],
        shard.tags[positions],
    )
    has_spaces = bool(corpus.analyser.separator)
    tokens = [
        _Token(
            " " * (has_spaces and text[start - 1 : start].isspace()),
            text[start:end],
            corpus.lemmas[lemma_id],
            TAGS[tag],
        )
        for start, end, lemma_id, tag in zip(*(column.tolist() for column in columns), strict=True)
    ]
    # A capital at the start of a sentence is not part of the word's spelling.
    if not any(map(str.isalnum, text[: columns[0][0]])) and tokens[0].tag != "PROPN":
        initial = tokens[0].text
        tokens[0] = tokens[0]._replace(text=initial.lower() if initial.istitle() else initial)
    return tokens


def _to_citation_form(
    tokens: list[_Token], length: int, pattern: str, language: str
) -> list[_Token]:
    """Return the first `length` of `tokens`, with the verb that heads them uninflected."""
    if language == "ja":
        while length < len(tokens) and tokens[length].lemma in _JAPANESE_VERB_SUFFIXES:
            length += 1
        head_index, head_tags = length - 1, {"VERB", "ADJ", "AUX"}
    elif language == "en" and pattern not in ("modifier", "coordination", "subject"):
        head_index, head_tags = 0, {"VERB"}
    else:
        return tokens[:length]
    return [
        token._replace(text=token.lemma)
        if index == head_index and token.tag in head_tags
        else token
        for index, token in enumerate(tokens[:length])
    ]


def _choose_form(
    occurrences: list[_Occurrence], collocation: Collocation, corpus: Corpus
) -> ConcordanceLine:
    """Return the most frequent form of `occurrences`. The shortest wins a tie.

    Content words between the two words stay only if they are usual: 把握正确舆论导向.
    A Chinese verb and its object are cited with no aspect marker or bare ellipsis: 打官司.
    """
    is_chinese_object = (corpus.language, collocation.pattern) == ("zh", "object")
    if is_chinese_object:
        occurrences = [occurrence.remove_aspect_markers() for occurrence in occurrences]
    lines = [occurrence.to_line() for occurrence in occurrences]
    counts = Counter(lines)
    ranking = sorted(
        zip(lines, occurrences, strict=True),
        key=lambda pair: (-counts[pair[0]], len(pair[1].tokens), len("".join(pair[0])), pair[0]),
    )
    line, occurrence = ranking[0]
    if counts[line] >= max(_MIN_USUAL_COUNT, len(lines) / 2) or collocation.pattern == PHRASE:
        return line
    # The split uses of a word that is otherwise one token: 打了一个电话 beside 打电话.
    composed = compose_written_form(collocation, line.target, corpus)
    if "".join(composed) in corpus.vocabulary:
        return composed
    plain_lines = (line for line, occurrence in ranking if not occurrence.has_incidental_gap())
    if plain_line := next(plain_lines, None):
        return plain_line
    elided = occurrence.elide_gap(corpus.analyser.separator)
    is_basic_order = (elided.headword.start == 0) == (collocation.side == "right")
    if is_chinese_object and is_basic_order and len(elided.tokens[elided.gap]) == 1:
        elided = elided.replace_gap([], "")
    return elided.to_line()
