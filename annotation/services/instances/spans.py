"""Add an instance that the analyser missed, or correct the span or word of an existing one."""

from collections.abc import Callable
from functools import wraps

from django.db import transaction

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import (
    Event,
    EventAction,
    Instance,
    Member,
    RepresentativeInstance,
    Sentence,
    Word,
)
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.instances.archived_answers import archive_answers, restore_answers
from annotation.services.instances.extraction import get_document_split
from annotation.services.instances.occurrence_search import compute_instance_shuffle_key
from annotation.services.instances.removal import delete_unused_word, serialise_token_change
from annotation.services.labels.gold import recompute_gold
from annotation.services.labels.submission import lock_instance
from annotation.signals import labels_changed
from annotation.text.languages import get_analyser
from annotation.text.model import Tokens, fold_lemma
from annotation.text.tags import get_matching_tags


def _wrap_instance_write[**P](function: Callable[P, Instance]) -> Callable[P, Instance]:
    """Run `function` in a transaction, then refresh the word's dictionary suggestions.

    The refresh is outside the transaction: for a frequent word it would block label saves too long.
    """

    @wraps(function)
    def run_and_refresh(*args: P.args, **kwargs: P.kwargs) -> Instance:
        with transaction.atomic():
            instance = function(*args, **kwargs)
        refresh_dictionary_suggestions(instance.project, [instance.word_id])
        return instance

    return run_and_refresh


@_wrap_instance_write
def add_instance(
    member: Member, sentence: Sentence, start: int, end: int, lemma: str = "", pos: str = ""
) -> Instance:
    """Add an instance for the span from `start` to `end` in `sentence`.

    `lemma` defaults to that of the span. If `member` is a curator, the span is also retokenised.
    """
    start, end = _validate_span(sentence, start, end)
    word = _resolve_word(member, sentence, start, end, lemma, pos)
    _reject_duplicate(sentence, start, end, word, None)
    instance = Instance.objects.create(
        project=member.project,
        sentence=sentence,
        word=word,
        start=start,
        end=end,
        split=get_document_split(sentence.document_id),
        shuffle_key=compute_instance_shuffle_key(
            sentence.document.key, sentence.position, start, end, ""
        ),
    )
    _finalise_change(member, instance, EventAction.ADD_INSTANCE, {})
    return instance


@_wrap_instance_write
def update_instance_span(
    member: Member, instance_id: int, start: int, end: int, lemma: str = "", pos: str = ""
) -> Instance:
    """Change an instance's span or word. Curators only.

    Labels and gold survive a change of span. A change of word moves them to the history, and
    changing it back restores them.
    """
    if not member.can_curate:
        raise Refusal(
            _('Only a curator can mend an instance. Tag it "Wrong word or segmentation".')
        )
    instance = lock_instance(member, instance_id)
    sentence, previous_word = instance.sentence, instance.word
    start, end = _validate_span(sentence, start, end)
    word = _resolve_word(member, sentence, start, end, lemma, pos)
    _reject_duplicate(sentence, start, end, word, instance.pk)
    detail = {"was": _describe_instance(instance)}
    if word != previous_word:
        archive_answers(member, instance)
        for rows in (instance.suggestions, instance.assignments):
            rows.all().delete()
        RepresentativeInstance.objects.filter(pk=instance.pk).delete()
        instance.word = word
        restore_answers(instance)
    instance.start, instance.end = start, end
    instance.save()
    recompute_gold([instance.pk])
    _finalise_change(member, instance, EventAction.EDIT_INSTANCE, detail)
    changed_word_ids = {word.pk}
    if word != previous_word and not delete_unused_word(previous_word):
        changed_word_ids.add(previous_word.pk)
    labels_changed.send(None, word_ids=sorted(changed_word_ids))
    return instance


def _validate_span(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    text = sentence.text[start:end]
    if not 0 <= start < end <= len(sentence.text) or not text.strip():
        raise Refusal(_("Select some text within one sentence."))
    return end - len(text.lstrip()), start + len(text.rstrip())


def _reject_duplicate(
    sentence: Sentence, start: int, end: int, word: Word, excluded_id: int | None
) -> None:
    if (
        sentence.instances.filter(start=start, end=end, word=word)
        .exclude(pk=excluded_id or 0)
        .exists()
    ):
        raise Refusal(_("That span is an instance of {word} already.", word=word))


def _resolve_word(
    member: Member, sentence: Sentence, start: int, end: int, lemma: str, pos: str
) -> Word:
    tokens = Tokens.from_bytes(sentence.tokens)
    span = tokens.find_overlapping(start, end)
    is_single_token = len(span) == 1 and (tokens.starts[span[0]], tokens.ends[span[0]]) == (
        start,
        end,
    )
    lemma = lemma.strip() or (
        tokens.lemmas[span[0]] if is_single_token else sentence.text[start:end]
    )
    words = list(member.project.words.filter(key=fold_lemma(lemma)).order_by("-pos"))
    if pos:
        words = [word for word in words if word.pos in (pos, "")]
    elif len(words) > 1:
        matching_words = [
            w for w in words if is_single_token and tokens.tags[span[0]] in get_matching_tags(w.pos)
        ]
        if not matching_words:
            raise Refusal(
                _("Choose a part of speech: there are {words}.", words=format_list(map(str, words)))
            )
        words = matching_words
    if words:
        return words[0]
    if not member.can_curate:
        raise Refusal(_('The inventory has no "{lemma}". A curator can add it.', lemma=lemma))
    return member.project.words.create(lemma=lemma, key=fold_lemma(lemma), pos=pos)


def _describe_instance(instance: Instance) -> str:
    return _("{target} as {word}", target=instance.line.target, word=instance.word)


def _finalise_change(
    member: Member, instance: Instance, action: EventAction, detail: dict[str, str]
) -> None:
    token_change = {}
    if member.can_curate:
        previous_tokens = bytes(instance.sentence.tokens)
        update_instance_tokens(instance)
        token_change = serialise_token_change(previous_tokens, bytes(instance.sentence.tokens))
    Event.objects.create(
        project=member.project,
        member=member,
        action=action,
        instance=instance,
        word=instance.word,
        detail={**detail, **token_change, "now": _describe_instance(instance)},
    )


def update_instance_tokens(instance: Instance) -> None:
    """Make the instance's span one token, so that methods use the curator's segmentation."""
    sentence, word, start, end = instance.sentence, instance.word, instance.start, instance.end
    normalise = get_analyser(instance.project.language).normalise_lemma
    old_tokens = Tokens.from_bytes(sentence.tokens)
    span = old_tokens.find_overlapping(start, end)
    new_tokens = Tokens()
    if span and (first_start := old_tokens.starts[span[0]]) < start:
        new_tokens.add_token(
            first_start,
            start,
            normalise(sentence.text[first_start:start]),
            old_tokens.tags[span[0]],
        )
    new_tokens.add_token(
        start, end, normalise(word.lemma), word.pos or (old_tokens.tags[span[-1]] if span else "X")
    )
    if span and end < (last_end := old_tokens.ends[span[-1]]):
        new_tokens.add_token(
            end, last_end, normalise(sentence.text[end:last_end]), old_tokens.tags[span[-1]]
        )
    sentence.tokens = old_tokens.replace_tokens([(span, new_tokens)]).to_bytes()
    sentence.save(update_fields=["tokens"])
