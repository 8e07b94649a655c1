"""Import a project's user dictionary: the words that control its segmentation."""

from collections.abc import Callable, Iterable, Sequence

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.formats.records import Record
from annotation.models.imports import UserDictionaryWord
from annotation.services.corpus.analysers import get_analyser_config
from annotation.services.importing.context import ImportContext
from annotation.text.model import Word, strip_particle
from annotation.text.user_dictionary import DictionaryWord


def prepare_user_dictionary(
    context: ImportContext, words: Iterable[Record]
) -> Callable[[Progress], None]:
    """Return a function that adds the new or changed entries among `words` to the dictionary."""
    new_rows = _list_new_entries(words, get_analyser_config(context.project).words)

    def insert_words(rows: list[DictionaryWord]) -> None:
        columns = " ".join(DictionaryWord._fields)
        context.journal.insert_rows(UserDictionaryWord, columns, rows, project=context.project)

    def store_words(progress: Progress) -> None:
        context.make_step_writer(insert_words)(new_rows)
        context.report.added["guide word"] += len(new_rows)
        if new_rows and context.project.shards.exists():
            context.report.notes.append(
                _(
                    "These words guide the segmentation of text that is imported from now on. "
                    "To apply them to the text that is already here, analyse it again: on the "
                    "Analyser page, or with set_analyser."
                )
            )

    return store_words


def _list_new_entries(
    words: Iterable[Record], stored_entries: Sequence[DictionaryWord]
) -> list[DictionaryWord]:
    """Return the entries of `words` in order, without the lemmas that they would not change."""
    entries: dict[DictionaryWord, None] = {}
    pos_by_lemma: dict[str, str] = {}
    for word in words:
        assert isinstance(word, Word | DictionaryWord)
        entry = DictionaryWord(*word)._replace(lemma=strip_particle(word.lemma))
        # A lemma with several parts of speech is stored with none, so the analyser tags its tokens.
        is_consistent = pos_by_lemma.get(entry.lemma, entry.pos) == entry.pos
        pos_by_lemma[entry.lemma] = entry.pos if is_consistent else ""
        entries.pop(entry := entry._replace(pos=""), None)
        entries[entry] = None
    stored = {entry.lemma: (entry.frequency, entry.tag) for entry in stored_entries}
    latest = {entry.lemma: (entry.frequency, entry.tag) for entry in entries}
    return [
        entry._replace(pos=pos_by_lemma[entry.lemma])
        for entry in entries
        if entry.lemma not in stored or latest[entry.lemma] not in (stored[entry.lemma], (None, ""))
    ]
