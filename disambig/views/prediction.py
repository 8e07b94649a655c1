"""The page of one prediction: its evidence and the curator's actions."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.labels.adjudication import request_review
from annotation.views.decorators import Role, require_project_role
from disambig.services.runs.corrections import add_entry_from_evidence
from disambig.services.runs.evidence import EvidencePresenter, build_similarity_table
from disambig.services.runs.predictions import attach_gold_senses, query_predictions_with_evidence
from disambig.services.runs.summaries import format_file_prefix
from disambig.views.common import (
    get_download_name,
    get_visible_run_or_404,
    make_attachment_response,
    serve_table,
)


@require_project_role(Role.VIEWER)
def show_prediction(
    request: HttpRequest, member: Member, run_id: int, instance_id: int
) -> HttpResponse:
    """Show a prediction. A curator's POST requests a review or adds a dictionary entry."""
    run = get_visible_run_or_404(member, run_id)
    prediction = get_object_or_404(query_predictions_with_evidence(run), instance=instance_id)
    evidence = EvidencePresenter(prediction)
    if request.method == "POST":
        if not member.can_curate:
            raise PermissionDenied
        try:
            messages.success(request, _apply_curator_action(request, member, evidence))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(request.path)
    file_prefix = f"{format_file_prefix(run)}instance-{instance_id}-"
    if (name := get_download_name(request)) == "graph.svg" and evidence.graph_svg:
        return make_attachment_response(file_prefix + name, evidence.graph_svg)
    if name:
        tables = {
            "graph": evidence.build_link_table,
            "features": evidence.build_feature_table,
            "scores": evidence.build_score_table,
            "neighbours": lambda: build_similarity_table("neighbours", evidence.neighbours),
            "examples": lambda: build_similarity_table("examples", evidence.list_examples()),
        }
        return serve_table(name, tables, file_prefix)
    context = {
        "run": run,
        "prediction": prediction,
        "instance": prediction.instance,
        "word": prediction.instance.word,
        "gold": attach_gold_senses([prediction])[0][1],
        "evidence": evidence,
    }
    return render(request, "runs/prediction.html", context)


def _apply_curator_action(request: HttpRequest, member: Member, evidence: EvidencePresenter) -> str:
    """Perform the action in `request.POST`, and return its success message."""
    if "send_back" in request.POST:
        request_review(member, evidence.instance.pk, request.POST.get("reason", ""))
        return _("Sent back to adjudication. Its gold stands until a curator settles it.")
    add_entry_from_evidence(
        member, evidence, request.POST.get("side", ""), request.POST.get("sense", "")
    )
    return _("Added to the dictionary. The entry is left out whenever this instance is scored.")
