"""Find collocations whose headword is inside a longer token, as in the token 打电话."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from annotation.stats.compound_tokens import (
    count_compounds,
    iter_inner_occurrences,
    list_included_compounds,
)
from annotation.stats.contexts import CorpusContexts
from annotation.stats.corpus import Corpus, Occurrences, cache_per_corpus
from annotation.stats.entries import Collocation
from annotation.stats.sequences import (
    Units,
    find_sequence_spans,
    get_separable_word,
    is_sequence,
    split_sides,
    to_units,
)
from annotation.stats.split_shard import SplitShard
from annotation.text.compounds import Compound
from annotation.text.languages.chinese_grammar import can_hold_verb, can_start_gap
from annotation.text.model import Word


def iter_fused_occurrences(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation]
) -> Iterator[tuple[int, Occurrences]]:
    """Yield (collocation index, its whole spans) for matches that the word's contexts lack.

    These are the matches in compounds that are not included.
    """
    if not (compounds := _select_compounds(corpus, word, collocations)):
        return
    contexts = _get_inner_contexts(corpus, word, compounds)
    spans = find_sequence_spans(contexts, collocations)
    part_indices = contexts.part_offsets.searchsorted(spans[:, 1], side="right") - 1
    for part_index in np.unique(part_indices).tolist():
        view, positions, _ = contexts.parts[part_index]
        assert isinstance(view, SplitShard)
        indices, rows, before, after = spans[part_indices == part_index].T
        positions = positions[rows - contexts.part_offsets[part_index]]
        sources = np.r_[-1, view.source_positions, -1]
        firsts, lasts = sources[positions + before + 1], sources[positions + after + 1]
        # 你打 does not occur in 你|打算: a match must cover whole tokens.
        is_whole = (sources[positions + before] != firsts) & (
            sources[positions + after + 2] != lasts
        )
        groups = defaultdict(list)
        for index, first, last in np.column_stack([indices, firsts, lasts])[is_whole].tolist():
            groups[index, last - first + 1].append(first)
        for (index, length), group in groups.items():
            yield index, Occurrences(view.source, np.sort(group), length)


def _select_compounds(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation]
) -> tuple[Compound, ...]:
    """Return the compounds of `word`, other than included ones, that `collocations` may cover."""
    analyser, sequences = corpus.analyser, list(filter(is_sequence, collocations))
    if not sequences:
        return ()
    contexts: set[tuple[Units, Units]] = set()
    verbs, is_separable_verb = set(), False
    for collocation in sequences:
        before, after = (to_units(lemmas, analyser) for lemmas in split_sides(collocation))
        contexts.update(
            (before[start:], after[:stop])
            for start in range(len(before) + 1)
            for stop in range(len(after) + 1)
        )
        if separable := get_separable_word(analyser, word, collocation):
            is_separable_verb |= not before
            verbs |= {separable.verb} if before else set()

    def is_candidate(compound: Compound) -> bool:
        prefix, form, suffix = compound
        if is_separable_verb and not prefix and can_hold_verb(compound.lemma):
            return True
        if verbs and not suffix and (len(form) > 1 or prefix[0] in verbs or can_start_gap(prefix)):
            return True
        sides = (
            text.replace("-", " ").split() if analyser.separator else text
            for text in (prefix, suffix)
        )
        return tuple(map(tuple, sides)) in contexts

    included = set(list_included_compounds(corpus, word))
    compounds = count_compounds(corpus, word.lemma)
    return tuple(item for item in compounds if item not in included and is_candidate(item))


@cache_per_corpus(4)
def _get_inner_contexts(
    corpus: Corpus, word: Word, compounds: tuple[Compound, ...]
) -> CorpusContexts:
    extra_ids: dict[str, int] = defaultdict(count(len(corpus.vocabulary)).__next__)

    def get_lemma_id(lemma: str) -> int:
        return corpus.vocabulary[lemma] if lemma in corpus.vocabulary else extra_ids[lemma]

    parts = list(iter_inner_occurrences(corpus, compounds, get_lemma_id))
    return CorpusContexts(corpus, word, parts, dict(extra_ids))
