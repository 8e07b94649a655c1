"""The comments on a headword entry, and its history."""

from datetime import datetime
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Entry, Event, EventAction, Member, Word
from annotation.services.collocations.judgements import MAX_TEXT_LENGTH
from annotation.services.dictionary.editing import require_editor
from annotation.services.dictionary.listing import CONTENT_ACTIONS
from annotation.stats.entries import Collocation

MAX_HISTORY_LENGTH = 200


class HistoryItem(NamedTuple):
    author: str
    time: datetime
    text: str
    changes: list[tuple[str, str, str]]
    """The title, the old value and the new value of each field."""


def add_comment(member: Member, word: Word, text: str) -> None:
    """Add a comment to the entry of `word`. A repeat of the latest comment is ignored."""
    require_editor(member, word)
    if not 0 < len(text := text.strip()) <= MAX_TEXT_LENGTH or "\0" in text:
        raise Refusal(_("A comment has from 1 to {n:,} characters.", n=MAX_TEXT_LENGTH))
    latest = word.events.filter(action=EventAction.COMMENT_ON_HEADWORD).order_by("pk").last()
    if not latest or (latest.member_id, latest.detail.get("text")) != (member.pk, text):
        word.events.create(
            project_id=word.project_id,
            member=member,
            action=EventAction.COMMENT_ON_HEADWORD,
            detail={"text": text},
        )


def list_comments(member: Member, word: Word) -> list[HistoryItem]:
    """Return the comments, oldest first. They may discuss gold, so only curators read them."""
    require_editor(member, word)
    events = word.events.filter(action=EventAction.COMMENT_ON_HEADWORD).select_related("member")
    return [_describe_event(word, event) for event in events.order_by("pk")]


def list_history(member: Member, word: Word) -> list[HistoryItem]:
    """Return the latest changes to the entry, its senses and its collocations, newest first."""
    require_editor(member, word)
    events = word.events.filter(action__in=CONTENT_ACTIONS).select_related("member")
    return [_describe_event(word, event) for event in events.order_by("-pk")[:MAX_HISTORY_LENGTH]]


def _describe_event(word: Word, event: Event) -> HistoryItem:
    detail = event.detail
    text = detail.get("summary") or detail.get("text", "")
    if event.action in (EventAction.JUDGE_COLLOCATION, EventAction.EDIT_COLLOCATION_NOTE):
        collocation, change = Collocation(**detail["collocation"]), detail.get("change")
        name = collocation.format_with_lemma(word.lemma, word.project.language)
        if event.action == EventAction.EDIT_COLLOCATION_NOTE:
            text = _("Changed the note or the examples of {name}", name=name)
        elif status := change["status"]:
            decision = change["sense"] or Entry.Status(status).label
            text = _("Judged {name}: {decision}", name=name, decision=decision)
        else:
            text = _("Withdrew the judgement of {name}", name=name)
    changes = [(str(title), str(old), str(new)) for title, old, new in detail.get("changes", ())]
    author = event.member.name if event.member else ""
    return HistoryItem(author, event.created_at, str(text), changes)
