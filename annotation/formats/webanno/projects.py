"""The layout of an INCEpTION project export.

It has `annotation/DOCUMENT/USER.tsv` and `curation/DOCUMENT/CURATION_USER.tsv`, beside source
documents, serialised annotations, logs and settings.
"""

from pathlib import PurePosixPath
from urllib.parse import unquote

from annotation.core.i18n import make_message as _
from annotation.formats.source import Source
from annotation.formats.webanno.syntax import FORMAT_PREFIX

ANNOTATION_DIRECTORY, CURATION_DIRECTORY = "annotation", "curation"
CURATION_USER = "CURATION_USER"
_INITIAL_USER = "INITIAL_CAS"
"""The document as it was uploaded, with any annotations that it already had."""


def is_project_file(source: Source) -> bool:
    """Return whether `source` is at the path of an annotator's or the curator's file."""
    directory_name = source.path.parent.parent.name
    return source.suffix == ".tsv" and directory_name in (ANNOTATION_DIRECTORY, CURATION_DIRECTORY)


def get_document_id(source: Source) -> str:
    name = source.path.parent.name if is_project_file(source) else source.name
    return unquote(PurePosixPath(name).stem).replace("\0", "")


def get_annotator(source: Source) -> str:
    """Return the annotator of `source`, or "" if its senses are gold."""
    is_annotation = is_project_file(source) and not is_curation_file(source)
    return unquote(source.path.stem).replace("\0", "") if is_annotation else ""


def is_curation_file(source: Source) -> bool:
    return source.path.stem == CURATION_USER or (
        is_project_file(source) and source.path.parent.parent.name == CURATION_DIRECTORY
    )


def is_initial_file(source: Source) -> bool:
    return source.path.stem == _INITIAL_USER


def select_data_files(files: list[Source]) -> list[Source]:
    """Return `files` without the other contents of any project export among them.

    Raises `Refusal` for an export that has no WebAnno TSV file.
    """
    data_files = {file for file in files if is_project_file(file) and _has_header(file)}
    roots = {file.path.parents[2] for file in data_files}
    for file in files:
        if file.path.match("exportedproject*.json") and file.path.parent not in roots:
            cause = _(
                "this INCEpTION project has no TSV files. Export it again with the secondary "
                "format WebAnno TSV 3."
            )
            raise file.make_error(None, cause)
    if not roots:
        return files
    return [file for file in files if file in data_files or roots.isdisjoint(file.path.parents)]


def _has_header(source: Source) -> bool:
    with source.path.open("rb") as file:
        return FORMAT_PREFIX.encode() in file.read(64)
