"""The page that compares two runs: overall, by word and by instance."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.errors import Refusal
from annotation.models import Member
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import get_integer_param, paginate_items
from disambig.services.runs.comparison import get_run_pair
from disambig.services.runs.queries import find_word
from disambig.services.runs.summaries import format_file_prefix, format_run_name
from disambig.views.common import get_download_name, get_visible_run_or_404, serve_table

_MAX_LISTED_WORDS = 30


@require_project_role(Role.VIEWER)
def compare_runs(request: HttpRequest, member: Member) -> HttpResponse:
    """Compare the runs whose ids are the query parameters `a` and `b`."""
    from disambig.evaluation.sweep_report import describe_difference

    first, second = (
        get_visible_run_or_404(member, get_integer_param(request, name) or 0) for name in "ab"
    )
    try:
        pair = get_run_pair(first, second)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("disambig:dashboard", member.project_id)
    word = find_word(member.project, get_integer_param(request, "word"))
    changes = [change for change in pair.changes if not word or change.word_id == word.pk]
    if name := get_download_name(request):
        tables = {
            "difference": pair.build_summary_table,
            "words": pair.build_word_table,
            "flipped": lambda: pair.build_change_table(changes),
        }
        return serve_table(name, tables, format_file_prefix(first, second))
    limit = None if "all" in request.GET else _MAX_LISTED_WORDS
    words_by_direction = pair.group_words_by_direction()
    page = paginate_items(request, changes)
    context = {
        "first": first,
        "second": second,
        "names": (format_run_name(first), format_run_name(second)),
        "verdict": describe_difference(format_run_name(first), format_run_name(second), pair.macro),
        "summary": pair.build_summary_table(),
        "moved": [(title, len(rows), rows[:limit]) for title, rows in words_by_direction.items()],
        "word": word,
        "gained": sum(change.gain > 0 for change in changes),
        "lost": sum(change.gain < 0 for change in changes),
        "page": page,
        "lines": pair.load_prediction_pairs(list(page)),
    }
    return render(request, "runs/compare.html", context)
