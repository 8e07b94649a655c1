"""Score other systems' Senseval answer files, and export a run's answers in that format."""

import tempfile
import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from django.contrib.auth.models import User

from annotation.core.garbage_collection import disable_gc
from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, scale_progress
from annotation.formats.keys import escape_field
from annotation.formats.lexical_sample import format_lexelt
from annotation.formats.source import Source
from annotation.models import Job, Project, Sense
from annotation.services.corpus.external_ids import get_instance_external_ids
from annotation.services.jobs import JobResult, start_job
from annotation.text.model import Word
from disambig.evaluation import metrics
from disambig.evaluation.answer_files import AnswerItem, SenseWeights, read_answers
from disambig.evaluation.evaluate import Evaluation
from disambig.evaluation.senseval import WeightedScoredPrediction
from disambig.evaluation.signature import build_answer_file_signature, get_signature_hash
from disambig.evaluation.splits import EvaluationRound, Protocol, plan_rounds
from disambig.methods.contract import Example, Prediction
from disambig.models.runs import AnswerFile, Run
from disambig.services.runs.execution import build_job_result, run_baselines, store_run
from disambig.services.runs.snapshot import Snapshot, create_snapshot

_MAX_FILE_STEM_LENGTH = 90
"""Leaves room in `Run.method` for a numeric suffix."""


def start_scoring_job(
    project: Project,
    user: User,
    system: str,
    file_name: str,
    chunks: Iterable[bytes],
    protocol: dict[str, Any],
) -> Job:
    """Decode the uploaded `chunks`, and start a job that scores them as a run of `system`.

    If `system` is empty, the job derives a name from `file_name`.
    """
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "answers"
        with path.open("wb") as file:
            file.writelines(chunks)
        lines = list(Source(path, project.language, name=file_name).iter_lines())
    arguments = {"system": system, "file_name": file_name, "lines": lines, "protocol": protocol}
    return start_job(
        project, user, _("Score {file_name}", file_name=file_name), "score_answers", **arguments
    )


def run_scoring_job(
    job: Job,
    progress: Progress,
    system: str,
    file_name: str,
    lines: list[tuple[int, str]],
    protocol: dict[str, Any],
) -> JobResult:
    """Job: score the answer file's `lines`, then run the missing baselines."""
    progress(0, _("Reading the gold labels"))
    snapshot, evaluation_protocol = create_snapshot(job.project), Protocol(**protocol)
    progress(0.2, _("Scoring the answers"))
    file = AnswerFile(name=file_name, lines=lines)
    system = system or _choose_system_name(job.project, file)
    run = score_answer_file(snapshot, system, file, evaluation_protocol, job.user)
    baselines = run_baselines(
        snapshot, evaluation_protocol, job.user, scale_progress(progress, 0.4, 1)
    )
    return build_job_result(job, [run, *baselines], run.notes)


def _choose_system_name(project: Project, file: AnswerFile) -> str:
    """Return the stem of the name of `file`, numbered if other answers already have that name."""
    file_hash = compute_digest(file.lines)
    uploads = project.runs.filter(uploaded=True).values_list("method", "signature")
    used_names = {
        name for name, signature in uploads if get_signature_hash(signature, "answers") != file_hash
    }
    stem = PurePath(file.name).stem[:_MAX_FILE_STEM_LENGTH]
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(name for name in names if name not in used_names)


@disable_gc()
def score_answer_file(
    snapshot: Snapshot, system: str, file: AnswerFile, protocol: Protocol, user: User | None = None
) -> Run:
    """Score `file` against `snapshot`, and store the result as an uploaded run of `system`."""
    start_time, dataset = time.perf_counter(), snapshot.dataset
    plan = plan_rounds(dataset, protocol, learns=False)
    scored = [example for round_ in plan.rounds for example in round_.scored]
    plan = replace(plan, rounds=[EvaluationRound([], scored)])
    senses_by_word = {
        snapshot.word_ids[word]: frozenset(escape_field(sense.id) for sense in word_senses)
        for word, word_senses in dataset.inventory.items()
    }
    # Include unscored instances, or their lines could match a scored instance with the same id.
    scored_ids = {snapshot.instance_ids[example.instance] for example in scored}
    items = _load_answer_items(snapshot.project, plan.held_out, senses_by_word, scored_ids)
    senses = frozenset[str]().union(*senses_by_word.values())
    answers = read_answers(file.name, file.lines, list(items.values()), senses)
    weights_by_id = {
        pk: answers.weights[index] for index, pk in enumerate(items) if index in answers.weights
    }
    outcomes = [
        _build_scored_prediction(
            snapshot, example, weights_by_id.pop(snapshot.instance_ids[example.instance], {})
        )
        for example in scored
    ]
    notes = answers.notes
    if not any(outcome.prediction.sense for outcome in outcomes):
        notes.insert(0, _("No line of the file gives a sense for a scored instance."))
    if weights_by_id:
        notes.append(
            ngettext(
                "Left out {n:,} line for instances with one sense or no usable gold.",
                "Left out {n:,} lines for instances with one sense or no usable gold.",
                len(weights_by_id),
            )
        )
    if unknown_sense_count := sum(
        not {*map(escape_field, o.prediction.scores)} <= senses for o in outcomes
    ):
        notes.append(
            ngettext(
                "Senses that the inventory lacks count as wrong: {n:,} line.",
                "Senses that the inventory lacks count as wrong: {n:,} lines.",
                unknown_sense_count,
            )
        )
    duration_seconds = time.perf_counter() - start_time
    return store_run(
        snapshot,
        Evaluation(
            plan, outcomes, metrics.Scores.from_outcomes(outcomes), {}, notes, duration_seconds
        ),
        protocol,
        AnswerFile(name=file.name, lines=file.lines),
        user=user,
        method=system,
        uploaded=True,
        signature=build_answer_file_signature(compute_digest(file.lines), dataset, protocol, plan),
    )


def _build_scored_prediction(
    snapshot: Snapshot, example: Example, file_weights: SenseWeights
) -> metrics.ScoredPrediction:
    ids = {escape_field(s.id): s.id for s in snapshot.dataset.inventory[example.instance.word]}
    weights = {ids.get(sense, sense): weight for sense, weight in file_weights.items()}
    top_sense = max(weights, key=weights.__getitem__, default=None)
    return WeightedScoredPrediction(example, Prediction(top_sense, weights))


def _load_answer_items(
    project: Project, held_out: bool, senses: dict[int, frozenset[str]], scored_ids: Container[int]
) -> dict[int, AnswerItem]:
    """Return the exported and source identifiers of each instance, by primary key.

    If `held_out`, only the test split is included.
    """
    instances = project.instances.filter(split="test") if held_out else project.instances.all()
    rows = list(instances.values_list(
        "pk", "source_id", "word", "word__lexelt", "word__lemma", "word__pos",
        "sentence__document__source_id", "sentence__document",
    ))  # fmt: skip
    ids = get_instance_external_ids(project)
    return {
        pk: AnswerItem(
            ids[pk],
            (
                escape_field(lexelt or format_lexelt(Word(lemma, pos))),
                escape_field(document_source_id),
            ),
            source_id.replace(" ", "_"),
            senses.get(word, frozenset()),
            document_id,
            pk in scored_ids,
        )
        for pk, source_id, word, lexelt, lemma, pos, document_source_id, document_id in rows
    }


def iter_senseval_lines(run: Run, gold: bool) -> Iterator[str]:
    """Yield the lines of the answer file of `run` or, if `gold`, of the key that scored it.

    An instance has its source's id if that is unique among the scored instances of its lexelt, so
    that the file matches the source's key. Otherwise it has its exported id.
    """
    rows = list(run.predictions.values_list("instance", "gold", "sense__source_id", "scores"))
    scored_ids = {row[0] for row in rows}
    items = _load_answer_items(run.project, held_out=False, senses={}, scored_ids=scored_ids)
    source_id_counts = Counter((items[pk].groups[0], items[pk].alias) for pk in scored_ids)
    identifiers = {}
    for pk in scored_ids:
        lexelt, source_id = items[pk].groups[0], items[pk].alias
        is_unique = source_id and source_id_counts[lexelt, source_id] == 1
        identifiers[pk] = lexelt, source_id if is_unique else items[pk].id
    senses = Sense.objects.in_bulk({pk for row in rows for pk in row[1]} if gold else ())
    for instance, gold_ids, answer, scores in sorted(
        rows, key=lambda row: identifiers[row[0]][::-1]
    ):
        if gold:
            tags = [senses[pk].source_id for pk in gold_ids]
        elif run.uploaded and len(scores) > 1:
            tags = [f"{sense}/{weight}" for sense, weight in scores.items()]
        else:
            tags = [answer] if answer else list(scores) * run.uploaded
        yield " ".join(map(escape_field, (*identifiers[instance], *tags))) + "\n"
