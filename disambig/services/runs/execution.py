"""Evaluate methods on a project, and store their scores and predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, ignore_progress, scale_progress
from annotation.db.bulk import dump_json, insert_rows, write_in_batches
from annotation.errors import Refusal
from annotation.models import Job, Project
from annotation.models.fields import pack_senses
from annotation.services.jobs import JobResult, start_job
from disambig.evaluation.calibration import compute_calibration_bands
from disambig.evaluation.evaluate import Evaluation, evaluate_method
from disambig.evaluation.signature import (
    build_signature,
    compute_comparison_key,
    compute_data_hashes,
)
from disambig.evaluation.splits import DEFAULT_FOLDS, EvaluationPlan, Protocol, plan_rounds
from disambig.methods import METHODS, method_named
from disambig.methods.contract import Method
from disambig.models import Prediction, Run
from disambig.models.runs import AnswerFile
from disambig.services.method_context import attach_method_context
from disambig.services.runs.history import find_superseded_runs, list_setting_runs
from disambig.services.runs.snapshot import Snapshot, create_snapshot

BASELINES = [method for method in METHODS.values() if method.baseline]

_INCOMPLETE_RUN_TIMEOUT = timedelta(hours=1)

RefusalsByMethod = dict[str, str]
"""Maps a method's name to the reason why it could not run."""


@disable_gc()
def run_method(
    snapshot: Snapshot,
    method: Method,
    protocol: Protocol,
    user: User | None = None,
    progress: Progress = ignore_progress,
) -> Run:
    """Evaluate `method` on `snapshot` under `protocol`, and return the stored run."""
    attach_method_context(method, snapshot.project, progress)
    evaluation = evaluate_method(method, snapshot.dataset, protocol, progress)
    return store_run(
        snapshot,
        evaluation,
        protocol,
        user=user,
        method=method.name,
        parameters=method.settings,
        signature=build_signature(method, snapshot.dataset, protocol, evaluation.plan),
    )


def store_run(
    snapshot: Snapshot,
    evaluation: Evaluation,
    protocol: Protocol,
    answer_file: AnswerFile | None = None,
    **fields: Any,
) -> Run:
    """Save `evaluation` as a `Run` with the additional model `fields`, and its predictions.

    The run is marked complete, and becomes visible, only after all predictions are stored.
    """
    from disambig.evaluation.significance import compute_intervals

    scores, plan, dataset = evaluation.scores, evaluation.plan, snapshot.dataset
    training_examples = dataset.splits.get("train", ()) if plan.held_out else dataset.examples
    label_counts = Counter(example.instance.word for example in training_examples)
    confidences = (
        (outcome.prediction.confidence, outcome.correct) for outcome in evaluation.outcomes
    )
    run = Run(
        project=snapshot.project,
        protocol=asdict(protocol),
        scored_on=plan.description,
        comparison_key=compute_comparison_key(dataset, plan),
        gold_version=snapshot.gold_version,
        macro=scores.macro,
        micro=scores.micro,
        coverage=scores.coverage,
        intervals=compute_intervals(evaluation.outcomes),
        calibration=[band._asdict() for band in compute_calibration_bands(confidences)],
        instances=scores.instance_count,
        words=len(scores.per_word),
        left_out_words=len({example.instance.word for example in plan.monosemous}),
        left_out_instances=len(plan.monosemous),
        gold_makeup=snapshot.count_gold_categories(plan),
        per_word=[
            {"id": snapshot.word_ids[word], **word._asdict(), **vars(counts)}
            | {"precision": counts.precision}
            | {"senses": len(dataset.inventory[word]), "labels": label_counts[word]}
            for word, counts in scores.per_word.items()
        ],
        tallies=evaluation.evidence_counts,
        notes=evaluation.notes,
        seconds=evaluation.duration_seconds,
        complete=False,
        **fields,
    )
    _delete_incomplete_runs()
    _save_run_and_predictions(run, evaluation, snapshot)
    with transaction.atomic():
        run.complete = True
        run.save(update_fields=["complete"])
        if answer_file:
            answer_file.run = run
            answer_file.save()
    return run


def _save_run_and_predictions(run: Run, evaluation: Evaluation, snapshot: Snapshot) -> None:
    rows = []
    for outcome in evaluation.outcomes:
        (instance, gold), prediction = outcome
        rows.append(
            (
                snapshot.instance_ids[instance],
                # An answer file may name a sense that the inventory lacks.
                snapshot.sense_ids.get((instance.word, prediction.sense or "")),
                pack_senses(snapshot.sense_ids[instance.word, sense] for sense in gold),
                outcome.correct,
                outcome.credit,
                prediction.confidence,
                dump_json(prediction.scores),
                dump_json(prediction.evidence),
            )
        )
    columns = "instance sense gold correct credit confidence scores evidence"
    run.save()
    write_in_batches(rows, lambda batch: insert_rows(Prediction, columns, batch, run=run))


def _delete_incomplete_runs() -> None:
    """Delete runs left incomplete by a process that terminated while storing or deleting them."""
    cutoff = timezone.now() - _INCOMPLETE_RUN_TIMEOUT
    for run in Run._base_manager.filter(complete=False, created_at__lt=cutoff).only("pk"):
        _delete_run_in_batches(run)


def run_baselines(
    snapshot: Snapshot,
    protocol: Protocol,
    user: User | None = None,
    progress: Progress = ignore_progress,
) -> list[Run]:
    """Run each baseline that has no run on this gold and inventory, and return the new runs.

    Refusals are stored in `not_run` on the comparable runs.
    """
    plan = plan_rounds(snapshot.dataset, protocol, learns=False)
    comparable_runs = snapshot.project.runs.filter(
        comparison_key=compute_comparison_key(snapshot.dataset, plan)
    )
    inventory_part = f"|inventory#{compute_data_hashes(snapshot.dataset)['inventory']}"
    current_runs = comparable_runs.filter(uploaded=False, signature__contains=inventory_part)
    scored_names = set(current_runs.values_list("method", flat=True))
    queue = [
        (baseline(), _limit_fold_count(protocol, plan) if baseline.learns else protocol)
        for baseline in BASELINES
        if baseline.name not in scored_names
    ]
    runs, refusals = run_methods(snapshot, queue, user, progress)
    # Gold that was changed and then reverted has a new version but the same comparison key.
    comparable_runs.exclude(gold_version=snapshot.gold_version).update(
        gold_version=snapshot.gold_version
    )
    if refusals:
        comparable_runs.update(not_run=refusals)
    return runs


def _limit_fold_count(protocol: Protocol, plan: EvaluationPlan) -> Protocol:
    """Reduce the folds of `protocol` to the document count, so that a baseline can still run."""
    document_count = len({e.instance.document.key for round_ in plan.rounds for e in round_.scored})
    if not plan.held_out and 2 <= document_count < (protocol.folds or DEFAULT_FOLDS):
        return replace(protocol, folds=document_count)
    return protocol


def run_methods(
    snapshot: Snapshot,
    queue: Sequence[tuple[Method, Protocol]],
    user: User | None,
    progress: Progress,
) -> tuple[list[Run], RefusalsByMethod]:
    """Run each (method, protocol) pair in `queue`. Return the runs and the refusals."""
    runs, refusals = [], {}
    for index, (method, protocol) in enumerate(queue):
        stage = scale_progress(progress, index / len(queue), (index + 1) / len(queue))
        try:
            runs.append(run_method(snapshot, method, protocol, user, stage))
        except Refusal as refusal:
            refusals[method.name] = refusal.message
    return runs, refusals


def run_with_baselines(
    project: Project,
    methods: Sequence[Method],
    protocol: Protocol,
    user: User | None = None,
    progress: Progress = ignore_progress,
) -> tuple[list[Run], list[str]]:
    """Run `methods`, then each baseline that has no run on the same data.

    Returns the runs, and messages about the methods that could not run.
    """
    progress(0, _("Reading the gold labels"))
    snapshot = create_snapshot(project)
    queue = [(method, protocol) for method in methods]
    runs, refusals = run_methods(snapshot, queue, user, scale_progress(progress, 0, 0.8))
    runs += run_baselines(snapshot, protocol, user, scale_progress(progress, 0.8, 1))
    if refusals and not runs:
        raise Refusal(next(iter(refusals.values())))
    return runs, describe_refusals(refusals)


def run_required_method(
    project: Project, method: Method, protocol: Protocol, progress: Progress
) -> Run:
    """Run `method`, then the missing baselines, and return the run of `method`.

    Unlike `run_with_baselines`, raise `Refusal` and run no baseline if `method` cannot run.
    """
    snapshot = create_snapshot(project)
    run = run_method(snapshot, method, protocol, progress=progress)
    run_baselines(snapshot, protocol, progress=progress)
    return run


def describe_refusals(refusals: RefusalsByMethod) -> list[str]:
    """Return one message for each distinct reason in `refusals`, naming its methods."""
    return [
        _(
            "Not run: {methods}. {why}",
            methods=[name for name in refusals if refusals[name] == reason],
            why=reason,
        )
        for reason in dict.fromkeys(refusals.values())
    ]


def start_evaluation_job(
    project: Project, user: User, methods: Sequence[Method], protocol: Protocol
) -> Job:
    """Start a job that evaluates `methods`, and the missing baselines, under `protocol`."""
    return start_job(
        project,
        user,
        _("Run {methods}", methods=format_list(dict.fromkeys(method.name for method in methods))),
        "evaluate",
        methods=[(method.name, method.settings) for method in methods],
        protocol=asdict(protocol),
    )


def run_evaluation_job(
    job: Job,
    progress: Progress,
    methods: list[tuple[str, dict[str, Any]]],
    protocol: dict[str, Any],
) -> JobResult:
    """Job: evaluate `methods`, a list of (name, settings) pairs, and the missing baselines."""
    configured_methods = [method_named(name)(**settings) for name, settings in methods]
    runs, notes = run_with_baselines(
        job.project, configured_methods, Protocol(**protocol), job.user, progress
    )
    return build_job_result(job, runs, notes)


def build_job_result(job: Job, runs: Sequence[Run], notes: Sequence[str] = ()) -> JobResult:
    """Return a job result that reports `runs` and links to their dashboard."""
    dashboard_url = reverse("disambig:dashboard", args=[job.project_id])
    query_string = f"?data={runs[0].comparison_key}" if runs else ""
    return JobResult(
        ngettext("Finished {n:,} run.", "Finished {n:,} runs.", len(runs)),
        notes,
        dashboard_url + query_string,
    )


def delete_run(run: Run, *, include_superseded: bool) -> int:
    """Delete `run` and its predictions, and return the number of deleted runs.

    `include_superseded` also deletes the earlier runs that would otherwise replace `run` on its
    leaderboard. Raises `Refusal` if `run` is a baseline.
    """
    if run.is_baseline:
        raise Refusal(_("A baseline always stands beside the methods, so it cannot be deleted."))
    runs = [run, *(find_superseded_runs(run, list_setting_runs(run)) if include_superseded else ())]
    Run.objects.filter(pk__in=[item.pk for item in runs]).update(complete=False)
    for item in runs:
        _delete_run_in_batches(item)
    return len(runs)


def _delete_run_in_batches(run: Run) -> None:
    ids = list(run.predictions.values_list("pk", flat=True))
    write_in_batches(ids, lambda batch: Prediction.objects.filter(pk__in=batch).delete())
    run.delete()
