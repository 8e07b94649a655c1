"""The names that release 0.1.0 stored (format 1), mapped to those of format 2.

Migrations and the archive reader share this module, so a later rename must not change it.
"""

from typing import Any

RENAMED_MODELS = {
    "EntryTally": "EntryCounter",
    "GoldTally": "GoldCounter",
    "GuideWord": "UserDictionaryWord",
    "InstanceTally": "InstanceCounter",
    "LabelTally": "LabelCounter",
    "Pick": "RepresentativeInstance",
    "Relabelled": "StaleAgreement",
    "SenseTally": "SenseCounter",
    "WordFigures": "CachedWordStatistics",
}
"""The renamed models of the annotation app. No journal or archive has those of disambig."""

RENAMED_FIELDS = {
    "CachedWordStatistics": {"basis": "cache_key", "figures": "statistics"},
    "Document": {"batch": "source_import"},
    "Gold": {"rests_on": "reviewed_label_count"},
    "ImportStep": {"batch": "source_import"},
    "Instance": {"batch": "source_import", "lot": "shuffle_key", "sent_back": "review_reason"},
    "Shard": {"batch": "source_import", "folder": "directory"},
    "Undo": {"sent_back": "review_reason"},
}
"""The renamed fields of the annotation app, by the model's format 2 name."""


def upgrade_model_label(label: str) -> str:
    """Return the format 2 name of the model `label`, such as "annotation.Pick"."""
    name = label.removeprefix("annotation.")
    return f"annotation.{RENAMED_MODELS[name]}" if name in RENAMED_MODELS else label


def upgrade_field_name(label: str, name: str) -> str:
    """Return the format 2 name of the field or column `name` of the format 2 model `label`."""
    field_name = name.removesuffix("_id")
    new_names = RENAMED_FIELDS.get(label.removeprefix("annotation."), {})
    return new_names.get(field_name, field_name) + name.removeprefix(field_name)


def upgrade_field_values(label: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` with `upgrade_field_name` applied to its keys."""
    return {upgrade_field_name(label, name): value for name, value in values.items()}


def upgrade_event_detail(detail: Any) -> Any:
    """Return `Event.detail` with format 2 names in the state that an adjudication overwrote."""
    match detail:
        case {"before": {"sent_back": _} as before}:
            before = upgrade_field_values("annotation.Instance", before)
            if isinstance(before.get("gold"), dict):
                before["gold"] = upgrade_field_values("annotation.Gold", before["gold"])
            return detail | {"before": before}
    return detail
