"""Views for the collocation curation pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.collocations import MAX_CANDIDATES, CollocationFilterForm
from annotation.models import Member
from annotation.services.corpus import splits
from annotation.services.corpus.loading import load_corpus
from annotation.stats.entries import ADJACENT, WINDOWS, ExtractionOptions
from annotation.stats.relations import RELATIONS
from annotation.stats.sketch_options import MAX_TABLE_ROWS, SKETCH, SketchOptions
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import get_integer_param, paginate_items
from annotation.views.previews import is_confirmed, render_preview
from annotation.views.serializers import serialise_words


@require_project_role(Role.VIEWER)
def list_collocation_words(request: HttpRequest, member: Member) -> HttpResponse:
    from annotation.services.collocations.overview import (
        build_dictionary_overview,
        search_curation_word_ids,
    )

    search = request.GET.get("q", "").strip()
    page = paginate_items(request, search_curation_word_ids(member.project, search))
    rows, is_gold_visible = build_dictionary_overview(member, page)
    context = {"page": page, "rows": rows, "search": search, "shows_gold": is_gold_visible}
    return render(request, "collocations/list.html", context)


@require_project_role(Role.VIEWER)
def show_word_collocations(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    from annotation.services.collocations.matching import get_gold_visibility
    from annotation.stats.collocations import resolve_kind

    project = member.project
    word = get_object_or_404(project.words, pk=word_id)
    patterns = {ADJACENT: _("These words, in a row")}
    patterns |= {name: relation.title for name, relation in RELATIONS[project.language].items()}
    patterns |= {name: _("within {width} tokens", width=width) for name, width in WINDOWS.items()}
    gold_visibility = get_gold_visibility(member, word)
    default_kind = resolve_kind(load_corpus(project), ExtractionOptions())
    form = CollocationFilterForm.from_query(
        request.GET, kind=SKETCH if default_kind == ADJACENT else default_kind
    )
    data = {
        "word": {"id": word.pk} | serialise_words([word.pk])[word.pk],
        "canJudge": member.can_label,
        "canSettle": member.can_curate,
        "showsGold": gold_visibility.is_visible,
        "mostCandidates": MAX_CANDIDATES,
        "maxTableRows": MAX_TABLE_ROWS,
        "defaultTableRows": SketchOptions.limit,
    }
    context = {
        "word": word,
        "form": form,
        "patterns": patterns,
        "data": data,
        "needs_test_split": gold_visibility.needs_test_split,
        "can_undo_test_split": member.can_curate and splits.can_undo_test_split(project),
    }
    return render(request, "collocations/word.html", context)


@require_POST
@require_project_role(Role.CURATOR)
def submit_test_split(request: HttpRequest, member: Member) -> HttpResponse:
    """Preview a test split, create it once confirmed or, with `undo`, undo it."""
    if word_id := get_integer_param(request, "word"):
        return_url = reverse("annotation:word_collocations", args=[member.project_id, word_id])
    else:
        return_url = reverse("annotation:collocations", args=[member.project_id])
    try:
        if "undo" in request.POST:
            instances = count_messages.format_instance_count(splits.undo_test_split(member))
            message = _("Moved {instances} back to the training split.", instances=instances)
        elif is_confirmed(request):
            counts = _format_split_counts(*splits.create_test_split(member))
            message = _("Set {instances} in {documents} aside as the test split.", **counts)
        else:
            counts = _format_split_counts(*splits.preview_test_split(member.project))
            effects = [
                _("{instances} in {documents} move to the test split.", **counts),
                _("Runs then score those instances and do not train on them."),
                _("You can undo this on any word's collocation page."),
            ]
            return render_preview(request, _("Set a test split aside"), effects, return_url)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, message)
    return redirect(return_url)


def _format_split_counts(document_count: int, instance_count: int) -> dict[str, str]:
    return {
        "instances": count_messages.format_instance_count(instance_count),
        "documents": count_messages.format_document_count(document_count),
    }
