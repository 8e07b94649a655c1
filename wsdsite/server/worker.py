"""The task queue's worker loop.

It replaces the worker of django-tasks-db, which exits when the database is unavailable, takes
SQLite's write lock on every poll, and never requeues the tasks of a killed worker.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, NoReturn

from django.db import connection, transaction
from django.tasks import TaskResultStatus
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotation.db.disk_space import reclaim_disk_space
from annotation.db.locks import try_named_lock
from annotation.db.operational_errors import describe_operational_error
from annotation.errors import Refusal
from annotation.models import Event, Job
from annotation.services.importing.recovery import recover_interrupted_imports
from annotation.services.jobs import MAX_WORKERS

logger = logging.getLogger(__name__)

_POLL_INTERVAL_SECONDS = 0.05
_SWEEP_INTERVAL_SECONDS = 1
_RECOVERY_INTERVAL_SECONDS = 15
_RETRY_DELAY_SECONDS = 1
_MAX_CLAIM_COUNT = 10
_IDLE_THRESHOLD = timedelta(minutes=2)


def run_worker(on_idle: Callable[[], None]) -> NoReturn:
    """Run queued tasks forever, retrying after operational errors.

    Calls `on_idle` once its tasks are done and no user has been active for `_IDLE_THRESHOLD`.
    """
    logged_description, logged_time = None, 0.0
    while True:
        try:
            with _acquire_worker_id() as worker_id:
                _run_task_loop(worker_id, on_idle)
        except Exception as error:
            if not (description := describe_operational_error(error)):
                raise
            if description != logged_description or time.monotonic() > logged_time + 60:
                logger.error("The worker is waiting: %s (%s)", description, error)
                logged_description, logged_time = description, time.monotonic()
            with suppress(Exception):
                connection.close()
            reclaim_disk_space()
            time.sleep(_RETRY_DELAY_SECONDS)


@contextmanager
def _acquire_worker_id() -> Iterator[int]:
    """Lock and yield the lowest free worker id. Holding the lock marks a worker as alive."""
    for worker_id in range(MAX_WORKERS):
        with try_named_lock("worker", worker_id) as is_acquired:
            if is_acquired:
                yield worker_id
                return
    raise Refusal(f"{MAX_WORKERS} workers are running already, which is the limit.")


def _run_task_loop(worker_id: int, on_idle: Callable[[], None]) -> NoReturn:
    next_sweep = next_recovery = 0.0
    last_task_time = math.inf
    while True:
        if time.monotonic() > next_sweep:
            if _requeue_orphaned_tasks(worker_id) or time.monotonic() > next_recovery:
                with _log_unexpected_errors("Clearing up after an import"):
                    recover_interrupted_imports()
                next_recovery = time.monotonic() + _RECOVERY_INTERVAL_SECONDS
            next_sweep = time.monotonic() + _SWEEP_INTERVAL_SECONDS
        if DBTaskResult.objects.ready().exists() and (task := _claim_task(worker_id)):
            _run_task(task)
            last_task_time = time.monotonic()
            continue
        if time.monotonic() > last_task_time + _SWEEP_INTERVAL_SECONDS:
            last_task_time = time.monotonic()
            if not _has_recent_activity():
                on_idle()
        time.sleep(_POLL_INTERVAL_SECONDS)


def _has_recent_activity() -> bool:
    since = timezone.now() - _IDLE_THRESHOLD
    event, job = Event.objects.last(), Job.objects.last()
    return bool(event and event.member_id and event.created_at > since) or bool(
        job and job.created_at > since
    )


@transaction.atomic
def _claim_task(worker_id: int) -> DBTaskResult[..., Any] | None:
    if task := DBTaskResult.objects.ready().get_locked():
        task.claim(str(worker_id))
    return task


def _run_task(task: DBTaskResult[..., Any]) -> None:
    """Run and delete `task`. After an operational error it stays claimed, and is requeued."""
    with _log_unexpected_errors(task.task_path):
        task.task.call(*task.args_kwargs["args"], **task.args_kwargs["kwargs"])
    task.delete()


@contextmanager
def _log_unexpected_errors(description: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if describe_operational_error(error):
            raise
        logger.exception("%s failed", description)


def _requeue_orphaned_tasks(current_worker_id: int) -> bool:
    """Requeue the running tasks whose worker has exited, and return whether there were any.

    This runs between tasks, so a task claimed by `current_worker_id` is orphaned too. A task
    claimed `_MAX_CLAIM_COUNT` times is deleted.
    """
    running, has_orphans = DBTaskResult.objects.running(), False
    for pk, worker_ids, claimed_at in running.values_list("pk", "worker_ids", "started_at"):
        worker_id = int(worker_ids[-1])
        with try_named_lock("worker", worker_id) as is_acquired:
            if is_acquired or worker_id == current_worker_id:
                orphan, has_orphans = running.filter(pk=pk, started_at=claimed_at), True
                if len(worker_ids) < _MAX_CLAIM_COUNT:
                    orphan.update(status=TaskResultStatus.READY)
                else:
                    orphan.delete()
    return has_orphans
