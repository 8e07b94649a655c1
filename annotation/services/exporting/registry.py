"""List the formats of each kind of export, and dispatch an export to its writer."""

import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import make_message as _
from annotation.db.transactions import open_read_snapshot
from annotation.errors import Refusal
from annotation.formats import all_words, conllu_writer, keys, lexical_sample, lmf
from annotation.formats.exported import TaggedDocument
from annotation.formats.webanno import writer as webanno_writer
from annotation.formats.writers import TABLE_FORMATS, Rows, write_table
from annotation.models import Member, Project
from annotation.services.archive.writing import write_archive
from annotation.services.collocations import export as dictionary_export
from annotation.services.counters import list_splits
from annotation.services.exporting import articles
from annotation.services.exporting.dictionary import WRITERS, write_dictionary
from annotation.services.exporting.queries import ExportReader
from annotation.services.inventory import export as inventory_export
from annotation.text.dictionary_cleaning import parse_status

FORMATS = {
    "instances": (*TABLE_FORMATS, "senseval", "all-words", "conllu", "webanno"),
    "labels": (*TABLE_FORMATS, "webanno"),
    "inventory": (*TABLE_FORMATS, "wn-lmf"),
    "collocations": (*TABLE_FORMATS, "html", "tei"),
    "dictionary": tuple(WRITERS),
    "articles": (*TABLE_FORMATS, "conllu", "webanno"),
    "project": ("archive",),
}
FORMATS_WITH_KEY = ("senseval", "all-words")
_SUFFIXES = {
    "wn-lmf": "xml",
    "tei": "xml",
    "tei-lex0": "xml",
    "dmlex": "json",
    "archive": "zip",
    "webanno": "zip",
} | dict.fromkeys(FORMATS_WITH_KEY, "zip")
_INSTANCE_COLUMNS = ("id", "lemma", "pos", "text", "start", "end", "target", "sense", "special")


@dataclass(frozen=True)
class Export:
    """A validated request to export the data `what` of `project` in `format`."""

    project: Project
    what: str
    format: str
    member: Member | None = None
    """The requesting member, or None for the operator."""
    split: str = ""
    status: str = ""
    """If set, the dictionary has only the entries with this status."""

    def __post_init__(self) -> None:
        if self.what not in FORMATS:
            raise Refusal(_("An export is of one of: {names}.", names=list(FORMATS)))
        if self.format not in FORMATS[self.what]:
            raise Refusal(
                _(
                    "Choose a format for {what} from: {names}.",
                    what=self.what,
                    names=FORMATS[self.what],
                )
            )
        if self.member and self.what not in list_allowed_exports(self.member):
            raise Refusal(_("Your role in this project does not let you export all of it."))
        if self.split and self.split not in list_splits(self.project):
            raise Refusal(_('No instance is in the split "{split}".', split=self.split))
        if parse_status(self.status) and self.what != "dictionary":
            raise Refusal(_("Only the dictionary can be exported by status."))

    @property
    def file_name(self) -> str:
        parts = filter(None, (self.project.name, self.what, self.split, self.status))
        stem = "".join(character if character.isalnum() else "-" for character in "-".join(parts))
        return f"{stem}.{_SUFFIXES.get(self.format, self.format)}"

    def write(self, file: IO[bytes], key: IO[bytes] | None = None, is_zip: bool = True) -> None:
        """Write the export to `file`.

        For a format with an answer key, the key is written to `key` if that is given. Otherwise
        `file` is a zip of the XML and the key. WebAnno TSV is one file unless `is_zip`.
        """
        if self.format == "archive":
            write_archive(self.project, file)
            return
        if self.what == "dictionary" or self.format == "html":
            status = parse_status(self.status)
            write_dictionary(self.project, self.member, self.format, status, file)
            return
        if self.what == "collocations" and self.format in TABLE_FORMATS:
            self._write_collocation_table(file)
            return
        reader = ExportReader(self.project, self.member, self.split)
        with open_read_snapshot(), disable_gc():
            if self.format in TABLE_FORMATS:
                write_table(self.format, *_build_table(self.what, reader), file)
            elif self.format in FORMATS_WITH_KEY:
                self._write_with_key(reader, file, key)
            elif self.format == "conllu":
                conllu_writer.write_documents(self._iter_documents(reader), file)
            elif self.format == "webanno":
                self._write_webanno(reader, file, is_zip)
            elif self.format == "wn-lmf":
                entries = inventory_export.iter_entries(self.project)
                lmf.write_entries(self.project.name, self.project.language, entries, file)
            else:
                dictionary_export.write_tei(self.project, file, self.member)

    def _iter_documents(self, reader: ExportReader) -> Iterator[TaggedDocument]:
        if self.what == "articles":
            return articles.iter_documents(self.project, self.member)
        return reader.iter_documents(per_label=self.what == "labels")

    def _write_webanno(self, reader: ExportReader, file: IO[bytes], is_zip: bool) -> None:
        if self.what == "labels" and not is_zip:
            raise Refusal(_("WebAnno TSV has one file for each annotator. Name a .zip file."))
        write = webanno_writer.write_archive if is_zip else webanno_writer.write_file
        write(self._iter_documents(reader), file)

    def _write_collocation_table(self, file: IO[bytes]) -> None:
        rows = dictionary_export.iter_table_rows(self.project, self.member)
        widths = dictionary_export.COLUMN_WIDTHS
        with open_read_snapshot(), disable_gc():
            write_table(self.format, list(widths), rows, file, list(widths.values()))

    def _write_with_key(self, reader: ExportReader, file: IO[bytes], key: IO[bytes] | None) -> None:
        is_lexical_sample = self.format == "senseval"
        write = lexical_sample.write_documents if is_lexical_sample else all_words.write_documents
        documents = reader.iter_documents(with_tokens=not is_lexical_sample)
        if key:
            keys.write_key(write(self.project.language, documents, file), key, is_lexical_sample)
            return
        stem = self.file_name.removesuffix(".zip")
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
            TemporaryFile() as key_buffer,
        ):
            with archive.open(f"{stem}.xml", "w", force_zip64=True) as xml:
                keys.write_key(
                    write(self.project.language, documents, xml), key_buffer, is_lexical_sample
                )
            if key_buffer.tell():
                key_buffer.seek(0)
                with archive.open(f"{stem}.key", "w", force_zip64=True) as zipped_key:
                    shutil.copyfileobj(key_buffer, zipped_key)


def list_allowed_exports(member: Member) -> list[str]:
    """Return the kinds of export that `member` may request.

    The project archive requires the curator role, because it holds all members' labels and history.
    """
    return [what for what in FORMATS if what != "project" or member.can_curate]


def _build_table(what: str, reader: ExportReader) -> tuple[tuple[str, ...], Rows]:
    if what == "articles":
        return articles.build_table(reader.project, reader.member)
    if what == "inventory":
        return inventory_export.COLUMNS, inventory_export.iter_table_rows(reader.project)
    trailing_columns = ("annotator", "unsure") if what == "labels" else ("provenance",)
    return (*_INSTANCE_COLUMNS, "document", "split", *trailing_columns), reader.iter_table_rows(
        what == "labels"
    )
