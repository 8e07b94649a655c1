"""The page of frequency lists and keywords."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from annotation.errors import Refusal
from annotation.forms.frequencies import FrequencyForm
from annotation.models import Member
from annotation.views.decorators import Role, require_project_role
from annotation.views.exports import make_csv_response
from annotation.views.params import PAGE_SIZE

_MAX_DOWNLOAD_ROWS = 20_000
_TEMPLATE = "frequencies/list.html"


@require_project_role(Role.VIEWER)
def list_frequencies(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Show a page of the list or, with `format=csv`, download its first rows."""
    from annotation.services.search.frequencies import ProjectFrequencies

    form = FrequencyForm(request.GET)
    context: dict[str, Any] = {"form": form, "max_download_rows": _MAX_DOWNLOAD_ROWS}
    if not form.is_valid():
        return render(request, _TEMPLATE, context)
    try:
        selection = form.build_request()
        result = ProjectFrequencies(member.project, member, selection, form.cleaned_data["without"])
    except Refusal as refusal:
        return render(request, _TEMPLATE, context | {"error": refusal.message})
    if request.GET.get("format") == "csv":
        return make_csv_response("frequencies.csv", *result.build_table(_MAX_DOWNLOAD_ROWS))
    page = Paginator(range(len(result.words)), PAGE_SIZE).get_page(request.GET.get("page"))
    candidates = result.list_candidates((page.number - 1) * PAGE_SIZE, PAGE_SIZE)
    rows = [
        (
            *candidate,
            _build_search_url(member, candidate.row.lemma, candidate.row.pos, selection.where),
        )
        for candidate in candidates
    ]
    context |= {"words": result.words, "page": page, "rows": rows, "selection": selection}
    return render(request, _TEMPLATE, context | {"field_names": result.scope.list_field_names()})


def _build_search_url(member: Member, lemma: str, pos: str, where: tuple[str, ...]) -> str:
    literal = lemma.replace("\\", "\\\\").replace('"', '\\"')
    query = {"q": f'[lemma=="{literal}" & pos="{pos}"]', "where": where}
    return reverse("annotation:search", args=[member.project_id], query=query)
