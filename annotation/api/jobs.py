"""API operations for background jobs."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Page, Paging, build_responses, get_row_or_404, require_member
from annotation.models import Job
from annotation.services.jobs import get_visible_jobs, refresh_job_states, request_cancellation

router = Router(tags=["jobs"])


class JobOut(Schema):
    id: int
    title: str
    state: Literal["waiting", "running", "done", "failed", "cancelled"]
    finished: bool
    fraction: float
    message: str = Field(description="The step under way, then the outcome or the refusal.")
    notes: list[str]


@router.get(
    "/projects/{project_id}/jobs",
    operation_id="annotation_api_jobs_list_jobs",
    summary="List Jobs",
    response=build_responses(Page[JobOut]),
)
def list_jobs(request: HttpRequest, project_id: Id, paging: Query[Paging]) -> dict[str, Any]:
    page = paging.paginate_rows(get_visible_jobs(require_member(request, project_id)))
    refresh_job_states(*page["items"])
    return page


@router.get(
    "/projects/{project_id}/jobs/{job_id}",
    operation_id="annotation_api_jobs_get_job",
    summary="Get Job",
    response=build_responses(JobOut),
)
def get_job(request: HttpRequest, project_id: Id, job_id: Id) -> Job:
    job = get_row_or_404(get_visible_jobs(require_member(request, project_id)), job_id)
    refresh_job_states(job)
    return job


@router.post(
    "/projects/{project_id}/jobs/{job_id}/cancel",
    operation_id="annotation_api_jobs_cancel_job",
    summary="Cancel Job",
    response=build_responses(JobOut),
)
def cancel_job(request: HttpRequest, project_id: Id, job_id: Id) -> Job:
    job = get_row_or_404(get_visible_jobs(require_member(request, project_id)), job_id)
    request_cancellation(job)
    return job
