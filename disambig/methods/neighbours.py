"""Huang et al.'s neighbours: a document's most similar sentences that contain the target word."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.stats.association import AssociationMatrix, Floats
from annotation.stats.corpus import Corpus
from annotation.text.finder import WordFinder
from annotation.text.model import Document, Instance, Sentence, Word
from annotation.text.tags import CONTENT_TAGS

# Sentences per batch of similarities, which bounds the memory used for a long document.
_BATCH_SIZE = 256

SpansByPosition = dict[int, tuple[int, int]]
"""Maps a sentence position to the span of a word's first occurrence in that sentence."""


class Neighbour(NamedTuple):
    """A neighbour sentence and the word's span in it. The field names are stored in evidence."""

    position: int
    start: int
    end: int
    similarity: float


class SentenceSimilarity:
    """Huang et al.'s formula 2, between any two of `sentences`."""

    def __init__(
        self, sentences: Sequence[Sentence], corpus: Corpus, association: AssociationMatrix
    ):
        terms: dict[str, int] = {}
        rows, columns = [], []
        for row, sentence in enumerate(sentences):
            for lemma in sentence.tokens.filter_lemmas(CONTENT_TAGS):
                rows.append(row)
                columns.append(terms.setdefault(lemma, len(terms)))
        ids = np.array(association.get_ids(list(terms)), np.int64)
        # isf = 1 + log(N / n), with n = 1 for a term that is absent from the corpus.
        sentence_frequencies = np.append(corpus.sentence_frequency, 0)[ids].clip(min=1)
        isf = 1 + np.log(max(corpus.sentence_count, 1) / sentence_frequencies)
        cells = (np.array(rows, np.int64), np.array(columns, np.int64))
        vectors = sparse.csr_array((isf[cells[1]], cells), shape=(len(sentences), len(terms)))
        lengths = np.sqrt((vectors * vectors).sum(axis=1))
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        self._vectors = vectors
        self._pmi = association.pmi[ids][:, ids]

    def compute_rows(self, rows: Sequence[int]) -> Floats:
        """Return the similarity of each sentence indexed by `rows` to every sentence."""
        expanded = (self._vectors[np.array(rows)] @ self._pmi).toarray()
        return np.asarray(self._vectors @ expanded.T).T


def find_neighbours(
    instances: Sequence[Instance],
    corpus: Corpus,
    association: AssociationMatrix,
    count: int,
    threshold: float,
) -> dict[Instance, list[Neighbour]]:
    """Return up to `count` neighbours above `threshold` per instance, most similar first."""
    by_document: dict[Document, list[Instance]] = defaultdict(list)
    for instance in instances:
        if len(instance.document.sentences) > 1:
            by_document[instance.document].append(instance)
    neighbours = {}
    for document, document_instances in by_document.items():
        spans = _find_word_spans(document, {target.word for target in document_instances}, corpus)
        document_instances = [m for m in document_instances if spans[m.word].keys() - {m.position}]
        if not document_instances:
            continue
        similarity = SentenceSimilarity(document.sentences, corpus, association)
        for batch in batched(document_instances, _BATCH_SIZE, strict=False):
            scores = similarity.compute_rows([target.position for target in batch])
            for target, row in zip(batch, scores, strict=True):
                neighbours[target] = _rank_neighbours(target, spans[target.word], row, threshold)[
                    :count
                ]
    return neighbours


def _rank_neighbours(
    instance: Instance, spans: SpansByPosition, scores: Floats, threshold: float
) -> list[Neighbour]:
    # Round, so that equally similar sentences are ordered by position on every platform.
    similarities = scores[list(spans)].round(10).tolist()
    neighbours = [
        Neighbour(position, *span, similarity)
        for (position, span), similarity in zip(spans.items(), similarities, strict=True)
        if position != instance.position and similarity > threshold
    ]
    return sorted(neighbours, key=lambda neighbour: (-neighbour.similarity, neighbour.position))


def _find_word_spans(
    document: Document, words: set[Word], corpus: Corpus
) -> dict[Word, SpansByPosition]:
    positions_by_lemma: dict[str, set[int]] = defaultdict(set)
    for position, sentence in enumerate(document.sentences):
        for lemma in sentence.tokens.lemmas:
            positions_by_lemma[lemma].add(position)
    spans: dict[Word, SpansByPosition] = {}
    for word in words:
        # One finder per word: a shared finder would match only the longest of overlapping words.
        finder = WordFinder([word], corpus.analyser)
        spellings = corpus.analyser.get_spellings(word.lemma)
        spans[word] = {}
        for position in sorted(
            set().union(*(positions_by_lemma[spelling[0]] for spelling in spellings))
        ):
            if match := next(finder.find_words(document.sentences[position].tokens), None):
                spans[word][position] = match[1:]
    return spans
