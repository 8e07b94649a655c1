"""Derive the options of an upload from those chosen on the upload and preview pages."""

from typing import Any

from django.contrib.auth.models import User

from annotation.models import Job
from annotation.services.importing.file_listing import TEXT_KINDS
from annotation.services.importing.uploads import ImportOptions, StagedUpload

_KIND_BY_OPTION = {
    "keys": "instances",
    "split": "instances",
    "annotator": "instances",
    "guide": "inventory",
}
"""The options that apply to only one import kind."""


def filter_applicable_options(options: ImportOptions) -> ImportOptions:
    """Return `options` without those of other import kinds, which the page hides but posts."""
    kind = options["kind"]
    return {
        name: value
        for name, value in options.items()
        if _KIND_BY_OPTION.get(name, kind) == kind
        # Left out when off, as in an upload that release 0.1.0 previewed.
        and (name != "keep_line_breaks" or (value and kind in TEXT_KINDS))
    }


def revise_options(
    preview: dict[str, Any], changes: ImportOptions, column_by_heading: dict[str, str]
) -> ImportOptions:
    """Return the options of `preview` with `changes` and the mapping `column_by_heading` applied.

    A change of kind discards the column mapping, because each kind has its own columns.
    """
    options = filter_applicable_options(preview["options"] | changes)
    if options["kind"] != preview["options"]["kind"]:
        options.pop("columns", None)
    elif column_by_heading != preview["headings"]:
        # An empty heading disables a column that the preview read and that is no longer mapped.
        disabled_columns = dict.fromkeys(filter(None, preview["headings"].values()), "")
        options["columns"] = disabled_columns | {
            column: heading for heading, column in column_by_heading.items() if column
        }
    return options


def start_revised_job(
    upload: StagedUpload,
    user: User,
    preview: dict[str, Any],
    options: ImportOptions,
    is_confirmed: bool,
) -> Job:
    """Import `upload` if `is_confirmed` and `options` are those of `preview`, else preview it.

    An import therefore never runs with options whose result the user has not seen.
    """
    if is_confirmed and options == preview["options"]:
        return upload.start_import(user, options)
    return upload.start_preview(user, options)
