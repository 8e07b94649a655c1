"""Permission checks and download helpers shared by the run and study views."""

from collections.abc import Callable, Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from disambig.evaluation.report import Table
from disambig.models import Run
from disambig.services.runs.queries import list_project_runs
from disambig.services.runs.studies import export_table

_CONTENT_TYPES = {"csv": "text/csv", "svg": "image/svg+xml", "html": "text/html"}


def get_visible_run_or_404(member: Member, run_id: int) -> Run:
    """Return the run `run_id`. Raise `PermissionDenied` unless `member` may see all gold.

    A run's details reveal gold: even a word's precision does, if the word has one instance.
    """
    if not can_view_all_gold(member):
        raise PermissionDenied
    return get_object_or_404(list_project_runs(member.project), pk=run_id)


def get_initial_values(request: HttpRequest) -> dict[str, Any]:
    """Return the query parameters as the initial values of a `MethodsForm`."""
    return {**request.GET.dict(), "methods": request.GET.getlist("methods")}


def get_download_name(request: HttpRequest) -> str:
    """Return the `download` query parameter, NAME.SUFFIX, which selects a page's table or chart."""
    return request.GET.get("download", "")


def make_attachment_response(name: str, content: str | bytes) -> HttpResponse:
    """Return `content` as a download, with the content type that the suffix of `name` implies."""
    content_type = _CONTENT_TYPES.get(name.rpartition(".")[2], "text/plain")
    response = HttpResponse(content, f"{content_type}; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def serve_table(
    name: str, tables: Mapping[str, Callable[[], Table | None]], file_prefix: str = ""
) -> HttpResponse:
    """Serve the file `name`, built by the function in `tables` for its stem, or raise `Http404`.

    The download is named `file_prefix` followed by `name`.
    """
    stem, _, suffix = name.rpartition(".")
    table = tables[stem]() if stem in tables else None
    if table is None or suffix not in table.suffixes:
        raise Http404
    return make_attachment_response(file_prefix + name, export_table(table, suffix))
