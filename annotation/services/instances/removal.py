"""Remove an instance that a member added by hand, and the word that a span created."""

from base64 import b64decode, b64encode

from django.db import transaction
from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.deletion import delete_rows
from annotation.errors import Refusal
from annotation.models import Document, Event, EventAction, Instance, Member, Sentence, Word
from annotation.services.labels.submission import lock_instance, record_event
from annotation.signals import labels_changed

SPAN_ACTIONS = (EventAction.ADD_INSTANCE, EventAction.EDIT_INSTANCE)


def _filter_additions(member: Member) -> QuerySet[Event]:
    """Return the events that added an instance which the role of `member` allows removing."""
    additions = member.project.events.filter(action=EventAction.ADD_INSTANCE)
    return additions if member.can_curate else additions.filter(member=member)


def get_removable_ids(member: Member, document: Document) -> set[int]:
    """Return the ids of the instances in `document` that `member` may ask to remove."""
    additions = _filter_additions(member).filter(instance__sentence__document=document)
    return set(additions.values_list("instance", flat=True))


@transaction.atomic
def remove_instance(member: Member, instance_id: int) -> None:
    """Delete a manually added instance with its labels and history, and revert its retokenisation.

    Raises `Refusal` unless `member` added it or is a curator, or if a third member worked on it.
    """
    instance = lock_instance(member, instance_id)
    addition = _filter_additions(member).filter(instance=instance).first()
    if addition is None:
        raise Refusal(
            _("Only an instance that was added by hand can be removed, by its author or a curator.")
        )
    other_events = instance.events.exclude(member__in=[member.pk, addition.member_id])
    if any(not event.detail.get("skipped") for event in other_events):
        raise Refusal(
            _('Someone else has worked on this instance. Tag it "Wrong word or segmentation".')
        )
    word = instance.word
    _restore_tokens(instance)
    record_event(member, EventAction.EDIT_INSTANCE, None, {"removed": instance.line.target})
    delete_rows(Instance, [instance.pk])
    if not delete_unused_word(word):
        labels_changed.send(None, word_ids=[word.pk])


def delete_unused_word(word: Word) -> bool:
    """Delete `word` if it has only a lemma and a part of speech. Return whether it was deleted."""
    locked_word = Word.objects.select_for_update().get(pk=word.pk)
    other_events = word.events.exclude(action__in=SPAN_ACTIONS)
    dependents = (word.senses, word.instances, word.entries, other_events)
    if locked_word.guidelines or locked_word.lexelt or any(rows.exists() for rows in dependents):
        return False
    # The events stay in the history of their instances.
    word.events.update(word=None)
    delete_rows(Word, [word.pk])
    return True


def serialise_token_change(before: bytes, after: bytes) -> dict[str, list[str]]:
    """Return the event detail from which `remove_instance` reverts a change of packed tokens."""
    return {"tokens": [b64encode(tokens).decode() for tokens in (before, after)]}


def _restore_tokens(instance: Instance) -> None:
    """Revert the token changes of `instance`, unless another span changed the sentence later."""
    sentence = Sentence.objects.select_for_update(no_key=True).get(pk=instance.sentence_id)
    for event in instance.events.filter(detail__has_key="tokens").order_by("-pk"):
        before, after = map(b64decode, event.detail["tokens"])
        if bytes(sentence.tokens) == after:
            sentence.tokens = before
    sentence.save(update_fields=["tokens"])
