"""Read the source files of an import and bind their answer keys to the instances."""

import gc
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePosixPath

from annotation import formats
from annotation.core.i18n import format_truncated_list, join_lines, prefix_message
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, scale_progress
from annotation.errors import Refusal
from annotation.formats import keys
from annotation.formats.buffering import read_completely
from annotation.formats.changes import describe_changes
from annotation.formats.records import Record
from annotation.formats.rows import COLUMNS
from annotation.formats.script_check import check_script
from annotation.formats.source import Source
from annotation.formats.webanno.projects import is_project_file
from annotation.services.importing.context import ImportContext
from annotation.services.importing.file_listing import (
    TEXT_KINDS,
    FileGroup,
    get_directory_fields,
    list_file_groups,
    make_source,
    skip_file,
)
from annotation.services.importing.file_splits import FileSplitAssigner
from annotation.text.passage import Passage

_RECORDS_PER_PROGRESS_REPORT = 20
MAX_LISTED_CAUSES = 20

LoadedFile = tuple[Source, list[Record]]


def iter_records(context: ImportContext, progress: Progress) -> Iterator[tuple[Source, Record]]:
    """Validate the request in `context`, and yield each record with its source.

    Files are read lazily. Only an import with keys is loaded into memory, to bind them. Of several
    files of text, one that cannot be read yields nothing and is named in the report.
    """
    _validate_request(context)
    file_groups = list_file_groups(context)
    sources = [source for data_sources, _ in file_groups for source in data_sources]
    context.total_bytes = sum(source.size for source in sources)
    is_text = context.request.kind in TEXT_KINDS
    read = _read_or_skip if is_text and len(sources) > 1 else _read_source
    files: Iterable[tuple[Source, Iterable[Record]]] = (
        (
            source,
            read(
                context,
                source,
                scale_progress(progress, index / len(sources), (index + 1) / len(sources)),
            ),
        )
        for index, source in enumerate(sources)
    )
    if context.request.keys or any(bundled_keys for _, bundled_keys in file_groups):
        files = [(source, list(records)) for source, records in files]
        _bind_all_keys(context, file_groups, files)
    # Instances get no directory names, because a directory for each sense would disclose gold.
    user_named_sources = [source for source in sources if not is_project_file(source)]
    directory_fields = get_directory_fields(user_named_sources if is_text else [])
    split_assigner, empty_sources = FileSplitAssigner(context, user_named_sources), set()
    for source, records in files:
        record, fields = None, directory_fields.get(source)
        for record in records:
            if isinstance(record, Passage):
                split_assigner.assign_split(source, record)
                context.metadata_limiter.limit_fields(
                    record.add_metadata(fields) if fields else record
                )
            yield source, record
        if record is None:
            empty_sources.add(source)
    split_assigner.report_splits()
    _report_files(context, [source.name for source in context.sources if source in empty_sources])


def _report_files(context: ImportContext, empty_file_names: list[str]) -> None:
    """Add notes on skipped files, changes and encodings. Raise `Refusal` if no file had records."""
    request, notes = context.request, context.report.notes
    causes = [file["cause"] for file in context.report.skipped_files]
    if len(empty_file_names) == len(context.sources):
        if causes:
            raise Refusal(join_lines(list(dict.fromkeys(causes))[:MAX_LISTED_CAUSES]))
        raise Refusal(
            _(
                "{files}: there is nothing in it to import as {kind}.",
                files=format_truncated_list(empty_file_names),
                kind=formats.KIND_NAMES[request.kind],
            )
        )
    notes += describe_changes(context.report.changes)
    if empty_file_names:
        notes.append(
            _("Empty, and passed over: {files}.", files=format_truncated_list(empty_file_names))
        )
    legacy_sources = [
        source for source in context.sources if source.encoding[:3] not in ("", "utf")
    ]
    if legacy_sources and not request.encoding:
        descriptions = [
            _("{name} as {encoding}", name=source.name, encoding=source.encoding)
            for source in legacy_sources
        ]
        notes.append(
            _(
                "Read {files}. If that is wrong, name the encoding.",
                files=format_truncated_list(descriptions),
            )
        )
    notes += map(describe_skipped_file, causes)


def describe_skipped_file(cause: str) -> str:
    """Return the report's note for a file, given the `cause` that starts with its name."""
    return _("Skipped {cause}", cause=cause)


def _validate_request(context: ImportContext) -> None:
    request = context.request
    if request.kind != "instances" and (request.keys or request.split or request.annotator):
        raise Refusal(_("A key or a split goes only with instances, and so does an annotator."))
    if request.guide and request.kind != "inventory":
        raise Refusal(_("Only an inventory can also guide segmentation."))
    if len(request.keys) not in (0, 1, len(request.paths)):
        raise Refusal(
            ngettext(
                "There are {keys:,} keys for {n:,} file. Give one key for all, or one for each.",
                "There are {keys:,} keys for {n:,} files. Give one key for all, or one for each.",
                len(request.paths),
                keys=len(request.keys),
            )
        )
    if unknown_columns := [name for name in request.columns if name not in COLUMNS[request.kind]]:
        raise Refusal(
            _(
                'A table of {kind} has no column "{name}", only: {columns}.',
                kind=formats.KIND_NAMES[request.kind],
                name=unknown_columns[0],
                columns=COLUMNS[request.kind],
            )
        )


def _read_or_skip(context: ImportContext, source: Source, progress: Progress) -> Iterator[Record]:
    """Yield the records of `source` once it has been read to its end, or else report it."""
    records = _read_source(context, source, progress, validates_first=True)
    try:
        first_records = list(islice(records, 1))
    except Refusal as refusal:
        del context.sources[-1], context.report.files[-1]
        skip_file(context, source, refusal)
        return
    finally:
        # The import disables the collector, but a parsed document is a large reference cycle.
        gc.collect(0)
    yield from chain(first_records, records)


def _read_source(
    context: ImportContext, source: Source, progress: Progress, validates_first: bool = False
) -> Iterator[Record]:
    request, report = context.request, context.report
    source.annotator = "" if request.keys else request.annotator.strip()
    file_summary = {"name": source.name, "format": ""}
    report.files.append(file_summary)
    source.file_number = len(context.sources)
    context.sources.append(source)
    step_title = _("Reading {name}", name=source.name)
    progress(0, step_title)
    source.on_progress = lambda fraction: progress(fraction, step_title)
    try:
        file_format = formats.choose_format(source, request.kind, request.format)
        file_summary["format"] = file_format.name
        reader = file_format.readers[request.kind]
        records = (
            read_completely(source, reader)
            if validates_first
            else check_script(source, reader(source))
        )
        for number, record in enumerate(records, 1):
            if source.annotator and isinstance(record, Passage):
                for target in record.targets:
                    target.annotator = target.annotator or source.annotator
            yield record
            if not number % _RECORDS_PER_PROGRESS_REPORT:
                progress(source.fraction_read, step_title)
    finally:
        source.release_head()
        source.on_progress = None
    file_summary["encoding"] = source.encoding
    report.changes += source.changes
    if source.text_size is not None:
        context.total_bytes += source.text_size - source.size
    report.notes += [prefix_message(source.name, note) for note in source.notes]


def _bind_all_keys(
    context: ImportContext,
    file_groups: list[FileGroup],
    files: list[LoadedFile],
) -> None:
    request, remaining = context.request, iter(files)
    files_by_group = [list(islice(remaining, len(data_sources))) for data_sources, _ in file_groups]
    if not any(records for _, records in files):
        return
    for (__, bundled_keys), group in zip(file_groups, files_by_group, strict=True):
        _bind_keys_by_name(context, bundled_keys, group)
    groups = files_by_group if len(request.keys) > 1 else [files]
    for path, group in zip(request.keys, groups, strict=False):
        for key in formats.list_files(make_source(context, path)):
            key.annotator = request.annotator.strip()
            _bind_key(context, key, group)


def _bind_keys_by_name(
    context: ImportContext, key_sources: list[Source], files: list[LoadedFile]
) -> None:
    """Bind each of `key_sources` to the files with the same stem.

    For example, `a.gold.key.txt` is the key of `a.data.xml`. A key that matches no file is bound to
    the files that have no key.
    """

    def get_stem(source: Source) -> tuple[str, str]:
        name = PurePosixPath(source.name)
        return str(name.parent), re.sub(r"(\.(data|gold|key|txt|xml))+$", "", name.name.lower())

    stems = {get_stem(key) for key in key_sources}
    for key in key_sources:
        matching_files = [file for file in files if get_stem(file[0]) == get_stem(key)]
        _bind_key(
            context,
            key,
            matching_files or [file for file in files if get_stem(file[0]) not in stems],
        )


def _bind_key(context: ImportContext, key: Source, files: list[LoadedFile]) -> None:
    passages = (record for _, records in files for record in records if isinstance(record, Passage))
    if unmatched := keys.bind_key(key, passages):
        report = context.report
        report.unmatched_keys += [
            {"file": key.name, "line": line_number, "text": text} for line_number, text in unmatched
        ]
        lines = format_truncated_list(
            [
                _("line {line} ({text})", line=line_number, text=text[:60])
                for line_number, text in unmatched
            ]
        )
        report.notes.append(
            ngettext(
                "{name}: {n:,} key line matched no instance: {lines}.",
                "{name}: {n:,} key lines matched no instance: {lines}.",
                len(unmatched),
                name=key.name,
                lines=lines,
            )
        )
