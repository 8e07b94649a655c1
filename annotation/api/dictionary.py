"""API operations for headword entries."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError

from annotation.api.common import (
    Id,
    Page,
    Paging,
    Problem,
    Role,
    Text,
    build_responses,
    get_row_or_404,
    require_member,
)
from annotation.services.dictionary import editing, history
from annotation.services.dictionary.listing import EntryFilter, list_headword_ids
from annotation.services.dictionary.loading import load_headword_entries, load_headword_entry
from annotation.text.dictionary import HeadwordEntry
from annotation.text.dictionary_cleaning import parse_status

router = Router(tags=["dictionary"])
_ENTRY_PATH = "/projects/{project_id}/words/{word_id}/entry"


class VersionedEntry(Schema):
    version: Text = Field(description="As it was read. A write with an older one gets 409.")
    entry: HeadwordEntry


class DraftOut(VersionedEntry):
    collocations: int
    examples: int


class CommentIn(Schema):
    text: str


class HistoryItemOut(Schema):
    author: str
    time: datetime
    text: str
    changes: list[tuple[str, str, str]] = Field(description="Field, old value and new value.")


def _add_version(entry: HeadwordEntry) -> dict[str, Any]:
    return {"version": editing.compute_entry_version(entry), "entry": entry}


@router.get(
    "/projects/{project_id}/entries",
    operation_id="annotation_api_dictionary_list_headword_entries",
    response=build_responses(Page[VersionedEntry]),
)
def list_headword_entries(
    request: HttpRequest, project_id: Id, paging: Query[Paging], q: Text = "", status: Text = ""
) -> dict[str, Any]:
    """List the entries by reading, or those that contain `q` or have `status`."""
    member = require_member(request, project_id)
    page = paging.paginate_rows(list_headword_ids(member, EntryFilter(q, "", parse_status(status))))
    entries = load_headword_entries(member.project, page["items"], member)
    return page | {"items": list(map(_add_version, entries))}


@router.get(
    _ENTRY_PATH,
    operation_id="annotation_api_dictionary_get_entry",
    response=build_responses(VersionedEntry),
)
def get_entry(request: HttpRequest, project_id: Id, word_id: Id) -> dict[str, Any]:
    member = require_member(request, project_id)
    return _add_version(load_headword_entry(get_row_or_404(member.project.words, word_id), member))


@router.put(
    _ENTRY_PATH,
    operation_id="annotation_api_dictionary_save_entry",
    response=build_responses(VersionedEntry) | {409: Problem},
)
def save_entry(
    request: HttpRequest, project_id: Id, word_id: Id, body: VersionedEntry
) -> dict[str, Any]:
    """Replace the entry. A sense with a new id is added, and an omitted collocation rejected."""
    member = require_member(request, project_id, Role.CURATOR)
    word = get_row_or_404(member.project.words, word_id)
    try:
        return _add_version(editing.save_entry(member, word, body.entry, body.version))
    except editing.EditConflict as conflict:
        raise HttpError(409, str(conflict)) from None


@router.post(
    f"{_ENTRY_PATH}/draft",
    operation_id="annotation_api_dictionary_draft_entry",
    response=build_responses(DraftOut),
)
def draft_entry(request: HttpRequest, project_id: Id, word_id: Id) -> dict[str, Any]:
    """Add the top collocations of each sense and their best examples, as model-labelled."""
    from annotation.services.dictionary import drafting

    member = require_member(request, project_id, Role.CURATOR)
    word = get_row_or_404(member.project.words, word_id)
    counts = drafting.draft_entry(member, word)
    return _add_version(load_headword_entry(word)) | counts._asdict()


@router.get(
    f"{_ENTRY_PATH}/history",
    operation_id="annotation_api_dictionary_list_history",
    response=build_responses(list[HistoryItemOut]),
)
def list_history(request: HttpRequest, project_id: Id, word_id: Id) -> list[history.HistoryItem]:
    member = require_member(request, project_id, Role.CURATOR)
    return history.list_history(member, get_row_or_404(member.project.words, word_id))


@router.get(
    f"{_ENTRY_PATH}/comments",
    operation_id="annotation_api_dictionary_list_comments",
    response=build_responses(list[HistoryItemOut]),
)
def list_comments(request: HttpRequest, project_id: Id, word_id: Id) -> list[history.HistoryItem]:
    member = require_member(request, project_id, Role.CURATOR)
    return history.list_comments(member, get_row_or_404(member.project.words, word_id))


@router.post(
    f"{_ENTRY_PATH}/comments",
    operation_id="annotation_api_dictionary_add_comment",
    response=build_responses(None, 204),
)
def add_comment(request: HttpRequest, project_id: Id, word_id: Id, body: CommentIn) -> Status[None]:
    member = require_member(request, project_id, Role.CURATOR)
    history.add_comment(member, get_row_or_404(member.project.words, word_id), body.text)
    return Status(204, None)
