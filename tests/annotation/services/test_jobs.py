"""Tests of job progress, cancellation and crash recovery."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from annotation import tasks
from annotation.db.locks import acquire_named_lock
from annotation.errors import Refusal
from annotation.models import Job
from annotation.services import jobs

pytestmark = pytest.mark.django_db(transaction=True)


def run_sample_job(job, progress, fault=None, cancel=False):
    if cancel:
        jobs.request_cancellation(job)
    progress(0.5, "Halfway")
    if fault:
        raise {"refusal": Refusal, "bug": KeyError}[fault]("no good")
    job.refresh_from_db()
    return jobs.JobResult(f"Saw {job.fraction} {job.message}")


def kill_worker(job, progress):
    raise SystemExit


@pytest.fixture(autouse=True)
def job_types(monkeypatch):
    monkeypatch.setitem(jobs.JOB_TYPES, "sample", jobs.JobType(run_sample_job))
    monkeypatch.setitem(jobs.JOB_TYPES, "fatal", jobs.JobType(kill_worker, is_resumable=True))


@pytest.fixture
def job(project, owner):
    return Job.objects.create(project=project, user=owner, title="Work")


def execute_job(job, **arguments):
    tasks.run_job.call(job.pk, "sample", arguments)
    job.refresh_from_db()
    return job.state, job.message


def test_progress_is_visible_while_the_job_runs(job):
    assert execute_job(job) == ("done", "Saw 0.5 Halfway")


@pytest.mark.parametrize("fault", ["refusal", "bug"])
def test_failed_job_reports_its_cause(job, fault):
    state, message = execute_job(job, fault=fault)
    assert state == "failed"
    assert "no good" in message


def test_cancelled_waiting_job_never_starts(job):
    jobs.request_cancellation(job)
    assert execute_job(job)[0] == "cancelled"


def test_running_job_fails_when_no_worker_holds_its_lock(job):
    job.state, job.starts_left = Job.State.RUNNING, 0
    job.save()
    with acquire_named_lock("job", job.pk), ThreadPoolExecutor(1) as executor:
        executor.submit(jobs.refresh_job_states, job).result()
        executor.submit(connections.close_all)
        assert job.state == "running"
    jobs.refresh_job_states(job)
    assert job.state == "failed"


def test_a_resumable_job_is_started_three_times_at_most(project, owner):
    job = jobs.start_job(project, owner, "Work", "fatal")
    for state in ("waiting", "waiting", "failed"):
        with pytest.raises(SystemExit):
            tasks.run_job.call(job.pk, "fatal", {})
        job.refresh_from_db()
        jobs.refresh_job_states(job)
        assert job.state == state


def test_waiting_job_reports_that_no_worker_is_running(job):
    with acquire_named_lock("worker", 7):
        jobs.refresh_job_states(job)
    assert job.message == ""
    jobs.refresh_job_states(job)
    assert "No worker is running" in job.message


def test_cancelled_running_job_stops_at_its_next_progress_report(job):
    assert execute_job(job, cancel=True)[0] == "cancelled"
