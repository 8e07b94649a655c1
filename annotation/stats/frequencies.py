"""Frequency lists, and the keywords of some documents against the rest of the corpus."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.stats.frequency_request import FrequencyRequest
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import Integers
from annotation.stats.word_counts import count_words
from annotation.text.metadata_filter import parse_metadata_filter
from annotation.text.model import Word
from annotation.text.tags import TAG_CODES, TAGS, get_matching_tags

type _Floats = NDArray[np.floating]

_SIMPLE_MATHS_SMOOTHING = 1
"""Added to both frequencies per million (Kilgarriff 2009). This is Sketch Engine's default."""


class Keyness(NamedTuple):
    reference_count: int
    reference_per_million: float
    score: float


class FrequencyRow(NamedTuple):
    lemma: str
    pos: str
    frequency: int
    per_million: float
    keyness: Keyness | None

    def to_json(self) -> dict[str, Any]:
        data = {"lemma": self.lemma, "pos": self.pos, "count": self.frequency}
        return (
            data
            | {"per_million": self.per_million}
            | (self.keyness._asdict() if self.keyness else {})
        )


class FrequencyList:
    """The words of `scope` that `request` selects, without `excluded_words`, in rank order."""

    def __init__(
        self, scope: SearchScope, request: FrequencyRequest, excluded_words: Iterable[Word] = ()
    ) -> None:
        self._corpus = corpus = scope.corpus
        keys, counts, total_counts = count_words(scope, parse_metadata_filter(request.where))
        self.token_count = int(counts.sum())
        """Of the selected documents, with punctuation, as in a search."""
        self.reference_token_count = corpus.token_count - self.token_count
        is_listed = (counts >= max(1, request.min_count)) & _select_keys(corpus, keys, request)
        is_listed &= ~np.isin(keys, _list_keys(corpus, excluded_words))
        indices: Integers = np.flatnonzero(is_listed)
        scores = None
        if request.keyness:
            indices, scores = self._score_keywords(request.keyness, indices, counts, total_counts)
        self._keys, self._counts, self._scores = keys[indices], counts[indices], scores
        self._reference_counts = total_counts[indices] - self._counts

    def __len__(self) -> int:
        return len(self._keys)

    def _score_keywords(
        self, measure: str, indices: Integers, counts: Integers, total_counts: Integers
    ) -> tuple[Integers, _Floats]:
        """Return those `indices` that are relatively more frequent in the focus, with scores."""
        sizes = self.token_count, self.reference_token_count
        if not sizes[0]:
            raise Refusal(_("No document meets these conditions."))
        if not sizes[1]:
            raise Refusal(_("Every document meets these conditions, so none is left to compare."))
        focus, reference = counts[indices], (total_counts - counts)[indices]
        is_key = focus / sizes[0] > reference / sizes[1]
        compute = compute_log_likelihood if measure == "log-likelihood" else compute_simple_maths
        return indices[is_key], compute(focus[is_key], reference[is_key], *sizes)

    def list_rows(self, offset: int, limit: int) -> list[FrequencyRow]:
        """Return `limit` rows from `offset`. Equal ranks are ordered by lemma and tag."""
        ranks = self._counts if self._scores is None else self._scores
        if (stop := min(offset + limit, len(ranks))) <= offset:
            return []
        # Only the rows that tie with the page's need their lemmas compared.
        low, high = np.sort(ranks)[[-stop, -offset - 1]]
        indices = np.flatnonzero((low <= ranks) & (ranks <= high))
        lemma_ids, tag_codes = np.divmod(self._keys[indices], len(TAGS))
        rows = sorted(
            zip(
                (-ranks[indices]).tolist(),
                map(self._corpus.lemmas.__getitem__, lemma_ids.tolist()),
                map(TAGS.__getitem__, tag_codes.tolist()),
                indices.tolist(),
                strict=True,
            )
        )
        skipped_count = np.count_nonzero(ranks > high)
        return [
            self._build_row(*row[1:]) for row in rows[offset - skipped_count :][: stop - offset]
        ]

    def _build_row(self, lemma: str, tag: str, index: int) -> FrequencyRow:
        count, reference_count = int(self._counts[index]), int(self._reference_counts[index])
        keyness = None
        if self._scores is not None:
            reference_per_million = 1e6 * reference_count / self.reference_token_count
            keyness = Keyness(reference_count, reference_per_million, float(self._scores[index]))
        return FrequencyRow(lemma, tag, count, 1e6 * count / self.token_count, keyness)


def compute_log_likelihood(
    focus: Integers, reference: Integers, focus_size: int, reference_size: int
) -> _Floats:
    """Return Dunning's G² of each word's 2×2 table. All of `focus` are positive."""
    observed = np.array(
        [focus, reference, focus_size - focus, reference_size - reference], np.float64
    )
    share = (focus + reference) / (focus_size + reference_size)
    expected = np.array(
        [size * part for part in (share, 1 - share) for size in (focus_size, reference_size)]
    )
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(2 * (observed * np.log(ratios)).sum(axis=0))


def compute_simple_maths(
    focus: Integers, reference: Integers, focus_size: int, reference_size: int
) -> _Floats:
    """Return the ratio of each word's smoothed frequencies per million."""
    return (1e6 * focus / focus_size + _SIMPLE_MATHS_SMOOTHING) / (
        1e6 * reference / reference_size + _SIMPLE_MATHS_SMOOTHING
    )


def _select_keys(corpus: Corpus, keys: Integers, request: FrequencyRequest) -> NDArray[np.bool_]:
    lemma_ids, tag_codes = np.divmod(keys, len(TAGS))
    mask: NDArray[np.bool_] = (
        tag_codes == TAG_CODES[request.tag] if request.tag else tag_codes != TAG_CODES["PUNCT"]
    )
    if not request.tag:
        # jieba splits a full-width number into single digits, and tags them X.
        digit_ids = [corpus.vocabulary.get(digit, -1) for digit in "０１２３４５６７８９"]
        mask &= (tag_codes != TAG_CODES["X"]) | ~np.isin(lemma_ids, digit_ids)
    pattern = request.contains.strip().replace("＊", "*")
    if text := pattern.strip("*"):
        # A newline stands for the edge of a lemma.
        start = "\n" if pattern.endswith("*") and not pattern.startswith("*") else ""
        end = "\n" if pattern.startswith("*") and not pattern.endswith("*") else ""
        is_match = np.zeros(len(corpus.vocabulary), bool)
        for form in {text, corpus.analyser.normalise_lemma(text)}:
            is_match[corpus.find_lemmas_containing(start + form + end)] = True
        mask &= is_match[lemma_ids]
    return mask


def _list_keys(corpus: Corpus, words: Iterable[Word]) -> Integers:
    """Return the keys that `words` can have: one per tag that matches a word's part of speech."""
    lemma_ids = (
        (corpus.vocabulary.get(corpus.analyser.normalise_lemma(lemma)), pos) for lemma, pos in words
    )
    return np.array(
        [
            lemma_id * len(TAGS) + TAG_CODES[tag]
            for lemma_id, pos in lemma_ids
            if lemma_id is not None
            for tag in get_matching_tags(pos)
        ],
        np.int64,
    )
