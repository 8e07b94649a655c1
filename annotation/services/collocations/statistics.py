"""Compute statistics over the whole dictionary. Importing this loads numpy.

Each word's statistics require a corpus scan, so they are cached until their inputs change.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max

from annotation.core.hashing import compute_digest
from annotation.db.bulk import write_in_batches
from annotation.db.pagination import fetch_in_order
from annotation.models import Entry, EventAction, Project, Word
from annotation.models.counters import CachedWordStatistics
from annotation.models.querysets import filter_with_exists
from annotation.services.collocations.entries import get_active_entries
from annotation.services.collocations.evaluation import DictionaryEvaluator
from annotation.services.collocations.matching import CollocationMatcher
from annotation.services.corpus.loading import compute_corpus_key, load_corpus
from annotation.services.counters import get_gold_versions
from annotation.stats.collocations import Thresholds, count_passing_pairs, measure_collocations
from annotation.stats.entries import ADJACENT, Collocation
from annotation.version import VERSION

PAPER_THRESHOLDS = (1, 2, 3, 4, 5)
_TABLE_THRESHOLDS = [Thresholds(k, 1, pos) for pos in ("noun", "all") for k in PAPER_THRESHOLDS]


def get_cached_statistics(
    project: Project,
    name: str,
    inputs_by_word: dict[int, Any],
    compute_statistics: Callable[[Word], Any],
) -> dict[int, Any]:
    """Return the statistics called `name` by word id, computing and caching the stale ones.

    A word's cache key is a hash of its value in `inputs_by_word`. Those inputs must be read before
    the statistics are computed, so that a concurrent change invalidates the cached row.
    """
    shared_inputs = VERSION, compute_corpus_key(project)
    expected_keys = {
        word: compute_digest(shared_inputs, cache_key) for word, cache_key in inputs_by_word.items()
    }
    rows = CachedWordStatistics.objects.filter(project=project, name=name)
    if len(expected_keys) < 1000:
        rows = rows.filter(word__in=list(expected_keys))
    statistics_by_word = {
        word: statistics
        for word, cache_key, statistics in rows.values_list("word", "cache_key", "statistics")
        if expected_keys.get(word) == cache_key
    }
    new_rows = []
    for word in fetch_in_order(
        Word.objects.all(), expected_keys.keys() - statistics_by_word.keys()
    ):
        word.project = project
        statistics = statistics_by_word[word.pk] = compute_statistics(word)
        cache_key = expected_keys[word.pk]
        new_rows.append(
            CachedWordStatistics(
                project=project, word=word, name=name, cache_key=cache_key, statistics=statistics
            )
        )
    write_in_batches(
        new_rows,
        lambda chunk: CachedWordStatistics.objects.bulk_create(
            sorted(chunk, key=lambda row: row.word.pk),
            update_conflicts=True,
            unique_fields=["project", "name", "word"],
            update_fields=["cache_key", "statistics"],
        ),
    )
    return statistics_by_word


class WordDictionaryStatistics(NamedTuple):
    """The fields of `DictionarySummary` that the word list shows."""

    entries: int
    covered: int
    occurrences: int
    right: int = 0
    wrong: int = 0
    contradicted: int = 0

    def drop_gold_counts(self) -> WordDictionaryStatistics:
        """Return a copy in which the counts derived from gold are 0."""
        return WordDictionaryStatistics(self.entries, self.covered, self.occurrences)


def get_word_statistics(
    project: Project, word_ids: Collection[int]
) -> dict[int, WordDictionaryStatistics]:
    """Return the coverage and accuracy of the entries of each of `word_ids`, by word id."""

    def compute_statistics(word: Word) -> list[int]:
        summary = DictionaryEvaluator(None, CollocationMatcher(word)).build_summary()
        return [getattr(summary, name) for name in WordDictionaryStatistics._fields]

    last_span_edit = project.events.filter(action=EventAction.EDIT_INSTANCE).aggregate(Max("pk"))
    gold_versions = get_gold_versions(project, word_ids)
    inputs_by_word: dict[int, list[Any]] = {
        word: [last_span_edit, gold_versions.get(word)] for word in word_ids
    }
    entries = filter_with_exists(get_active_entries(project), word__in=word_ids).order_by("pk")
    for word, *entry in entries.values_list("word", "sense", *Collocation._fields):
        inputs_by_word[word].append(entry)
    return {
        pk: WordDictionaryStatistics(*values)
        for pk, values in get_cached_statistics(
            project, "worth", inputs_by_word, compute_statistics
        ).items()
    }


class PrecisionCell(NamedTuple):
    """A cell of the paper's Table I. Its field names are the columns of the download."""

    pos: str
    min_pmi: int
    candidates: int
    judged: int
    single: int

    @property
    def ratio(self) -> float | None:
        """The share of judged candidates that have a single sense, or None if none is judged.

        The paper judged every candidate. Here, unjudged candidates are excluded.
        """
        return self.single / self.judged if self.judged else None


def build_precision_table(
    project: Project, word_ids: Collection[int] | None = None
) -> list[PrecisionCell]:
    """Return the cells of Table I, summed over the words with a decision on an adjacent pair.

    `word_ids` restricts the words. The result is empty if no word has such a decision.
    """
    decided_entries = (
        Entry.objects.filter(pattern=ADJACENT).exclude(status="").exclude(sense__retired=True)
    )
    decisions_by_word: dict[int, list[tuple[str, str, str]]] = defaultdict(list)
    word_selection = {"word__project": project} if word_ids is None else {"word__in": word_ids}
    rows = decided_entries.filter(**word_selection).values_list(
        "word", "collocate", "side", "status"
    )
    for word, collocate, side, status in rows:
        decisions_by_word[word].append((collocate, side, status))

    def compute_counts(word: Word) -> list[list[int]]:
        corpus = load_corpus(project)
        statuses = {Collocation(*pair): status for *pair, status in decisions_by_word[word.pk]}
        statistics = measure_collocations(corpus, word.to_text_model(), list(statuses)).values()
        rows = []
        for thresholds in _TABLE_THRESHOLDS:
            judged_statuses = [
                statuses[candidate.collocation]
                for candidate in thresholds.filter_candidates(statistics)
            ]
            candidate_count = count_passing_pairs(corpus, word.to_text_model(), thresholds)
            rows.append(
                [
                    int(candidate_count),
                    len(judged_statuses),
                    judged_statuses.count(Entry.Status.SENSE),
                ]
            )
        return rows

    inputs_by_word = {
        word: sorted(word_selection) for word, word_selection in decisions_by_word.items()
    }
    if not (
        statistics := list(
            get_cached_statistics(project, "precision", inputs_by_word, compute_counts).values()
        )
    ):
        return []
    sums = zip(_TABLE_THRESHOLDS, np.sum(statistics, axis=0).tolist(), strict=True)
    return [
        PrecisionCell(thresholds.pos, int(thresholds.min_pmi), *row) for thresholds, row in sums
    ]
