"""The pages of one run: its scores and its predictions."""

import re

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal
from annotation.models import Member
from annotation.models.fields import pack_senses, unpack_senses
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import get_integer_param, paginate_items
from disambig.services.runs import history, leaderboard, predictions, summaries
from disambig.services.runs.answer_files import iter_senseval_lines
from disambig.services.runs.coarse_scores import compute_coarse_scores
from disambig.services.runs.execution import delete_run
from disambig.services.runs.queries import find_word
from disambig.services.runs.visibility import get_visible_change_detector
from disambig.views.common import (
    get_download_name,
    get_visible_run_or_404,
    make_attachment_response,
    serve_table,
)


@require_project_role(Role.VIEWER)
def show_run(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """Show a run's metrics and per-word scores, or serve one of its downloads."""
    run = get_visible_run_or_404(member, run_id)
    groups = {group.key: group for group in leaderboard.group_run_words(run)}
    group = groups.get(request.GET.get("group", ""))
    file_prefix = summaries.format_file_prefix(run)
    if (name := get_download_name(request)) in ("answers.txt", "key.txt"):
        return make_attachment_response(
            file_prefix + name, "".join(iter_senseval_lines(run, gold=name == "key.txt"))
        )
    if name:
        tables = {
            "words": lambda: leaderboard.build_word_table([run], group),
            "calibration": lambda: summaries.build_calibration_table(run),
        }
        return serve_table(name, tables, file_prefix)
    words = sorted(
        group.words if group else run.per_word, key=lambda word: word["correct"] - word["instances"]
    )
    comparable_runs = leaderboard.list_comparable_runs(member.project, run.comparison_key)
    setting_runs = history.list_setting_runs(run)
    detector = get_visible_change_detector(member)
    context = {
        "run": run,
        "changed": summaries.format_changed_parameters(run),
        "figures": summaries.format_metrics(run),
        "coarse": compute_coarse_scores([run]).get(run.pk),
        "scope": summaries.describe_scope(run),
        "remarks": summaries.list_count_remarks(run),
        "dictionary_version": summaries.get_run_dictionary_version(run),
        "calibration": summaries.build_calibration_table(run),
        "stale": detector.find_run_change(run) if detector else "",
        "setting_runs": setting_runs,
        "superseded_runs": history.find_superseded_runs(run, setting_runs),
        "others": [
            (other.pk, summaries.format_run_name(other))
            for other in comparable_runs
            if other != run
        ],
        "group": group,
        "page": paginate_items(request, words),
    }
    return render(request, "runs/run.html", context)


@require_project_role(Role.VIEWER)
def list_run_predictions(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """List a run's predictions, optionally filtered by `word` and by a confusion matrix cell."""
    run = get_visible_run_or_404(member, run_id)
    prediction_rows = predictions.list_prediction_rows(run)
    word = find_word(member.project, get_integer_param(request, "word"))
    if word:
        prediction_rows = predictions.filter_by_word(prediction_rows, word)
    matrix = predictions.build_confusion_matrix(prediction_rows) if word else None
    ids = re.findall(r"\d{1,18}", request.GET.get("gold", ""))
    gold = pack_senses(map(int, ids)) if ids else ""
    answer = get_integer_param(request, "answer")
    if matrix and gold:
        prediction_rows = predictions.filter_by_confusion_cell(
            prediction_rows, unpack_senses(gold), answer or None
        )
    prediction_ids = [prediction_row.pk for prediction_row in prediction_rows]
    if name := get_download_name(request):
        tables = {
            "lines": lambda: predictions.build_predictions_table(prediction_ids),
            "confusion": lambda: (
                predictions.build_confusion_table(matrix, word) if matrix and word else None
            ),
        }
        return serve_table(name, tables, summaries.format_file_prefix(run))
    page = paginate_items(request, prediction_ids, predictions.query_predictions_with_sentences())
    context = {
        "run": run,
        "word": word,
        "tally": next((row for row in run.per_word if word and row["id"] == word.pk), None),
        "matrix": matrix,
        "rows": [
            (
                senses,
                pack_senses(sense.pk for sense in senses),
                zip(matrix.answers, counts, strict=True),
            )
            for senses, counts in matrix.rows
        ]
        if matrix
        else [],
        "cell": (gold, answer or 0) if gold else None,
        "page": page,
        "lines": predictions.attach_gold_senses(page),
    }
    return render(request, "runs/lines.html", context)


@require_POST
@require_project_role(Role.CURATOR)
def submit_run_deletion(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """Delete a run and, unless `alone` is posted, the earlier runs that it supersedes."""
    run = get_object_or_404(member.project.runs, pk=run_id)
    try:
        run_count = delete_run(run, include_superseded="alone" not in request.POST)
        message = ngettext(
            "Deleted {n:,} run of {method}.",
            "Deleted {n:,} runs of {method}.",
            run_count,
            method=run.method,
        )
        messages.success(request, message)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(
        f"{reverse('disambig:dashboard', args=[member.project_id])}?data={run.comparison_key}"
    )
