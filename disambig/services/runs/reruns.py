"""Repeat stored runs on the current gold, inventory and dictionary."""

from operator import attrgetter
from typing import Any

from django.contrib.auth.models import User

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, scale_progress
from annotation.errors import Refusal
from annotation.models import Job, Project
from annotation.services.jobs import JobResult, start_job
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.models import Run
from disambig.services.runs.answer_files import score_answer_file
from disambig.services.runs.execution import (
    build_job_result,
    describe_refusals,
    run_baselines,
    run_methods,
)
from disambig.services.runs.history import find_unrepeated_runs, list_leaderboards
from disambig.services.runs.leaderboard import list_comparable_runs
from disambig.services.runs.snapshot import create_snapshot
from disambig.services.runs.staleness import ChangeDetector


def start_reevaluation_job(run: Run, user: User, *, include_comparable: bool) -> Job:
    """Start a job that repeats `run`, and with `include_comparable` its whole leaderboard.

    Only out-of-date runs are repeated. The job also runs the missing baselines.
    """
    runs = list_comparable_runs(run.project, run.comparison_key) if include_comparable else [run]
    runs.sort(key=attrgetter("pk"))
    detector = ChangeDetector(run.project)
    # On changed gold, `run_baselines` adds the baselines with a fold count that suits the data.
    stale_runs = [
        item
        for item in runs
        if (change := detector.find_run_change(item))
        and not (item.is_baseline and change == "gold")
    ]
    method_runs = [item for item in runs if not item.is_baseline]
    return _start_job(run.project, user, stale_runs, (method_runs or runs)[0].protocol)


def start_unrepeated_runs_job(run: Run, user: User) -> Job:
    """Start a job that repeats the settings that the leaderboard of `run` lacks."""
    runs = find_unrepeated_runs(list_leaderboards(run.project), run.comparison_key)
    return _start_job(run.project, user, runs, (runs or [run])[0].protocol)


def _start_job(project: Project, user: User, runs: list[Run], protocol: dict[str, Any]) -> Job:
    method_names = list(dict.fromkeys(run.method for run in runs))
    return start_job(
        project,
        user,
        _("Run {methods}", methods=method_names) if method_names else _("Run the baselines"),
        "reevaluate",
        run_ids=[run.pk for run in runs],
        protocol=protocol,
    )


def run_reevaluation_job(
    job: Job, progress: Progress, run_ids: list[int], protocol: dict[str, Any]
) -> JobResult:
    """Job: repeat the runs `run_ids`, each with its own protocol.

    Missing baselines are run with `protocol`.
    """
    progress(0, _("Reading the gold labels"))
    snapshot = create_snapshot(job.project)
    runs, queue, refusals = [], [], {}
    for previous_run in job.project.runs.filter(pk__in=run_ids).order_by("pk"):
        run_protocol = Protocol(**previous_run.protocol)
        try:
            if previous_run.uploaded:
                progress(0, _("Scoring {method}", method=previous_run.method))
                runs.append(
                    score_answer_file(
                        snapshot,
                        previous_run.method,
                        previous_run.answer_file,
                        run_protocol,
                        job.user,
                    )
                )
            else:
                queue.append(
                    (method_named(previous_run.method)(**previous_run.parameters), run_protocol)
                )
        except Refusal as refusal:
            refusals[previous_run.method] = refusal.message
    repeated, queue_refusals = run_methods(
        snapshot, queue, job.user, scale_progress(progress, 0, 0.8)
    )
    stage = scale_progress(progress, 0.8, 1)
    baselines = run_baselines(snapshot, Protocol(**protocol), job.user, stage)
    return build_job_result(
        job, [*runs, *repeated, *baselines], describe_refusals(refusals | queue_refusals)
    )
