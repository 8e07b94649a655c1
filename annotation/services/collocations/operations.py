"""Save a batch of the curation page's queued operations."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.errors import Refusal, capture_error
from annotation.models import Member
from annotation.services.collocations.judgements import CurationSession
from annotation.stats.entries import Collocation


def save_curation_operations(
    member: Member, operations: Iterable[dict[str, Any]]
) -> list[Refusal | None]:
    """Save `operations` in order in one transaction, then refresh their words' suggestions.

    Each operation is the cleaned data of a `CurationOperationForm`. Returns for each its `Refusal`,
    or None if it was saved.
    """
    sessions: dict[int, CurationSession] = {}

    def save_operation(operation: dict[str, Any]) -> None:
        if (word_id := operation["word"]) not in sessions:
            sessions[word_id] = CurationSession(member, word_id)
        _apply_operation(sessions[word_id], operation)

    with transaction.atomic():
        refusals = [capture_error(save_operation, operation) for operation in operations]
    for session in sessions.values():
        session.refresh_suggestions()
    return refusals


def _apply_operation(session: CurationSession, operation: dict[str, Any]) -> None:
    operation_id, text = operation["id"], operation["text"]
    collocation = Collocation(operation["collocate"], operation["side"], operation["pattern"])
    match operation["action"]:
        case "judge":
            session.save_judgement(
                operation_id,
                collocation,
                operation["status"],
                operation["sense"],
                operation["settle"] or (session.member.can_curate and not operation["status"]),
            )
        case "note":
            session.update_entry_details(operation_id, collocation, note=text)
        case "example":
            session.update_entry_details(
                operation_id, collocation, example=text, is_selected=operation["chosen"]
            )
