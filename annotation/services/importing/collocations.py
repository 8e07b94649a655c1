"""Import a table of collocations, or a dictionary of headword entries."""

from collections.abc import Callable, Iterable

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, iter_with_progress
from annotation.errors import Refusal
from annotation.formats.records import CollocationRow, HeadwordRecord, Record
from annotation.formats.source import Source
from annotation.models import Entry, Project
from annotation.services.collocations.judgements import normalise_collocation, normalise_whitespace
from annotation.services.corpus.loading import load_corpus
from annotation.services.importing.collocation_writer import CollocationWriter, ImportedEntry
from annotation.services.importing.context import ImportContext
from annotation.services.importing.headwords import prepare_headwords
from annotation.services.importing.lexicon import (
    ImportLexicon,
    check_name_length,
    format_ambiguous_lemma_error,
)
from annotation.stats.entries import ADJACENT, HEADWORD, PHRASE, Collocation
from annotation.text.model import Word


def prepare_collocations(
    context: ImportContext, records: Iterable[tuple[Source, Record]]
) -> Callable[[Progress], None]:
    """Validate the collocation `records` and return a function that stores them."""
    records = list(records)
    rows = [(source, item) for source, item in records if isinstance(item, CollocationRow)]
    headwords = [(source, item) for source, item in records if isinstance(item, HeadwordRecord)]
    if headwords and rows:
        raise Refusal(_("Import a dictionary and a table of collocations one after the other."))
    if headwords:
        return prepare_headwords(context, headwords)
    lexicon = ImportLexicon(context)
    entries = _build_entries(context, lexicon, rows)
    writer = CollocationWriter(
        context, {item.entry.word_id for item in entries.values() if item.entry.written_form}
    )

    def upsert_entries(chunk: list[ImportedEntry]) -> None:
        for entry, __ in chunk:
            entry.word_id = lexicon.saved_word_ids.get(entry.word_id, entry.word_id)
            entry.sense_id = lexicon.saved_sense_ids.get(entry.sense_id or 0, entry.sense_id)
        writer.upsert_entries(chunk)

    def store_collocations(progress: Progress) -> None:
        lexicon.save_in_steps()
        context.make_step_writer(upsert_entries)(
            iter_with_progress(entries.values(), progress, _("Saving"))
        )
        writer.report_changes()

    return store_collocations


def _build_entries(
    context: ImportContext, lexicon: ImportLexicon, rows: list[tuple[Source, CollocationRow]]
) -> dict[tuple[int, Collocation], ImportedEntry]:
    """Validate `rows` and return unsaved entries, keyed by word id and collocation."""
    from annotation.stats.collocation_parser import normalise_pair

    lexicon.load_lemmas(row.word.lemma for _, row in rows)
    words = []
    for source, row in rows:
        senses = [row.sense] if row.sense else []
        with source.locate_errors(row.line):
            check_name_length(row.collocate)
            word = lexicon.resolve_word(row.word, senses, gloss=row.gloss)
        if word is None:
            raise source.make_error(row.line, format_ambiguous_lemma_error(row.word.lemma))
        if error := word.find_sense_error(senses):
            raise source.make_error(row.line, error)
        words.append(word)
    # An unsaved project has no primary key and no shards.
    project = context.project
    corpus = load_corpus(project if project.pk else Project(pk=0, language=project.language))
    entries: dict[tuple[int, Collocation], ImportedEntry] = {}
    for (source, row), word in zip(rows, words, strict=True):
        pattern = row.pattern or (PHRASE if HEADWORD in row.collocate else ADJACENT)
        raw_collocation = Collocation(row.collocate, row.side, pattern)
        with source.locate_errors(row.line):
            collocation = normalise_collocation(raw_collocation, corpus.language)
            # A table with a pattern column is an export, so its collocates are already lemmas.
            if not row.pattern and pattern == ADJACENT:
                normalised_collocation = normalise_pair(
                    corpus, Word(word.lemma, word.pos), raw_collocation
                )
                collocation = normalise_collocation(normalised_collocation, corpus.language)
        entry = Entry(
            word_id=word.pk,
            **collocation._asdict(),
            status=row.status if row.status in Entry.Status.values else "",
            sense_id=word.resolve_sense_ids([row.sense])[0] if row.sense else None,
            model_labelled=row.model_labelled or context.request.model_labelled,
            note=row.note,
            examples=[normalise_whitespace(example) for example in row.examples],
            seen=list(row.seen),
            written_form=normalise_whitespace(row.written_form),
        )
        first_entry = entries.setdefault(
            (word.pk, collocation), ImportedEntry(entry, row.checksum)
        )[0]
        if (first_entry.status, first_entry.sense_id) != (entry.status, entry.sense_id):
            cause = _(
                'an earlier row gives "{collocate}" ({side}) another sense.',
                collocate=row.collocate,
                side=row.side,
            )
            raise source.make_error(row.line, cause)
        first_entry.note = first_entry.note or entry.note
        first_entry.examples = list(dict.fromkeys(first_entry.examples + entry.examples))
        first_entry.seen = sorted({*first_entry.seen, *entry.seen})
    return entries
