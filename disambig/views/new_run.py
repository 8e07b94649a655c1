"""Views that start runs, repeat them and score uploaded answer files."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.errors import Refusal
from annotation.models import Member
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from disambig.evaluation.splits import Protocol
from disambig.forms.runs import AnswerFileForm, RunForm
from disambig.services.method_context import describe_missing_encoder
from disambig.services.runs.answer_files import start_scoring_job
from disambig.services.runs.execution import start_evaluation_job
from disambig.services.runs.reruns import start_reevaluation_job, start_unrepeated_runs_job
from disambig.views.common import get_initial_values


@require_project_role(Role.CURATOR)
def create_run(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the run form, initialised from the query string, and start a job when it is valid."""
    form = RunForm(request.POST or None, initial=get_initial_values(request))
    if not form.is_valid():
        context = {"form": form, "encoder_problem": describe_missing_encoder(member.project)}
        return render(request, "runs/new.html", context)
    job = start_evaluation_job(
        member.project,
        get_authenticated_user(request),
        form.selected_methods,
        Protocol(**form.protocol),
    )
    return redirect("annotation:job", member.project_id, job.pk)


@require_POST
@require_project_role(Role.CURATOR)
def rerun_methods(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """Repeat one run, or its whole leaderboard, or the settings that its leaderboard lacks."""
    run = get_object_or_404(member.project.runs, pk=run_id)
    user = get_authenticated_user(request)
    if "unrepeated" in request.POST:
        job = start_unrepeated_runs_job(run, user)
    else:
        job = start_reevaluation_job(run, user, include_comparable="alone" not in request.POST)
    return redirect("annotation:job", member.project_id, job.pk)


@require_project_role(Role.CURATOR)
def upload_answers(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the answer file form, and start a scoring job when it is valid."""
    form = AnswerFileForm(request.POST or None, request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        file, system = form.cleaned_data["file"], form.cleaned_data["system"]
        user = get_authenticated_user(request)
        try:
            job = start_scoring_job(
                member.project, user, system, file.name, file.chunks(), form.protocol
            )
            return redirect("annotation:job", member.project_id, job.pk)
        except Refusal as refusal:
            form.add_error("file", str(refusal))
    return render(request, "runs/upload.html", {"form": form})
