"""The page on which a curator names, merges and accepts a word's clusters as senses."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.corpus.sense_queries import get_active_senses
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from disambig.forms.assistance import ClusterForm
from disambig.services.method_context import describe_missing_encoder
from disambig.services.suggestions.sense_induction import (
    ClusterDecision,
    accept_clusters,
    start_sense_induction_job,
    summarise_clusters,
)


@require_project_role(Role.CURATOR)
def show_sense_induction(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    """Show a word's clusters. A POST starts a clustering job or accepts the named clusters."""
    project = member.project
    post_data = request.POST
    word = get_object_or_404(project.words, pk=word_id)
    form = ClusterForm(post_data if "cluster" in post_data else None)
    if form.is_valid():
        job = start_sense_induction_job(
            word, get_authenticated_user(request), form.cleaned_data["count"]
        )
        return redirect("annotation:job", project.pk, job.pk)
    clusters = summarise_clusters(member, word)
    names = [post_data.get(f"name-{cluster.number}", cluster.accepted_name) for cluster in clusters]
    selected_ids = set(post_data.getlist("line"))
    if "accept" in post_data:
        decisions = [
            ClusterDecision(
                name,
                [
                    typical.instance.pk
                    for typical in cluster.typical_instances
                    if str(typical.instance.pk) in selected_ids
                ],
            )
            for name, cluster in zip(names, clusters, strict=True)
        ]
        try:
            added_count, labelled_count, skipped_count = accept_clusters(member, word, decisions)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.info(
                request,
                _(
                    "Added {senses} and tagged {lines}. Suggestions for the other lines learn from "
                    "these.",
                    senses=count_messages.format_sense_count(added_count),
                    lines=count_messages.format_line_count(labelled_count),
                ),
            )
            if skipped_count:
                message = ngettext(
                    "{n:,} ticked line had an answer by now, and was left as it is.",
                    "{n:,} ticked lines had an answer by now, and were left as they are.",
                    skipped_count,
                )
                messages.warning(request, message)
            return redirect("annotation:word", project.pk, word.pk)
    context = {
        "word": word,
        "form": form,
        "clusters": list(zip(clusters, names, strict=True)),
        "ticked": selected_ids if "accept" in post_data else None,
        "senses": get_active_senses(word),
        "no_encoder": describe_missing_encoder(project),
    }
    return render(request, "assist/discover.html", context)
