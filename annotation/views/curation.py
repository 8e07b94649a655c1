"""JSON endpoints of the collocation curation page."""

from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import orjson
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation.errors import Refusal
from annotation.forms.collocations import CollocationFilterForm, CurationOperationForm
from annotation.forms.inventory import SenseForm
from annotation.models import Member
from annotation.services.collocations.operations import save_curation_operations
from annotation.services.inventory.editing import add_sense
from annotation.stats.entries import ADJACENT, Collocation
from annotation.stats.sketch_options import SKETCH
from annotation.views.decorators import Role, ViewFunction, require_project_role
from annotation.views.outbox import apply_operations
from annotation.views.serializers import serialise_words

if TYPE_CHECKING:
    from annotation.services.collocations.matching import CollocationMatcher

_DEFAULT_LINE_LIMIT = 8
_MAX_LINE_LIMIT = 100

JsonObject = dict[str, Any]


def wrap_word_json_view(
    view: Callable[[HttpRequest, Member, CollocationMatcher], JsonObject],
) -> ViewFunction:
    """Adapt `view(request, member, matcher)` to a JSON view of one word. `Refusal` gives 400."""

    @require_project_role(Role.VIEWER)
    @wraps(view)
    def handle_request(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
        from annotation.services.collocations.matching import CollocationMatcher

        matcher = CollocationMatcher(get_object_or_404(member.project.words, pk=word_id))
        try:
            body = orjson.dumps(view(request, member, matcher))
        except Refusal as refusal:
            return JsonResponse({"error": str(refusal)}, status=400)
        return HttpResponse(body, content_type="application/json")

    return handle_request


@wrap_word_json_view
def list_candidates(
    request: HttpRequest, member: Member, matcher: CollocationMatcher
) -> JsonObject:
    """Return the sketch or the candidates that the filters select, and the other entries."""
    from annotation.services.collocations import candidates
    from annotation.services.collocations.sketch_listing import SketchView, list_sketch

    form = CollocationFilterForm.from_query(request.GET)
    values, browser = form.get_values(), candidates.CandidateBrowser(member, matcher)
    show = values.get("show", "all")
    if values.get("kind") == SKETCH and show not in candidates.ENTRY_FILTERS:
        options, sense_ids = form.get_sketch_options()
        listing = list_sketch(member, matcher, options, SketchView(show, sense_ids))
    else:
        extraction, display_options = form.get_options()
        listing = browser.list_candidates(
            extraction, candidates.CandidateListOptions(**display_options)
        )
    is_filtered = show != "all" or not values.keys().isdisjoint({"search", "sense", "beside"})
    return listing._asdict() | {
        "others": [] if is_filtered else browser.list_other_entries(listing.items)
    }


@wrap_word_json_view
def parse_typed_collocation(
    request: HttpRequest, member: Member, matcher: CollocationMatcher
) -> JsonObject:
    """Parse the parameter `text` as a candidate. It becomes an entry only when it is judged."""
    from annotation.services.collocations.candidates import CandidateBrowser

    text, pattern = request.GET.get("text", ""), request.GET.get("pattern", ADJACENT)
    in_sketch = request.GET.get("kind") == SKETCH
    return CandidateBrowser(member, matcher).parse_candidate(text, pattern, in_sketch)


@wrap_word_json_view
def get_dictionary_status(
    request: HttpRequest, member: Member, matcher: CollocationMatcher
) -> JsonObject:
    """Return the word's entries and their evaluation."""
    from annotation.services.collocations.evaluation import DictionaryEvaluator
    from annotation.services.collocations.overview import list_word_entries

    evaluator = DictionaryEvaluator(member, matcher)
    entries = list_word_entries(member, matcher.word, evaluator)
    return {"entries": entries, "worth": evaluator.build_summary()._asdict()}


@wrap_word_json_view
def get_collocation_evidence(
    request: HttpRequest, member: Member, matcher: CollocationMatcher
) -> JsonObject:
    """Return the corpus lines, overlapping rules, judgements and gold for one collocation."""
    from annotation.services.collocations.evidence import collect_evidence

    collocation = Collocation(*(request.GET.get(name, "") for name in Collocation._fields))
    limit = _MAX_LINE_LIMIT if request.GET.get("more") else _DEFAULT_LINE_LIMIT
    evidence = collect_evidence(member, matcher, collocation, limit)
    return {
        "lines": [list(line) for line in evidence.lines],
        "places": evidence.occurrence_count,
        "rivals": evidence.overlapping_rules,
        "judgements": evidence.judgements,
        "goldTally": evidence.gold_counts,
        "gold": [{"line": list(line), "senses": senses} for line, senses in evidence.gold_lines],
    }


@require_POST
@require_project_role(Role.ANNOTATOR)
def submit_decisions(request: HttpRequest, member: Member) -> HttpResponse:
    """Save a batch of queued judgements, notes and examples."""
    return apply_operations(
        request, CurationOperationForm, partial(save_curation_operations, member)
    )


@require_POST
@require_project_role(Role.CURATOR)
def create_sense(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    """Add a sense to the word, and return the word with all its senses."""
    word, form = get_object_or_404(member.project.words, pk=word_id), SenseForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": str(next(iter(form.errors.values()))[0])}, status=400)
    try:
        add_sense(member, word, **form.cleaned_data)
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    return JsonResponse(serialise_words([word.pk])[word.pk], status=201)
