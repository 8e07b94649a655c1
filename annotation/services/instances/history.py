"""Format an instance's events for display."""

from datetime import datetime
from typing import NamedTuple

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.models import Event, EventAction, Instance, Member, Sense
from annotation.models.labels import Special

_ACTION_MESSAGES: dict[str, str] = {
    EventAction.ADJUDICATE: _("decided on"),
    EventAction.UNDO_ADJUDICATION: _("undid the decision"),
    EventAction.REQUEST_REVIEW: _("sent it back for review"),
    EventAction.CANCEL_REVIEW: _("took it out of review"),
    EventAction.ADD_INSTANCE: _("added the instance"),
    EventAction.EDIT_INSTANCE: _("mended the instance"),
    EventAction.DROP_GOLD: _("changed the word, which set the labels and gold aside"),
    EventAction.COMMENT: _("wrote"),
}
_VIEW_MESSAGES = {
    "single": _("one at a time"),
    "concordance": _("in the concordance"),
    "article": _("in the article"),
    "api": _("through the API"),
    "import": _("imported from a file"),
}


class InstanceHistoryItem(NamedTuple):
    """One event of an instance, formatted for display."""

    created_at: datetime
    member_name: str
    description: str
    senses: list[Sense]
    special: str
    """The display name of the special tag."""
    note: str
    is_comment: bool


def get_instance_history(member: Member, instance: Instance) -> list[InstanceHistoryItem]:
    """Return the events of `instance` that `member` may see, oldest first."""
    events = list(instance.events.filter_visible(member).select_related("member").order_by("pk"))
    sense_ids = {pk for event in events for pk in event.detail.get("senses", ())}
    senses = Sense.objects.filter(word__project=member.project_id).in_bulk(sense_ids)
    return [
        InstanceHistoryItem(
            event.created_at,
            event.member.name if event.member else _("Someone"),
            _describe_action(event),
            [senses[pk] for pk in event.detail.get("senses", ()) if pk in senses],
            dict(Special.choices).get(event.detail.get("special"), ""),
            _format_note(event),
            event.action == EventAction.COMMENT,
        )
        for event in events
    ]


def _describe_action(event: Event) -> str:
    if event.action != EventAction.LABEL:
        return _ACTION_MESSAGES.get(event.action, event.action)
    if event.detail.get("senses") or event.detail.get("special"):
        return _("chose")
    return _("skipped it") if event.detail.get("skipped") else _("took the answer back")


def _format_note(event: Event) -> str:
    detail = event.detail
    if event.action == EventAction.LABEL:
        notes = (
            detail.get("unsure") and _("unsure"),
            _VIEW_MESSAGES.get(detail.get("view")),
            detail.get("suggestion_shown") and _("with a suggestion showing"),
        )
        return format_list(filter(None, notes))
    if "was" in detail:
        return f"{detail['was']} → {detail['now']}"
    return str(detail.get("text") or detail.get("reason") or detail.get("now", ""))
