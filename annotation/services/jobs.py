"""Background jobs. Adds progress, cancellation and crash recovery to the task queue."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.module_loading import autodiscover_modules

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.db.locks import acquire_named_lock, is_any_lock_held, try_named_lock
from annotation.db.operational_errors import describe_operational_error
from annotation.db.task_queue import enqueue_task
from annotation.errors import Refusal
from annotation.models import Job, Member, Project

logger = logging.getLogger(__name__)

MAX_WORKERS = 256
"""Each worker holds the lock ("worker", n) for one n below this limit."""
_PROGRESS_INTERVAL_SECONDS = 0.2
_MAX_RESUMABLE_ATTEMPTS = 3
"""Limits the restarts of a job that kills its worker, for example by exhausting memory."""
_CANCELLED_FIELDS = {"state": Job.State.CANCELLED, "message": _("Cancelled.")}
_NO_WORKER_MESSAGE = _(
    "No worker is running, so this cannot start. "
    "It starts once the server's operator runs: senseloom worker"
)


class _JobCancelledError(Exception):
    pass


class JobResult(NamedTuple):
    """The return value of a job function. Its fields are saved to the `Job` row by name."""

    message: str
    notes: Sequence[str] = ()
    next_url: str = ""


FormUrlBuilder = Callable[[int, Mapping[str, Any]], str]
"""Maps a project's id and a job's arguments to the URL of the page that starts such a job."""


def make_form_url_builder(view_name: str, *argument_names: str) -> FormUrlBuilder:
    """Return a builder for the view `view_name`, whose path has the job's `argument_names`."""
    return lambda project_id, arguments: reverse(
        view_name, args=[project_id, *(arguments[name] for name in argument_names)]
    )


class JobType(NamedTuple):
    """A kind of job. `function(job, progress, **arguments)` does its work."""

    function: Callable[..., JobResult]
    is_resumable: bool = False
    """Whether the job is safe to run again if its worker dies. Any other job fails then."""
    build_form_url: FormUrlBuilder | None = None
    """Its result is the job's `next_url` unless the job succeeds."""


JOB_TYPES: dict[str, JobType] = {}
"""By name. Each app registers its own in `tasks.py`. Queued jobs store the name."""


def _get_job_type(name: str) -> JobType:
    # Loaded on demand, because a `tasks` module imports most of its app's services.
    if name not in JOB_TYPES:
        autodiscover_modules("tasks")
    return JOB_TYPES[name]


@transaction.atomic
def start_job(project: Project, user: User, title: str, name: str, /, **arguments: object) -> Job:
    """Create and enqueue a job of the type `name`. `arguments` must be JSON-serialisable."""
    job_type = _get_job_type(name)
    job = Job.objects.create(
        project=project,
        user=user,
        title=title,
        starts_left=_MAX_RESUMABLE_ATTEMPTS if job_type.is_resumable else 1,
        next_url=job_type.build_form_url(project.pk, arguments) if job_type.build_form_url else "",
    )
    language = translation.get_language() or "en"
    enqueue_task("annotation.tasks.run_job", job.pk, name, arguments, language)
    return job


def run_job(job_id: int, name: str, arguments: dict[str, Any], language: str) -> None:
    """Run a job of the type `name` under its lock, in `language`, and save its result."""
    job_query = Job.objects.filter(pk=job_id)
    with acquire_named_lock("job", job_id), translation.override(language):
        _recover_interrupted_job(job_id)
        waiting = job_query.filter(state=Job.State.WAITING)
        if not waiting.update(state=Job.State.RUNNING, starts_left=F("starts_left") - 1):
            return
        job, start_time = job_query.get(), time.monotonic()
        logger.info("Job %s of project %s started: %s", job_id, job.project_id, name)
        final_fields = _execute_job(job, name, arguments)
        job_query.update(**final_fields)
        logger.info(
            "Job %s %s after %.1f s", job_id, final_fields["state"], time.monotonic() - start_time
        )


def _execute_job(job: Job, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if job.cancel_requested:
        return _CANCELLED_FIELDS
    try:
        result = _get_job_type(name).function(job, _make_progress_callback(job.pk), **arguments)
    except _JobCancelledError:
        return _CANCELLED_FIELDS
    except Refusal as refusal:
        return {"state": Job.State.FAILED, "message": refusal.message}
    except Exception as error:
        if message := describe_operational_error(error):
            logger.error("Job %s failed: %s (%s)", job.pk, message, error)
        else:
            logger.exception("Job %s failed", job.pk)
            message = _(
                "Something went wrong ({error}). The server's log has the details.", error=error
            )
        return {"state": Job.State.FAILED, "message": message}
    return {"state": Job.State.DONE, "fraction": 1, **result._asdict()}


def _make_progress_callback(job_id: int) -> Progress:
    last_report_time = 0.0

    def report_progress(fraction: float, step: str) -> None:
        nonlocal last_report_time
        # Inside a transaction the update would be invisible to other connections.
        if (
            time.monotonic() - last_report_time > _PROGRESS_INTERVAL_SECONDS
            and not connection.in_atomic_block
        ):
            uncancelled_job = Job.objects.filter(pk=job_id, cancel_requested=False)
            if not uncancelled_job.update(fraction=fraction, message=step):
                raise _JobCancelledError
            last_report_time = time.monotonic()

    return report_progress


def request_cancellation(job: Job) -> None:
    """Cancel a waiting `job` at once, or a running one at its next progress report.

    A job that is already saving its results runs to completion.
    """
    job_query = Job.objects.filter(pk=job.pk)
    job_query.update(cancel_requested=True)
    job_query.filter(state=Job.State.WAITING).update(**_CANCELLED_FIELDS)
    job.refresh_from_db()


def get_visible_jobs(member: Member) -> QuerySet[Job]:
    """Return the jobs that `member` may see, newest first."""
    return Job.objects.filter_visible(member).order_by("-pk")


def is_worker_running() -> bool:
    return is_any_lock_held(("worker", number) for number in range(MAX_WORKERS))


def refresh_job_states(*jobs: Job) -> None:
    """Prepare `jobs` for display: recover those whose worker has died.

    If no worker is running, sets an unsaved message on each waiting job that explains it.
    """
    for job in jobs:
        if job.state == Job.State.RUNNING:
            with try_named_lock("job", job.pk) as is_acquired:
                if is_acquired:
                    _recover_interrupted_job(job.pk)
                    job.refresh_from_db()
    waiting = [job for job in jobs if job.state == Job.State.WAITING]
    if waiting and not is_worker_running():
        for job in waiting:
            job.message = _NO_WORKER_MESSAGE


def _recover_interrupted_job(job_id: int) -> None:
    """Reset a job whose worker has died to WAITING, or fail it if it has no attempts left.

    The caller must hold the job's lock, so the state RUNNING implies a dead worker.
    """
    running = Job.objects.filter(pk=job_id, state=Job.State.RUNNING)
    running.filter(starts_left=0).update(
        state=Job.State.FAILED,
        message=_("The worker stopped before this was finished. Start it again."),
    )
    running.update(
        state=Job.State.WAITING, fraction=0, message=_("The worker stopped. Starting again…")
    )
