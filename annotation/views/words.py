"""Views for the word list, a word's senses and instances, and finding instances."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import Refusal
from annotation.forms.compounds import MAX_LEMMA_LENGTH
from annotation.forms.instances import FindInstancesForm
from annotation.models import Member
from annotation.services.assignments.availability import QueueFilter, count_available_instances
from annotation.services.corpus.corpus_words import list_corpus_words
from annotation.services.corpus.sense_groups import group_senses
from annotation.services.corpus.sense_queries import get_senses_by_id
from annotation.services.corpus.word_queries import (
    load_words_with_active_senses,
    search_word_ids,
)
from annotation.services.counters import list_with_progress
from annotation.services.instances.extraction import start_find_instances_job
from annotation.services.instances.listing import get_word_instance_ids, load_instances_with_gold
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.params import paginate_items


@require_project_role(Role.VIEWER)
def list_words(request: HttpRequest, member: Member) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    page = paginate_items(request, search_word_ids(member.project, search))
    rows = list_with_progress(load_words_with_active_senses(page), "word")
    context = {"page": page, "rows": rows, "search": search}
    if page.number == 1 and (search or not rows):
        # A damaged shard must not hide the inventory. The pages that need the shard name it.
        with suppress(Refusal):
            context["corpus_words"] = list_corpus_words(member.project, search[:MAX_LEMMA_LENGTH])
    return render(request, "words/list.html", context)


@require_project_role(Role.VIEWER)
def show_word(request: HttpRequest, member: Member, word_id: int) -> HttpResponse:
    word = get_object_or_404(member.project.words, pk=word_id)
    senses = get_senses_by_id(word)
    page = paginate_items(request, get_word_instance_ids(word))
    instance_rows = [
        (instance, [senses[pk] for pk in gold_sense_ids])
        for instance, gold_sense_ids in load_instances_with_gold(member, page)
    ]
    context = {
        "word": word,
        "sense_groups": group_senses(sense for sense in senses.values() if not sense.retired),
        "page": page,
        "lines": instance_rows,
        "open": count_available_instances(member, QueueFilter(word.pk)),
    }
    return render(request, "words/word.html", context)


@require_project_role(Role.CURATOR)
def start_instance_search(request: HttpRequest, member: Member) -> HttpResponse:
    """Show the form for finding instances, and start the job when it is submitted."""
    project = member.project
    form = FindInstancesForm(
        project, request.POST or None, initial={"lemmas": request.GET.get("lemma")}
    )
    if form.is_valid():
        job = start_find_instances_job(
            project, get_authenticated_user(request), **form.cleaned_data
        )
        return redirect("annotation:job", project.pk, job.pk)
    return render(request, "words/find.html", {"form": form})
