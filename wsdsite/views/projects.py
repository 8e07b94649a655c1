"""The project list and a project's home page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.counters import get_project_counts
from annotation.services.projects.creation import create_project
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from disambig.services.runs.leaderboard import list_comparable_runs
from disambig.services.runs.queries import find_latest_run
from wsdsite.forms import ProjectForm
from wsdsite.services.next_step import choose_next_step
from wsdsite.services.overviews import list_projects_with_counts, list_recent_jobs

_MAX_LISTED_RUNS = 8


def list_projects(request: HttpRequest) -> HttpResponse:
    """List the user's projects, and process the form that creates one."""
    # The interface language is the most likely language for a new project.
    initial = {"language": request.LANGUAGE_CODE.partition("-")[0]}
    user = get_authenticated_user(request)
    form = ProjectForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            return redirect("home", create_project(**form.cleaned_data, owner=user).pk)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
    context = {"projects": list_projects_with_counts(user), "form": form}
    return render(request, "projects/list.html", context)


@require_project_role(Role.VIEWER)
def show_project_home(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the project's counts, recent runs and jobs, and the recommended next step."""
    project = member.project
    counts = get_project_counts(project)
    latest_run = find_latest_run(project)
    runs = list_comparable_runs(project, latest_run.comparison_key) if latest_run else []
    context = {
        "standing": counts,
        "step": choose_next_step(member, counts, latest_run),
        "runs": runs[:_MAX_LISTED_RUNS],
        "jobs": list_recent_jobs(member),
    }
    return render(request, "projects/home.html", context)
