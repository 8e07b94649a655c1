"""Views for the review queue, for agreement, and for one instance's labels and history."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.review import DecisionForm, InstanceActionForm
from annotation.models import Instance, Member
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.instances.history import get_instance_history
from annotation.services.instances.listing import load_instances
from annotation.services.labels import adjudication
from annotation.services.labels.decisions import Decision, save_decisions
from annotation.services.labels.submission import MAX_COMMENT_LENGTH, add_comment
from annotation.services.labels.visible_answers import get_visible_answers
from annotation.services.permissions import can_view_all_gold
from annotation.services.reports.agreement import compute_agreement_report
from annotation.views.decorators import Role, require_project_role
from annotation.views.exports import make_csv_response
from annotation.views.outbox import apply_operations
from annotation.views.params import get_integer_param, paginate_items
from annotation.views.serializers import make_json_response, serialise_words

_CONFLICTS_PER_PAGE = 50
_BATCH_SIZE = 10
_INSTANCE_TEMPLATE = "review/instance.html"


@require_project_role(Role.ANNOTATOR)
def show_review_queue(request: HttpRequest, member: Member) -> HttpResponse:
    ids = adjudication.list_conflict_ids(member, get_integer_param(request, "word"))
    page = paginate_items(request, ids, size=_CONFLICTS_PER_PAGE)
    instances = load_instances(page)
    answers = get_visible_answers(member, instances)
    rows = [(instance, answers[instance.pk]) for instance in instances]
    return render(request, "review/queue.html", {"page": page, "rows": rows})


@never_cache
@require_project_role(Role.VIEWER)
def show_instance(request: HttpRequest, member: Member, instance_id: int) -> HttpResponse:
    instance = get_object_or_404(member.project.instances, pk=instance_id)
    context = _build_instance_context(member, instance)
    words = serialise_words([instance.word_id])
    conflict_count = adjudication.count_conflicts(member)
    data: dict[str, Any] = {"word": words[instance.word_id]}
    if member.can_curate:
        item = _serialise_item(request, context)
        data = {"item": item, "words": words, "conflictCount": conflict_count}
    next_ids = adjudication.list_next_conflict_ids(member, instance, 1)
    context |= {"next_id": next(iter(next_ids), None), "waiting": conflict_count, "data": data}
    return render(request, _INSTANCE_TEMPLATE, context)


@never_cache
@require_project_role(Role.CURATOR)
def list_review_items(request: HttpRequest, member: Member) -> HttpResponse:
    """Return the item of the parameter `instance`, or else the conflicts that follow `after`."""
    if "instance" in request.GET:
        instance = adjudication.find_instance(member, get_integer_param(request, "instance"))
        instances = [instance] if instance else []
    else:
        cursor = adjudication.find_instance(member, get_integer_param(request, "after"))
        instances = load_instances(adjudication.list_next_conflict_ids(member, cursor, _BATCH_SIZE))
    contexts = [_build_instance_context(member, instance) for instance in instances]
    return make_json_response(
        {
            "items": [_serialise_item(request, context) for context in contexts],
            "words": serialise_words({instance.word_id for instance in instances}),
            "conflictCount": adjudication.count_conflicts(member),
        }
    )


def _build_instance_context(member: Member, instance: Instance) -> dict[str, Any]:
    # Read the version before the labels, so that a concurrent label makes the decision stale.
    version = adjudication.get_instance_version(instance) if member.can_curate else None
    history = get_instance_history(member, instance)
    adjudications = adjudication.list_active_adjudications(instance) if member.can_curate else []
    return {
        "instance": instance,
        "word": instance.word,
        "version": version,
        "shows_state": can_view_all_gold(member),
        "answers": get_visible_answers(member, [instance])[instance.pk],
        "comments": [item for item in history if item.is_comment],
        "history": [item for item in history if not item.is_comment],
        "adjudications": adjudications,
        "operation": uuid4(),
        "longest_comment": MAX_COMMENT_LENGTH,
    }


def _serialise_item(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """Return the instance in `context` as an item of static/js/review_queue.js."""
    instance, adjudications = context["instance"], context["adjudications"]
    answer = adjudications[-1].detail if adjudications else {}
    return {
        "id": instance.pk,
        "word": instance.word_id,
        "url": reverse("annotation:instance", args=[instance.project_id, instance.pk]),
        "version": context["version"],
        "decision": {
            "senses": answer.get("senses", []),
            "special": answer.get("special", ""),
            "depth": len(adjudications),
            "isConflict": instance.state == Instance.State.CONFLICT,
        },
        "lemma": instance.word.lemma,
        "parts": {
            name: render_to_string(f"{_INSTANCE_TEMPLATE}#{name}", context, request)
            for name in ("heading", "details", "actions")
        },
    }


@require_POST
@require_project_role(Role.CURATOR)
def submit_decisions(request: HttpRequest, member: Member) -> HttpResponse:
    """Save a batch of adjudications and undos from the review page's outbox."""
    return apply_operations(
        request,
        DecisionForm,
        lambda operations: save_decisions(member, [Decision(**fields) for fields in operations]),
    )


@require_POST
@require_project_role(Role.ANNOTATOR)
def submit_instance_action(request: HttpRequest, member: Member, instance_id: int) -> HttpResponse:
    """Add a comment, undo an adjudication or request a review."""
    instance = get_object_or_404(member.project.instances, pk=instance_id)
    form = InstanceActionForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal(_("Not understood: {errors}.", errors=format_list(form.errors)))
        data = form.cleaned_data
        match data["action"]:
            case "comment":
                add_comment(member, data["operation"] or uuid4(), instance.pk, data["text"])
            case "undo":
                adjudication.undo_adjudication(member, instance.pk, data["version"])
            case "send back":
                adjudication.request_review(member, instance.pk, data["text"])
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(
        "annotation:instance", member.project_id, MemberIdCodec(member).encode_id(instance.pk)
    )


@require_project_role(Role.CURATOR)
def show_agreement(request: HttpRequest, member: Member) -> HttpResponseBase:
    report = compute_agreement_report(member.project)
    if request.GET.get("format") == "csv":
        return make_csv_response("agreement.csv", *report.to_table())
    # List the words with the lowest agreement first, since they need the most attention.
    page = paginate_items(request, report.get_word_ids_by_agreement())
    context = {"agreement": report, "page": page, "words": report.get_word_measures(page)}
    return render(request, "review/agreement.html", context)
