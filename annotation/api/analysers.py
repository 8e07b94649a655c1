"""API operations for a project's analyser."""

from typing import Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

from annotation.api.common import Id, Role, Text, build_responses, require_member
from annotation.api.jobs import JobOut
from annotation.services.corpus.analysers import get_pipeline_registry
from annotation.services.importing.analyser_choice import get_analyser_status, start_analyser_job
from annotation.text.analyser_config import ANALYSER_NAMES
from annotation.views.decorators import get_authenticated_user

router = Router(tags=["projects"])


class AnalyserIn(Schema):
    analyser: Literal["rjieba", "jieba", "fugashi", "hanta", "spacy"]
    pipeline: Text = Field("", description="One of `pipelines`. By default the language's.")
    parse_all: bool = Field(False, description="With spacy, parse even a large corpus now.")


class AnalyserOut(Schema):
    analyser: str
    pipeline: str
    tokens: int
    parsed_tokens: int = Field(description="In the imports that the pipeline has parsed whole.")
    pending_imports: int = Field(description="Not yet analysed under the current setting.")
    problem: str = Field(description="Why the pipeline cannot be loaded on this server.")
    analysers: list[str] = Field(description="The choices for the project's language.")
    pipelines: list[str] = Field(description="Those that the server's operator has added.")


@router.get(
    "/projects/{project_id}/analyser",
    operation_id="annotation_api_analysers_get_analyser",
    summary="Get Analyser",
    response=build_responses(AnalyserOut),
)
def get_analyser(request: HttpRequest, project_id: Id) -> dict[str, object]:
    project = require_member(request, project_id).project
    pipelines = get_pipeline_registry().list_pipelines(project.language)
    return get_analyser_status(project)._asdict() | {
        "analysers": ANALYSER_NAMES[project.language],
        "pipelines": [pipeline.name for pipeline in pipelines],
    }


@router.put(
    "/projects/{project_id}/analyser",
    operation_id="annotation_api_analysers_set_analyser",
    summary="Set Analyser",
    response=build_responses(JobOut, 202),
)
def set_analyser(request: HttpRequest, project_id: Id, body: AnalyserIn) -> Status[object]:
    """Start a job that sets the analyser and analyses the project's raw text again."""
    project = require_member(request, project_id, Role.OWNER).project
    user = get_authenticated_user(request)
    return Status(202, start_analyser_job(project, user, **body.model_dump()))
