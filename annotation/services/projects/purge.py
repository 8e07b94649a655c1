"""Permanently remove deleted projects, in small batches that do not block label saves."""

import logging
import shutil
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.db.deletion import delete_dependents
from annotation.db.task_queue import enqueue_task
from annotation.models import Project

logger = logging.getLogger(__name__)

PURGE_TASK = "annotation.tasks.purge_expired_projects"
_BATCH_SIZE = 500
_TIME_SLICE_SECONDS = 2
"""After this time the task enqueues itself again, so that users' jobs get the worker."""


def purge_expired_projects() -> None:
    """Purge projects past their `purge_at` for one time slice. Safe to interrupt at any point."""
    deadline = time.monotonic() + _TIME_SLICE_SECONDS
    for project in Project.with_deleted.filter(purge_at__lte=timezone.now()):
        for _ in _iter_purge_steps(project):
            if time.monotonic() > deadline:
                enqueue_task(PURGE_TASK)
                return


def purge_project(project: Project) -> None:
    """Delete `project` and its files synchronously.

    A fallback task, delayed by one hour, resumes an interrupted purge.
    """
    enqueue_task(PURGE_TASK, run_after=timezone.now() + timedelta(hours=1))
    Project.with_deleted.filter(pk=project.pk).update(purge_at=timezone.now())
    for _ in _iter_purge_steps(project):
        pass


def _iter_purge_steps(project: Project) -> Iterator[None]:
    # Delete files first: only the rows record which directories belong to the project.
    upload_directories = Path(settings.UPLOAD_ROOT).glob(f"{project.pk}-*")
    for directory in (*upload_directories, *(shard.path for shard in project.shards.all())):
        shutil.rmtree(directory, ignore_errors=True)
    yield from delete_dependents(Project, [project.pk], _BATCH_SIZE)
    # Delete the counters last, because the deletions above fire triggers that write to them.
    yield from delete_dependents(Project, [project.pk], _BATCH_SIZE, on_delete=[models.DO_NOTHING])
    Project.with_deleted.filter(pk=project.pk).delete()
    logger.info("Project %d, %r, was purged", project.pk, project.name)
