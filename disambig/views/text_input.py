"""The page that tags every ambiguous word in a submitted text."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.permissions import can_view_all_gold
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from disambig.forms.assistance import PasteForm
from disambig.services.inference.paste_answers import iter_display_answers
from disambig.services.inference.text_input import (
    find_last_paste,
    has_ambiguous_words,
    submit_paste,
)
from disambig.services.inference.uploads import (
    find_finished_job,
    get_result_path,
    list_member_jobs,
    start_page_job,
)
from disambig.services.method_context import describe_missing_encoder


@require_project_role(Role.VIEWER)
def disambiguate_pasted_text(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the user's last text with its predictions. A POST submits a new text or files."""
    # Predictions reproduce gold labels, and their evidence quotes gold examples.
    if not can_view_all_gold(member):
        raise PermissionDenied
    project = member.project
    user = get_authenticated_user(request)
    paste = find_last_paste(project, user)
    initial = {"text": paste.text, "method": paste.method} if paste else {}
    form = PasteForm(
        request.POST or None, request.FILES or None, initial=initial, language=project.language
    )
    if form.is_valid():
        try:
            values = form.cleaned_data
            options = values["method"], values["keep_line_breaks"]
            job = (
                start_page_job(project, user, values["sources"], *options)
                if values["sources"]
                else submit_paste(project, user, values["text"], *options)
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("annotation:job", project.pk, job.pk) if job else redirect(request.path)
    context: dict[str, Any] = {"form": form, "no_encoder": describe_missing_encoder(project)}
    if tagged_job := find_finished_job(member, request.GET.get("tagged", "")):
        context["tagged_job"] = tagged_job
    elif paste and paste.answers is not None and not form.is_bound:
        answers = list(iter_display_answers(project, paste))
        trailing_text = paste.text[answers[-1]["end"] if answers else 0 :]
        context |= {"paste": paste, "answers": answers, "rest": trailing_text}
        context["fallback_count"] = sum(bool(answer.get("fallback")) for answer in answers)
    context["no_words"] = not context.get("answers") and not has_ambiguous_words(project)
    return render(request, "assist/paste.html", context)


@require_project_role(Role.VIEWER)
def download_tagged_file(request: HttpRequest, member: Member, job_id: int) -> HttpResponseBase:
    """Send the table that one of the member's own tagging jobs wrote."""
    if not can_view_all_gold(member):
        raise PermissionDenied
    try:
        path = get_result_path(get_object_or_404(list_member_jobs(member), pk=job_id))
    except Refusal as refusal:
        messages.warning(request, str(refusal))
        return redirect("disambig:disambiguate", member.project_id)
    return FileResponse(path.open("rb"), as_attachment=True)
