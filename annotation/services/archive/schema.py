"""Derive an archive's tables and columns from the models, so new models are included."""

from collections.abc import Callable
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import Field, Model

from annotation.db.bulk import get_column_fields
from annotation.models import Project
from annotation.models.counters import Derived

FORMAT = "senseloom-project"
VERSION = 2
"""Increase it when a stored name or encoding changes, and upgrade older rows in `tables.py`."""
MANIFEST_FILE_NAME = "senseloom.json"

# Secrets, state that belongs to one server's accounts or worker, and data that is recomputed.
EXCLUDED_MODELS = {
    "annotation.ApiToken",
    "annotation.ImportStep",
    "annotation.Invitation",
    "annotation.Job",
    "annotation.LoginAttempt",
    "annotation.Undo",
    "annotation.Assignment",
    "disambig.Paste",
    "disambig.Refresh",
    "disambig.ClusterMember",
    "disambig.LabelIssue",
}
EXCLUDED_FIELDS = {
    "annotation.Import.journal",
    "annotation.Import.finished",
    "annotation.Event.operation",
    "annotation.Project.purge_at",
}

JSON_ID_PATHS: dict[str, dict[str, str]] = {
    "annotation.Event.detail": {
        "senses.*": "annotation.Sense",
        "before.gold.senses.*": "annotation.Sense",
        "before.reviewed.*": "annotation.Label",
        "gold.*.senses.*": "annotation.Sense",
        "labels.*.senses.*": "annotation.Sense",
        "labels.*.member_id": "annotation.Member",
        "instance_ids.*": "annotation.Instance",
        "document_ids.*": "annotation.Document",
    },
    "disambig.Run.per_word": {"*.id": "annotation.Word"},
}
"""For each JSON field with database ids: their paths and models. `*` matches every list item."""

type AnyField = Field[Any, Any]


def list_project_models() -> list[type[Model]]:
    """Return the models that an archive includes, in no particular order."""
    app_labels = ("annotation", "disambig", "wsdsite")
    all_models = (
        model for label in app_labels for model in apps.get_app_config(label).get_models(True)
    )
    return [
        model
        for model in all_models
        if model._meta.label not in EXCLUDED_MODELS and not issubclass(model, Derived)
    ]


@cache
def get_archived_models() -> tuple[type[Model], ...]:
    """Return the archived models, each after the models that it references."""
    dependencies = {
        model: {
            get_related_model(field) for field in get_archived_fields(model) if field.is_relation
        }
        - {model}
        for model in list_project_models()
    }
    return tuple(TopologicalSorter(dependencies).static_order())


def get_archived_fields(model: type[Model]) -> list[AnyField]:
    """Return the archived fields of `model`. References to user accounts are excluded."""
    fields = get_column_fields(model)
    return [
        field
        for field in fields
        if field.related_model is not User and str(field) not in EXCLUDED_FIELDS
    ]


def get_related_model(field: AnyField) -> type[Model]:
    assert isinstance(field.related_model, type)
    return field.related_model


def get_project_lookup(model: type[Model]) -> str:
    """Return the shortest ORM lookup path from `model` to its project."""
    if model is Project:
        return "pk"
    foreign_keys = [
        field for field in get_archived_fields(model) if field.is_relation and not field.null
    ]
    return min(
        (f"{field.name}__{get_project_lookup(get_related_model(field))}" for field in foreign_keys),
        key=len,
    )


def map_json_ids(value: Any, path: str, map_id: Callable[[int], int]) -> Any:
    """Return the JSON `value` with `map_id` applied to the ids at the dotted `path`."""
    segment, _, remaining_path = path.partition(".")
    if not segment:
        return map_id(value) if isinstance(value, int) else value
    if segment == "*" and isinstance(value, list):
        return [map_json_ids(item, remaining_path, map_id) for item in value]
    if isinstance(value, dict) and segment in value:
        return value | {segment: map_json_ids(value[segment], remaining_path, map_id)}
    return value
