"""Expand the paths of an import into data files and key files."""

import os
import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from annotation import formats
from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.formats.unpacking import find_page_resources, is_auxiliary_file, is_container
from annotation.services.importing.context import ImportContext

TEXT_KINDS = ("articles", "background")
"""The kinds whose files are independent, so that an unreadable one can be skipped."""

_KEY_FILE_PATTERN = re.compile(r"(?:.*\.)?key(?:\.txt)?")

FileGroup = tuple[list[Source], list[Source]]
"""Data files, and the key files that came with them."""


def make_source(context: ImportContext, path: Path, parents: tuple[str, ...] = ()) -> Source:
    request = context.request
    return Source(
        path,
        context.project.language,
        request.encoding,
        columns=request.columns,
        keep_line_breaks=request.keep_line_breaks,
        parents=parents,
    )


def list_file_groups(context: ImportContext) -> list[FileGroup]:
    """Return the request's files, grouped by directory.

    A path forms its own group if it is packed, or if each path has its own key.
    """
    paths = context.request.paths
    directories = [Path(os.path.abspath(path)).parent.parts for path in paths]  # noqa: PTH100
    common_length = sum(
        1 for __ in takewhile(lambda names: len(set(names)) == 1, zip(*directories, strict=False))
    )
    groups: dict[object, list[Source]] = {}
    for index, (path, directory) in enumerate(zip(paths, directories, strict=True)):
        # An upload keeps files of the same name apart in hidden directories.
        parents = tuple(name for name in directory[common_length:] if not name.startswith("."))
        source = make_source(context, path, parents)
        source.read_signature()  # a missing path is a mistake in the request, and never skipped
        is_separate_group = len(context.request.keys) > 1 or is_container(source)
        groups.setdefault(index if is_separate_group else path.parent, []).append(source)
    files_by_group = [
        [file for source in group for file in _expand_path(context, source)]
        for group in groups.values()
    ]
    resources = find_page_resources([file for files in files_by_group for file in files])
    _report_ignored_files(context, sorted(source.name for source in resources))
    return [
        _split_data_and_keys(context, [file for file in files if file not in resources])
        for files in files_by_group
    ]


def skip_file(context: ImportContext, source: Source, refusal: Refusal) -> None:
    """Record that `source` is left out of the import because of `refusal`."""
    context.report.skipped_files.append({"name": source.name, "cause": refusal.message})


def get_directory_fields(sources: Sequence[Source]) -> dict[Source, list[tuple[str, str]]]:
    """Return the metadata `directory` and `subdirectory` of each of `sources`.

    The imported directory itself distinguishes nothing, so it names only its direct files.
    """
    has_common_root = len({source.parents[:1] for source in sources}) == 1
    fields = {}
    for source in sources:
        if names := source.parents[has_common_root:] or source.parents:
            fields[source] = [("directory", names[0]), ("subdirectory", "/".join(names[1:]))]
    return fields


def _expand_path(context: ImportContext, source: Source) -> list[Source]:
    if context.request.kind not in TEXT_KINDS:
        return formats.list_files(source)
    try:
        return formats.list_files(source, partial(skip_file, context))
    except Refusal as refusal:
        skip_file(context, source, refusal)
        return []


def _split_data_and_keys(context: ImportContext, sources: list[Source]) -> FileGroup:
    """Return the data files and the key files of `sources`, omitting READMEs and licences."""
    key_sources = [key for key in sources if _KEY_FILE_PATTERN.fullmatch(key.path.name.lower())]
    if context.request.kind != "instances":  # key.txt could be an article
        key_sources = [key for key in key_sources if key.path.name.lower() != "key.txt"]
    non_data_sources = dict.fromkeys([*key_sources, *filter(is_auxiliary_file, sources)])
    if not (data_sources := [source for source in sources if source not in non_data_sources]):
        return sources, []
    if context.request.keys or context.request.kind != "instances":
        key_sources = []
    used_keys = set(key_sources)
    _report_ignored_files(
        context, [file.name for file in non_data_sources if file not in used_keys]
    )
    return data_sources, key_sources


def _report_ignored_files(context: ImportContext, names: list[str]) -> None:
    if names:
        context.report.notes.append(_("Passed over: {files}.", files=format_truncated_list(names)))
