"""List the words of a project's text, which need not be in its inventory."""

from itertools import islice
from typing import NamedTuple

from annotation.models import Project
from annotation.services.corpus.analysers import get_project_analyser
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.word_queries import find_words_by_lemma
from annotation.text.compounds import list_token_forms
from annotation.text.model import Word, fold_lemma
from annotation.text.tags import CONTENT_TAGS, is_punctuation

MAX_CORPUS_WORDS = 60
_MAX_EXAMINED_LEMMAS = 2000


class CorpusWord(NamedTuple):
    lemma: str
    frequency: int


def list_corpus_words(project: Project, prefix: str) -> list[CorpusWord]:
    """Return the most frequent lemmas that start with `prefix`, or of content words if it is ""."""
    import numpy as np

    corpus = load_corpus(project)
    analyser, frequency = corpus.analyser, corpus.token_frequency
    if prefix:
        headword = analyser.infer_headword(prefix, 0, len(prefix))
        forms = {*list_token_forms(prefix, analyser), headword}
        matches = {i for form in forms for i in corpus.find_lemmas_containing(f"\n{form}")}
        ids = np.array(sorted(matches.union(corpus.find_variant_ids(prefix))), np.int64)
    else:
        ids = np.flatnonzero(frequency)
    ids = ids[np.argsort(-frequency[ids], kind="stable")[:_MAX_EXAMINED_LEMMAS]]
    words = [CorpusWord(corpus.lemmas[i], int(frequency[i])) for i in ids.tolist() if frequency[i]]
    words.sort(key=lambda word: (-word.frequency, word.lemma))

    def is_listed(word: CorpusWord) -> bool:
        if prefix:
            return not is_punctuation(word.lemma)
        is_function_word = word.lemma in analyser.function_words
        return not is_function_word and analyser.tag_lemma(word.lemma) in CONTENT_TAGS

    return list(islice(filter(is_listed, words), MAX_CORPUS_WORDS))


def resolve_headword(project: Project, word: Word) -> Word:
    """Return `word` in its dictionary form, if it is inflected and not itself a known lemma."""
    analyser = get_project_analyser(project)
    lemma = analyser.infer_headword(word.lemma, 0, len(word.lemma))
    if fold_lemma(lemma) == fold_lemma(word.lemma) or find_words_by_lemma(project, word.lemma):
        return word
    is_lemma = analyser.normalise_lemma(word.lemma) in load_corpus(project).vocabulary
    return word if is_lemma else word._replace(lemma=lemma)
