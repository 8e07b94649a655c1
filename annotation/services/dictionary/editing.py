"""Save an edited headword entry, merged with what others have changed meanwhile."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from itertools import count
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Entry, Headword, Member, Project, Sense, SenseDetail, Word
from annotation.services.collocations.corpus_examples import is_gold_sentence
from annotation.services.collocations.judgements import CurationSession, normalise_collocation
from annotation.services.dictionary.examples import record_entry_event
from annotation.services.dictionary.loading import load_headword_entry
from annotation.services.dictionary.sense_editing import SenseEditor
from annotation.stats.entries import Collocation
from annotation.text.dictionary import DRAFT, Example, HeadwordEntry, Span, merge_spans
from annotation.text.dictionary_cleaning import clean_entry
from annotation.text.dictionary_merging import (
    ORDER,
    Conflict,
    EntryMerge,
    FieldPath,
    FieldValues,
    Owner,
    flatten_entry,
)
from annotation.text.languages import get_analyser


class EditConflict(Refusal):
    """Another person has changed the entry. Nothing was saved."""

    def __init__(self, conflicts: list[Conflict]) -> None:
        super().__init__(_("Someone else has changed this entry since you opened it."))
        self.conflicts = conflicts


def get_editors(project: Project) -> QuerySet[Member]:
    """Return the members who can edit entries, and so can be assigned one."""
    return project.members.filter(role__gte=Member.Role.CURATOR, user__isnull=False).order_by(
        "name"
    )


def require_editor(member: Member, word: Word) -> None:
    if not member.can_curate or word.project_id != member.project_id:
        raise Refusal(_("Only a curator or an owner can edit an entry."))


def compute_entry_version(entry: HeadwordEntry) -> str:
    """Return a hash of the editable fields of `entry`."""
    return compute_digest(list(flatten_entry(entry).items()))


def save_entry(
    member: Member,
    word: Word,
    edited: HeadwordEntry,
    base: HeadwordEntry | str,
    resolutions: Mapping[str, bool] | None = None,
) -> HeadwordEntry:
    """Store the differences of `edited` from `base`, and return the stored entry.

    `base` is the entry as it was loaded, or its version, which must then still be current. A sense
    with an empty or unknown id is added, and an omitted collocation is rejected. Raises
    `EditConflict` if another person changed one of the same fields, unless `resolutions` says for
    that conflict's key whether the edited value wins.
    """
    require_editor(member, word)
    clean_entry(edited)
    edited.status = edited.status or DRAFT
    for __, item in edited.iter_collocations():
        key = normalise_collocation(Collocation(*item.key), member.project.language)
        item.collocate, item.side, item.pattern = key
    # Fill the caches of written forms and readings before the write lock is taken.
    load_headword_entry(word)
    with transaction.atomic():
        session = CurationSession(member, word.pk)
        current = load_headword_entry(word)
        if isinstance(base, str) and base != compute_entry_version(current):
            raise EditConflict([])
        base = clean_entry(current if isinstance(base, str) else base)
        _identify_new_senses(word, edited, base, clean_entry(current))
        names = dict(member.project.members.values_list("pk", "name"))
        merge = EntryMerge(base, clean_entry(edited), current, resolutions or {}, names)
        if merge.conflicts:
            raise EditConflict(merge.conflicts)
        if merge.changes:
            history = merge.describe_changes()
            _EntryWriter(session, current, edited, merge).write_changes()
            record_entry_event(member, word, _("Edited the entry"), changes=history)
    session.refresh_suggestions()
    return load_headword_entry(word)


def _identify_new_senses(
    word: Word, edited: HeadwordEntry, base: HeadwordEntry, current: HeadwordEntry
) -> None:
    """Give an id to each sense of `edited` that lacks one, and check that none was omitted."""
    base_ids, edited_ids = (set(flatten_entry(entry)[ORDER]) for entry in (base, edited))
    if omitted_ids := sorted(base_ids - edited_ids):
        raise Refusal(
            _(
                'The entry lacks the sense "{name}". Retire or merge a sense on the word\'s page.',
                name=omitted_ids[0],
            )
        )
    # A save whose reply was lost has already added its senses.
    added_ids = {
        sense.definition: sense.id for sense in current.list_senses() if sense.id not in edited_ids
    }
    used_ids = {*word.senses.values_list("source_id", flat=True), *edited_ids}
    candidates = (f"{word.lemma}.{number}" for number in count(word.senses.count() + 1))
    for sense in edited.list_senses():
        if sense.id not in base_ids and not sense.definition:
            raise Refusal(_("A new sense needs a definition."))
        sense.id = sense.id or added_ids.pop(sense.definition, "")
        sense.id = sense.id or next(name for name in candidates if name not in used_ids)


class _EntryWriter:
    """Writes the changes of `merge` within the transaction of `session`."""

    def __init__(
        self,
        session: CurationSession,
        current: HeadwordEntry,
        edited: HeadwordEntry,
        merge: EntryMerge,
    ) -> None:
        self._session, self._word = session, session.word
        self._current, self._edited = merge.current, flatten_entry(edited)
        self._default_forms = {
            item.key: item.default_form for __, item in current.iter_collocations()
        }
        self._changes: dict[Owner, dict[str, Any]] = defaultdict(dict)
        for (owner, name), value in (merge.changes | self._accept_readings(merge.changes)).items():
            self._changes[owner][name] = value
        self._senses = SenseEditor(session.member, self._word)

    def write_changes(self) -> None:
        for owner, values in self._changes.items():
            self._complete_examples(owner, values.get("examples", []))
        # The sense editor needs a parent to be stored before its subsenses.
        for sense_id in dict.fromkeys((*self._edited[ORDER], *self._current[ORDER])):
            if values := self._changes.get(sense_id, {}):
                self._write_sense(self._senses.update_sense(sense_id, values), values)
        order = self._changes[None].pop("order", None)
        if order or any("parent" in values for values in self._changes.values()):
            self._senses.set_order(order or self._current[ORDER])
        for owner, values in self._changes.items():
            if isinstance(owner, tuple):
                self._write_collocation(Collocation(*owner), values)
        self._write_headword(self._changes[None])

    def _accept_readings(self, changes: FieldValues) -> FieldValues:
        """Return all the readings to store if `changes` accepts or corrects a drafted one."""
        is_changed = any(path.name.startswith("reading") for path in changes)
        if not (is_changed and self._current[FieldPath(None, "reading_is_drafted")]):
            return {}
        merged = self._current | changes
        return {path: value for path, value in merged.items() if path.name == "reading" and value}

    def _complete_examples(self, owner: Owner, examples: list[Example]) -> None:
        """Highlight the new `examples` of `owner`, and mark those that quote gold."""
        stored = {item.text: item for item in self._current.get(FieldPath(owner, "examples"), ())}
        lemmas = [self._word.lemma, *(owner[0].split() if isinstance(owner, tuple) else ())]
        for example in examples:
            if example.text in stored:
                example.reveals_gold = stored[example.text].reveals_gold
            else:
                example.reveals_gold |= is_gold_sentence(self._word, example.text)
                example.highlights = example.highlights or _find_lemmas(
                    example.text, lemmas, self._session.member.project.language
                )

    def _write_headword(self, values: dict[str, Any]) -> None:
        values.pop("reading_is_drafted", None)
        assignee_id = values.get("assignee_id")
        if assignee_id and not get_editors(self._word.project).filter(pk=assignee_id).exists():
            raise Refusal(_("The assignee must be a curator or an owner of this project."))
        Headword.objects.update_or_create(word=self._word, defaults=_serialise_values(values))

    def _write_sense(self, sense: Sense, values: dict[str, Any]) -> None:
        names = values.keys() & {"reading", "labels", "translations", "examples"}
        if details := _serialise_values({name: values[name] for name in names}):
            details["updated_at"] = timezone.now()
            SenseDetail.objects.update_or_create(sense=sense, defaults=details)

    def _write_collocation(self, collocation: Collocation, values: dict[str, Any]) -> None:
        path = FieldPath(tuple(collocation), "sense")  # type: ignore[arg-type]
        if "sense" in values or values.get("model_labelled") is False or path not in self._current:
            sense_id = values.get("sense", self._current.get(path, self._edited.get(path)))
            status = Entry.Status.SENSE if sense_id else Entry.Status.REJECTED
            sense = self._senses.get_sense(sense_id).pk if sense_id else None
            self._session.save_judgement(uuid4(), collocation, status, sense, as_ruling=True)
        entry = self._word.entries.get(**collocation._asdict())
        if "written_form" in values:
            is_default = values["written_form"] == self._default_forms.get(collocation)
            entry.written_form = "" if is_default else values["written_form"]
        if "examples" in values:
            entry.set_examples(values["examples"])
        entry.note = values.get("note", entry.note)
        entry.translations = _serialise_values(values).get("translations", entry.translations)
        entry.updated_at = timezone.now()
        entry.save()


def _serialise_values(values: dict[str, Any]) -> dict[str, Any]:
    converters: dict[str, Any] = {"examples": Example.to_json, "translations": asdict}
    return {
        name: list(map(converters[name], value)) if name in converters else value
        for name, value in values.items()
    }


def _find_lemmas(text: str, lemmas: list[str], language: str) -> list[Span]:
    """Return the span of the first occurrence of each of `lemmas` in `text`, in any inflection."""
    analyser = get_analyser(language)
    tokens, spans = analyser.tokenise_sentence(text), []
    for lemma in lemmas:
        if (normalised := analyser.normalise_lemma(lemma)) in tokens.lemmas:
            index = tokens.lemmas.index(normalised)
            spans.append((tokens.starts[index], tokens.ends[index]))
        elif lemma in text:
            spans.append((text.index(lemma), text.index(lemma) + len(lemma)))
    return merge_spans(spans, len(text))
