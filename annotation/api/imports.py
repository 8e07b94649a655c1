"""API operations for imports."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from annotation.api.common import (
    Id,
    Page,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_member,
)
from annotation.api.jobs import JobOut
from annotation.formats.rows import parse_column_mapping
from annotation.models import Job
from annotation.services.importing.listing import get_finished_imports
from annotation.services.importing.undo import start_undo_job
from annotation.services.importing.uploads import StagedUpload
from annotation.views.decorators import get_authenticated_user

router = Router(tags=["imports"])


class ImportIn(Schema):
    kind: Literal["articles", "background", "inventory", "instances", "collocations", "wordlist"]
    split: Text = ""
    format: Text = ""
    encoding: Text = ""
    annotator: Text = ""
    columns: list[Text] = Field([], description="Each as OURS=THEIRS, such as sense=Label.")
    keep_line_breaks: bool = Field(False, description="Do not join hard-wrapped lines.")
    guide: bool = False
    model_labelled: bool = False
    dry_run: bool = False


class ImportOut(Schema):
    id: int
    kind: str
    files: list[dict[str, str]]
    summary: str
    created_at: datetime


@router.get(
    "/projects/{project_id}/imports",
    operation_id="annotation_api_imports_list_imports",
    summary="List Imports",
    response=build_responses(Page[ImportOut]),
)
def list_imports(request: HttpRequest, project_id: Id, paging: Query[Paging]) -> dict[str, Any]:
    project = require_member(request, project_id, Role.CURATOR).project
    return paging.paginate_rows(get_finished_imports(project))


@router.post(
    "/projects/{project_id}/imports",
    operation_id="annotation_api_imports_start_import",
    summary="Start Import",
    response=build_responses(JobOut, 202),
)
def start_import(
    request: HttpRequest,
    project_id: Id,
    options: Form[ImportIn],
    files: File[list[UploadedFile]],
    key: File[list[UploadedFile]] = [],  # noqa: B006 - ninja copies it
) -> Status[Job]:
    """Start an import with the options of `import_data`.

    Several `key` files are paired with `files` in name order.
    """
    project = require_member(request, project_id, Role.CURATOR).project
    import_options = options.model_dump() | {"columns": parse_column_mapping(options.columns)}
    upload = StagedUpload.save_files(project, files, key)
    return Status(202, upload.start_import(get_authenticated_user(request), import_options))


@router.post(
    "/projects/{project_id}/imports/{import_id}/undo",
    operation_id="annotation_api_imports_undo_import",
    summary="Undo Import",
    response=build_responses(JobOut, 202),
)
def undo_import(request: HttpRequest, project_id: Id, import_id: Id) -> Status[Job]:
    project = require_member(request, project_id, Role.CURATOR).project
    source_import = get_row_or_404(project.imports, import_id)
    return Status(202, start_undo_job(source_import, get_authenticated_user(request)))
