"""API operations that disambiguate a text or uploaded files."""

from typing import Literal

from django.http import FileResponse, HttpRequest
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from annotation.api.common import (
    FILE_RESPONSE_OPENAPI,
    Id,
    Text,
    build_responses,
    get_row_or_404,
    require_gold_access,
)
from annotation.api.jobs import JobOut
from annotation.models import Job
from annotation.text.passage import Passage
from annotation.views.decorators import get_authenticated_user
from disambig.methods.contract import Fallback
from disambig.services.inference.tagger import disambiguate_passages
from disambig.services.inference.uploads import get_result_path, list_member_jobs, start_tagging_job
from disambig.services.method_settings import create_method, parse_settings

router = Router(tags=["disambiguation"])

MAX_TEXT_LENGTH = 100_000


class TextIn(Schema):
    text: str = Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")
    method: Text = "auto"


class TaggedOut(Schema):
    lemma: str
    pos: str
    start: int = Field(description="In Unicode code points of the text that was sent.")
    end: int
    sense: str | None = Field(description="Null where the method abstains.")
    gloss: str = Field(description="Of `sense`: its gloss, or else its synonyms or its id.")
    fallback: Fallback | None = Field(
        description="What chose `sense` if nothing in the context did, and otherwise null."
    )
    confidence: float | None
    scores: dict[str, float]
    score_description: str = Field(description="What the values of `scores` are.")
    notes: list[str] = Field(description="The method's caveats, the same for every answer.")


@router.post(
    "/projects/{project_id}/disambiguate",
    operation_id="disambig_api_tagging_disambiguate_text",
    summary="Disambiguate Text",
    response=build_responses(list[TaggedOut]),
)
def disambiguate_text(request: HttpRequest, project_id: Id, body: TextIn) -> list[object]:
    """Tag every ambiguous word in `text`, with a method trained on the project's gold."""
    member = require_gold_access(request, project_id)
    return [
        tagged.word._asdict()
        | {"start": tagged.offset + tagged.start, "end": tagged.offset + tagged.end}
        | {
            name: getattr(tagged.prediction, name)
            for name in ("sense", "fallback", "confidence", "scores")
        }
        | {
            "gloss": tagged.gloss,
            "score_description": tagged.method.score_description,
            "notes": tagged.method.notes,
        }
        for tagged in disambiguate_passages(member.project, [Passage(body.text)], body.method)
    ]


class CorpusIn(Schema):
    method: Text = "auto"
    set: list[Text] = Field([], description="The method's parameters, each as KEY=VALUE.")
    format: Literal["jsonl", "csv", "tsv", "xlsx"] = Field("jsonl", description="Of the result.")
    encoding: Text = ""
    keep_line_breaks: bool = Field(False, description="Do not join hard-wrapped lines.")


@router.post(
    "/projects/{project_id}/disambiguations",
    operation_id="disambig_api_tagging_disambiguate_files",
    summary="Disambiguate Files",
    response=build_responses(JobOut, 202),
)
def disambiguate_files(
    request: HttpRequest, project_id: Id, options: Form[CorpusIn], files: File[list[UploadedFile]]
) -> Status[Job]:
    """Start a job that tags the uploaded files, like the `disambiguate` command."""
    project = require_gold_access(request, project_id).project
    method = create_method(options.method, parse_settings(options.set))
    job = start_tagging_job(
        project,
        get_authenticated_user(request),
        files,
        method,
        options.format,
        options.encoding,
        options.keep_line_breaks,
    )
    return Status(202, job)


@router.get(
    "/projects/{project_id}/disambiguations/{job_id}",
    operation_id="disambig_api_tagging_tagged_file",
    summary="Tagged File",
    response=build_responses(None),
    openapi_extra=FILE_RESPONSE_OPENAPI,
)
def download_tagged_file(request: HttpRequest, project_id: Id, job_id: Id) -> FileResponse:
    """Download the instances table written by one of your finished tagging jobs."""
    member = require_gold_access(request, project_id)
    path = get_result_path(get_row_or_404(list_member_jobs(member), job_id))
    return FileResponse(path.open("rb"), as_attachment=True)
