"""Suggest lines of the corpus as examples, and keep one in an entry."""

from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Entry, Event, EventAction, Headword, Member, Sense, SenseDetail, Word
from annotation.services.collocations.corpus_examples import (
    is_gold_sentence,
    iter_collocation_examples,
    list_sense_examples,
    mark_gold_examples,
)
from annotation.services.collocations.judgements import (
    MAX_EXAMPLES,
    MAX_TEXT_LENGTH,
    normalise_collocation,
)
from annotation.services.permissions import can_view_all_gold
from annotation.stats.entries import Collocation
from annotation.text.dictionary import Example
from annotation.text.model import ConcordanceLine

_SUGGESTION_COUNT = 15


def keep_example(
    member: Member,
    word: Word,
    line: ConcordanceLine,
    source: str = "",
    sense: Sense | None = None,
    collocation: Collocation | None = None,
) -> None:
    """Add `line`, with its target highlighted, to the entry of `word`. A repeat changes nothing.

    The example goes under `collocation` if that is in the dictionary, else under `sense`, else
    under the headword. `source` is the citation to print.
    """
    if not member.can_label or word.project_id != member.project_id:
        raise Refusal(_("A viewer cannot add examples."))
    if sense and (sense.word_id != word.pk or sense.retired):
        raise Refusal(_("That sense is retired, or belongs to another word."))
    example = Example.from_line(line, source)
    if not 0 < len(example.text) <= MAX_TEXT_LENGTH:
        raise Refusal(_("An example has from 1 to {n:,} characters.", n=MAX_TEXT_LENGTH))
    # An annotator's choice cannot depend on gold, and hiding it would reveal which lines have gold.
    if can_view_all_gold(member):
        example = replace(example, reveals_gold=is_gold_sentence(word, example.text))
    with transaction.atomic():
        Word.objects.select_for_update().get(pk=word.pk)
        owner = _get_example_owner(word, sense, collocation)
        is_collocation = isinstance(owner, Entry)
        examples = (
            owner.get_examples()
            if isinstance(owner, Entry)
            else [Example.from_json(stored) for stored in owner.examples]
        )
        if any(other.text == example.text for other in examples):
            return
        if is_collocation and len(examples) >= MAX_EXAMPLES:
            raise Refusal(
                _("An entry has at most {most_examples} examples.", most_examples=MAX_EXAMPLES)
            )
        if isinstance(owner, Entry):
            owner.set_examples([*examples, example])
        else:
            owner.examples.append(example.to_json())
        owner.updated_at = timezone.now()
        owner.save()
        record_entry_event(member, word, _("Kept the example “{text}”", text=example.text))


def suggest_examples(word: Word, collocation: Collocation, sense_id: str) -> list[Example]:
    """Return the best lines of `collocation` or, if it has no collocate, of the sense `sense_id`.

    They include training gold, so they are only for curators.
    """
    if collocation.collocate:
        collocation = normalise_collocation(collocation, word.project.language)
        lines = iter_collocation_examples(word, collocation, _SUGGESTION_COUNT)
        return mark_gold_examples(word, lines)
    sense = next((sense for sense in word.senses.all() if sense.source_id == sense_id), None)
    return list_sense_examples(sense, _SUGGESTION_COUNT) if sense else []


def record_entry_event(member: Member | None, word: Word, summary: str, **detail: object) -> None:
    """Add `summary` to the history of the entry of `word`, and mark the entry as changed."""
    Headword.objects.update_or_create(word=word, defaults={"updated_at": timezone.now()})
    Event.objects.create(
        project_id=word.project_id,
        member=member,
        word=word,
        action=EventAction.EDIT_HEADWORD,
        detail={"summary": summary, **detail},
    )


def _get_example_owner(
    word: Word, sense: Sense | None, collocation: Collocation | None
) -> Entry | SenseDetail | Headword:
    if collocation:
        key = normalise_collocation(collocation, word.project.language)._asdict()
        entries = word.entries.filter(**key, status=Entry.Status.SENSE, sense__retired=False)
        if entry := (entries.filter(sense=sense) if sense else entries).first():
            return entry
    if sense:
        return SenseDetail.objects.get_or_create(sense=sense)[0]
    return Headword.objects.get_or_create(word=word)[0]
