"""Score a run's stored predictions at the coarse grain, under the project's present hierarchy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count

from annotation.services.corpus.coarse_senses import CoarseSenses
from disambig.evaluation.senseval import compute_coarse_credit
from disambig.models import Run


def compute_coarse_scores(runs: Sequence[Run]) -> dict[int, dict[str, Any]]:
    """Return the metrics and `per_word` of each of one project's `runs`, by id.

    The result is empty if their words have no hierarchy.
    """
    word_ids = {word["id"] for run in runs for word in run.per_word}
    senses = CoarseSenses(runs[0].project, word_ids)
    return {run.pk: _score_run(run, senses) for run in runs if senses.has_hierarchy}


def _score_run(run: Run, senses: CoarseSenses) -> dict[str, Any]:
    # Starting from the stored counts keeps the scores of instances that were deleted since.
    gains: dict[int, float] = defaultdict(float)
    for word_id, gain in _iter_credit_gains(run, senses):
        gains[word_id] += gain
    per_word = []
    for word in run.per_word:
        correct = min(word["correct"] + gains[word["id"]], word["instances"])
        per_word.append(word | {"correct": correct, "precision": correct / word["instances"]})
    correct, attempted = (sum(word[key] for word in per_word) for key in ("correct", "attempted"))
    return {
        "macro": sum(word["precision"] for word in per_word) / len(per_word),
        "micro": correct / run.instances,
        "precision": correct / attempted if attempted else 0.0,
        "recall": correct / run.instances,
        "f1": 2 * correct / (attempted + run.instances),
        "per_word": per_word,
    }


def _iter_credit_gains(run: Run, senses: CoarseSenses) -> Iterator[tuple[int, float]]:
    """Yield a word's id and the credit that some of its predictions gain at the coarse grain."""
    predictions, by_pk = run.predictions.filter(credit__lt=1).order_by(), senses.by_pk
    if run.uploaded:
        rows = predictions.values_list("instance__word", "gold", "scores", "credit")
        for word_id, gold, weights, credit in rows:
            pairs = ((senses.get_coarse_id(word_id, name), weights[name]) for name in weights)
            coarse_credit = compute_coarse_credit(pairs, {by_pk[pk] for pk in gold if pk in by_pk})
            yield word_id, max(0, coarse_credit - credit)
        return
    groups = predictions.filter(correct=False).values_list("sense__word", "sense", "gold")
    for word_id, sense_id, gold, count in groups.annotate(count=Count("pk")):
        if sense_id in by_pk and by_pk[sense_id] in map(by_pk.get, gold):
            yield word_id, count
