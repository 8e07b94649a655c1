"""Recommend a member's next action from the state of the project."""

from typing import NamedTuple

from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.models import Member
from annotation.services.assignments.availability import QueueFilter, count_available_instances
from annotation.services.counters import ProjectCounts
from disambig.models import Run
from disambig.services.runs.snapshot import get_gold_version


class NextStep(NamedTuple):
    """The action that the home page recommends to a member."""

    title: str
    reason: str
    url: str


def choose_next_step(member: Member, counts: ProjectCounts, latest_run: Run | None) -> NextStep:
    """Return the first step of the workflow that is incomplete and that `member` may take."""

    def make_step(title: str, reason: str, url_name: str, query: str = "") -> NextStep:
        return NextStep(title, reason, reverse(url_name, args=[member.project_id]) + query)

    can_curate = member.can_curate
    if can_curate and not counts.articles and not counts.instances:
        return make_step(
            _("Import text"),
            _("Start with articles, or with ready-made instances."),
            "annotation:upload",
        )
    if can_curate and not counts.senses:
        return make_step(
            _("Import an inventory"),
            _("Words need senses."),
            "annotation:upload",
            "?kind=inventory",
        )
    if can_curate and not counts.instances:
        return make_step(
            _("Find instances"), _("Pick the words to tag in your articles."), "annotation:find"
        )
    if (
        member.can_label
        and counts.open
        and (available_count := count_available_instances(member, QueueFilter()))
    ):
        return make_step(
            _("Tag instances"),
            ngettext("{n:,} instance to tag.", "{n:,} instances to tag.", available_count),
            "annotation:tag",
        )
    if can_curate and counts.conflicts:
        return make_step(
            _("Review"),
            ngettext("{n:,} conflict to settle.", "{n:,} conflicts to settle.", counts.conflicts),
            "annotation:review",
        )
    if member.is_blind:
        return make_step(
            _("See your progress"), _("Nothing is waiting for you."), "annotation:team"
        )
    if can_curate and not counts.gold:
        return make_step(
            _("See the team"), _("No instance has all its labels yet."), "annotation:team"
        )
    if can_curate and latest_run is None:
        return make_step(
            _("Run the methods"),
            _("The gold labels are ready to score against."),
            "disambig:new_run",
        )
    if latest_run and latest_run.gold_version != get_gold_version(member.project):
        return make_step(
            _("Update the scores"),
            _("The gold has changed since the last run."),
            "disambig:dashboard",
        )
    if can_curate and not counts.entries:
        reason = _("A sense-tagged dictionary can overrule the SVM.")
        return make_step(_("Tag collocations"), reason, "annotation:collocations")
    return make_step(
        _("Read the scores"), _("See which words each method gets wrong."), "disambig:dashboard"
    )
