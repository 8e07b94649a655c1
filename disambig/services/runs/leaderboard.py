"""Select comparable runs, and build the leaderboard and its breakdowns."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from annotation.core.i18n import make_message as _
from annotation.db.pagination import fetch_in_order
from annotation.models import Project
from annotation.services.reports.agreement import AgreementReport
from disambig.evaluation.breakdown import WordGroup, group_words
from disambig.evaluation.report import Cell, Table
from disambig.models import Run
from disambig.services.runs.execution import BASELINES
from disambig.services.runs.history import group_by_setting
from disambig.services.runs.summaries import METRIC_TITLES, describe_scope, format_run_name

_MAX_FEATURED_METHODS = 5


class BreakdownRow(NamedTuple):
    """A word or a word group, with each run's macro-average precision on it."""

    subject: Any
    scores: list[float]

    def format_cells(self, runs: Sequence[Run], digits: int) -> list[tuple[str, str, bool]]:
        """Return (run id, formatted score, is best) per run.

        None is best if all scores are equal.
        """
        best = max(self.scores) if max(self.scores) > min(self.scores) else None
        pairs = zip(runs, self.scores, strict=True)
        return [(str(run.pk), f"{score:.{digits}f}", score == best) for run, score in pairs]


def list_comparable_runs(project: Project, comparison_key: str) -> list[Run]:
    """Return the latest run of each configuration with `comparison_key`, best first."""
    runs = project.runs.filter(comparison_key=comparison_key).defer("per_word").order_by("pk")
    latest_runs = (setting_runs[-1] for setting_runs in group_by_setting(runs).values())
    return sorted(latest_runs, key=lambda run: -run.macro)


def find_missing_baselines(runs: Sequence[Run]) -> dict[str, str]:
    """Map each baseline absent from `runs` to why it cannot run, or to "" if not attempted."""
    reasons = {name: reason for run in runs for name, reason in run.not_run.items()}
    scored = {run.method for run in runs if run.is_baseline}
    return {
        baseline.name: reasons.get(baseline.name, "")
        for baseline in BASELINES
        if baseline.name not in scored
    }


def group_methods_by_note(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Map each distinct note of `runs` to the sorted names of the runs that have it."""
    names_by_note = defaultdict(list)
    for run in runs:
        for note in run.notes:
            names_by_note[note].append(format_run_name(run))
    return {note: sorted(names) for note, names in names_by_note.items()}


def select_featured_runs(runs: Sequence[Run]) -> list[Run]:
    """Return the `runs` for the breakdown columns: the best methods, and each baseline's best."""
    methods = [run for run in runs if not run.is_baseline][:_MAX_FEATURED_METHODS]
    baselines = {run.method: run for run in reversed(runs) if run.is_baseline}
    return [run for run in runs if run in methods or run in baselines.values()]


def _build_word_rows(runs: Sequence[Run]) -> list[BreakdownRow]:
    """Return one row per word, in descending order of instance count."""
    precisions = [{word["id"]: word["precision"] for word in run.per_word} for run in runs]
    words = sorted(runs[0].per_word, key=lambda word: -word["instances"])
    return [BreakdownRow(word, [by_id[word["id"]] for by_id in precisions]) for word in words]


def group_run_words(run: Run) -> list[WordGroup]:
    """Group the words of `run` by part of speech, sense count and label count."""
    return group_words(run.per_word, held_out=run.is_held_out)


def _build_group_rows(runs: Sequence[Run], words: Sequence[BreakdownRow]) -> list[BreakdownRow]:
    scores = {row.subject["id"]: row.scores for row in words}
    rows = []
    for group in group_run_words(runs[0]):
        columns = zip(*(scores[word["id"]] for word in group.words), strict=True)
        rows.append(BreakdownRow(group, [sum(column) / len(column) for column in columns]))
    return rows


def get_breakdown(runs: Sequence[Run]) -> tuple[list[BreakdownRow], list[BreakdownRow]]:
    """Return the rows by word and by group. Cached, because stored scores never change."""
    return _build_breakdown(tuple((run.pk, run.created_at) for run in runs))


@lru_cache(maxsize=2)
def _build_breakdown(
    keys: tuple[tuple[int, datetime], ...],
) -> tuple[list[BreakdownRow], list[BreakdownRow]]:
    runs = fetch_in_order(Run.objects.only("scored_on", "per_word"), (pk for pk, _ in keys))
    words = _build_word_rows(runs)
    return words, _build_group_rows(runs, words)


def build_word_table(runs: Sequence[Run], group: WordGroup | None = None) -> Table:
    """Return the precision of `runs` on each word, or only on the words of `group`."""
    word_ids = {word["id"] for word in group.words} if group else None
    rows = [
        [word["lemma"], word["pos"], word["instances"], *scores]
        for word, scores in get_breakdown(runs)[0]
        if word_ids is None or word["id"] in word_ids
    ]
    columns = [_("Word"), _("Part of speech"), _("Instances"), *map(format_run_name, runs)]
    return Table("words", _("Precision by word"), columns, rows)


def build_group_table(runs: Sequence[Run]) -> Table:
    rows = [
        [group.aspect, group.name, len(group.words), group.instance_count, *scores]
        for group, scores in get_breakdown(runs)[1]
    ]
    columns = [_("By"), _("Group"), _("Words"), _("Instances"), *map(format_run_name, runs)]
    return Table("breakdown", _("Macro-average precision by group of words"), columns, rows)


def build_leaderboard_table(
    runs: Sequence[Run], complete: bool, agreement: AgreementReport | None
) -> Table:
    """Return the table of `runs`, with a row for the annotators' `agreement` if available.

    `complete` adds all intervals, durations and signatures, which do not fit a printed page.
    """
    interval_metrics = list(METRIC_TITLES) if complete else ["macro"]
    columns = [_("Method")]
    for metric, title in METRIC_TITLES.items():
        columns.append(title)
        if metric in interval_metrics:
            columns += [_("{metric} low", metric=title), _("{metric} high", metric=title)]
    rows = []
    for run in runs:
        row: list[Cell] = [format_run_name(run)]
        for metric in METRIC_TITLES:
            interval = run.intervals.get(metric, (None, None)) if metric in interval_metrics else ()
            row += [getattr(run, metric), *interval]
        rows.append(row + [run.seconds, run.scored_on, run.signature] * complete)
    columns += [_("Seconds"), _("Scored on"), _("Signature")] * complete
    note = _("{scope}. Low and high bound a 95% bootstrap interval.", scope=describe_scope(runs[0]))
    if agreement and agreement.observed is not None:
        row = [_("annotators' observed agreement"), *[None] * (len(columns) - 1)]
        row[columns.index(METRIC_TITLES["precision"])] = agreement.observed
        rows.append(row)
    return Table("leaderboard", _("Leaderboard"), columns, rows, note)
