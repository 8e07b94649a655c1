"""Gather what a project's text says about one word, for the word's page."""

from typing import TYPE_CHECKING, NamedTuple

from annotation import models
from annotation.models import Member
from annotation.services.collocations.sketches import load_sketch
from annotation.services.dictionary.loading import get_headwords, load_headword_entry
from annotation.services.instances.compounds import CompoundRow, list_compounds
from annotation.stats.search.request import SearchRequest
from annotation.stats.sketch_options import SketchOptions
from annotation.text.dictionary import HeadwordEntry
from annotation.text.model import ConcordanceLine, Word, strip_particle

if TYPE_CHECKING:
    from annotation.stats.sketch import WordSketch

_LINE_COUNT, _SKETCH_ROW_COUNT, _COMPOUND_COUNT = 8, 5, 12
_CONTEXT_WIDTH = 60


class WordOverview(NamedTuple):
    """A word's frequency, best lines, sketch and most frequent compounds."""

    search_query: dict[str, str]
    """The query string of the search page that has all of its lines."""
    frequency: int
    per_million: float
    lines: list[ConcordanceLine]
    sketch: WordSketch
    compounds: list[CompoundRow]
    compound_frequency: int
    """The number of tokens that have the word inside."""


def load_word_overview(member: Member, word: Word) -> WordOverview:
    """Return the overview of any `word` of the text, with the lines that `member` may see."""
    from annotation.services.search.results import ProjectSearch

    project, text = member.project, strip_particle(word.lemma).replace("_", " ")
    # Chinese tags ignore context, and a Japanese verb may be tagged as a noun.
    is_tag_decisive = project.language == "en" and word.pos and " " not in text
    only = (f"pos={word.pos}",) if is_tag_decisive else ()
    request = SearchRequest(text=text, whole_words=True, only=only, sort="examples")
    search = ProjectSearch(project, member, request)
    result, compounds = search.find_lines(0, _LINE_COUNT), list_compounds(project, word.lemma)
    return WordOverview(
        {"q": text, "syntax": "words"} | ({"only": only[0]} if only else {}),
        result.match_count,
        1e6 * result.match_count / (search.scope.corpus.token_count or 1),
        [item.line.clip_context(_CONTEXT_WIDTH) for item in result.lines],
        load_sketch(project, word, SketchOptions(limit=_SKETCH_ROW_COUNT)),
        compounds[:_COMPOUND_COUNT],
        sum(row.frequency for row in compounds),
    )


def find_entry(member: Member, word: models.Word) -> HeadwordEntry | None:
    """Return the entry of `word` as `member` may see it, or None if it is not in the dictionary."""
    is_headword = get_headwords(member.project).filter(pk=word.pk).exists()
    return load_headword_entry(word, member) if is_headword else None
