"""The page of the longer words that contain a headword."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.forms.compounds import CompoundSelectionForm, LemmaForm
from annotation.models import Member
from annotation.services.instances.compounds import (
    include_compounds,
    list_compounds,
    load_example_lines,
)
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.params import paginate_items


@require_project_role(Role.VIEWER)
def show_compounds(request: HttpRequest, member: Member) -> HttpResponse:
    lemma = LemmaForm(request.GET).get_lemma()
    rows = list_compounds(member.project, lemma)
    page = paginate_items(request, rows)
    context = {
        "lemma": lemma,
        "page": page,
        "rows": list(zip(page, load_example_lines(member.project, list(page)), strict=True)),
        "total": sum(row.frequency for row in rows),
        "included_total": sum(row.frequency for row in rows if row.included),
    }
    return render(request, "words/compounds.html", context)


@require_project_role(Role.CURATOR)
@require_POST
def submit_compounds(request: HttpRequest, member: Member) -> HttpResponse:
    """Save which of the shown compounds are included, and find the instances inside them."""
    project, lemma = member.project, LemmaForm(request.POST).get_lemma()
    form = CompoundSelectionForm(list_compounds(project, lemma), request.POST)
    if not form.is_valid():
        raise Refusal(_("The text has changed since this list was shown. Open it again."))
    user = get_authenticated_user(request)
    if job := include_compounds(project, user, lemma, *form.get_changes()):
        return redirect("annotation:job", project.pk, job.pk)
    messages.info(request, _("Saved. Collocations now count the included words."))
    return redirect(reverse("annotation:compounds", args=[project.pk], query={"lemma": lemma}))
