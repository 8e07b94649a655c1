"""Views for reading, printing and downloading the dictionary, and the paper's precision table."""

from io import BytesIO
from itertools import groupby

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.utils.translation import get_language

from annotation.core.charts import Series, render_line_chart
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.dictionary.html import EntryRenderer
from annotation.forms.dictionary import EntryFilterForm
from annotation.models import Member
from annotation.services.collocations.entries import get_dictionary_version
from annotation.services.dictionary.listing import list_headword_ids, load_matching_entries
from annotation.services.exporting.registry import Export
from annotation.text.dictionary import STATUSES
from annotation.views import exports
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import paginate_items

_HEADWORDS_PER_PAGE = 30
_SEARCH_FIELD_TITLES = {
    "": _("anywhere"),
    "headword": _("in the headword"),
    "sense": _("in the sense"),
    "collocation": _("in the collocation"),
    "example": _("in the example"),
}
_POS_TITLES = {"noun": _("Nouns"), "all": _("All words")}


@require_project_role(Role.VIEWER)
def show_dictionary(request: HttpRequest, member: Member) -> HttpResponse:
    project, entry_filter = member.project, EntryFilterForm(request.GET).get_filter(member)
    word_ids = list_headword_ids(member, entry_filter)
    page_size = len(word_ids) + 1 if "whole" in request.GET else _HEADWORDS_PER_PAGE
    page = paginate_items(request, word_ids, size=page_size)
    renderer = EntryRenderer(project.language, get_language())
    articles = (
        renderer.render_entry(
            entry,
            reverse("annotation:entry", args=[project.pk, entry.word_id]),
            str(STATUSES[entry.status]),
        )
        for entry in load_matching_entries(member, list(page), entry_filter)
    )
    # The version is a hash of every collocation, so a large dictionary computes it on request.
    shows_version = "version" in request.GET or (
        len(word_ids) == len(page) and not any(entry_filter)
    )
    context = {
        "page": page,
        "entries": mark_safe("".join(articles)),
        "filter": entry_filter,
        "fields": _SEARCH_FIELD_TITLES,
        "statuses": STATUSES,
        "version": get_dictionary_version(project) if shows_version else "",
        "table_formats": ("csv", "xlsx", "jsonl", "tei"),
    }
    return render(request, "dictionary/list.html", context)


@require_project_role(Role.VIEWER)
def download_dictionary(request: HttpRequest, member: Member, format: str) -> HttpResponseBase:
    try:
        return exports.make_export_response(Export(member.project, "collocations", format, member))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("annotation:dictionary", member.project_id)


@require_project_role(Role.VIEWER)
def show_precision(request: HttpRequest, member: Member) -> HttpResponseBase:
    from annotation.services.collocations.statistics import (
        PAPER_THRESHOLDS,
        PrecisionCell,
        build_precision_table,
    )

    cells = build_precision_table(member.project)
    groups = {
        _POS_TITLES[pos]: list(group_cells)
        for pos, group_cells in groupby(cells, lambda cell: cell.pos)
    }
    chart = render_line_chart(
        _("Share of judged candidates that have a single sense"),
        _("PMI threshold"),
        _("Ratio with a single sense"),
        PAPER_THRESHOLDS,
        [
            Series(title, [cell.ratio for cell in group_cells])
            for title, group_cells in groups.items()
        ],
        (0, 1),
    )
    if request.GET.get("format") == "svg":
        return FileResponse(BytesIO(chart.encode()), as_attachment=True, filename="figure-2.svg")
    if request.GET.get("format") == "csv":
        columns, rows = (*PrecisionCell._fields, "ratio"), [(*cell, cell.ratio) for cell in cells]
        return exports.make_csv_response("table-1.csv", columns, rows)
    context = {"groups": groups, "chart": chart, "thresholds": PAPER_THRESHOLDS}
    return render(request, "collocations/precision.html", context)
