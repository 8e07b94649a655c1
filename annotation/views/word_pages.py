"""The page of any word of the text, and the corpus sections of an inventory word's page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import Refusal
from annotation.forms.sketches import SketchQueryForm
from annotation.models import Member
from annotation.services.corpus.corpus_words import resolve_headword
from annotation.services.corpus.word_queries import find_words_by_lemma
from annotation.services.word_overview import find_entry, load_word_overview
from annotation.text.model import Word
from annotation.views.decorators import Role, require_project_role
from annotation.views.entry_editor import render_entry


@require_project_role(Role.VIEWER)
def show_word_page(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the word `lemma` with `pos`, or redirect to the one inventory word that it names."""
    project = member.project
    if not (word := SketchQueryForm(request.GET).get_word()):
        return redirect("annotation:words", project.pk)
    word = resolve_headword(project, word)
    words = find_words_by_lemma(project, word.lemma)
    matches = [item for item in words if item.pos == word.pos] if word.pos else words
    if len(matches := matches or [item for item in words if not item.pos]) == 1:
        return redirect("annotation:word", project.pk, matches[0].pk)
    context = {"word": word, "inventory_words": words} | _build_overview_context(member, word)
    return render(request, "words/corpus_word.html", context)


@require_project_role(Role.VIEWER)
def show_word_overview(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    """Return the sections that the word's page loads afterwards, since they may take seconds."""
    word = get_object_or_404(member.project.words, pk=word_id)
    context = {"word": word} | _build_overview_context(member, word.to_text_model())
    if "error" not in context and (entry := find_entry(member, word)):
        context["entry"] = render_entry(word, entry)
    return render(request, "words/overview.html", context)


def _build_overview_context(member: Member, word: Word) -> dict[str, Any]:
    try:
        return {"overview": load_word_overview(member, word)}
    except Refusal as refusal:
        return {"error": refusal.message}
