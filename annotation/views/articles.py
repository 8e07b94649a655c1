"""Views for the article list and for labelling instances in running text."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.instances import SpanForm
from annotation.models import Document, Member
from annotation.services.corpus.opaque_ids import MemberIdCodec, OpaqueIdCodec, is_opaque_id
from annotation.services.instances import article_listing
from annotation.services.instances.articles import (
    iter_segmented_sentences,
    list_document_instances,
)
from annotation.services.instances.extraction import find_instances
from annotation.services.instances.removal import get_removable_ids, remove_instance
from annotation.services.instances.spans import add_instance, update_instance_span
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import paginate_items
from annotation.views.serializers import serialise_instances, serialise_words

_MAX_CONDITION_COUNT = 50


@require_project_role(Role.VIEWER)
def list_articles(request: HttpRequest, member: Member) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    conditions = list(filter(str.strip, request.GET.getlist("where")))[:_MAX_CONDITION_COUNT]
    context: dict[str, object] = {"search": search, "conditions": conditions, "error": ""}
    try:
        page = paginate_items(request, article_listing.find_article_ids(member, search, conditions))
    except Refusal as refusal:
        return render(request, "articles/list.html", context | {"error": str(refusal)}, status=400)
    rows = article_listing.load_article_summaries(member, list(page))
    return render(request, "articles/list.html", context | {"page": page, "rows": rows})


def _get_document_or_404(member: Member, document_id: int) -> Document:
    """Return a document by either kind of id. Annotators need an opaque id for labelled text."""
    pk = OpaqueIdCodec("document").decode_id(document_id)
    document: Document = get_object_or_404(
        article_listing.query_documents(member.project, member), pk=pk
    )
    if (
        member.is_blind
        and not is_opaque_id(document_id)
        and document.source_import.kind == "instances"
    ):
        raise Http404
    return document


@never_cache
@require_project_role(Role.VIEWER)
def show_article(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document = _get_document_or_404(member, document_id)
    data = _serialise_document(member, document)
    name, metadata = article_listing.describe_article(member, document)
    fields = {field: value for field, value in metadata.items() if value != name}
    context = {
        "document": document,
        "name": name,
        "fields": fields,
        "data": data,
        "form": SpanForm(),
    }
    return render(request, "articles/article.html", context | {"document_id": document_id})


def _serialise_document(member: Member, document: Document) -> dict[str, Any]:
    """Return the text and the instances of `document` for static/js/article.js."""
    encode_id = MemberIdCodec(member).encode_id
    encode_sentence_id = MemberIdCodec(member, "sentence").encode_id
    instances = list_document_instances(document)
    items = serialise_instances(member, instances)
    for item, instance in zip(items, instances, strict=True):
        item["span"] = [encode_sentence_id(instance.sentence_id), instance.start, instance.end]
    return {
        "sentences": [
            {
                "id": encode_sentence_id(sentence.pk),
                "pieces": [(text, list(map(encode_id, ids))) for text, ids in sentence.segments],
            }
            for sentence in iter_segmented_sentences(document, instances)
        ],
        "items": items,
        "words": serialise_words(instance.word_id for instance in instances),
        "canLabel": member.can_label,
        "canMend": member.can_curate,
        "removableIds": sorted(map(encode_id, get_removable_ids(member, document))),
    }


@require_POST
@require_project_role(Role.CURATOR)
def find_in_article(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document = _get_document_or_404(member, document_id)
    try:
        messages.info(request, find_instances(member.project, article=document).summary)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("annotation:article", member.project_id, document.pk)


@require_POST
@require_project_role(Role.ANNOTATOR)
def save_span(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    """Add an instance for the posted span or, with `instance`, update that instance."""
    document = _get_document_or_404(member, document_id)
    form = SpanForm(request.POST)
    if not form.is_valid():
        return JsonResponse(
            {"error": str(_("Not understood: {errors}.", errors=format_list(form.errors)))},
            status=400,
        )
    span = form.cleaned_data
    sentence_id = MemberIdCodec(member, "sentence").decode_id(span.pop("sentence"))
    sentence = get_object_or_404(document.sentences, pk=sentence_id)
    try:
        if instance_id := span.pop("instance"):
            instance = get_object_or_404(sentence.instances, pk=instance_id)
            instance = update_instance_span(member, instance.pk, **span)
        else:
            instance = add_instance(member, sentence, **span)
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    return JsonResponse({"instance": MemberIdCodec(member).encode_id(instance.pk)})


@require_POST
@require_project_role(Role.ANNOTATOR)
def submit_instance_removal(request: HttpRequest, member: Member, instance_id: int) -> HttpResponse:
    """Remove an instance that was added by hand."""
    instance = get_object_or_404(member.project.instances, pk=instance_id)
    try:
        remove_instance(member, instance.pk)
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    return JsonResponse({})
