"""Evaluate one method on one dataset."""

import time
from dataclasses import dataclass

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.core.splits import describe_unused_splits
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.diagnosis import Diagnosis
from disambig.evaluation.metrics import ScoredPrediction, Scores
from disambig.evaluation.splits import EvaluationPlan, Protocol, plan_rounds
from disambig.methods.contract import Method


@dataclass(frozen=True)
class Evaluation:
    """The predictions, scores and notes that result from executing `plan`."""

    plan: EvaluationPlan
    outcomes: list[ScoredPrediction]
    scores: Scores
    evidence_counts: dict[str, int]
    notes: list[str]
    duration_seconds: float


def evaluate_method(
    method: Method, dataset: Dataset, protocol: Protocol, progress: Progress = ignore_progress
) -> Evaluation:
    """Plan the rounds that `protocol` specifies, and score `method` on them."""
    plan = plan_rounds(dataset, protocol, method.learns)
    return execute_plan(method, dataset, plan, protocol.seed, progress)


def execute_plan(
    method: Method,
    dataset: Dataset,
    plan: EvaluationPlan,
    seed: int,
    progress: Progress = ignore_progress,
) -> Evaluation:
    """Fit a new copy of `method` in each round of `plan`, and score its predictions.

    The method never receives the labels that it is scored on.
    """
    start_time = time.perf_counter()
    outcomes: list[ScoredPrediction] = []
    diagnosis = Diagnosis(method.learns)
    for index, round_ in enumerate(plan.rounds):
        training, scored = round_
        progress(index / len(plan.rounds), _("Running {method}", method=method.name))
        fitted = method.clone_unfitted()
        resources = dataset.resources(training, seed)
        fitted.fit(training if method.learns else [], resources)
        predictions = fitted.predict([example.instance for example in scored])
        outcomes += [ScoredPrediction(*pair) for pair in zip(scored, predictions, strict=True)]
        diagnosis.add_round(round_, resources, fitted.notes)
    evidence_counts = {
        key: sum(bool(outcome.prediction.evidence.get(key)) for outcome in outcomes)
        for key in method.counted_evidence
    }
    duration_seconds = time.perf_counter() - start_time
    scores = Scores.from_outcomes(outcomes)
    notes = diagnosis.list_notes(scores)
    if plan.held_out and method.learns:
        notes += describe_unused_splits({name: len(rows) for name, rows in dataset.splits.items()})
    return Evaluation(plan, outcomes, scores, evidence_counts, notes, duration_seconds)
