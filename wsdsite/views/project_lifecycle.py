"""Views that rename, soft-delete and restore a project."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.projects.names import rename_project
from annotation.services.projects.soft_deletion import (
    RETENTION_PERIOD,
    delete_project,
    get_restorable_projects,
    restore_project,
)
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from wsdsite.forms import ProjectRenameForm


@require_project_role(Role.OWNER)
def edit_project_name(request: HttpRequest, member: Member) -> HttpResponse:
    """Show and process the form that renames the project."""
    form = ProjectRenameForm(request.POST or None, initial={"name": member.project.name})
    if form.is_valid():
        try:
            rename_project(member.project, form.cleaned_data["name"])
            return redirect("home", member.project_id)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
    return render(request, "projects/rename.html", {"form": form, "days": RETENTION_PERIOD.days})


@require_POST
@require_project_role(Role.OWNER)
def submit_project_deletion(request: HttpRequest, member: Member) -> HttpResponse:
    """Soft-delete the project."""
    delete_project(member.project, get_authenticated_user(request))
    messages.info(request, str(_("{name} is deleted.", name=member.project.name)))
    return redirect("deleted_projects")


def show_deleted_projects(request: HttpRequest) -> HttpResponse:
    """List the soft-deleted projects that the user can restore."""
    context = {
        "projects": get_restorable_projects(get_authenticated_user(request)),
        "days": RETENTION_PERIOD.days,
    }
    return render(request, "projects/deleted.html", context)


@require_POST
def submit_project_restore(request: HttpRequest, project_id: int) -> HttpResponse:
    """Restore a soft-deleted project, optionally under the posted `name`."""
    project = get_object_or_404(
        get_restorable_projects(get_authenticated_user(request)), pk=project_id
    )
    try:
        restore_project(project, get_authenticated_user(request), request.POST.get("name", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("deleted_projects")
    return redirect("home", project.pk)
