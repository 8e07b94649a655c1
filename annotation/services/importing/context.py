"""The request, report and state that the stages of one import share."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from django.db import transaction

from annotation.core import count_messages
from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.db.bulk import AdaptiveBatchWriter
from annotation.db.journal import ChangeJournal
from annotation.formats.changes import ChangeCounts
from annotation.formats.source import Source
from annotation.models import Import, Project, Shard
from annotation.services.importing.metadata_limits import MetadataLimiter

# The summary lists the counts in this order.
_COUNT_FORMATTERS: dict[str, Callable[[int], str]] = {
    "article": lambda n: ngettext("{n:,} article", "{n:,} articles", n),
    "background document": lambda n: ngettext(
        "{n:,} background document", "{n:,} background documents", n
    ),
    "token": lambda n: ngettext("{n:,} token", "{n:,} tokens", n),
    "pair": lambda n: ngettext("{n:,} pair", "{n:,} pairs", n),
    "word": count_messages.format_word_count,
    "sense": count_messages.format_sense_count,
    "sense mapping": lambda n: ngettext("{n:,} sense mapping", "{n:,} sense mappings", n),
    "guide word": lambda n: ngettext("{n:,} guide word", "{n:,} guide words", n),
    "collocation": lambda n: ngettext("{n:,} collocation", "{n:,} collocations", n),
    "instance": count_messages.format_instance_count,
    "gold label": count_messages.format_gold_label_count,
    "label": count_messages.format_label_count,
    "document": count_messages.format_document_count,
    "character": lambda n: ngettext("{n:,} character", "{n:,} characters", n),
    "row": lambda n: ngettext("{n:,} row", "{n:,} rows", n),
    "annotator": lambda n: ngettext("{n:,} annotator", "{n:,} annotators", n),
}


def format_count(noun: str, count: int) -> str:
    """Return a translatable message such as "3 articles" for `count` and a singular `noun`."""
    return _COUNT_FORMATTERS[noun](count)


@dataclass(frozen=True)
class ImportRequest:
    """The files and options of one import."""

    kind: str
    paths: Sequence[Path]
    keys: Sequence[Path] = ()
    split: str = ""
    format: str = ""
    encoding: str = ""
    dry_run: bool = False
    model_labelled: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps a standard column name to the file's heading, or to "" to ignore that column."""
    annotator: str = ""
    """If set, the key's senses, or else the file's gold, become this annotator's labels."""
    guide: bool = False
    """Whether an inventory's words are also added to the user dictionary for segmentation."""
    keep_line_breaks: bool = False
    """Whether the hard-wrapped lines of plain text and documents are left unjoined."""


@dataclass
class ImportReport:
    """What an import read and added, with notes for the user."""

    files: list[dict[str, str]] = field(default_factory=list)
    added: Counter[str] = field(default_factory=Counter)
    """Counts of added items, keyed by a singular noun of `_COUNT_FORMATTERS`."""
    notes: list[str] = field(default_factory=list)
    unmatched_keys: list[dict[str, object]] = field(default_factory=list)
    skipped_files: list[dict[str, str]] = field(default_factory=list)
    """The name of each file that could not be read, and the refusal as its cause."""
    changes: ChangeCounts = field(default_factory=ChangeCounts)

    @property
    def summary(self) -> str:
        parts = [
            format_count(noun, self.added[noun]) for noun in _COUNT_FORMATTERS if self.added[noun]
        ]
        summary = _("Added {amounts}.", amounts=parts) if parts else _("Nothing new was added.")
        return join_sentences(summary, self.describe_skipped_count())

    def describe_skipped_count(self) -> str:
        if not self.skipped_files:
            return ""
        return ngettext(
            "{n:,} file could not be read, and was skipped.",
            "{n:,} files could not be read, and were skipped.",
            len(self.skipped_files),
        )

    def to_json(self) -> dict[str, object]:
        return {
            "files": self.files,
            "added": {f"{noun.replace(' ', '_')}s": count for noun, count in self.added.items()},
            "notes": self.notes,
            "unmatched_keys": self.unmatched_keys,
            "skipped_files": self.skipped_files,
            "changes": {change.value: count for change, count in self.changes.items()},
        }


@dataclass
class ImportContext:
    """The mutable state of one import, passed to each of its stages."""

    project: Project
    """Unsaved if this import is going to create it."""
    request: ImportRequest
    report: ImportReport = field(default_factory=ImportReport)
    sources: list[Source] = field(default_factory=list)
    total_bytes: int = 0
    """The size of all the source files. A document counts as its text once it has been read."""
    shards: list[Shard] = field(default_factory=list)
    """Unsaved shards. Their files are written first, and their rows last."""
    source_import: Import = field(init=False)
    journal: ChangeJournal = field(init=False)
    """The journal of the current step."""

    @cached_property
    def metadata_limiter(self) -> MetadataLimiter:
        return MetadataLimiter(self.report.notes)

    def make_step_writer[T](self, write: Callable[[list[T]], object]) -> AdaptiveBatchWriter[T]:
        """Wrap `write` so that it runs in short, journalled transactions (steps).

        Every database write of an import goes through this, so that it can be rolled back. Only
        the transaction that finishes the import has to wait for the disk.
        """
        return AdaptiveBatchWriter(partial(self._run_step, write), is_durable=False)

    def _run_step[T](self, write: Callable[[list[T]], object], items: list[T]) -> None:
        self.journal = ChangeJournal()
        write(items)
        if entries := self.journal.serialize():
            self.source_import.steps.create(journal=entries)
        # In a dry run, later steps reference rolled-back rows. That is safe, because foreign keys
        # are checked only on commit.
        transaction.set_rollback(self.request.dry_run)

    def report_existing_documents(self, document_count: int) -> None:
        if document_count:
            note = _(
                "The project already had {amount}.",
                amount=count_messages.format_document_count(document_count),
            )
            self.report.notes.append(note)
