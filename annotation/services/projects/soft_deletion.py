"""Soft deletion: a project is hidden at once, is restorable for a period, then is purged."""

import logging
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.db.task_queue import enqueue_task
from annotation.errors import Refusal
from annotation.models import Job, Member, Project
from annotation.services.jobs import request_cancellation
from annotation.services.projects.names import claim_project_name
from annotation.services.projects.purge import PURGE_TASK

logger = logging.getLogger(__name__)

RETENTION_PERIOD = timedelta(days=30)


@transaction.atomic
def delete_project(project: Project, user: User | None) -> None:
    """Hide `project`, cancel its jobs, and schedule its purge after `RETENTION_PERIOD`."""
    project.purge_at = timezone.now() + RETENTION_PERIOD
    project.save(update_fields=["purge_at"])
    for job in project.jobs.filter(state__in=(Job.State.WAITING, Job.State.RUNNING)):
        request_cancellation(job)
    enqueue_task(PURGE_TASK, run_after=project.purge_at)
    logger.info("Project %d, %r, was deleted by %s", project.pk, project.name, user or "a command")


def get_restorable_projects(user: User | None = None) -> QuerySet[Project]:
    """Return the restorable projects, most recently deleted first.

    With `user`, returns only those that the user owns.
    """
    deleted = Project.with_deleted.filter(purge_at__gt=timezone.now()).order_by("-purge_at")
    return deleted.filter(members__user=user, members__role=Member.Role.OWNER) if user else deleted


def get_deleted_project_by_name(name: str) -> Project:
    """Return the most recently deleted restorable project called `name`, or raise `Refusal`."""
    if project := get_restorable_projects().filter(name=name.strip()).first():
        return project
    names = ", ".join(get_restorable_projects().values_list("name", flat=True))
    hint = _("There are: {names}.", names=names) if names else ""
    raise Refusal(join_sentences(_('There is no deleted project named "{name}".', name=name), hint))


def restore_project(project: Project, user: User | None, name: str = "") -> None:
    """Undo the deletion of `project`. Pass a new `name` if another project has the old one."""
    with claim_project_name(name or project.name) as claimed_name:
        if (
            not get_restorable_projects()
            .filter(pk=project.pk)
            .update(purge_at=None, name=claimed_name)
        ):
            raise Refusal(_("This project can no longer be restored."))
    project.refresh_from_db()
    logger.info("Project %d, %r, was restored by %s", project.pk, claimed_name, user or "a command")
