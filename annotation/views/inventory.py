"""Views for editing the sense inventory."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.inventory import SenseForm, WordForm
from annotation.models import Member, Sense, Word
from annotation.services.corpus.sense_groups import group_senses
from annotation.services.corpus.sense_queries import (
    get_active_senses,
    get_project_senses,
    get_retired_senses,
    get_senses_by_id,
)
from annotation.services.inventory import editing, hierarchy, history, restructuring
from annotation.services.inventory.changes import InventoryChange, preview_change
from annotation.views.decorators import Role, require_project_role
from annotation.views.params import parse_integers

_MAX_LISTED_CHANGES = 50


@require_project_role(Role.CURATOR)
def create_word(request: HttpRequest, member: Member) -> HttpResponse:
    form = WordForm(
        request.POST or None, initial={name: request.GET.get(name) for name in ("lemma", "pos")}
    )
    if form.is_valid():
        word = editing.add_word(member, **form.cleaned_data)
        return redirect("annotation:edit_word", member.project_id, word.pk)
    return render(request, "words/new.html", {"form": form})


@require_project_role(Role.CURATOR)
def edit_word(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    word = get_object_or_404(member.project.words, pk=word_id)
    if "guidelines" in request.POST:
        text = request.POST["guidelines"].replace("\0", "").strip()
        return _apply_change(request, word, partial(editing.set_guidelines, member, word, text))
    if event_ids := parse_integers(request.POST.getlist("undo")):
        return _apply_change(
            request, word, partial(history.undo_change, member, word, event_ids[-1])
        )
    form = SenseForm(request.POST or None)
    if form.is_valid():
        return _apply_change(
            request, word, partial(editing.add_sense, member, word, **form.cleaned_data)
        )
    context = {
        "word": word,
        "senses": [row for group in group_senses(get_active_senses(word)) for row in group.senses],
        "retired": get_retired_senses(word),
        "form": form,
        "events": history.get_word_changes(word)[:_MAX_LISTED_CHANGES],
        "undoable": history.get_undoable_event(word),
    }
    return render(request, "words/edit.html", context)


def _get_sense_or_404(member: Member, sense_id: int) -> Sense:
    return get_object_or_404(get_project_senses(member.project), pk=sense_id)


@require_project_role(Role.CURATOR)
def edit_sense(request: HttpRequest, member: Member, sense_id: int) -> HttpResponse:
    sense = _get_sense_or_404(member, sense_id)
    form = SenseForm(request.POST or None, initial=vars(sense))
    if form.is_valid():
        change = partial(editing.edit_sense, member, sense, **form.cleaned_data)
        return _apply_change(request, sense.word, change)
    context = {
        "word": sense.word,
        "sense": sense,
        "form": form,
        "split_form": SenseForm(prefix="new"),
        "others": [other for other in get_active_senses(sense.word) if other != sense],
        "lines": len(restructuring.find_instances_with_sense(sense)),
        "events": history.list_sense_changes(sense),
    }
    return render(request, "words/sense.html", context)


@require_POST
@require_project_role(Role.CURATOR)
def submit_sense_action(request: HttpRequest, member: Member, sense_id: int) -> HttpResponse:
    """Move, nest, restore, retire, merge or split a sense. The last three need confirmation."""
    sense = _get_sense_or_404(member, sense_id)
    action = request.POST.get("action")
    senses = {str(pk): other for pk, other in get_senses_by_id(sense.word).items()}

    def make_change() -> InventoryChange:
        match action:
            case "up" | "down":
                return editing.move_sense(member, sense, action == "up")
            case "restore":
                return restructuring.restore_sense(member, sense)
            case "retire":
                return restructuring.retire_sense(member, sense)
            case "parent":
                return hierarchy.set_parent(
                    member, sense, senses.get(request.POST.get("parent", ""))
                )
            case "merge":
                target_sense = senses.get(request.POST.get("into", ""), sense)
                return restructuring.merge_sense(member, sense, target_sense)
            case "split":
                if not (form := SenseForm(request.POST, prefix="new")).is_valid():
                    raise Refusal(next(iter(form.errors.values()))[0])
                return restructuring.split_sense(member, sense, **form.cleaned_data)
        raise Refusal(_("That is not something that can be done to a sense."))

    needs_confirmation = action in ("merge", "split", "retire") and "confirmed" not in request.POST
    return _apply_change(request, sense.word, make_change, needs_confirmation)


def _apply_change(
    request: HttpRequest,
    word: Word,
    make_change: Callable[[], InventoryChange],
    needs_confirmation: bool = False,
) -> HttpResponse:
    """Call `make_change` and redirect or, if `needs_confirmation`, show a preview of the change."""
    try:
        if needs_confirmation:
            context = {
                "word": word,
                "change": preview_change(make_change),
                # The confirmation is a new form, so it gets its own CSRF token.
                "posted": [
                    field for field in request.POST.items() if field[0] != "csrfmiddlewaretoken"
                ],
            }
            return render(request, "words/confirm.html", context)
        summary = make_change().summary
        messages.info(
            request,
            _("{summary}: done.", summary=summary) if summary else _("Nothing changed."),
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("annotation:edit_word", word.project_id, word.pk)
