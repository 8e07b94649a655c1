"""The scores of one word on the latest leaderboard."""

from typing import NamedTuple

from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from disambig.services.runs.leaderboard import (
    get_breakdown,
    list_comparable_runs,
    select_featured_runs,
)
from disambig.services.runs.queries import find_latest_run
from disambig.services.runs.summaries import format_run_name


class WordScore(NamedTuple):
    """The precision of one run on the scored instances of a word."""

    run_id: int
    run_name: str
    precision: float
    instance_count: int


def list_word_scores(member: Member, word_id: int) -> list[WordScore]:
    """Return the featured runs' scores on `word_id`, best first, if `member` may see all gold."""
    if not can_view_all_gold(member) or not (latest_run := find_latest_run(member.project)):
        return []
    runs = select_featured_runs(list_comparable_runs(member.project, latest_run.comparison_key))
    scores = [
        WordScore(run.pk, format_run_name(run), precision, row.subject["instances"])
        for row in get_breakdown(runs)[0]
        if row.subject["id"] == word_id
        for run, precision in zip(runs, row.scores, strict=True)
    ]
    return sorted(scores, key=lambda score: -score.precision)
