"""Preview the records, counts and errors of an import without saving anything."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.formats import FORMATS
from annotation.formats.changes import describe_changes
from annotation.formats.records import (
    CoarseSense,
    CollocationRow,
    HeadwordRecord,
    InventoryEntry,
    PairCounts,
    Record,
)
from annotation.models import Project
from annotation.services.importing.context import ImportContext, ImportRequest, format_count
from annotation.services.importing.reading import describe_skipped_file, iter_records
from annotation.text.model import Word
from annotation.text.passage import Passage
from annotation.text.synsets import SynsetDescription
from annotation.text.user_dictionary import DictionaryWord

_MAX_ROWS, _MAX_FILES, _CONTEXT_LENGTH, _EXCERPT_LENGTH = 10, 5, 60, 600
_FORMAT_TITLES = {known.name: known.title for known in FORMATS}


@dataclass
class ImportPreview:
    """The content of the preview page. It is stored as JSON under these field names."""

    files: list[dict[str, str]] = field(default_factory=list)
    """The name, format and encoding of the first `_MAX_FILES` files."""
    file_count: int = 0
    headings: dict[str, str] = field(default_factory=dict)
    """For tables: each heading, mapped to the column that it is read as."""
    rows: list[dict[str, str]] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """How the stored text will differ from the files."""
    skipped_files: list[str] = field(default_factory=list)
    """For each file that will be skipped, its name and the cause."""
    problems: list[str] = field(default_factory=list)


def preview_import(
    project: Project, request: ImportRequest, progress: Progress = ignore_progress
) -> ImportPreview:
    """Read the files of `request` and return a preview. A `Refusal` is reported in `problems`."""
    context, preview = ImportContext(project, request), ImportPreview()
    try:
        records = (record for _, record in iter_records(context, progress))
        first_records = list(islice(records, _MAX_ROWS))
        preview.counts = _format_record_counts(chain(first_records, records), request.kind)
        preview.rows = [
            row for record in first_records for row in _build_preview_rows(record, request.kind)
        ][:_MAX_ROWS]
    except Refusal as refusal:
        preview.problems = str(refusal).split("\n")
    for source, file in zip(context.sources, context.report.files, strict=True):
        preview.headings |= source.headings
        title, encoding = _FORMAT_TITLES.get(file["format"], ""), source.encoding.replace("_", "-")
        preview.files.append({"name": source.name, "format": title, "encoding": encoding})
    preview.file_count, preview.files = len(preview.files), preview.files[:_MAX_FILES]
    report = context.report
    if not preview.problems:
        preview.changes = describe_changes(report.changes)
        preview.skipped_files = [file["cause"] for file in report.skipped_files]
    listed_notes = {*preview.changes, *map(describe_skipped_file, preview.skipped_files)}
    preview.notes = [note for note in report.notes if note not in listed_notes][:_MAX_ROWS]
    return preview


def _build_preview_rows(record: Record, kind: str) -> list[dict[str, str]]:
    match record:
        case Passage(text=text) if kind == "instances":
            return [
                {
                    "id": target.id,
                    "word": str(target.word),
                    "left": text[max(0, target.start - _CONTEXT_LENGTH) : target.start],
                    "target": text[target.start : target.end],
                    "right": text[target.end : target.end + _CONTEXT_LENGTH],
                    "sense": " | ".join(target.senses) or target.special,
                    "annotator": target.annotator,
                }
                for target in record.targets[:_MAX_ROWS]
            ]
        case Passage():
            excerpt = record.text[:_EXCERPT_LENGTH].rstrip()
            excerpt += "…" * (len(record.text.rstrip()) > _EXCERPT_LENGTH)
            fields = " · ".join(f"{name}: {value}" for name, value in record.fields.items())
            return [{"id": record.id, "title": record.title, "text": excerpt, "fields": fields}]
        case InventoryEntry(word=word, sense=sense):
            synonyms = " · ".join((sense.synonyms or sense.related)[:8])
            entry = {"word": str(word), "sense": sense.id, "gloss": sense.gloss}
            return [entry | {"synonyms": synonyms, "examples": " · ".join(sense.examples[:1])}]
        case CoarseSense():
            return [{"sense": record.sense_id, "parent": record.coarse_id}]
        case SynsetDescription():
            return [{"sense": record.id, "gloss": record.gloss}]
        case CollocationRow():
            sense_or_status = record.sense or record.status
            pair = {"word": str(record.word), "collocate": record.collocate}
            return [pair | {"side": record.side, "sense": sense_or_status}]
        case HeadwordRecord():
            return [
                {"word": str(record.entry.word), "sense": sense.id, "gloss": sense.definition}
                for sense in record.entry.list_senses()[:_MAX_ROWS]
            ]
        case PairCounts():
            pairs = islice(
                zip(record.firsts, record.seconds, record.counts, strict=True), _MAX_ROWS
            )
            return [
                {"word": first_lemma, "collocate": second_lemma, "count": f"{count:,}"}
                for first_lemma, second_lemma, count in pairs
            ]
    return [{"word": str(record)}]


def _format_record_counts(records: Iterable[Record], kind: str) -> list[str]:
    counts: Counter[str] = Counter()
    words, annotators = set(), set()
    for record in records:
        if isinstance(record, Passage) and kind == "instances":
            counts["row"] += len(record.targets)
            for target in record.targets:
                words.add(target.word)
                if target.senses or target.special:
                    counts["label" if target.annotator else "gold label"] += 1
                    annotators.add(target.annotator)
        elif isinstance(record, Passage):
            counts.update(document=1, character=len(record.text))
        elif isinstance(record, SynsetDescription | CoarseSense):
            counts["row"] += 1
        elif isinstance(record, PairCounts):
            counts["pair"] += len(record.counts)
        elif isinstance(record, Word | DictionaryWord):
            words.add(Word(record.lemma, record.pos))
        elif isinstance(record, HeadwordRecord):
            words.add(record.entry.word)
            for sense in record.entry.list_senses():
                counts.update(sense=1, collocation=len(sense.collocations))
        else:
            words.add(record.word)
            counts["sense" if isinstance(record, InventoryEntry) else "collocation"] += 1
    counts.update(word=len(words), annotator=len(annotators - {""}))
    return [format_count(noun, count) for noun, count in counts.items() if count]
