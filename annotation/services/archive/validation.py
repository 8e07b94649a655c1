"""Validate the rows of an archive. Every check raises `ValueError`, which names the field."""

import struct
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Annotated, Any

import orjson
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length
from pydantic import Field, TypeAdapter, ValidationError

from annotation.models import Entry, Event, Gold, Label, Project, Sense, Sentence, Shard
from annotation.models.collocations import Judgement
from annotation.models.fields import SenseSetField, TranslatableTextField
from annotation.services.archive import shapes
from annotation.services.archive.schema import AnyField
from annotation.text.model import Tokens
from annotation.text.optional_columns import HEAD
from annotation.text.sense_tree import list_ancestors
from annotation.text.tags import TAGS

_TAGS = frozenset(TAGS)
_SHAPES_BY_FIELD_CLASS: dict[type, Any] = {
    SenseSetField: list[int],
    TranslatableTextField: shapes.Text,
    models.JSONField: Any,
    models.BooleanField: bool,
    models.FloatField: float,
    models.PositiveSmallIntegerField: Annotated[int, Field(ge=0, lt=2**15)],
    models.PositiveIntegerField: Annotated[int, Field(ge=0, lt=2**31)],
    models.IntegerField: int,
    models.ForeignKey: int,
    models.Field: str,
}
"""A field has the shape of the first class that it is an instance of."""
_TOKEN_COLUMNS = TypeAdapter(dict[str, list[str | int | None]])


def iter_valid_rows(
    model: type[models.Model], fields: list[AnyField], rows: Iterable[list[Any]]
) -> Iterator[list[Any]]:
    """Yield each of `rows`, the JSON values of `fields` of `model`, after checking its shape."""
    adapter = _make_row_adapter(tuple(fields))
    check_row = _ROW_CHECKS.get(model)
    names = [field.name for field in fields]
    for row in rows:
        try:
            adapter.validate_json(orjson.dumps(row), strict=True)
        except ValidationError as error:
            details = error.errors()[0]
            index = details["loc"][0] if details["loc"] else None
            name = fields[index] if isinstance(index, int) else model._meta.label
            raise ValueError(f"{name}: {details['msg']}") from None
        if check_row:
            check_row(dict(zip(names, row, strict=True)))
        yield row


@cache
def _make_row_adapter(fields: tuple[AnyField, ...]) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[*map(_get_shape, fields)])  # type: ignore[arg-type, misc]


def _get_shape(field: AnyField) -> Any:
    shape = shapes.VALUE_SHAPES.get(str(field)) or next(
        shape for kind, shape in _SHAPES_BY_FIELD_CLASS.items() if isinstance(field, kind)
    )
    if shape is str and isinstance(field, models.CharField) and field.max_length:
        shape = Annotated[str, Field(max_length=field.max_length)]
    return shape | None if field.null else shape


@cache
def _make_detail_adapter(action: str | None) -> TypeAdapter[Any]:
    """Return the adapter of the detail of `action`, or of any instance's event if it is None."""
    if action is None:
        return TypeAdapter(shapes.InstanceEventDetail)
    return TypeAdapter(shapes.EVENT_DETAIL_SHAPES.get(action, Any))


def _check_event(row: dict[str, Any]) -> None:
    detail = orjson.dumps(row.get("detail", {}))
    try:
        _make_detail_adapter(row["action"]).validate_json(detail, strict=True)
        if row.get("instance"):
            _make_detail_adapter(None).validate_json(detail, strict=True)
    except ValidationError as error:
        raise ValueError(f"annotation.Event.detail: {error.errors()[0]['msg']}") from None


def _check_sentence(row: dict[str, Any]) -> None:
    try:
        packed = b64decode(row["tokens"])
        tokens = Tokens.from_bytes(packed)
        count = len(tokens)
        columns = tokens.optional_columns
        is_valid = (
            count.to_bytes(4, "little") in (packed[:4], packed[4:8])
            and len(tokens.ends) == len(tokens.lemmas) == len(tokens.tags) == count
            and max(tokens.starts + tokens.ends, default=0) <= len(row["text"])
            and _TAGS.issuperset(tokens.tags)
        )
        if columns != {}:
            _TOKEN_COLUMNS.validate_python(columns, strict=True)
            heads = enumerate(columns.get(HEAD, ()))
            is_valid &= all(len(values) == count for values in columns.values())
            is_valid &= all(head is None or 0 <= index + head < count for index, head in heads)
    except ValueError, TypeError, struct.error:
        is_valid = False
    if not is_valid:
        raise ValueError("annotation.Sentence.tokens")


_ROW_CHECKS: dict[type[models.Model], Callable[[dict[str, Any]], None]] = {
    Event: _check_event,
    Sentence: _check_sentence,
}


def check_project(project: Project) -> None:
    """Check the rules that span several rows of the loaded `project`."""
    sentences = Sentence.objects.filter(document__project=project).order_by()
    invalid_rows = {
        "annotation.Instance.end": project.instances.filter(
            Q(end__lte=F("start")) | Q(end__gt=Length("sentence__text"))
        ),
        "annotation.Sentence.position": sentences.values("document")
        .annotate(count=models.Count("pk"), last=models.Max("position"))
        .exclude(count=F("last") + 1),
        "annotation.Entry.sense": Entry.objects.filter(word__project=project).filter(
            Q(sense__isnull=False) & ~Q(sense__word=F("word"))
            | Q(sense=None, status=Entry.Status.SENSE)
        ),
        "annotation.Judgement.sense": Judgement.objects.filter(
            entry__word__project=project, sense__isnull=False
        ).exclude(sense__word=F("entry__word")),
    }
    for name, rows in invalid_rows.items():
        if rows.exists():
            raise ValueError(name)
    _check_senses(project)
    _check_shard_kinds(project)


def _check_senses(project: Project) -> None:
    """Check that senses and answers name only senses of their own word, with no cycle."""
    senses = Sense.objects.filter(word__project=project).order_by()
    word_ids = dict(senses.values_list("pk", "word"))
    for name in ("parent", "merged_into"):
        links = dict(senses.exclude(**{name: None}).values_list("pk", name))
        for pk, linked_id in links.items():
            if word_ids[pk] != word_ids[linked_id] or list_ancestors(links, pk)[-1] in links:
                raise ValueError(f"annotation.Sense.{name}")
    for model in (Label, Gold):
        answers = model.objects.filter(instance__project=project)
        for word_id, sense_ids in answers.values_list("instance__word", "senses").distinct():
            if any(word_ids[pk] != word_id for pk in sense_ids):
                raise ValueError(f"{model._meta.label}.senses")


def _check_shard_kinds(project: Project) -> None:
    from annotation.stats.shard import BaseShard

    for shard in project.shards.all():
        if ("pairs" in BaseShard(shard.path).arrays) != (shard.kind == Shard.Kind.PAIRS):
            raise ValueError("annotation.Shard.kind")
