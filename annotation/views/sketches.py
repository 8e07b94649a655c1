"""Read-only pages for any word of the text: its sketch, its lines and its similar words."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.forms.sketches import SketchQueryForm
from annotation.models import Member
from annotation.services.collocations import similarity, sketches
from annotation.stats.entries import Collocation
from annotation.views.decorators import Role, require_project_role


@require_project_role(Role.VIEWER)
def show_sketch(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the sketch of a word or, with the parameter `other`, compare two words' sketches."""
    project, form = member.project, SketchQueryForm(request.GET)
    word, other = form.get_word(), form.get_word("other")
    context: dict[str, Any] = {"form": form, "word": word, "other": other, "tab": "sketch"}
    if word:
        options = form.get_options()
        shown = [sketches.load_sketch(project, item, options) for item in (word, other) if item]
        context |= {
            "sketch": shown[0],
            "summaries": [(sketch, sketches.describe_parsing(sketch)) for sketch in shown],
            "comparison": other and similarity.compare_words(project, word, other, options),
            "inventory_words": sketches.find_inventory_words(project, word),
        }
    return render(request, "sketches/sketch.html", context)


@require_project_role(Role.VIEWER)
def list_similar_words(request: HttpRequest, member: Member) -> HttpResponse:
    form = SketchQueryForm(request.GET)
    context: dict[str, Any] = {"form": form, "word": form.get_word(), "tab": "similar"}
    if word := context["word"]:
        limit = form.cleaned_data["limit"] or similarity.DEFAULT_WORD_COUNT
        context["similar_words"] = similarity.list_similar_words(member.project, word, limit)
    return render(request, "sketches/similar.html", context)


@require_project_role(Role.VIEWER)
def list_collocation_lines(request: HttpRequest, member: Member) -> HttpResponse:
    if not (word := SketchQueryForm(request.GET).get_word()):
        raise Http404
    collocation = Collocation(*(request.GET.get(name, "") for name in Collocation._fields))
    written, lines, count = similarity.list_collocation_lines(member.project, word, collocation)
    context = {"word": word, "written": written, "lines": lines, "count": count}
    return render(request, "sketches/lines.html", context)
