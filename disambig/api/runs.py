"""API operations that list methods, start runs and return scores and predictions."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from annotation.api.common import (
    Id,
    Page,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_gold_access,
    require_member,
)
from annotation.api.jobs import JobOut
from annotation.models import Job
from annotation.views.decorators import get_authenticated_user
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.models import Run
from disambig.services.method_settings import create_method
from disambig.services.runs.coarse_scores import compute_coarse_scores
from disambig.services.runs.execution import start_evaluation_job
from disambig.services.runs.predictions import query_prediction_records, resolve_source_ids
from disambig.services.runs.queries import list_project_runs

router = Router(tags=["runs"])


class ParameterOut(Schema):
    name: str
    default: int | float | str | None
    help: str
    choices: list[str]


class MethodOut(Schema):
    name: str
    title: str
    summary: str
    learns: bool
    parameters: list[ParameterOut]


class RunIn(Schema):
    method: Text = Field(examples=["mfs"])
    parameters: dict[Text, int | float | Text] = {}
    folds: int | None = Field(None, ge=2, le=1000)
    seed: int = Field(0, ge=0, lt=2**31)
    include_monosemous: bool = False


class RunOut(Schema):
    id: int
    method: str
    parameters: dict[str, Any]
    scored_on: str
    macro: float
    micro: float
    coverage: float
    instances: int
    words: int
    signature: str
    notes: list[str]
    created_at: datetime


class RunDetail(RunOut):
    per_word: list[dict[str, Any]]
    coarse: dict[str, Any] | None
    """The coarse-grained figures, if the scored words have a hierarchy."""

    @staticmethod
    def resolve_coarse(run: Run) -> dict[str, Any] | None:
        return compute_coarse_scores([run]).get(run.pk)


class PredictionOut(Schema):
    instance_id: int
    sense: str | None
    gold: list[str]
    correct: bool
    confidence: float | None


@router.get(
    "/methods",
    operation_id="disambig_api_runs_list_methods",
    summary="List Methods",
    response=build_responses(list[MethodOut]),
)
def list_methods(request: HttpRequest) -> list[dict[str, object]]:
    return [
        {field_name: getattr(method, field_name) for field_name in MethodOut.model_fields}
        for method in METHODS.values()
    ]


@router.get(
    "/projects/{project_id}/runs",
    operation_id="disambig_api_runs_list_runs",
    summary="List Runs",
    response=build_responses(Page[RunOut]),
)
def list_runs(request: HttpRequest, project_id: Id, paging: Query[Paging]) -> dict[str, Any]:
    project = require_member(request, project_id).project
    return paging.paginate_rows(list_project_runs(project))


@router.post(
    "/projects/{project_id}/runs",
    operation_id="disambig_api_runs_start_run",
    summary="Start Run",
    response=build_responses(JobOut, 202),
)
def start_run(request: HttpRequest, project_id: Id, body: RunIn) -> Status[Job]:
    """Start a job that scores a method, and every baseline not yet scored on the same data."""
    project = require_member(request, project_id, Role.CURATOR).project
    method = create_method(body.method, body.parameters)
    protocol = Protocol(body.folds, body.seed, body.include_monosemous)
    job = start_evaluation_job(project, get_authenticated_user(request), [method], protocol)
    return Status(202, job)


@router.get(
    "/projects/{project_id}/runs/{run_id}",
    operation_id="disambig_api_runs_get_run",
    summary="Get Run",
    response=build_responses(RunDetail),
)
def get_run(request: HttpRequest, project_id: Id, run_id: Id) -> Run:
    return get_row_or_404(require_gold_access(request, project_id).project.runs, run_id)


@router.get(
    "/projects/{project_id}/runs/{run_id}/predictions",
    operation_id="disambig_api_runs_list_predictions",
    summary="List Predictions",
    response=build_responses(Page[PredictionOut]),
)
def list_predictions(
    request: HttpRequest, project_id: Id, run_id: Id, paging: Query[Paging]
) -> dict[str, Any]:
    project = require_gold_access(request, project_id).project
    run = get_row_or_404(list_project_runs(project), run_id)
    page = paging.paginate_rows(query_prediction_records(run))
    return page | {"items": resolve_source_ids(page["items"])}
