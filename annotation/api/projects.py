"""API operations for projects, their inventories and exports."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema, Status

from annotation.api.common import (
    FILE_RESPONSE_OPENAPI,
    Id,
    Page,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_member,
)
from annotation.models import Member, Project
from annotation.services.corpus.word_queries import get_words_with_senses
from annotation.services.exporting.registry import Export
from annotation.services.projects import soft_deletion
from annotation.services.projects.creation import (
    create_project,
)
from annotation.services.projects.members import list_memberships
from annotation.services.projects.names import MAX_NAME_LENGTH, rename_project
from annotation.views.decorators import get_authenticated_user
from annotation.views.exports import make_export_response

router = Router(tags=["projects"])


class NameIn(Schema):
    name: Text = Field(min_length=1, max_length=MAX_NAME_LENGTH)


class ProjectIn(NameIn):
    language: Literal["zh", "ja", "en"]


class DeletedOut(Schema):
    id: int
    name: str
    purge_at: datetime = Field(description="Until then it can be restored.")


class ProjectOut(Schema):
    id: int
    name: str
    language: str
    role: str = Field(description="Yours: viewer, annotator, curator or owner.")


class SenseOut(Schema):
    id: str = Field(validation_alias="source_id")
    gloss: str
    synonyms: list[str]
    examples: list[str]
    classes: list[str]
    retired: bool


class WordOut(Schema):
    id: int
    lemma: str
    pos: str
    senses: list[SenseOut]


def _serialise_project(member: Member) -> dict[str, object]:
    project, role = member.project, member.get_role_display().lower()
    return {"id": project.pk, "name": project.name, "language": project.language, "role": role}


@router.get(
    "/projects",
    operation_id="annotation_api_projects_list_projects",
    summary="List Projects",
    response=build_responses(Page[ProjectOut]),
)
def list_projects(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    members = list_memberships(get_authenticated_user(request))
    return paging.paginate_rows([_serialise_project(member) for member in members])


@router.post(
    "/projects",
    operation_id="annotation_api_projects_add_project",
    summary="Add Project",
    response=build_responses(ProjectOut, 201),
)
def add_project(request: HttpRequest, body: ProjectIn) -> Status[object]:
    project = create_project(body.name, body.language, get_authenticated_user(request))
    return Status(201, _serialise_project(require_member(request, project.pk)))


@router.get(
    "/projects/{project_id}",
    operation_id="annotation_api_projects_get_project",
    summary="Get Project",
    response=build_responses(ProjectOut),
)
def get_project(request: HttpRequest, project_id: Id) -> dict[str, object]:
    return _serialise_project(require_member(request, project_id))


@router.patch(
    "/projects/{project_id}",
    operation_id="annotation_api_projects_rename",
    summary="Rename",
    response=build_responses(ProjectOut),
)
def update_project(request: HttpRequest, project_id: Id, body: NameIn) -> dict[str, object]:
    member = require_member(request, project_id, Role.OWNER)
    rename_project(member.project, body.name)
    return _serialise_project(member)


@router.delete(
    "/projects/{project_id}",
    operation_id="annotation_api_projects_delete_project",
    summary="Delete Project",
    response=build_responses(DeletedOut),
)
def delete_project(request: HttpRequest, project_id: Id) -> Project:
    project = require_member(request, project_id, Role.OWNER).project
    soft_deletion.delete_project(project, get_authenticated_user(request))
    return project


@router.get(
    "/deleted-projects",
    operation_id="annotation_api_projects_list_deleted_projects",
    summary="List Deleted Projects",
    response=build_responses(Page[DeletedOut]),
)
def list_deleted_projects(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """List the caller's own deleted projects that can still be restored."""
    return paging.paginate_rows(
        soft_deletion.get_restorable_projects(get_authenticated_user(request))
    )


@router.post(
    "/deleted-projects/{project_id}/restore",
    operation_id="annotation_api_projects_restore_project",
    summary="Restore Project",
    response=build_responses(ProjectOut),
)
def restore_project(request: HttpRequest, project_id: Id, name: Text = "") -> dict[str, object]:
    """Restore a deleted project. Pass `name` if another project has its old name."""
    user = get_authenticated_user(request)
    project = get_row_or_404(soft_deletion.get_restorable_projects(user), project_id)
    soft_deletion.restore_project(project, user, name)
    return _serialise_project(require_member(request, project_id))


@router.get(
    "/projects/{project_id}/words",
    operation_id="annotation_api_projects_list_words",
    summary="List Words",
    response=build_responses(Page[WordOut]),
)
def list_words(
    request: HttpRequest, project_id: Id, paging: Query[Paging], lemma: Text = ""
) -> dict[str, Any]:
    """List the words of the inventory with their senses."""
    project = require_member(request, project_id).project
    return paging.paginate_rows(get_words_with_senses(project, lemma))


@router.get(
    "/projects/{project_id}/export",
    operation_id="annotation_api_projects_export_data",
    summary="Export Data",
    response=build_responses(None),
    openapi_extra=FILE_RESPONSE_OPENAPI,
)
def export_data(
    request: HttpRequest,
    project_id: Id,
    what: Literal[
        "instances", "labels", "inventory", "collocations", "dictionary", "articles", "project"
    ],
    format: Text = "jsonl",
    split: Text = "",
    status: Text = "",
) -> HttpResponseBase:
    """Download an export in any format of the export page, limited to what the caller may see."""
    member = require_member(request, project_id)
    return make_export_response(Export(member.project, what, format, member, split, status))
