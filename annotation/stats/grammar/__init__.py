"""Grammatical relations between tokens: from dependencies where known, else from tag patterns."""

import numpy as np

from annotation.stats.grammar import chinese, english, japanese
from annotation.stats.grammar.dependencies import iter_dependency_links
from annotation.stats.grammar.scanner import Links, Scanner, TagGrammar, join_links
from annotation.stats.grammar.sequence import Mask, TokenSequence

GRAMMARS: dict[str, TagGrammar] = {
    "zh": chinese.GRAMMAR,
    "ja": japanese.GRAMMAR,
    "en": english.GRAMMAR,
}


def find_links(
    sequence: TokenSequence, language: str, is_selected: Mask | None = None
) -> dict[str, Links]:
    """Return the distinct pairs of positions in `sequence` for each pattern of `RELATIONS`.

    With `is_selected`, only those with at least one selected position are returned.
    """
    grammar = GRAMMARS[language]
    parts: dict[str, list[Links]] = {}
    scanner, parses = Scanner(sequence, grammar.classify_token), sequence.parses
    for pattern, links in grammar.iter_links(scanner):
        if parses is not None and pattern not in grammar.local_patterns:
            links = links.select_where(~parses.is_parsed[links.first])
        parts.setdefault(pattern, []).append(links)
    if parses is not None:
        for pattern, links in iter_dependency_links(scanner, parses, language):
            parts.setdefault(pattern, []).append(links)
    # Coordination is symmetric: each conjunct is a collocate of the other.
    conjuncts = join_links(parts["coordination"])
    conjuncts = conjuncts.select_where(np.not_equal(*(sequence.lemmas[end] for end in conjuncts)))
    parts["coordination"] = [conjuncts, conjuncts.reverse()]
    return {
        pattern: _select_distinct_links(join_links(links), is_selected)
        for pattern, links in parts.items()
    }


def _select_distinct_links(links: Links, is_selected: Mask | None) -> Links:
    if is_selected is not None:
        links = links.select_where(is_selected[links.first] | is_selected[links.second])
    keys = np.unique((links.first.astype(np.int64) << 32) + links.second, return_counts=True)[0]
    return Links(keys >> 32, keys & 0xFFFFFFFF)
