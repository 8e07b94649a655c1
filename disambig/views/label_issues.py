"""The page of label issues: suspect gold and outlier instances."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.models import Member
from annotation.services.labels.adjudication import request_reviews
from annotation.views.decorators import Role, get_authenticated_user, require_project_role
from annotation.views.params import paginate_items, parse_integers
from disambig.models import LabelIssue
from disambig.services.suggestions import label_issue_listing as listing
from disambig.services.suggestions.label_issues import MIN_LABEL_COUNT, start_label_issues_job

_PAGE_SIZE = 25
# By the value of the query parameter `kind`.
_KINDS = {"gold": LabelIssue.Kind.GOLD, "misfit": LabelIssue.Kind.OUTLIER}


@require_project_role(Role.CURATOR)
def list_label_issues(request: HttpRequest, member: Member) -> HttpResponse:
    """List unresolved label issues. A POST starts a check or sends instances to review."""
    project = member.project
    if "check" in request.POST:
        job = start_label_issues_job(project, get_authenticated_user(request))
        return redirect("annotation:job", project.pk, job.pk)
    if request.method == "POST":
        ids = parse_integers(request.POST.getlist("line"))
        request_reviews(member, ids, _("Cross-validation doubts this label."))
        messages.info(
            request,
            ngettext(
                "Sent {n:,} line to the review queue.",
                "Sent {n:,} lines to the review queue.",
                len(ids),
            ),
        )
        return redirect(request.get_full_path())

    ids_by_kind = {
        name: listing.list_unresolved_issue_ids(project, kind) for name, kind in _KINDS.items()
    }
    kind_name = "misfit" if request.GET.get("kind") == "misfit" else "gold"
    page = paginate_items(
        request, ids_by_kind[kind_name], listing.query_issues_with_instances(), _PAGE_SIZE
    )
    context = {
        "kind": kind_name,
        "page": page,
        "rows": listing.attach_suspect_senses(list(page)),
        "counts": {name: len(issue_ids) for name, issue_ids in ids_by_kind.items()},
        "checked": listing.has_label_issues(project),
        "least": MIN_LABEL_COUNT,
        "marked": listing.list_no_sense_instances(project, _PAGE_SIZE),
    }
    return render(request, "assist/doubts.html", context)
