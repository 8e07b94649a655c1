"""Query the content of the project list and of a project's home page."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotation.models import Job, Member, Project
from annotation.services.counters import annotate_instance_counts
from annotation.services.projects.creation import claim_ownerless_projects

_MAX_RECENT_JOBS = 5


def list_projects_with_counts(user: User) -> QuerySet[Project]:
    """Return the projects of `user`, oldest first, with `total` and `tagged` instance counts.

    A superuser first claims any ownerless projects.
    """
    claim_ownerless_projects(user)
    return annotate_instance_counts(Project.objects.filter(members__user=user)).order_by("pk")


def list_recent_jobs(member: Member) -> QuerySet[Job]:
    """Return the last `_MAX_RECENT_JOBS` jobs that `member` started, newest first."""
    return member.project.jobs.filter(user=member.user_id).order_by("-pk")[:_MAX_RECENT_JOBS]
