"""API operations for the longer words that contain a headword."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Page, Paging, Role, Text, build_responses, require_member
from annotation.api.jobs import JobOut
from annotation.services.instances.compounds import include_compounds, list_compounds

router = Router(tags=["collocations"])


class CompoundOut(Schema):
    compound: str
    count: int = Field(description="Its tokens in articles and background text.")
    included: bool


class CompoundChangesIn(Schema):
    lemma: Text
    include: list[Text] = Field([], max_length=10_000)
    exclude: list[Text] = Field([], max_length=10_000)


class CompoundChangesOut(Schema):
    job: JobOut | None = Field(description="Finds the instances. Null if there can be none.")


@router.get(
    "/projects/{project_id}/compounds",
    operation_id="list_compounds",
    summary="List Compounds",
    response=build_responses(Page[CompoundOut]),
)
def get_compounds(
    request: HttpRequest, project_id: Id, paging: Query[Paging], lemma: Text
) -> dict[str, Any]:
    """List the longer words that contain `lemma`, most frequent first."""
    rows = list_compounds(require_member(request, project_id).project, lemma)
    return paging.paginate_rows([row.to_json() for row in rows])


@router.post(
    "/projects/{project_id}/compounds",
    operation_id="include_compounds",
    summary="Include Compounds",
    response=build_responses(CompoundChangesOut),
)
def change_compounds(
    request: HttpRequest, project_id: Id, body: CompoundChangesIn
) -> dict[str, Any]:
    """Count `lemma` inside the words `include`, and no longer inside the words `exclude`."""
    member = require_member(request, project_id, Role.CURATOR)
    assert member.user
    job = include_compounds(member.project, member.user, body.lemma, body.include, body.exclude)
    return {"job": job}
