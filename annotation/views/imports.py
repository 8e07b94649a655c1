"""Views for uploading files, previewing an import and undoing one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.rows import COLUMNS
from annotation.forms.imports import ImportOptionsForm, UploadForm
from annotation.models import Member
from annotation.services.importing.file_listing import TEXT_KINDS
from annotation.services.importing.listing import get_finished_imports
from annotation.services.importing.undo import start_undo_job
from annotation.services.importing.upload_options import (
    filter_applicable_options,
    revise_options,
    start_revised_job,
)
from annotation.services.importing.uploads import StagedUpload
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.upload_handlers import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE_MESSAGE

_COLUMN_TITLES = {
    "aliases": _("Other ids"),
    "annotator": _("Annotator"),
    "checksum": _("Checksum"),
    "classes": _("Classes"),
    "collocate": _("Collocate"),
    "count": _("Count"),
    "date": _("Date"),
    "document": _("Article"),
    "end": _("End"),
    "examples": _("Examples"),
    "gloss": _("Gloss"),
    "id": _("Id"),
    "left": _("Text before"),
    "lemma": _("Word"),
    "note": _("Note"),
    "parent": _("Parent sense"),
    "pattern": _("Pattern"),
    "pos": _("Part of speech"),
    "provenance": _("Provenance"),
    "related": _("Related words"),
    "right": _("Text after"),
    "seen": _("Instances seen"),
    "sense": _("Sense"),
    "side": _("Side"),
    "source": _("Source"),
    "special": _("Special tag"),
    "split": _("Split"),
    "start": _("Start"),
    "status": _("Status"),
    "synonyms": _("Synonyms"),
    "target": _("Marked word"),
    "text": _("Text"),
    "title": _("Title"),
    "unsure": _("Unsure"),
    "word": _("Word"),
    "written_form": _("Written form"),
}
_MAX_LISTED_IMPORTS = 50


@require_project_role(Role.CURATOR)
def upload_files(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    initial = {"kind": request.GET.get("kind", "articles")}
    form = UploadForm(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        options = filter_applicable_options(form.cleaned_data)
        upload = StagedUpload.save_files(
            project, options.pop("sources"), options.pop("keys", ()), options.pop("relative_paths")
        )
        job = upload.start_preview(get_authenticated_user(request), options)
        return redirect("annotation:job", project.pk, job.pk)
    context = {
        "form": form,
        "imports": get_finished_imports(project)[:_MAX_LISTED_IMPORTS],
        "limit": {"bytes": MAX_UPLOAD_BYTES, "message": UPLOAD_TOO_LARGE_MESSAGE},
    }
    return render(request, "imports/upload.html", context)


@require_project_role(Role.CURATOR)
def preview_import(request: HttpRequest, member: Member, upload_id: UUID) -> HttpResponse:
    project, user = member.project, get_authenticated_user(request)
    upload = StagedUpload(project, upload_id)
    try:
        preview = upload.load_preview()
    except Refusal as refusal:
        messages.warning(request, str(refusal))
        return redirect("annotation:upload", project.pk)
    options = preview["options"]
    form = ImportOptionsForm(request.POST or None, initial=options)
    if "discard" in request.POST:
        upload.delete_files()
        return redirect("annotation:upload", project.pk)
    if form.is_valid():
        column_by_heading = {
            heading: request.POST.get(f"column-{index}", "")
            for index, heading in enumerate(preview["headings"])
        }
        new_options = revise_options(preview, form.cleaned_data, column_by_heading)
        job = start_revised_job(upload, user, preview, new_options, "import" in request.POST)
        return redirect("annotation:job", project.pk, job.pk)
    kind = options["kind"]
    context = preview | {
        "form": form,
        "kind": kind,
        "is_text": kind in TEXT_KINDS,
        "columns": [(name, str(_COLUMN_TITLES[name])) for name in COLUMNS[kind]],
        "titles": [_COLUMN_TITLES.get(name) for row in preview["rows"][:1] for name in row],
    }
    return render(request, "imports/preview.html", context)


@require_project_role(Role.CURATOR)
def undo_import(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    project = member.project
    source_import = get_object_or_404(project.imports, pk=import_id, journal__isnull=False)
    if request.method == "POST":
        job = start_undo_job(source_import, get_authenticated_user(request))
        return redirect("annotation:job", project.pk, job.pk)
    return render(request, "imports/undo.html", {"batch": source_import})
