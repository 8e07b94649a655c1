"""Similar words, comparisons of two words, and the lines of a collocation of any word."""

from typing import TYPE_CHECKING, Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Project
from annotation.services.collocations.judgements import normalise_collocation
from annotation.services.corpus.loading import load_corpus
from annotation.stats.entries import Collocation
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import ConcordanceLine, Word

if TYPE_CHECKING:
    from annotation.stats.similar_words import SimilarWord
    from annotation.stats.sketch_comparison import ComparisonTable

DEFAULT_WORD_COUNT, MAX_WORD_COUNT = 20, 1000
MAX_LINE_COUNT = 100


def list_similar_words(project: Project, word: Word, limit: int) -> list[SimilarWord]:
    """Return the `limit` words of the text of `project` that are most similar to `word`."""
    from annotation.stats.similar_words import find_similar_words

    if not word.lemma:
        raise Refusal(_("A word needs a lemma."))
    if not 1 <= limit <= MAX_WORD_COUNT:
        raise Refusal(_("The limit is a whole number from 1 to {count:,}.", count=MAX_WORD_COUNT))
    return find_similar_words(load_corpus(project), word, limit)


def compare_words(
    project: Project, first: Word, second: Word, options: SketchOptions
) -> list[ComparisonTable]:
    """Return the collocates that `first` and `second` share and do not share, by relation."""
    from annotation.stats.sketch_comparison import compare_sketches

    return compare_sketches(load_corpus(project), first, second, options)


def serialise_comparison(tables: list[ComparisonTable]) -> list[dict[str, Any]]:
    """Return `tables` with the keys that the API gives."""

    def serialise_row(row: Any) -> dict[str, Any]:
        candidate = row.candidate
        measures = {"count": candidate.frequency, "log_dice": candidate.log_dice}
        return {**candidate.collocation._asdict(), **measures, "written": row.written}

    return [
        {
            "title": str(table.title),
            "first_only": list(map(serialise_row, table.first_only)),
            "shared": [list(map(serialise_row, pair)) for pair in table.shared],
            "second_only": list(map(serialise_row, table.second_only)),
        }
        for table in tables
    ]


def list_collocation_lines(
    project: Project, word: Word, collocation: Collocation
) -> tuple[str, list[ConcordanceLine], int]:
    """Return the written form of `collocation` of `word`, its best lines and its count."""
    from annotation.stats.examples import find_examples
    from annotation.stats.written_forms import find_written_forms

    corpus, collocation = load_corpus(project), normalise_collocation(collocation, project.language)
    form = find_written_forms(corpus, word, [collocation])[collocation]
    return "".join(form), *find_examples(corpus, word, collocation, MAX_LINE_COUNT)
