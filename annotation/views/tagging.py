"""Views for labelling one instance at a time, and the label endpoint of all labelling pages."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.labels import LabelForm
from annotation.models import Member
from annotation.services.assignments.allocation import QUEUE_ORDERS, assign_instances
from annotation.services.assignments.availability import QueueFilter, count_available_instances
from annotation.services.corpus.opaque_ids import MemberIdCodec, OpaqueIdCodec
from annotation.services.instances.display import (
    load_article_context,
    load_article_titles,
    load_display_instances,
)
from annotation.services.labels.gold_examples import get_gold_examples
from annotation.services.labels.submission import LabelSubmission, save_valid_submissions
from annotation.views.decorators import Role, require_project_role
from annotation.views.outbox import Operation, apply_operations
from annotation.views.params import get_integer_param, parse_id_list
from annotation.views.serializers import (
    make_json_response,
    serialise_instances,
    serialise_words,
    truncate_context,
)

_EXAMPLE_CONTEXT_LENGTHS = {"en": 45, "zh": 16, "ja": 16}
_MAX_REQUESTED_IDS = 50


def _parse_queue_filter(request: HttpRequest) -> QueueFilter:
    order = request.GET.get("order", "")
    return QueueFilter(
        get_integer_param(request, "word"),
        order if order in QUEUE_ORDERS else "",
        "skipped" in request.GET,
    )


@never_cache
@require_project_role(Role.ANNOTATOR)
def show_tagging_page(request: HttpRequest, member: Member) -> HttpResponse:
    """Render the page for labelling one instance at a time, with its first batch of items."""
    queue_filter = _parse_queue_filter(request)
    skipped_filter = QueueFilter(queue_filter.word, skipped=True)
    data = _serialise_queue_batch(member, assign_instances(member, queue_filter)) | {
        "open": count_available_instances(member, queue_filter),
        "anySkipped": count_available_instances(member, skipped_filter) > 0,
    }
    return render(
        request, "tagging/single.html", {"data": data, "wish": queue_filter, "orders": QUEUE_ORDERS}
    )


@require_POST
@require_project_role(Role.ANNOTATOR)
def fetch_queue_items(request: HttpRequest, member: Member) -> HttpResponse:
    """Return the next queue items, or those that the parameter `instances` lists."""
    decode_ids = MemberIdCodec(member).decode_ids
    ids = decode_ids(parse_id_list(request.POST.get("instances", ""))[:_MAX_REQUESTED_IDS])
    ids = ids or assign_instances(
        member,
        _parse_queue_filter(request),
        decode_ids(parse_id_list(request.POST.get("have", ""))),
    )
    return make_json_response(
        _serialise_queue_batch(member, ids, set(parse_id_list(request.POST.get("words", ""))))
    )


def _serialise_queue_batch(
    member: Member, ids: list[int], loaded_word_ids: set[int] | None = None
) -> dict[str, Any]:
    instances = load_display_instances(member, ids)
    items = serialise_instances(member, instances, with_gold=False)
    titles = load_article_titles(member, instances)
    default_title = str(_("Whole context"))
    encode_document_id = MemberIdCodec(member, "document").encode_id
    for item, instance in zip(items, instances, strict=True):
        title = titles.get(instance.article, default_title)
        item |= {
            "line": instance.line,
            "article": encode_document_id(instance.article),
            "title": title,
        }
    words = serialise_words(
        {instance.word_id for instance in instances} - (loaded_word_ids or set())
    )
    examples = get_gold_examples(member, list(words))
    max_length = _EXAMPLE_CONTEXT_LENGTHS[member.project.language]
    for word in words.values():
        for sense in word["senses"]:
            sense["lines"] = [
                truncate_context(example.line, max_length)
                for example in examples.get(sense["id"], ())
            ]
    return {"items": items, "words": words}


@require_project_role(Role.VIEWER)
def get_instance_context(request: HttpRequest, member: Member, instance_id: int) -> HttpResponse:
    """Return the article text around an instance as a single concordance line."""
    if (line := load_article_context(member, instance_id)) is None:
        raise Http404
    return make_json_response({"line": line})


@require_POST
@require_project_role(Role.ANNOTATOR)
def submit_labels(request: HttpRequest, member: Member) -> HttpResponse:
    """Save a batch of labels and comments from the outbox, and list those that were refused."""

    def save_operations(operations: list[Operation]) -> Sequence[Refusal | None]:
        return save_valid_submissions(
            [_build_submission(member, **operation) for operation in operations]
        )

    return apply_operations(request, LabelForm, save_operations)


def _build_submission(
    member: Member, id: UUID, instance: int, seconds: float | None, comment: str, **answer: Any
) -> LabelSubmission:
    # Either kind of id is valid: the answer may have been queued under another role.
    pk = OpaqueIdCodec().decode_id(instance)
    return LabelSubmission(member, id, pk, seconds=seconds or 0, comment=comment or None, **answer)
