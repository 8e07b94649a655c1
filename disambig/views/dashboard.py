"""The dashboard: every method's scores on one dataset."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.core.i18n import make_message as _
from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import paginate_items
from disambig.evaluation.charts import Bar, render_bar_chart
from disambig.models import Run
from disambig.services.runs import history, leaderboard
from disambig.services.runs.coarse_scores import compute_coarse_scores
from disambig.services.runs.summaries import (
    describe_scope,
    format_changed_parameters,
    format_metrics,
    format_run_name,
    list_gold_remarks,
)
from disambig.services.runs.visibility import get_visible_agreement, get_visible_change_detector
from disambig.views.common import (
    get_download_name,
    make_attachment_response,
    serve_table,
)


@require_project_role(Role.VIEWER)
def show_dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the leaderboard for the comparison key `data`, by default the latest one."""
    leaderboards = history.list_leaderboards(member.project)
    if not leaderboards:
        return render(request, "runs/none.html")
    selected = next(
        (
            item
            for item in leaderboards
            if item.latest_run.comparison_key == request.GET.get("data")
        ),
        leaderboards[0],
    )
    comparison_key = selected.latest_run.comparison_key
    runs = leaderboard.list_comparable_runs(member.project, comparison_key)
    if name := get_download_name(request):
        return _serve_download(name, runs, member)
    selected_run = max(runs, key=lambda run: run.pk)
    detector = get_visible_change_detector(member)
    changes = {run.pk: detector.find_run_change(run) for run in runs} if detector else {}
    setting_runs = history.group_by_setting(selected.runs)
    missing = leaderboard.find_missing_baselines(runs)
    coarse_scores = compute_coarse_scores(runs)
    context = {
        "shown": selected_run,
        "scope": describe_scope(selected_run),
        "gold_remarks": list_gold_remarks(selected_run.gold_makeup),
        "leaderboards": leaderboards,
        "gold_version": detector.gold_version if detector else "",
        "stale": changes.get(selected_run.pk) or next(filter(None, changes.values()), ""),
        "unrepeated": [
            format_run_name(run)
            for run in history.find_unrepeated_runs(leaderboards, comparison_key)
        ],
        "runs": [
            (
                run,
                format_changed_parameters(run),
                format_metrics(run),
                changes.get(run.pk),
                len(setting_runs.get(history.make_setting_key(run), ())),
                coarse_scores.get(run.pk),
            )
            for run in runs
        ],
        "notes": leaderboard.group_methods_by_note(runs).items(),
        "untried": [name for name, reason in missing.items() if not reason],
        "impossible": {name: reason for name, reason in missing.items() if reason},
        "detailed": can_view_all_gold(member),
    }
    if can_view_all_gold(member):
        featured = leaderboard.select_featured_runs(runs)
        words, groups = leaderboard.get_breakdown(featured)
        context |= {
            "featured": [(run, format_changed_parameters(run)) for run in featured],
            "choices": [(str(run.pk), format_run_name(run)) for run in runs],
            "groups": [(row.subject, row.format_cells(featured, 3)) for row in groups],
            "page": (page := paginate_items(request, words)),
            "words": [(row.subject, row.format_cells(featured, 2)) for row in page],
        }
    return render(request, "runs/dashboard.html", context)


def _serve_download(name: str, runs: list[Run], member: Member) -> HttpResponse:
    if name == "leaderboard.svg":
        bars = [
            Bar(format_run_name(run), run.macro, run.intervals["macro"], run.is_baseline)
            for run in runs
        ]
        return make_attachment_response(
            name, render_bar_chart(_("Macro-average precision, with its 95% interval"), bars)
        )
    if not name.startswith("leaderboard.") and not can_view_all_gold(member):
        raise PermissionDenied
    tables = {
        "leaderboard": lambda: leaderboard.build_leaderboard_table(
            runs, name.endswith(".csv"), get_visible_agreement(member)
        ),
        "words": lambda: leaderboard.build_word_table(runs),
        "breakdown": lambda: leaderboard.build_group_table(runs),
    }
    return serve_table(name, tables)


@require_project_role(Role.VIEWER)
def show_agreement_row(request: HttpRequest, member: Member) -> HttpResponse:
    """Render the leaderboard's agreement row.

    The dashboard fetches it asynchronously, because stale words must be recomputed first.
    """
    return render(
        request, "runs/parts/agreement.html", {"agreement": get_visible_agreement(member)}
    )
