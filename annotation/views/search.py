"""Views for corpus search: the results page, its download, and the actions on its lines."""

from io import BytesIO
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.writers import write_table
from annotation.forms.search import SearchActionForm, SearchForm
from annotation.models import Member
from annotation.services.corpus.sense_queries import get_project_senses
from annotation.stats.search.example_queries import list_example_queries
from annotation.stats.search.request import SearchRequest, list_groupings
from annotation.text.tags import TAGS
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import get_integer_param

if TYPE_CHECKING:
    from annotation.services.search.results import ProjectSearch

_PAGE_SIZE = 50
_MAX_GROUPS = 60
_CONTEXT_CHARACTERS = {"en": 64}
_WIDE_CONTEXT_CHARACTERS = 28


@require_project_role(Role.VIEWER)
def show_search(request: HttpRequest, member: Member) -> HttpResponse:
    from annotation.services.search.results import ProjectSearch
    from annotation.stats.search.cql_parser import QuerySyntaxError

    form = SearchForm(request.GET)
    context: dict[str, Any] = {
        "form": form,
        "examples": list_example_queries(member.project.language),
        "tags": sorted(TAGS),
    }
    if form.is_valid() and (query := form.cleaned_data["q"]):
        try:
            search = ProjectSearch(member.project, member, form.build_request())
            context |= _build_result_context(request, search)
            if grouping := form.cleaned_data["by"]:
                context |= _build_breakdown_context(request.GET, search, grouping)
        except Refusal as refusal:
            context["error"] = refusal.message
            if isinstance(refusal, QuerySyntaxError):
                offset = refusal.offset
                context["error_parts"] = query[:offset], query[offset:][:1], query[offset + 1 :]
    return render(request, "search/results.html", context)


def _build_result_context(request: HttpRequest, search: ProjectSearch) -> dict[str, Any]:
    from annotation.services.search.headwords import list_headword_choices

    number = get_integer_param(request, "page") or 1
    result = search.find_lines((number - 1) * _PAGE_SIZE, _PAGE_SIZE)
    page = Paginator(range(result.line_count), _PAGE_SIZE).get_page(number)
    if page.number != number:
        result = search.find_lines((page.number - 1) * _PAGE_SIZE, _PAGE_SIZE)
    width = _CONTEXT_CHARACTERS.get(search.project.language, _WIDE_CONTEXT_CHARACTERS)
    token_count, only = search.count_tokens(), search.request.only
    groupings = list_groupings(search.scope.list_field_names())
    can_act = search.member and search.member.can_label and result.lines
    return {
        "search": search,
        "result": result,
        "page": page,
        "rows": [(item, item.line.clip_context(width)) for item in result.lines],
        "token_count": token_count,
        "per_million": 1e6 * result.match_count / (token_count or 1),
        "groupings": groupings,
        "selections": [
            (
                groupings.get(condition.partition("=")[0], ""),
                condition.partition("=")[2],
                _replace_selections(request.GET, [item for item in only if item != condition]),
            )
            for condition in only
        ],
        "headwords": list_headword_choices(search) if can_act else [],
    }


def _build_breakdown_context(
    query: QueryDict, search: ProjectSearch, grouping: str
) -> dict[str, Any]:
    groups, group_count = search.compute_breakdown(grouping, _MAX_GROUPS)
    highest = max((group.per_million for group in groups), default=0) or 1
    return {
        "group_count": group_count,
        "groups": [
            (
                group,
                group.per_million / highest,
                _replace_selections(query, [*search.request.only, f"{grouping}={group.value}"]),
            )
            for group in groups
        ],
    }


def _replace_selections(query: QueryDict, selections: list[str]) -> str:
    """Return the query string of the first page of lines with `selections` as `only`."""
    updated = query.copy()
    updated.setlist("only", selections)
    for name in "page", "by":
        updated.pop(name, None)
    return f"?{updated.urlencode()}"


def _parse_request(request: HttpRequest) -> SearchRequest:
    if not (form := SearchForm(request.GET)).is_valid():
        raise Refusal(_("Not understood: {errors}.", errors=format_list(form.errors)))
    return form.build_request()


def _redirect_to_results(request: HttpRequest, member: Member) -> HttpResponse:
    return redirect(reverse("annotation:search", args=[member.project_id], query=request.GET))


@require_project_role(Role.VIEWER)
def download_search(request: HttpRequest, member: Member, format: str) -> HttpResponseBase:
    from annotation.services.search.results import ProjectSearch

    try:
        search = ProjectSearch(member.project, member, _parse_request(request))
        write_table(format, *search.build_table(), file := BytesIO())
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return _redirect_to_results(request, member)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"concordance.{format}")


@require_POST
@require_project_role(Role.ANNOTATOR)
def submit_search_action(request: HttpRequest, member: Member) -> HttpResponse:
    """Use the posted lines of the search in the query string, and return to that search."""
    from annotation.services.search.actions import use_search_lines
    from annotation.services.search.headwords import HeadwordChoice

    try:
        if not (form := SearchActionForm(request.POST)).is_valid():
            raise Refusal(_("Not understood: {errors}.", errors=format_list(form.errors)))
        action, line_ids = form.cleaned_data["action"], form.cleaned_data["line"]
        sense_id, __, lemma = form.cleaned_data["headword"].partition(":")
        senses = get_project_senses(member.project)
        sense = get_object_or_404(senses, pk=sense_id) if sense_id else None
        choice = HeadwordChoice(lemma, sense)
        report = use_search_lines(member, _parse_request(request), action, line_ids, choice)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return _redirect_to_results(request, member)
    messages.success(request, str(report.summary))
    if action == "instances" and report.added and len(report.words) == 1:
        return redirect("annotation:word", member.project_id, report.words[0].pk)
    return _redirect_to_results(request, member)
