"""The page of a word's senses across the corpus."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from annotation.views.decorators import Role, require_project_role
from annotation.views.exports import make_csv_response
from disambig.evaluation.sense_chart import render_sense_chart
from disambig.evaluation.sense_distribution import ALL_DOCUMENTS, list_document_groupings
from disambig.forms.sense_distribution import DistributionForm
from disambig.services.sense_distribution import WordDistribution, compute_word_distribution

_TEMPLATE = "frequencies/senses.html"


@require_project_role(Role.VIEWER)
def show_sense_distribution(request: HttpRequest, member: Member, word_id: int) -> HttpResponseBase:
    """Show the distribution or, with `format` csv or svg, download its table or its chart."""
    if not can_view_all_gold(member):
        raise PermissionDenied
    word = get_object_or_404(member.project.words, pk=word_id)
    form = DistributionForm(request.GET)
    context: dict[str, Any] = {"word": word, "form": form}
    if not form.is_valid():
        return render(request, _TEMPLATE, context)
    options = form.cleaned_data
    try:
        result = compute_word_distribution(word, options["by"], options["method"], options["where"])
    except Refusal as refusal:
        return render(request, _TEMPLATE, context | {"error": refusal.message})
    distribution, chart = result.distribution, ""
    if any(group.answer_count for group in distribution.groups):
        numbers = {sense.source_id: sense.number for sense in result.senses}
        chart = render_sense_chart(f"{word.lemma}: {result.label}", distribution, numbers)
    if request.GET.get("format") == "csv":
        return make_csv_response("senses.csv", *result.build_table())
    if request.GET.get("format") == "svg" and chart:
        headers = {"Content-Disposition": 'attachment; filename="senses.svg"'}
        return HttpResponse(chart, "image/svg+xml", headers=headers)
    context |= {
        "result": result,
        "chart": chart,
        "rows": _build_rows(result, options["where"]),
        "groupings": list_document_groupings(distribution.field_names),
        "field_names": distribution.field_names,
    }
    return render(request, _TEMPLATE, context)


def _build_rows(result: WordDistribution, where: list[str]) -> list[tuple[Any, ...]]:
    """Return each group with the address of its lines, and the percentages of each sense."""
    rows, grouping = [], result.distribution.grouping
    for group in result.distribution.groups:
        only = [] if grouping == ALL_DOCUMENTS else [f"{grouping}={group.value}"]
        query = {"q": result.word.lemma.replace("_", " "), "syntax": "words", "where": where}
        url = reverse(
            "annotation:search", args=[result.word.project_id], query=query | {"only": only}
        )
        shares = (group.compute_share(sense.source_id) for sense in result.senses)
        percentages = [share and [round(100 * value) for value in share[1:]] for share in shares]
        rows.append((group, url, percentages))
    return rows
