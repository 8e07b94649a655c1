"""The page that shows and changes a project's analyser."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.forms.analysers import AnalyserForm
from annotation.models import Member
from annotation.services.importing.analyser_choice import (
    MAX_PARSED_TOKENS,
    get_analyser_status,
    start_analyser_job,
)
from annotation.text.analyser_config import ANALYSER_NAMES
from annotation.text.pipeline_registry import is_parser_extra_installed
from annotation.views.decorators import Role, get_authenticated_user, require_project_role


@require_project_role(Role.VIEWER)
def choose_analyser(request: HttpRequest, member: Member) -> HttpResponse:
    """Describe the analysers. An owner's POST starts the job that applies one."""
    project = member.project
    if request.method == "POST" and not member.is_owner:
        raise PermissionDenied
    form = AnalyserForm(project, request.POST or None)
    if form.is_valid():
        job = start_analyser_job(project, get_authenticated_user(request), **form.cleaned_data)
        return redirect("annotation:job", project.pk, job.pk)
    has_extra = is_parser_extra_installed()
    context = {
        "form": form,
        "status": get_analyser_status(project),
        "names": ANALYSER_NAMES[project.language],
        "has_extra": has_extra,
        "can_parse": has_extra and bool(form.pipeline_names),
        "max_parsed_tokens": MAX_PARSED_TOKENS,
    }
    return render(request, "analysers/choose.html", context)
