"""Arrange a headword entry for display. Cheap to import: no numpy."""

from functools import lru_cache

from annotation.stats.entries import ADJACENT, PHRASE
from annotation.stats.relations import RELATIONS, get_slot_title
from annotation.text.dictionary import HeadwordEntry, find_highlights
from annotation.text.dictionary_cleaning import clean_entry


def arrange_collocations(entry: HeadwordEntry, language: str) -> None:
    """Group the collocations of each sense by relation, and add missing forms and highlights."""
    for sense in entry.list_senses():
        for item in sense.collocations:
            item.relation = _get_group(language, item.pattern, item.side)[1]
            item.written_form = item.written_form or item.default_form
            for example in item.examples:
                example.highlights = example.highlights or find_highlights(
                    example.text, item.written_form, (entry.lemma, item.collocate)
                )
        sense.collocations.sort(
            key=lambda item: (_get_group(language, item.pattern, item.side), item.key)
        )


def prepare_preview(entry: HeadwordEntry, language: str) -> HeadwordEntry:
    """Return the unsaved `entry` as it would be displayed after saving."""
    arrange_collocations(clean_entry(entry), language)
    return entry


@lru_cache(maxsize=1 << 10)
def _get_group(language: str, pattern: str, side: str) -> tuple[int, str]:
    """Return the rank and the heading of a group. Relations come first, and windows last."""
    patterns = [*RELATIONS[language], "compound", ADJACENT, PHRASE]
    rank = patterns.index(pattern) if pattern in patterns else len(patterns)
    return rank, get_slot_title(language, pattern, side)
