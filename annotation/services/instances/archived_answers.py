"""Move an instance's labels and gold to its history while it belongs to another word, and back."""

from typing import Any

import orjson
from django.db.models import Model, QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.bulk import dump_json, get_column_fields
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Gold, Instance, Label, Member
from annotation.services.labels.validation import AnswerValidator


def archive_answers(member: Member, instance: Instance) -> None:
    """Move the labels, gold and review reason of the locked `instance` to an event of its word.

    The caller saves `instance`, and recomputes its gold.
    """
    labels, gold = instance.labels.order_by("pk"), Gold.objects.filter(pk=instance.pk)
    detail: dict[str, Any] = {
        "labels": _serialise_rows(labels),
        "gold": _serialise_rows(gold),
        "review_reason": instance.review_reason,
    }
    if not any(detail.values()):
        return
    # The history displays the top-level answer.
    detail |= gold.values("senses", "special").first() or {}
    Event.objects.create(
        project=member.project,
        member=member,
        action=EventAction.DROP_GOLD,
        instance=instance,
        word=instance.word,
        detail=detail,
    )
    gold.delete()
    labels.delete()
    instance.review_reason = ""


def _serialise_rows(rows: QuerySet[Any]) -> list[dict[str, Any]]:
    model: type[Model] = rows.model
    names = {field.attname for field in get_column_fields(model)} - {"id", "instance_id"}
    return list(orjson.loads(dump_json(list(rows.values(*sorted(names))))))


def restore_answers(instance: Instance) -> None:
    """Restore what `archive_answers` moved when the locked `instance` last left its present word.

    An answer whose sense was retired meanwhile is not restored, and puts the instance in review.
    The caller saves `instance`, and recomputes its gold.
    """
    actions = (EventAction.DROP_GOLD, EventAction.EDIT_INSTANCE)
    event = instance.events.filter(word=instance.word, action__in=actions).order_by("pk").last()
    if event is None or event.action != EventAction.DROP_GOLD:
        return
    instance.review_reason = event.detail["review_reason"]
    validator = AnswerValidator([instance.word_id])
    for model, rows in ((Label, event.detail["labels"]), (Gold, event.detail["gold"])):
        for row in rows:
            try:
                answer = validator.validate_answer(instance.word_id, row["senses"], row["special"])
            except Refusal:
                instance.review_reason = _("An answer was not restored: its sense is retired.")
            else:
                model.objects.create(instance=instance, **row | answer._asdict())
