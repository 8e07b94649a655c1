"""Views for the team page: progress and, for owners, members, the plan and settings."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.core import count_messages
from annotation.core.i18n import format_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal
from annotation.forms.team import MemberActionForm, PlanForm, ProjectSettingsForm
from annotation.models import Member
from annotation.services.assignments import plans
from annotation.services.corpus.word_queries import (
    load_words,
)
from annotation.services.permissions import can_view_all_gold
from annotation.services.projects import members
from annotation.services.projects.settings import update_project_settings
from annotation.services.reports.team_progress import (
    count_check_pool,
    get_member_progress,
    get_progress_word_ids,
    get_word_progress,
)
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.params import paginate_items
from annotation.views.previews import is_confirmed, render_preview

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")


@require_project_role(Role.VIEWER)
def show_team(request: HttpRequest, member: Member) -> HttpResponse:
    return _render_team_page(request, member)


def _render_team_page(
    request: HttpRequest, member: Member, plan_form: PlanForm | None = None
) -> HttpResponse:
    project = member.project
    context: dict[str, Any] = {"people": get_member_progress(members.get_visible_members(member))}
    if can_view_all_gold(member):
        page = paginate_items(request, get_progress_word_ids(project))
        context |= {"page": page, "words": get_word_progress(project, load_words(page))}
    if member.is_owner:
        context |= {
            "roles": Role.choices,
            "invitations": members.get_project_invitations(project),
            "is_local": split_domain_port(request.get_host())[0] in _LOOPBACK_HOSTS,
            "plan": plan_form or PlanForm(project),
            "plan_status": plans.get_plan_status(project) if project.labels_required else None,
            "can_resume_plan": plans.can_resume_plan(project),
            "settings": ProjectSettingsForm(instance=project),
            "check_items": count_check_pool(project),
        }
    return render(request, "team/team.html", context)


@require_POST
@require_project_role(Role.OWNER)
def submit_plan(request: HttpRequest, member: Member) -> HttpResponse:
    """Create a plan from the form or, with `end` or `resume`, end or resume the last plan."""
    if "end" in request.POST:
        return _end_plan(request, member)
    if "resume" in request.POST:
        return _resume_plan(request, member)
    form = PlanForm(member.project, request.POST)
    if form.is_valid():
        try:
            if form.needs_preview and not is_confirmed(request):
                return _render_plan_preview(request, member, form.cleaned_data)
            plan_summary = plans.create_plan(member, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.info(
                request, _format_plan_summary(plan_summary, form.cleaned_data["annotators"])
            )
            return redirect("annotation:team", member.project_id)
    return _render_team_page(request, member, form)


def _render_plan_preview(
    request: HttpRequest, member: Member, settings: dict[str, Any]
) -> HttpResponse:
    instance_count, word_count = plans.preview_plan(member.project, **settings)
    sample = count_messages.format_instance_and_word_counts(instance_count, word_count)
    labels = count_messages.format_label_count(instance_count * settings["annotators"])
    effects = [_("The plan needs {labels} in all.", labels=labels)]
    if settings["sample"] is None:
        effects.append(_("No sample size is set, so it takes every instance without gold."))
    if settings["include_tagged"]:
        effects.append(_("Lines that were tagged already lose their gold until all labels are in."))
    team_url = reverse("annotation:team", args=[member.project_id])
    return render_preview(request, _("Plan {sample}", sample=sample), effects, team_url)


def _end_plan(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    team_url = reverse("annotation:team", args=[project.pk])
    if is_confirmed(request):
        plans.end_plan(member)
        return redirect(team_url)
    effects = [
        _("Every open instance is then handed out once, and one label is gold."),
        _(
            "Planned instances that still need labels: {open_count:,}. Those that already have "
            "one ({started_count:,}) keep their number of annotators.",
            open_count=plans.get_plan_status(project).open_count,
            started_count=plans.count_partly_labelled_instances(project),
        ),
        _("No label changes, and you can resume the plan on the Team page."),
    ]
    return render_preview(request, _("End the plan"), effects, team_url)


def _resume_plan(request: HttpRequest, member: Member) -> HttpResponse:
    try:
        plans.resume_plan(member)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("annotation:team", member.project_id)


def _format_plan_summary(plan_summary: plans.PlanSummary, annotators: int) -> str:
    sample = count_messages.format_instance_and_word_counts(
        plan_summary.instances, plan_summary.words
    )
    summary = ngettext(
        "Planned {sample}, each for {n:,} annotator.",
        "Planned {sample}, each for {n:,} annotators.",
        annotators,
        sample=sample,
    )
    if not plan_summary.reopened:
        return summary
    return join_sentences(
        summary,
        _("{reopened:,} that were settled need more labels.", reopened=plan_summary.reopened),
    )


@require_POST
@require_project_role(Role.OWNER)
def update_settings(request: HttpRequest, member: Member) -> HttpResponse:
    form = ProjectSettingsForm(request.POST, instance=member.project)
    if form.is_valid():
        update_project_settings(member.project, **form.cleaned_data)
        messages.info(request, _("The settings are saved."))
    else:
        messages.error(request, _("Not understood: {errors}.", errors=format_list(form.errors)))
    return redirect("annotation:team", member.project_id)


@require_POST
@require_project_role(Role.OWNER)
def submit_member_action(request: HttpRequest, member: Member) -> HttpResponse:
    """Create or revoke an invitation, or change a member's role, leases or membership."""
    project = member.project
    action = request.POST.get("action")
    form = MemberActionForm(request.POST)
    data = form.cleaned_data if form.is_valid() else {}
    role = data.get("role")
    try:
        if action == "invite" and role:
            members.create_invitation(project, role)
        elif action == "revoke":
            members.revoke_invitation(project, data.get("invitation") or 0)
        elif action in ("release", "remove") or (action == "role" and role):
            target_member = get_object_or_404(
                project.members, pk=data.get("member"), user__isnull=False
            )
            if action == "release":
                members.release_assignments(target_member)
            else:
                members.set_member_role(member, target_member, role if action == "role" else None)
        else:
            raise Refusal(_("Choose a role."))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    is_still_member = members.is_project_member(project, get_authenticated_user(request))
    return redirect("annotation:team", project.pk) if is_still_member else redirect("projects")
