"""The page of one headword entry, and the JSON requests of its editor."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from annotation.errors import Refusal
from annotation.formats.dictionary.html import EntryRenderer
from annotation.forms.dictionary import CommentBody, PreviewBody, SaveBody, parse_body
from annotation.models import Member, Word
from annotation.services.dictionary import editing, history
from annotation.services.dictionary.examples import suggest_examples
from annotation.services.dictionary.loading import load_headword_entry
from annotation.stats.entries import Collocation
from annotation.stats.entry_groups import prepare_preview
from annotation.text.dictionary import STATUSES, HeadwordEntry
from annotation.text.pos_names import get_pos_name
from annotation.views.decorators import Role, ViewFunction, require_project_role

type JsonObject = dict[str, Any]


@require_project_role(Role.VIEWER)
def show_entry(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    """Show the editor to a curator, and the entry to anyone else."""
    word = get_object_or_404(member.project.words, pk=word_id)
    entry = load_headword_entry(word, member)
    context = {
        "word": word,
        "status": STATUSES[entry.status],
        "preview": render_entry(word, entry),
    }
    if not member.can_curate:
        return render(request, "dictionary/entry.html", context)
    context["data"] = orjson.loads(orjson.dumps(_describe_entry(member, word, entry))) | {
        "statuses": [(status, str(title)) for status, title in STATUSES.items()],
        "editors": [(editor.pk, editor.name) for editor in editing.get_editors(member.project)],
        "posName": get_pos_name(word.pos),
    }
    return render(request, "dictionary/editor.html", context)


def wrap_editor_view(view: Callable[[HttpRequest, Member, Word], JsonObject]) -> ViewFunction:
    """Adapt `view(request, member, word)` to a JSON view for curators.

    A `Refusal` gives status 400, and an `EditConflict` 409.
    """

    @require_project_role(Role.CURATOR)
    @wraps(view)
    def handle_request(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
        word = get_object_or_404(member.project.words, pk=word_id)
        try:
            status, body = 200, view(request, member, word)
        except editing.EditConflict as conflict:
            rows = [{k: str(v) for k, v in item._asdict().items()} for item in conflict.conflicts]
            status, body = 409, {"error": str(conflict), "conflicts": rows}
            body["history"] = _render_history(member, word)
        except Refusal as refusal:
            status, body = 400, {"error": str(refusal)}
        return HttpResponse(orjson.dumps(body), "application/json", status)

    return handle_request


@require_POST
@wrap_editor_view
def save_entry(request: HttpRequest, member: Member, word: Word) -> JsonObject:
    body = parse_body(SaveBody, request.body)
    entry = editing.save_entry(member, word, body.entry, body.base, body.resolutions)
    return _describe_entry(member, word, entry)


@require_POST
@wrap_editor_view
def preview_entry(request: HttpRequest, member: Member, word: Word) -> JsonObject:
    entry = prepare_preview(parse_body(PreviewBody, request.body).entry, member.project.language)
    return {"preview": render_entry(word, entry)}


@require_POST
@wrap_editor_view
def draft_entry(request: HttpRequest, member: Member, word: Word) -> JsonObject:
    from annotation.services.dictionary import drafting

    summary = drafting.draft_entry(member, word).summary
    return _describe_entry(member, word, load_headword_entry(word)) | {"message": str(summary)}


@require_POST
@wrap_editor_view
def add_comment(request: HttpRequest, member: Member, word: Word) -> JsonObject:
    history.add_comment(member, word, parse_body(CommentBody, request.body).text)
    return {"comments": _render_comments(member, word)}


@wrap_editor_view
def list_examples(request: HttpRequest, member: Member, word: Word) -> JsonObject:
    """Return corpus lines for the collocation, or else the `sense`, in the query."""
    collocation = Collocation(*(request.GET.get(name, "") for name in Collocation._fields))
    return {"examples": suggest_examples(word, collocation, request.GET.get("sense", ""))}


def _describe_entry(member: Member, word: Word, entry: HeadwordEntry) -> JsonObject:
    return {
        "entry": entry,
        "relations": {" ".join(c.key): str(c.relation) for __, c in entry.iter_collocations()},
        "preview": render_entry(word, entry),
        "comments": _render_comments(member, word),
        "history": _render_history(member, word),
    }


def render_entry(word: Word, entry: HeadwordEntry) -> str:
    """Return the `entry` of `word` as HTML, in the language of the interface."""
    return mark_safe(EntryRenderer(word.project.language, get_language()).render_entry(entry))


def _render_comments(member: Member, word: Word) -> str:
    return render_to_string(
        "dictionary/events.html", {"items": history.list_comments(member, word)}
    )


def _render_history(member: Member, word: Word) -> str:
    return render_to_string("dictionary/events.html", {"items": history.list_history(member, word)})
