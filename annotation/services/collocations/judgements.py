"""Members' judgements of collocations, and the rule that derives entries from them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Entry, Event, EventAction, Instance, Member, Sense, Word
from annotation.models.collocations import Judgement
from annotation.services.collocations.corpus_examples import iter_collocation_examples
from annotation.services.collocations.suggestions import refresh_word_suggestions
from annotation.stats.entries import Collocation, format_fingerprint
from annotation.text.languages import get_analyser

if TYPE_CHECKING:
    from annotation.services.collocations.matching import CollocationMatcher

MAX_TEXT_LENGTH = 2000
MAX_EXAMPLES = 10
_LINE_LIMITS = (8, 100)
"""The numbers of lines that the curation page shows, at first and on request."""


def derive_entry_state(entry: Entry, judgements: Iterable[Judgement]) -> None:
    """Set the status, sense, conflict flag and provenance of `entry` from `judgements`.

    Unanimous judgements set the status; differing ones give a conflict with no status. The latest
    ruling overrides all other judgements. A later judgement that differs from it sets the conflict
    flag and keeps the status.
    """
    chronological = sorted(judgements, key=lambda judgement: judgement.updated_at)
    ruling_indices = [index for index, judgement in enumerate(chronological) if judgement.ruling]
    effective = chronological[ruling_indices[-1] :] if ruling_indices else chronological
    entry.conflict = len({judgement.decision for judgement in effective}) > 1
    is_decided = effective and (ruling_indices or not entry.conflict)
    entry.status, entry.sense_id = effective[0].decision if is_decided else ("", None)
    agreeing = [j for j in effective if j.decision == (entry.status, entry.sense_id)]
    entry.model_labelled = bool(agreeing) and all(j.model_labelled for j in agreeing)


class CurationSession:
    """A member's edits to the collocations of one word.

    Use it inside a transaction, and call `refresh_suggestions` after the transaction ends.
    """

    def __init__(self, member: Member, word_id: int) -> None:
        if not member.can_label:
            raise Refusal(_("A viewer cannot judge collocations."))
        word = member.project.words.select_for_update().filter(pk=word_id).first()
        if word is None:
            raise Refusal(_("This word is no longer in the project."))
        self.member, self.word = member, word

    @transaction.atomic
    def save_judgement(
        self,
        operation_id: UUID,
        collocation: Collocation,
        status: str,
        sense_id: int | None,
        as_ruling: bool = False,
        source_instance: Instance | None = None,
    ) -> None:
        """Replace the member's judgement of `collocation`. An empty `status` withdraws it.

        If the member has none, an empty `status` with `as_ruling` removes the imported judgement.
        A repeated `operation_id` is ignored.
        """
        if Event.objects.filter(operation=operation_id).exists():
            return
        sense = self._validate_sense(status, sense_id)
        if as_ruling and not self.member.can_curate:
            raise Refusal(_("Only a curator settles a conflict."))
        entry = self._get_or_create_entry(collocation)
        deleted_count, _by_model = entry.judgements.filter(member=self.member).delete()
        if as_ruling and not status and not deleted_count:
            entry.judgements.filter(member=None).delete()
        has_ruling = entry.judgements.filter(ruling=True).exists()
        ruling = self.member.can_curate and (as_ruling or has_ruling)
        if status:
            entry.judgements.create(member=self.member, status=status, sense=sense, ruling=ruling)
        derive_entry_state(entry, entry.judgements.all())
        shuffle_keys = [
            *self._get_visible_gold_keys(entry),
            *([source_instance.shuffle_key] if source_instance else []),
        ]
        entry.seen = sorted({*entry.seen, *map(format_fingerprint, shuffle_keys)})
        detail = {"status": status, "sense": sense and sense.source_id, "ruling": ruling}
        self._save_entry(entry, operation_id, EventAction.JUDGE_COLLOCATION, detail)

    @transaction.atomic
    def update_entry_details(
        self,
        operation_id: UUID,
        collocation: Collocation,
        note: str | None = None,
        example: str = "",
        is_selected: bool = True,
    ) -> None:
        """Set the entry's `note`, or add or remove one `example`. All members share both."""
        if Event.objects.filter(operation=operation_id).exists():
            return
        entry, example = self._get_or_create_entry(collocation), normalise_whitespace(example)
        if note is not None:
            entry.note = note.strip()
        if example:
            self._select_example(entry, example, is_selected)
        if len(note or "") > MAX_TEXT_LENGTH:
            raise Refusal(
                _("A note has at most {longest_text:,} characters.", longest_text=MAX_TEXT_LENGTH)
            )
        if example and is_selected and len(entry.examples) > MAX_EXAMPLES:
            raise Refusal(
                _("An entry has at most {most_examples} examples.", most_examples=MAX_EXAMPLES)
            )
        detail = {"note": entry.note, "examples": entry.examples}
        self._save_entry(entry, operation_id, EventAction.EDIT_COLLOCATION_NOTE, detail)

    def refresh_suggestions(self) -> None:
        """Rebuild the word's dictionary suggestions. Call it outside the transaction."""
        refresh_word_suggestions(self.word)

    def _select_example(self, entry: Entry, text: str, is_selected: bool) -> None:
        """Add or remove `text`. A line of the corpus is added with its source and highlight."""
        entry.examples = [other for other in entry.examples if other != text] + [text] * is_selected
        if not is_selected or any(stored["text"] == text for stored in entry.example_details):
            return
        lines = (
            line
            for limit in _LINE_LIMITS
            for line in iter_collocation_examples(self.word, entry.collocation, limit, False)
        )
        if example := next((line for line in lines if line.text == text), None):
            entry.example_details.append(example.to_json())

    def _validate_sense(self, status: str, sense_id: int | None) -> Sense | None:
        if status and status not in Entry.Status.values:
            raise Refusal(
                _("A status is one of: {status}.", status=format_list(Entry.Status.values))
            )
        if (status == Entry.Status.SENSE) != (sense_id is not None):
            raise Refusal(_("An entry names a sense exactly when it has one sense."))
        if sense_id is None:
            return None
        sense = self.word.senses.filter(pk=sense_id).first()
        # The sense may have been merged while the judgement was queued in a browser.
        while sense and sense.merged_into:
            sense = sense.merged_into
        if sense is None or sense.retired:
            raise Refusal(_("That sense is retired, or belongs to another word."))
        return sense

    def _get_or_create_entry(self, collocation: Collocation) -> Entry:
        normalised = normalise_collocation(collocation, self.member.project.language)
        return self.word.entries.get_or_create(**normalised._asdict())[0]

    def _save_entry(
        self, entry: Entry, operation_id: UUID, action: EventAction, detail: object
    ) -> None:
        entry.updated_at = timezone.now()
        entry.save()
        has_details = entry.note or entry.get_examples() or entry.written_form or entry.translations
        if not (entry.status or entry.conflict or has_details or entry.seen):
            entry.delete()
        Event.objects.create(
            project_id=self.member.project_id,
            member=self.member,
            action=action,
            word=self.word,
            operation=operation_id,
            detail={"collocation": entry.collocation._asdict(), "change": detail},
        )

    @cached_property
    def _matcher(self) -> CollocationMatcher:
        from annotation.services.collocations.matching import CollocationMatcher

        return CollocationMatcher(self.word)

    @cached_property
    def _gold_shuffle_keys(self) -> dict[int, int]:
        from annotation.services.collocations.matching import load_training_gold

        return {
            pk: gold.shuffle_key for pk, gold in load_training_gold(self.member, self.word).items()
        }

    def _get_visible_gold_keys(self, entry: Entry) -> Sequence[int]:
        matched_ids = (
            self._matcher.find_instance_ids(entry.collocation) if self._gold_shuffle_keys else []
        )
        return [self._gold_shuffle_keys[pk] for pk in matched_ids if pk in self._gold_shuffle_keys]


def normalise_whitespace(sentence: str) -> str:
    return " ".join(sentence.split())


def normalise_collocation(collocation: Collocation, language: str) -> Collocation:
    """Validate `collocation`, and normalise its spelling as the analyser does for lemmas."""
    if len(collocation.collocate) > MAX_TEXT_LENGTH:
        raise Refusal(
            _("A collocate has at most {longest_text:,} characters.", longest_text=MAX_TEXT_LENGTH)
        )
    return collocation.validate_for_language(language).normalise_collocate(
        get_analyser(language).normalise_lemma
    )


@contextmanager
def _open_curation_session(member: Member, word_id: int) -> Iterator[CurationSession]:
    with transaction.atomic():
        yield (curation := CurationSession(member, word_id))
    curation.refresh_suggestions()


def save_judgement(
    member: Member,
    operation_id: UUID,
    word_id: int,
    collocation: Collocation,
    status: str,
    sense_id: int | None,
    as_ruling: bool = False,
) -> None:
    """Save one judgement in its own transaction, then refresh the word's suggestions."""
    with _open_curation_session(member, word_id) as curation:
        curation.save_judgement(operation_id, collocation, status, sense_id, as_ruling)


def add_entry(
    member: Member,
    word: Word,
    collocate: str,
    side: str,
    sense: Sense,
    from_instance: Instance | None = None,
) -> None:
    """Record a curator's ruling that an adjacent pair has `sense`.

    The entry is withheld from methods when `from_instance` is scored.
    """
    pair = Collocation(collocate, side)
    with _open_curation_session(member, word.pk) as curation:
        curation.save_judgement(uuid4(), pair, Entry.Status.SENSE, sense.pk, True, from_instance)


@transaction.atomic
def recompute_entries(word: Word) -> None:
    """Derive the entries of `word` again, after its senses have changed."""
    for entry in word.entries.prefetch_related("judgements"):
        previous_state = entry.status, entry.sense_id, entry.conflict, entry.model_labelled
        derive_entry_state(entry, entry.judgements.all())
        if previous_state != (entry.status, entry.sense_id, entry.conflict, entry.model_labelled):
            entry.save()
