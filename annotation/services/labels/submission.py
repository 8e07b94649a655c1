"""Validate and store the labels, skips and comments that members submit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction

from annotation.core.i18n import make_message as _
from annotation.db import statements
from annotation.db.bulk import dump_json
from annotation.errors import Refusal, capture_error
from annotation.models import Event, EventAction, Instance, Member
from annotation.models.fields import pack_senses
from annotation.services.labels.batch_writer import LabelBatchWriter, LabelKey, State
from annotation.services.labels.gold import recompute_gold
from annotation.services.labels.validation import AnswerValidator
from annotation.signals import labels_changed

MAX_COMMENT_LENGTH = 2000
# A longer duration counts as a break, and would distort the annotator's measured speed.
_MAX_LABEL_SECONDS = 120
_INSTANCE_MISSING_MESSAGE = _("This instance is no longer in the project.")


class ExpectedLabel(NamedTuple):
    """The label that a member must currently have. The defaults mean no label."""

    senses: Collection[int] = ()
    special: str = ""
    unsure: bool = False


@dataclass(slots=True)
class LabelSubmission:
    """A label that replaces the member's previous one, or a comment.

    An empty label withdraws it.
    """

    member: Member
    operation_id: UUID
    """Idempotency key: a submission whose id is already in the history is ignored."""
    instance: int
    senses: Collection[int] = ()
    view: str = ""
    special: str = ""
    unsure: bool = False
    skipped: bool = False
    """With an empty answer, also excludes the instance from the member's queue."""
    suggestion_shown: bool = False
    seconds: float = 0
    comment: str | None = None
    expected: ExpectedLabel | None = None
    """The precondition of an undo or a redo, which must not overwrite a later change."""


def save_label(
    member: Member,
    operation_id: UUID,
    instance_id: int,
    senses: Collection[int],
    view: str,
    **fields: Any,
) -> None:
    """Save one label, or raise `Refusal`. `fields` are further fields of `LabelSubmission`."""
    save_submissions([LabelSubmission(member, operation_id, instance_id, senses, view, **fields)])


def add_comment(member: Member, operation_id: UUID, instance_id: int, text: str) -> None:
    """Save a comment by `member` on the instance, or raise `Refusal`."""
    save_submissions([LabelSubmission(member, operation_id, instance_id, comment=text)])


@transaction.atomic
def save_submissions(submissions: Sequence[LabelSubmission]) -> None:
    """Save `submissions` in one transaction.

    Raises `Refusal`, and saves none, if any is invalid.
    """
    for refusal in save_valid_submissions(submissions):
        if refusal:
            raise refusal


@transaction.atomic(savepoint=False)
def save_valid_submissions(submissions: Sequence[LabelSubmission]) -> list[Refusal | None]:
    """Save the valid `submissions` in order, with no more queries than one would need.

    Returns, for each submission, its `Refusal`, or None if it was accepted.
    """
    if not submissions:
        return []
    batch = _SubmissionBatch(submissions)
    refusals = [capture_error(batch.add_submission, submission) for submission in submissions]
    batch.flush()
    return refusals


class _SubmissionBatch:
    def __init__(self, submissions: Sequence[LabelSubmission]) -> None:
        ids = list({submission.instance for submission in submissions})
        self._instances = {
            pk: (project, word) for pk, project, word in statements.lock_instances(ids)
        }
        self._applied_operation_ids = statements.select_recorded_operations(
            [submission.operation_id for submission in submissions]
        )
        self._validator = AnswerValidator({word for _, word in self._instances.values()})
        self._writer = LabelBatchWriter(ids)
        self._events: list[tuple[object, ...]] = []
        self._answered_instance_ids: set[int] = set()

    def add_submission(self, submission: LabelSubmission) -> None:
        member = submission.member
        project, word = self._instances.get(submission.instance, (0, 0))
        if project != member.project_id:
            raise Refusal(_INSTANCE_MISSING_MESSAGE)
        if submission.operation_id in self._applied_operation_ids:
            return
        if submission.comment is None:
            action, detail = EventAction.LABEL, self._apply_answer(submission, word)
        else:
            action, detail = EventAction.COMMENT, {"text": _validate_comment(submission.comment)}
        self._applied_operation_ids.add(submission.operation_id)
        self._events.append(
            (
                project,
                member.pk,
                action.value,
                submission.instance,
                submission.operation_id.hex,
                dump_json(detail),
            )
        )

    def _apply_answer(self, submission: LabelSubmission, word: int) -> dict[str, object]:
        """Validate and buffer the answer of `submission`, and return its event's detail."""
        answer = self._validator.validate_answer(word, submission.senses, submission.special)
        key = LabelKey(submission.instance, submission.member.pk)
        if submission.expected is not None:
            self._require_label(key, submission.expected)
        if answer.is_present:
            previous = self._writer.get_label(key)
            senses = pack_senses(answer.senses)
            label = previous._replace(
                senses=senses,
                special=answer.special,
                unsure=submission.unsure,
                view=submission.view,
                # Never cleared: a suggestion shown earlier may still influence the answer.
                suggestion_shown=previous.suggestion_shown or submission.suggestion_shown,
                seconds=previous.seconds + min(submission.seconds, _MAX_LABEL_SECONDS),
                reviewed=previous.reviewed
                and (previous.senses, previous.special) == (senses, answer.special),
            )
            self._writer.set_label(key, label, State.DONE)
        else:
            # Withdrawing a label resets the assignment to HELD, so the instance is not assigned to
            # another member.
            self._writer.set_label(key, None, State.SKIPPED if submission.skipped else State.HELD)
        self._answered_instance_ids.add(submission.instance)
        optional_details = {
            "special": submission.special,
            "unsure": submission.unsure and answer.is_present,
            "skipped": submission.skipped and not answer.is_present,
            "suggestion_shown": submission.suggestion_shown,
        }
        return {"senses": answer.senses, "view": submission.view} | {
            name: value for name, value in optional_details.items() if value
        }

    def _require_label(self, key: LabelKey, expected: ExpectedLabel) -> None:
        label = self._writer.get_label(key)
        senses = pack_senses(self._validator.resolve_merges(expected.senses))
        current = label.senses, label.special, label.unsure
        if current != (senses, expected.special, expected.unsure):
            raise Refusal(_("The answer has changed since, so undo and redo leave it as it is."))

    def flush(self) -> None:
        self._writer.flush()
        statements.insert_events(self._events)
        recompute_gold(self._answered_instance_ids)
        if self._answered_instance_ids:
            labels_changed.send(
                None, word_ids={self._instances[pk][1] for pk in self._answered_instance_ids}
            )


def _validate_comment(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_COMMENT_LENGTH:
        raise Refusal(
            _(
                "A comment has 1 to {longest_comment:,} characters.",
                longest_comment=MAX_COMMENT_LENGTH,
            )
        )
    return text.strip()


def lock_instance(member: Member, instance_id: int) -> Instance:
    """Lock and return the instance. Raises `Refusal` unless it is in the project of `member`."""
    instance = Instance.objects.select_for_update(no_key=True).filter(pk=instance_id).first()
    if instance is None or instance.project_id != member.project_id:
        raise Refusal(_INSTANCE_MISSING_MESSAGE)
    return instance


def record_event(
    member: Member, action: EventAction, instance_id: int | None, detail: object
) -> None:
    """Append an event by `member` to the project's history."""
    Event.objects.create(
        project_id=member.project_id,
        member=member,
        action=action,
        instance_id=instance_id,
        detail=detail,
    )
