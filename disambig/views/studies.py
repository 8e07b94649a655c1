"""The pages of studies: the papers' experiments, sweeps and learning curves."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Member
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.params import paginate_items
from disambig.evaluation.report import Report
from disambig.forms.runs import StudyForm
from disambig.services.runs.form_urls import build_run_form_query
from disambig.services.runs.queries import list_project_studies
from disambig.services.runs.studies import (
    STUDY_TITLES,
    StudyRequest,
    iter_study_files,
    start_study_job,
)
from disambig.services.runs.visibility import get_visible_change_detector, get_visible_gold_version
from disambig.views.common import (
    get_download_name,
    get_initial_values,
    make_attachment_response,
)


@require_project_role(Role.VIEWER)
def list_studies(request: HttpRequest, member: Member) -> HttpResponse:
    """List the project's studies, newest first."""
    context = {
        "page": paginate_items(request, list_project_studies(member.project)),
        "gold_version": get_visible_gold_version(member),
    }
    return render(request, "runs/studies.html", context)


@require_project_role(Role.CURATOR)
def create_study(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    """Show the form for a study of `kind`, and start a job when it is valid."""
    if kind not in STUDY_TITLES:
        raise Http404
    data = request.POST.copy()
    data["kind"] = kind
    form = StudyForm(
        data if request.method == "POST" else None, initial=get_initial_values(request)
    )
    if form.is_valid():
        return _redirect_to_new_job(request, member, form.study)
    context = {"form": form, "kind": kind, "title": STUDY_TITLES[kind]}
    return render(request, "runs/new_study.html", context)


@require_project_role(Role.VIEWER)
def show_study(request: HttpRequest, member: Member, study_id: int) -> HttpResponse:
    """Show a study's report or serve one of its files. A curator's POST repeats the study."""
    study = get_object_or_404(member.project.studies, pk=study_id)
    if request.method == "POST" and member.can_curate:
        return _redirect_to_new_job(request, member, StudyRequest(**study.request))
    if download_name := get_download_name(request):
        for name, content in iter_study_files(study):
            if name == download_name:
                return make_attachment_response(f"study-{study.pk}-{name}", content)
        raise Http404
    report = Report.from_dict(study.report)
    protocol = study.request["protocol"]
    detector = get_visible_change_detector(member)
    context = {
        "study": study,
        "report": report,
        "stale": detector.find_study_change(study) if detector else "",
        "trials": [
            (trial, build_run_form_query([(trial["method"], trial["parameters"])], protocol))
            for trial in report.trials
        ],
    }
    return render(request, "runs/study.html", context)


def _redirect_to_new_job(request: HttpRequest, member: Member, study: StudyRequest) -> HttpResponse:
    job = start_study_job(member.project, get_authenticated_user(request), study)
    return redirect("annotation:job", member.project_id, job.pk)
