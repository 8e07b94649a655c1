"""Import a sense inventory. Existing senses keep their ids, and therefore their labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from annotation.core import count_messages
from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, iter_with_progress
from annotation.db.bulk import iter_chunks
from annotation.formats.records import CoarseSense, InventoryEntry, Record
from annotation.formats.source import Source
from annotation.models import Sense, Word
from annotation.services.importing.borrowed_glosses import borrow_descriptions
from annotation.services.importing.context import ImportContext
from annotation.services.importing.lexicon import (
    SENSE_LIST_FIELDS,
    ImportLexicon,
    LexiconWord,
    check_name_length,
    format_rounding_hint,
)
from annotation.services.importing.subsenses import (
    check_parent_chain,
    store_parents,
    store_sense_map,
)
from annotation.services.importing.user_dictionary import prepare_user_dictionary
from annotation.text import model as text
from annotation.text.synsets import SynsetDescription

_DECIMAL_PATTERN = re.compile(r"\d+\.\d+")

SensesById = dict[str, text.Sense]
SensesByWord = dict[text.Word, SensesById]


def prepare_inventory(
    context: ImportContext, records: Iterable[tuple[Source, Record]]
) -> Callable[[Progress], None]:
    """Validate the inventory `records` and return a function that stores them."""
    descriptions: list[SynsetDescription] = []
    coarse_ids: dict[str, str] = {}

    def iter_entries() -> Iterator[tuple[Source, Record]]:
        for source, record in records:
            if isinstance(record, SynsetDescription):
                descriptions.append(record)
            elif isinstance(record, CoarseSense):
                coarse_ids[record.sense_id] = record.coarse_id
            else:
                yield source, record

    entries = group_senses_by_word(iter_entries())
    if descriptions:
        context.report.notes.append(borrow_descriptions(context.project, entries, descriptions))
    entries_by_lemma: dict[str, SensesByWord] = defaultdict(dict)
    for word, senses in entries.items():
        entries_by_lemma[text.fold_lemma(word.lemma)][word] = senses
    store_user_dictionary = (
        prepare_user_dictionary(context, entries) if context.request.guide else None
    )

    def store_inventory(progress: Progress) -> None:
        updated_counts = []

        def store_chunk(chunk: list[SensesByWord]) -> None:
            updated_counts.append(store_lemmas(context, chunk))

        lemmas = iter_with_progress(entries_by_lemma.values(), progress, _("Saving"))
        context.make_step_writer(store_chunk)(lemmas)
        if coarse_ids:
            store_sense_map(context, coarse_ids)
        if sum(updated_counts):
            senses = count_messages.format_sense_count(sum(updated_counts))
            context.report.notes.append(_("Updated {senses} that the project had.", senses=senses))
        if store_user_dictionary:
            store_user_dictionary(progress)

    return store_inventory


def store_lemmas(context: ImportContext, lemmas: list[SensesByWord]) -> int:
    """Store `lemmas`, and return the number of existing senses that changed.

    Each item of `lemmas` must hold all the words of one lemma.
    """
    lexicon = ImportLexicon(context)
    lexicon.load_lemmas(word.lemma for entries in lemmas for word in entries)
    sense_updates: dict[int, text.Sense] = {}
    newly_listed_words: list[tuple[LexiconWord, SensesById]] = []
    nested_words: list[tuple[LexiconWord, SensesById]] = []
    for entries in lemmas:
        has_single_pos = len({word.pos for word in entries}) == 1
        for word, file_senses in entries.items():
            for lexicon_word in _resolve_words(context, word, lexicon, has_single_pos):
                senses = _adopt_stored_ids(lexicon_word, file_senses)
                if lexicon_word.pk > 0 and lexicon_word.senses and not lexicon_word.listed:
                    newly_listed_words.append((lexicon_word, senses))
                if any(sense.parent for sense in senses.values()):
                    nested_words.append((lexicon_word, senses))
                for sense in senses.values():
                    if sense.id not in lexicon_word.senses:
                        lexicon.add_sense(lexicon_word, sense)
                    elif lexicon_word.senses[sense.id] > 0:
                        sense_updates[lexicon_word.senses[sense.id]] = sense
    lexicon.save()
    updated_count = _update_senses(context, sense_updates)
    store_parents(context, lexicon, nested_words)
    for lexicon_word, senses in newly_listed_words:
        sense_ids = {
            source_id: lexicon.saved_sense_ids.get(pk, pk)
            for source_id, pk in lexicon_word.senses.items()
        }
        context.journal.snapshot_rows(Sense, sense_ids.values())
        _reorder_senses(sense_ids, senses)
    return updated_count


def group_senses_by_word(records: Iterable[tuple[Source, Record]]) -> SensesByWord:
    """Validate the inventory `records`, and merge those of one sense."""
    entries: SensesByWord = defaultdict(dict)
    subsense_entries: list[tuple[Source, InventoryEntry]] = []
    for source, entry in records:
        assert isinstance(entry, InventoryEntry)
        with source.locate_errors(entry.line):
            check_name_length(entry.word.lemma)
            check_name_length(entry.sense.id)
        if entry.sense.parent:
            subsense_entries.append((source, entry))
        senses = entries[entry.word]
        earlier_sense = senses.get(entry.sense.id)
        if (
            earlier_sense
            and earlier_sense.gloss != entry.sense.gloss
            and _DECIMAL_PATTERN.fullmatch(earlier_sense.id)
        ):
            cause = _(
                '"{word}" has two senses "{name}".', word=entry.word.lemma, name=earlier_sense.id
            )
            raise source.make_error(
                entry.line, join_sentences(cause, format_rounding_hint(earlier_sense.id))
            )
        senses[entry.sense.id] = (
            _merge_sense_rows(earlier_sense, entry.sense) if earlier_sense else entry.sense
        )
    for source, entry in subsense_entries:
        with source.locate_errors(entry.line):
            check_parent_chain(entry, entries[entry.word])
    return entries


def _merge_sense_rows(first: text.Sense, second: text.Sense) -> text.Sense:
    """Merge two rows that have the same sense id into one sense."""
    list_fields = {
        field_name: tuple(dict.fromkeys(getattr(first, field_name) + getattr(second, field_name)))
        for field_name in SENSE_LIST_FIELDS
    }
    gloss = "; ".join(dict.fromkeys(filter(None, (first.gloss, second.gloss))))
    parent = first.parent or second.parent
    return replace(first, gloss=gloss, parent=parent, **list_fields)  # type: ignore[arg-type]


def _resolve_words(
    context: ImportContext, word: text.Word, lexicon: ImportLexicon, has_single_pos: bool
) -> list[LexiconWord]:
    """Return the project's words that the entry for `word` describes, adding one if none does.

    An earlier import of instances may have created the word, with or without a part of speech.
    """
    candidates = lexicon.get_words_by_lemma(word.lemma)
    if exact_matches := [candidate for candidate in candidates if candidate.pos == word.pos]:
        return exact_matches
    unlisted_words = [
        candidate for candidate in candidates if candidate.pk > 0 and not candidate.listed
    ]
    if not word.pos and candidates and all(candidate.pk > 0 for candidate in candidates):
        return candidates if has_single_pos else [lexicon.add_word(word)]
    if has_single_pos and (
        words_without_pos := [candidate for candidate in unlisted_words if not candidate.pos]
    ):
        words_without_pos[0].pos = word.pos
        context.journal.snapshot_rows(Word, [words_without_pos[0].pk])
        Word.objects.filter(pk=words_without_pos[0].pk).update(pos=word.pos)
        return words_without_pos
    return [lexicon.add_word(word)]


def _adopt_stored_ids(word: LexiconWord, senses: SensesById) -> SensesById:
    """Return `senses` under the ids that `word` already has for them, so that it keeps its senses.

    If `word` has several senses for one of `senses`, they stay apart and take only its classes.
    """
    if word.pk < 0:
        return senses
    adopted: SensesById = {}
    new_ids = {}
    for sense in senses.values():
        names = (sense.id, *(alias for alias in sense.aliases if alias not in senses))
        stored_ids = [name for name in names if name in word.senses]
        if not stored_ids and (aliased_id := word.aliases.get(sense.id)):
            stored_ids = [aliased_id] * (aliased_id not in senses and aliased_id not in adopted)
        new_id = new_ids[sense.id] = stored_ids[0] if stored_ids else sense.id
        if len(stored_ids) > 1 and word.listed:
            adopted |= {name: text.Sense(name, classes=sense.classes) for name in stored_ids}
        else:
            aliases = tuple(name for name in (sense.id, *sense.aliases) if name != new_id)
            adopted[new_id] = replace(sense, id=new_id, aliases=aliases)
    return {
        name: replace(sense, parent=new_ids[sense.parent]) if sense.parent else sense
        for name, sense in adopted.items()
    }


def _update_senses(context: ImportContext, sense_updates: dict[int, text.Sense]) -> int:
    """Apply `sense_updates` to the stored senses, and return how many changed.

    An empty cell keeps the stored value.
    """
    updated_count = 0
    context.journal.snapshot_rows(Sense, sense_updates)
    for ids in iter_chunks(sense_updates):
        for stored_sense in Sense.objects.filter(pk__in=ids):
            imported_sense = sense_updates[stored_sense.pk]
            values = {name: list(getattr(imported_sense, name)) for name in SENSE_LIST_FIELDS}
            if changes := {
                name: value
                for name, value in (
                    values | {"gloss": imported_sense.gloss, "listed": True}
                ).items()
                if value and value != getattr(stored_sense, name)
            }:
                Sense.objects.filter(pk=stored_sense.pk).update(**changes)
                updated_count += 1
    return updated_count


def _reorder_senses(sense_ids: dict[str, int], listed_senses: SensesById) -> None:
    """Number `listed_senses` first, in inventory order, then the senses known only from labels.

    This applies to a word's first inventory, and replaces the order in which labels introduced its
    senses.
    """
    stored_order = list(sense_ids)
    for number, source_id in enumerate(dict.fromkeys((*listed_senses, *stored_order)), 1):
        if stored_order[number - 1] != source_id:
            Sense.objects.filter(pk=sense_ids[source_id]).update(number=number)
