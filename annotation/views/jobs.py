"""Views for the progress and result of a background job."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Job, Member
from annotation.services.jobs import get_visible_jobs, refresh_job_states, request_cancellation
from annotation.views.decorators import Role, require_project_role


def _get_job_or_404(member: Member, job_id: int) -> Job:
    job = get_object_or_404(get_visible_jobs(member), pk=job_id)
    refresh_job_states(job)
    return job


@require_project_role(Role.VIEWER)
def show_job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """Show a job's progress, or redirect to its result. A POST request cancels the job."""
    job = _get_job_or_404(member, job_id)
    if request.method == "POST":
        request_cancellation(job)
        return redirect(request.path)
    if job.state == Job.State.DONE and job.next_url:
        for note in job.notes:
            messages.warning(request, note)
        return redirect(job.next_url)
    return render(request, "job.html", {"job": job})


@require_project_role(Role.VIEWER)
def get_job_status(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = _get_job_or_404(member, job_id)
    step = str(job.message)
    return JsonResponse({"finished": job.finished, "fraction": job.fraction, "step": step})
