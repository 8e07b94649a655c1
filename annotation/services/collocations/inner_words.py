"""Load the longer tokens in which a project's words are found."""

from collections.abc import Collection

from annotation.models import Project
from annotation.services.collocations.entries import get_active_entries
from annotation.services.corpus.loading import load_included_compounds
from annotation.stats.entries import ADJACENT
from annotation.text.inner_words import InnerWordIndex
from annotation.text.languages.base import Analyser
from annotation.text.model import Word


def load_inner_words(
    project: Project, analyser: Analyser, words: Collection[Word]
) -> InnerWordIndex:
    """Index the included compounds of `words`, and the tokens that spell their entries."""
    rows = get_active_entries(project).filter(pattern=ADJACENT)
    entries = (
        (word, collocate, "") if side == "left" else (word, "", collocate)
        for lemma, pos, collocate, side in rows.values_list(
            "word__lemma", "word__pos", "collocate", "side"
        )
        if (word := Word(lemma, pos)) in words
    )
    return InnerWordIndex(analyser, words, load_included_compounds(project), entries)
