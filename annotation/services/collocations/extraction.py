"""Extract collocation candidates for the `collocations` command and the API."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from annotation.models import Project
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.word_queries import get_ambiguous_words, resolve_lemma
from annotation.stats.entries import ExtractionOptions
from annotation.text.model import Word

if TYPE_CHECKING:
    from annotation.stats.collocations import Candidate

COLUMNS = (
    "lemma", "pos", "collocate", "side", "pattern",
    "count", "pmi", "log_dice", "t_score", "log_likelihood",
)  # fmt: skip


def serialise_candidate(word: Word, candidate: Candidate) -> dict[str, Any]:
    """Return `candidate` of `word` with the keys in `COLUMNS`."""
    measures = candidate.pmi, candidate.log_dice, candidate.t_score, candidate.log_likelihood
    values = *word, *candidate.collocation, candidate.frequency, *measures
    return dict(zip(COLUMNS, values, strict=True))


def extract_candidates(
    project: Project, lemmas: Sequence[str], extraction: ExtractionOptions, limit: int | None = None
) -> list[dict[str, Any]]:
    """Return up to `limit` candidates per word, ranked by `extraction.measure`.

    If `lemmas` is empty, use every ambiguous word of `project`.
    """
    from annotation.stats.compounds import select_candidates

    if lemmas:
        # A lemma need not have senses for its collocations to be listed.
        words = [word for lemma in lemmas for word in resolve_lemma(project, lemma)]
    else:
        words = [
            word.to_text_model() for word in get_ambiguous_words(project).order_by("key", "pos")
        ]
    corpus = load_corpus(project)
    return [
        serialise_candidate(word, candidate)
        for word in dict.fromkeys(words)
        for candidate in select_candidates(corpus, word, extraction).rank_candidates(
            extraction.measure, limit
        )
    ]
