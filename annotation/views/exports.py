"""Views for exporting data and for importing a project archive."""

import tempfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.writers import Rows, write_table
from annotation.forms.imports import ArchiveForm
from annotation.models import Member
from annotation.services.archive.reading import read_archive
from annotation.services.counters import list_splits
from annotation.services.exporting.registry import FORMATS, Export, list_allowed_exports
from annotation.text.dictionary import STATUSES
from annotation.views.decorators import Role, get_authenticated_user, require_project_role

_EXPORT_DESCRIPTIONS = {
    "instances": _("Each marked word with its context and its gold sense."),
    "labels": _("One row for each person's answer."),
    "inventory": _("Words and their senses, without retired ones."),
    "collocations": _("The judged collocations, with their notes and examples."),
    "dictionary": _("The entries with their readings, senses and examples, to publish."),
    "articles": _("The whole text, to import before the instances elsewhere."),
    "project": _("Everything, with history and scores, to move it to another server."),
}
_FORMAT_TITLES = {
    "xlsx": "Excel",
    "html": _("Web page"),
    "senseval": "Senseval XML",
    "all-words": "All-words XML",
    "docx": "Word",
    "tei-lex0": "TEI Lex-0",
    "dmlex": "DMLex",
    "conllu": "CoNLL-U",
    "webanno": "WebAnno TSV",
    "archive": _("Archive"),
}


@require_project_role(Role.VIEWER)
def export_data(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Show the export page or, with the query parameter `file`, send that export."""
    project, query = member.project, request.GET
    if "file" in query:
        export_kind, __, format_ = query["file"].partition(".")
        split = query.get("split", "") if export_kind in ("instances", "labels") else ""
        status = query.get("status", "") if export_kind == "dictionary" else ""
        try:
            export = Export(project, export_kind, format_, member, split, status)
            return make_export_response(export)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect("annotation:export", project.pk)
    context = {
        "offers": [
            (
                export_kind,
                _EXPORT_DESCRIPTIONS[export_kind],
                [(name, _FORMAT_TITLES.get(name, name.upper())) for name in FORMATS[export_kind]],
            )
            for export_kind in list_allowed_exports(member)
        ],
        "splits": list_splits(project),
        "statuses": STATUSES,
    }
    return render(request, "imports/export.html", context)


def make_export_response(export: Export) -> FileResponse:
    """Write `export` to a temporary file and return it as an attachment."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        export.write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=export.file_name)


def make_csv_response(name: str, columns: Sequence[str], rows: Rows) -> FileResponse:
    """Return `columns` and `rows` as a CSV attachment called `name`."""
    write_table("csv", columns, rows, file := BytesIO())
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


def import_project(request: HttpRequest) -> HttpResponse:
    form = ArchiveForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, name = form.cleaned_data["archive"], form.cleaned_data["name"]
        try:
            project = read_archive(
                Path(file.temporary_file_path()), name, get_authenticated_user(request), file.name
            )
            return redirect("home", project.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "imports/project.html", {"form": form})
