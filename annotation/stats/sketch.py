"""Word sketches: a word's collocates in each grammatical relation, ranked by logDice."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotation.stats.collocations import Candidate, build_candidates
from annotation.stats.compounds import list_compound_candidates
from annotation.stats.contexts import Contexts, Mask
from annotation.stats.cooccurrence import (
    SlotCooccurrences,
    count_links,
    get_contexts,
    get_cooccurrences,
)
from annotation.stats.corpus import Corpus
from annotation.stats.entries import COMPOUND, EITHER, Collocation
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.links import SlotLinks, get_links
from annotation.stats.patterns import Slot
from annotation.stats.relations import get_slot_title, list_relation_slots
from annotation.stats.sketch_options import SketchOptions
from annotation.stats.written_forms import compose_written_form, find_written_forms
from annotation.text.model import ConcordanceLine, Word
from annotation.text.tags import TAG_CODES

_MIN_ROWS_OF_MAIN_TABLE = 3
_PATTERNS_WITH_NAMES = ("object", "modifier", "coordination")
"""Elsewhere a name is incidental: "Smith took". jieba's tags mark too many nouns as names."""


class SketchRow(NamedTuple):
    candidate: Candidate
    form: ConcordanceLine
    """The collocation as it is usually written, split around the headword."""

    @property
    def written(self) -> str:
        return "".join(self.form)


class SketchTable(NamedTuple):
    """The collocates on one side of one relation."""

    pattern: str
    side: str
    title: str
    rows: list[SketchRow]
    collocate_count: int
    """The number of collocates that pass the filters, of which `rows` are the first."""


class WordSketch(NamedTuple):
    word: Word
    occurrence_count: int
    min_count: int
    tables: list[SketchTable]
    parsed_share: float
    """The share of the sentences with dependencies. Tag patterns read the others."""
    is_parsing_complete: bool = True
    parser_problem: str = ""
    """Why the project's pipeline cannot parse, for display."""


class SenseSample(NamedTuple):
    """The instances of one sense, among those of a word whose sense is known."""

    contexts: InstanceContexts
    has_sense: Mask
    known_count: int


def build_sketch(
    corpus: Corpus, word: Word, options: SketchOptions, excluded: Collection[Collocation] = ()
) -> WordSketch:
    """Return the sketch of `word`, which needs no senses, without the collocations `excluded`."""
    contexts = get_contexts(corpus, word)
    parses = get_links(contexts).parses
    options = replace(options, min_count=options.resolve_min_count(contexts.size))
    tables = _build_tables(contexts, partial(get_cooccurrences, corpus, word), options, excluded)
    # Where words are spaced, a compound such as take-off would repeat a row of a relation.
    if not corpus.analyser.separator:
        compounds = _build_compound_table(corpus, word, options, excluded)
        tables += [compounds] if compounds.rows else []
    return WordSketch(
        word,
        contexts.size,
        options.min_count or 1,
        tables,
        parses.parsed_count / (parses.sentence_count or 1),
        parses.is_complete,
        parses.problem,
    )


def build_sense_sketch(
    sample: SenseSample, options: SketchOptions, excluded: Collection[Collocation] = ()
) -> WordSketch:
    """Return the sketch of the instances of one sense.

    The instances stand for a fraction of the word's occurrences, so the corpus frequencies are
    scaled by that fraction. Otherwise logDice would favour rare collocates, as PMI does.
    """
    contexts, instance_count = sample.contexts, int(sample.has_sense.sum())
    corpus, word, links = contexts.corpus, contexts.word, get_links(contexts)
    scale = min(sample.known_count / (get_contexts(corpus, word).size or 1), 1)
    frequency = np.zeros(len(contexts.list_lemmas()), np.int64)
    frequency[: len(corpus.frequency)] = np.ceil(corpus.frequency * scale)
    total = max(round(corpus.token_count * scale), 2 * instance_count)

    def count_slot(slot: Slot) -> SlotCooccurrences:
        slot_links = links.get_slot(slot.pattern, slot.side)
        keys, *_ = columns = count_links(slot_links.select_where(sample.has_sense[slot_links.rows]))
        frequency[keys] = np.maximum(frequency[keys], columns[2])
        return SlotCooccurrences(slot, *columns, instance_count, frequency, total)

    options = replace(options, min_count=options.resolve_min_count(instance_count))
    tables = _build_tables(contexts, count_slot, options, excluded)
    parsed_share = links.is_parsed[sample.has_sense].sum() / (instance_count or 1)
    return WordSketch(word, instance_count, options.min_count or 1, tables, float(parsed_share))


def _build_tables(
    contexts: Contexts,
    count_slot: Callable[[Slot], SlotCooccurrences],
    options: SketchOptions,
    excluded: Collection[Collocation],
) -> list[SketchTable]:
    """Return the tables that have a row, in the order of the relations. Short ones come last."""
    corpus, word, links = contexts.corpus, contexts.word, get_links(contexts)
    lemmas = contexts.list_lemmas()
    search = corpus.analyser.normalise_lemma(options.search.strip())
    rankings = []
    for pattern, side in list_relation_slots(corpus.language):
        counts = count_slot(Slot(pattern, side))
        indices = np.flatnonzero(counts.joint_counts >= (options.min_count or 1))
        if corpus.language != "zh" and pattern not in _PATTERNS_WITH_NAMES and not search:
            indices = indices[~_match_names(links.get_slot(pattern, side), counts)[indices]]
        if search or excluded:
            is_shown = [
                search in collocation.collocate and collocation not in excluded
                for collocation in counts.get_collocations(indices, lemmas)
            ]
            indices = indices[np.array(is_shown, bool)]
        scores = counts.get_scores("log_dice")[indices]
        top_indices = indices[np.lexsort([-counts.joint_counts[indices], -scores])[: options.limit]]
        if candidates := build_candidates(lemmas, counts, top_indices):
            rankings.append((pattern, side, candidates, len(indices)))
    forms = get_written_forms(
        corpus, word, [item.collocation for _, _, items, _ in rankings for item in items]
    )
    tables = [
        SketchTable(
            pattern,
            side,
            get_slot_title(corpus.language, pattern, side),
            [SketchRow(candidate, forms[candidate.collocation]) for candidate in candidates],
            collocate_count,
        )
        for pattern, side, candidates, collocate_count in rankings
    ]
    return sorted(tables, key=lambda table: table.collocate_count < _MIN_ROWS_OF_MAIN_TABLE)


def _build_compound_table(
    corpus: Corpus, word: Word, options: SketchOptions, excluded: Collection[Collocation]
) -> SketchTable:
    """Return the longer tokens that contain `word`, such as 打电话, which no relation sees."""
    search = corpus.analyser.normalise_lemma(options.search.strip())
    candidates = [
        candidate
        for candidate in list_compound_candidates(corpus, word)
        if candidate.frequency >= (options.min_count or 1)
        and search in candidate.collocate
        and candidate.collocation not in excluded
    ]
    rows = [
        SketchRow(candidate, compose_written_form(candidate.collocation, word.lemma, corpus))
        for candidate in sorted(candidates, key=lambda item: -item.log_dice)[: options.limit]
    ]
    title = get_slot_title(corpus.language, COMPOUND, EITHER)
    return SketchTable(COMPOUND, EITHER, title, rows, len(candidates))


def _match_names(links: SlotLinks, counts: SlotCooccurrences) -> Mask:
    """Return whether each collocate of `counts` is a proper noun in all of `links`."""
    return ~np.isin(counts.keys, links.keys[links.tags != TAG_CODES["PROPN"]])


def get_written_forms(
    corpus: Corpus, word: Word, collocations: Sequence[Collocation]
) -> dict[Collocation, ConcordanceLine]:
    """Return cached written forms that include those of `collocations`."""
    cache = get_links(get_contexts(corpus, word)).cache
    forms: dict[Collocation, ConcordanceLine] = cache.setdefault(find_written_forms, {})
    if missing := [item for item in dict.fromkeys(collocations) if item not in forms]:
        forms.update(find_written_forms(corpus, word, missing))
    return forms
