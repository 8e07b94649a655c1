"""The concordance page: a word's instances aligned on the target, for bulk labelling."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from annotation.forms.concordance import ConcordanceFilterForm
from annotation.models import Member, Word
from annotation.services.assignments.ordering import GROUPED_PAGE_SIZE
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.instances.concordance import (
    ConcordanceFilter,
    get_adjacent_words,
    list_concordance_ids,
)
from annotation.services.instances.display import load_article_titles, load_display_instances
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import parse_id_list
from annotation.views.serializers import (
    make_json_response,
    serialise_instances,
    serialise_words,
    truncate_context,
)

PAGE_SIZE = 50
# Characters per side, by language: more than any screen displays.
_CONTEXT_LENGTHS = {"en": 90, "zh": 40, "ja": 40}


@never_cache
@require_project_role(Role.VIEWER)
def show_concordance(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    word = get_object_or_404(member.project.words, pk=word_id)
    form = ConcordanceFilterForm(request.GET, member, word)
    data = _build_listing(member, word, form.get_filter()) | {
        "word": serialise_words([word.pk])[word.pk],
        "canLabel": member.can_label,
    }
    previous_word, next_word = get_adjacent_words(word)
    context = {
        "word": word,
        "form": form,
        "data": data,
        "previous": previous_word,
        "next": next_word,
    }
    return render(request, "tagging/concordance.html", context)


@require_project_role(Role.VIEWER)
def list_concordance_lines(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    """Return a new listing as JSON or, with `ids`, another page of the client's current listing."""
    word = get_object_or_404(member.project.words, pk=word_id)
    if "ids" in request.GET:
        ids = MemberIdCodec(member).decode_ids(parse_id_list(request.GET["ids"])[:PAGE_SIZE])
        return make_json_response({"items": _serialise_lines(member, ids)})
    form = ConcordanceFilterForm(request.GET, member, word)
    return make_json_response(_build_listing(member, word, form.get_filter()))


def _build_listing(member: Member, word: Word, selection: ConcordanceFilter) -> dict[str, Any]:
    """Return all matching ids and the first page of items.

    The client keeps the ids, so that labelling one page does not shift the later pages.
    """
    ids = list_concordance_ids(member, word, selection)
    is_grouped = selection.order == "suggestion"
    page_size = GROUPED_PAGE_SIZE if is_grouped else PAGE_SIZE
    return {
        "ids": list(map(MemberIdCodec(member).encode_id, ids)),
        "size": page_size,
        "grouped": is_grouped,
        "items": _serialise_lines(member, ids[:page_size]),
    }


def _serialise_lines(member: Member, ids: list[int]) -> list[dict[str, Any]]:
    instances = load_display_instances(member, ids)
    encode_document_id = MemberIdCodec(member, "document").encode_id
    width = _CONTEXT_LENGTHS[member.project.language]
    titles = load_article_titles(member, instances)
    return [
        item
        | {
            "line": truncate_context(instance.line, width),
            "article": encode_document_id(instance.article),
            "title": titles.get(instance.article, ""),
        }
        for item, instance in zip(serialise_instances(member, instances), instances, strict=True)
    ]
