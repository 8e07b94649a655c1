"""Group a project's runs by leaderboard and by setting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.models import Project
from disambig.models import Run
from disambig.services.runs.queries import list_project_runs

_SUMMARY_FIELDS = (
    "project", "method", "uploaded", "parameters", "protocol", "comparison_key", "gold_version",
    "scored_on", "instances", "words", "created_at",
)  # fmt: skip


class LeaderboardSummary(NamedTuple):
    """The runs that share a comparison key, newest first, with only `_SUMMARY_FIELDS` loaded."""

    runs: list[Run]

    @property
    def latest_run(self) -> Run:
        return self.runs[0]

    @property
    def method_names(self) -> list[str]:
        """The names of the methods and uploaded systems, without the baselines."""
        return sorted({run.method for run in self.runs if not run.is_baseline})


def make_setting_key(run: Run) -> str:
    """Return a key that is equal for runs of one method configuration or one uploaded system."""
    options = () if run.uploaded else (sorted(run.parameters.items()), sorted(run.protocol.items()))
    return repr((run.uploaded, run.method, options))


def group_by_setting(runs: Iterable[Run]) -> dict[str, list[Run]]:
    """Group `runs` by `make_setting_key`, preserving their order."""
    groups = defaultdict(list)
    for run in runs:
        groups[make_setting_key(run)].append(run)
    return dict(groups)


def list_leaderboards(project: Project) -> list[LeaderboardSummary]:
    """Return the leaderboards of `project`, the one with the newest run first."""
    runs_by_key = defaultdict(list)
    for run in project.runs.only(*_SUMMARY_FIELDS).order_by("-pk"):
        runs_by_key[run.comparison_key].append(run)
    return [LeaderboardSummary(runs) for runs in runs_by_key.values()]


def list_setting_runs(run: Run) -> list[Run]:
    """Return the runs with the setting of `run`, on any leaderboard, newest first."""
    candidates = list_project_runs(run.project).filter(method=run.method)
    return group_by_setting(candidates).get(make_setting_key(run), [])


def find_superseded_runs(run: Run, setting_runs: Sequence[Run]) -> list[Run]:
    """Return the earlier `setting_runs` that `run` replaces on its leaderboard, newest first.

    The result is empty if `run` is itself replaced by a later run.
    """
    comparable_runs = [item for item in setting_runs if item.comparison_key == run.comparison_key]
    return comparable_runs[1:] if comparable_runs[:1] == [run] else []


def find_unrepeated_runs(
    leaderboards: Sequence[LeaderboardSummary], comparison_key: str
) -> list[Run]:
    """Return the newest run of each setting that lacks a score on the leaderboard `comparison_key`.

    Only non-baseline runs on other gold, and with that leaderboard's scope, are considered.
    """
    runs = [run for leaderboard in leaderboards for run in leaderboard.runs]
    current_runs = [run for run in runs if run.comparison_key == comparison_key]
    current_settings, reference = group_by_setting(current_runs), current_runs[0]
    candidates = group_by_setting(
        run
        for run in runs
        if not run.is_baseline
        and run.gold_version != reference.gold_version
        and _get_scope(run) == _get_scope(reference)
    )
    return [group[0] for key, group in candidates.items() if key not in current_settings]


def _get_scope(run: Run) -> tuple[bool, bool]:
    return run.is_held_out, bool(run.protocol.get("include_monosemous"))
