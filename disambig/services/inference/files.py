"""Tag whole files, and write the results as rows of the instances table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import IO

from annotation import formats
from annotation.core.i18n import join_lines, prefix_message
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, scale_progress
from annotation.errors import Refusal
from annotation.formats.buffering import read_completely
from annotation.formats.changes import ChangeCounts, describe_changes
from annotation.formats.script_check import check_script
from annotation.formats.source import Source
from annotation.formats.unpacking import find_page_resources, is_auxiliary_file
from annotation.formats.writers import write_table
from annotation.models import Project
from annotation.services.importing.reading import MAX_LISTED_CAUSES, describe_skipped_file
from annotation.text.passage import Passage
from disambig.methods.contract import Method
from disambig.services.inference.tagger import TaggedInstance, tag_passages
from disambig.services.method_context import attach_method_context

COLUMNS = (
    "id", "lemma", "pos", "document", "text", "start", "end", "sense", "confidence", "provenance",
    "gloss", "fallback",
)  # fmt: skip


def tag_files(
    project: Project,
    sources: Sequence[Source],
    format_name: str,
    method: Method,
    table_format: str,
    file: IO[bytes],
    progress: Progress,
    notes: list[str],
) -> Counter[str]:
    """Tag `sources` with `method`, streaming a table in `table_format` to `file`.

    Returns the counts "instances", "answered" and "fallbacks". Answers include fallbacks.
    Notes on the input files are appended to `notes`.
    """
    attach_method_context(method, project, progress)
    counts = Counter(instances=0, answered=0, fallbacks=0)
    passages = iter_passages(sources, format_name, progress, notes)
    tagged_instances = tag_passages(project, passages, method)
    write_table(
        table_format,
        COLUMNS,
        iter_table_rows(_count_while_iterating(tagged_instances, counts)),
        file,
    )
    return counts


def list_output_notes(method: Method, counts: Counter[str]) -> list[str]:
    """Return the notes of `method`, after a warning if `counts` from `tag_files` has fallbacks."""
    if not counts["fallbacks"]:
        return method.notes
    warning = ngettext(
        '{n:,} answer is a fallback, with no evidence from its context. See the column "fallback".',
        "{n:,} answers are fallbacks, with no evidence from their context. See the column "
        '"fallback".',
        counts["fallbacks"],
    )
    return [warning, *method.notes]


def _count_while_iterating(
    tagged_instances: Iterable[TaggedInstance], counts: Counter[str]
) -> Iterator[TaggedInstance]:
    for tagged in tagged_instances:
        counts["instances"] += 1
        counts["answered"] += tagged.prediction.sense is not None
        counts["fallbacks"] += tagged.prediction.fallback is not None
        yield tagged


def iter_passages(
    sources: Sequence[Source], format_name: str, progress: Progress, notes: list[str]
) -> Iterator[Passage]:
    """Yield the passages of `sources` one file at a time, to bound memory use.

    Of several files, one of running text that cannot be read is skipped. `notes` receives the
    causes, and the changes that were made to the text.
    """
    causes: list[str] = []
    files = [
        file
        for source in sources
        for file in formats.list_files(source, lambda __, refusal: causes.append(refusal.message))
    ]
    ignored_files = find_page_resources(files) | set(filter(is_auxiliary_file, files))
    files = [file for file in files if file not in ignored_files] or files
    changes, read_count = ChangeCounts(), 0
    for file_index, file in enumerate(files):
        source = replace(file)  # copy, so that `files` does not retain the cached text
        file_progress = scale_progress(
            progress, file_index / len(files), (file_index + 1) / len(files)
        )
        step_title = _("Tagging {source}", source=source.name)
        source.on_progress = partial(_report_reading, file_progress, step_title)
        kind = _detect_source_kind(source, format_name)
        is_skippable = len(files) > 1 and kind == "articles"
        try:
            reader = formats.choose_format(source, kind, format_name).readers[kind]
            records = (
                read_completely(source, reader)
                if is_skippable
                else check_script(source, reader(source))
            )
        except Refusal as refusal:
            if not is_skippable:
                raise
            causes.append(refusal.message)
            continue
        character_count = 0
        for record in records:
            if isinstance(record, Passage):
                character_count += len(record.text)
                # File size only approximates text length, so this fraction is a monotonic estimate.
                file_progress(min(1, character_count / max(1, source.size / 3)), step_title)
                yield record
        read_count += 1
        changes += source.changes
        notes += [prefix_message(source.name, note) for note in source.notes]
    if not read_count:
        raise Refusal(join_lines(causes[:MAX_LISTED_CAUSES]))
    notes += [*describe_changes(changes), *map(describe_skipped_file, causes)]


def _report_reading(progress: Progress, step_title: str, fraction: float) -> None:
    """Let a job be cancelled while a document is read, which is quick compared with tagging it."""
    progress(0, step_title)


def _detect_source_kind(source: Source, format_name: str) -> str:
    """Return "instances" if `source` marks its targets, or "articles" for running text."""
    try:
        file_format = formats.choose_format(source, "instances", format_name)
    except Refusal:
        return "articles"
    with suppress(Refusal):
        # Read one record to populate `source.headings`. Invalid rows are reported by the full read.
        next(file_format.readers["instances"](source), None)
    target_columns = {"lemma", "target", "start"} & set(source.headings.values())
    return "instances" if target_columns or not source.headings else "articles"


def iter_table_rows(tagged_instances: Iterable[TaggedInstance]) -> Iterator[tuple[object, ...]]:
    """Yield a row of `COLUMNS` per instance. Its text is the excerpt, or else the sentence."""
    for tagged in tagged_instances:
        text = tagged.excerpt or tagged.text.strip()
        shift = tagged.offset if tagged.excerpt else len(tagged.text.lstrip()) - len(tagged.text)
        sense, confidence = tagged.prediction.sense, tagged.prediction.confidence
        yield (
            tagged.id or f"{tagged.passage_index + 1}:{tagged.offset + tagged.start}",
            *tagged.word,
            tagged.document,
            text,
            tagged.start + shift,
            tagged.end + shift,
            sense or "",
            None if confidence is None else round(confidence, 4),
            "model-labelled" if sense else "",
            tagged.gloss,
            str(tagged.prediction.fallback or ""),
        )
