"""API operations for instances and labels."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from annotation.api.common import (
    Id,
    Page,
    Paging,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_gold_access,
    require_member,
)
from annotation.models import Gold, Instance, Label, Member
from annotation.models.labels import Special
from annotation.services.corpus.opaque_ids import MemberIdCodec, OpaqueIdCodec
from annotation.services.corpus.sense_queries import get_source_ids, resolve_sense_ids
from annotation.services.instances.listing import list_instance_ids, load_instances
from annotation.services.labels.submission import save_label
from annotation.services.labels.visible_answers import (
    get_visible_label_ids,
    list_visible_gold,
    load_labels,
)
from annotation.services.permissions import can_view_all_gold

router = Router(tags=["instances and labels"])


class AnswerOut(Schema):
    senses: list[str]
    special: str


class InstanceOut(Schema):
    id: int = Field(description="Annotators get an opaque id, and read by no other.")
    source_id: str = Field(description="Empty for annotators.")
    word_id: int
    lemma: str
    pos: str
    text: str = Field(description="The sentence. Offsets count its Unicode code points.")
    start: int
    end: int
    split: str
    state: Instance.State | None = Field(description="Null for annotators.")
    gold: AnswerOut | None = Field(description="Null if there is none, or you may not see it.")


class LabelIn(Schema):
    senses: list[Text] = Field([], max_length=100)
    special: Special | None = None
    unsure: bool = False
    operation: UUID | None = Field(None, description="Choose one to make a retry harmless.")


class LabelOut(AnswerOut):
    instance_id: int
    annotator: str
    unsure: bool
    revised: bool = Field(description="Changed after its author could see other labels.")
    updated_at: datetime


def _serialise_answers(answers: Sequence[Gold | Label]) -> dict[int, dict[str, object]]:
    source_ids = get_source_ids({pk for answer in answers for pk in answer.senses})
    return {
        answer.pk: {"senses": [source_ids[pk] for pk in answer.senses], "special": answer.special}
        for answer in answers
    }


def _serialise_instances(member: Member, instances: list[Instance]) -> list[dict[str, object]]:
    gold = _serialise_answers(list_visible_gold(member, instances))
    encode_id = MemberIdCodec(member).encode_id
    return [
        {name: getattr(instance, name) for name in ("word_id", "start", "end", "split")}
        | {"id": encode_id(instance.pk)}
        | {"source_id": instance.source_id if can_view_all_gold(member) else ""}
        | instance.word.to_text_model()._asdict()
        | {"text": instance.sentence.text, "gold": gold.get(instance.pk)}
        | {"state": instance.state if can_view_all_gold(member) else None}
        for instance in instances
    ]


@router.get(
    "/projects/{project_id}/instances",
    operation_id="annotation_api_instances_list_instances",
    summary="List Instances",
    response=build_responses(Page[InstanceOut]),
)
def list_instances(
    request: HttpRequest,
    project_id: Id,
    paging: Query[Paging],
    lemma: Text = "",
    split: Text = "",
    state: Instance.State = None,  # type: ignore[assignment]
) -> dict[str, Any]:
    member = (require_gold_access if state else require_member)(request, project_id)
    filters = {name: value for name, value in (("split", split), ("state", state)) if value}
    count, ids = list_instance_ids(member, lemma, filters, paging.offset, paging.limit)
    return {"count": count, "items": _serialise_instances(member, load_instances(ids))}


@router.get(
    "/projects/{project_id}/instances/{instance_id}",
    operation_id="annotation_api_instances_get_instance",
    summary="Get Instance",
    response=build_responses(InstanceOut),
)
def get_instance(request: HttpRequest, project_id: Id, instance_id: Id) -> dict[str, object]:
    member = require_member(request, project_id)
    instance = get_row_or_404(
        member.project.instances, MemberIdCodec(member).decode_id(instance_id)
    )
    return _serialise_instances(member, [instance])[0] | {"id": instance_id}


@router.put(
    "/projects/{project_id}/instances/{instance_id}/label",
    operation_id="annotation_api_instances_set_label",
    summary="Set Label",
    response=build_responses(None, 204),
)
def set_label(request: HttpRequest, project_id: Id, instance_id: Id, body: LabelIn) -> Status[None]:
    """Set the caller's label. Empty `senses` without a `special` tag withdraws it."""
    member = require_member(request, project_id, Role.ANNOTATOR)
    instance = get_row_or_404(member.project.instances, OpaqueIdCodec().decode_id(instance_id))
    save_label(
        member,
        body.operation or uuid4(),
        instance.pk,
        resolve_sense_ids(instance.word, body.senses),
        Label.View.API,
        special=body.special or "",
        unsure=body.unsure,
    )
    return Status(204, None)


@router.get(
    "/projects/{project_id}/labels",
    operation_id="annotation_api_instances_list_labels",
    summary="List Labels",
    response=build_responses(Page[LabelOut]),
)
def list_labels(
    request: HttpRequest,
    project_id: Id,
    paging: Query[Paging],
    instance_id: Id = None,  # type: ignore[assignment]
) -> dict[str, Any]:
    """List labels. Curators get all; annotators get their own and those on their conflicts."""
    member = require_member(request, project_id)
    instance_pk = instance_id and MemberIdCodec(member).decode_id(instance_id)
    page = paging.paginate_rows(get_visible_label_ids(member, instance_pk))
    encode_id = MemberIdCodec(member).encode_id
    labels = load_labels(page["items"])
    answers_by_label = _serialise_answers(labels)
    return page | {
        "items": [
            {name: getattr(label, name) for name in ("unsure", "revised", "updated_at")}
            | {"instance_id": instance_id or encode_id(label.instance_id)}
            | {"annotator": label.member.name, **answers_by_label[label.pk]}
            for label in labels
        ]
    }
