"""Tag uploaded files in a background job, with any method. Results are retained for a day."""

from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.models import Job, Member, Project
from annotation.services.importing.uploads import StagedUpload, UploadedFiles
from annotation.services.jobs import JobResult, start_job
from disambig.methods import method_named
from disambig.methods.contract import Method
from disambig.models import Paste
from disambig.services.inference.files import iter_passages, list_output_notes, tag_files
from disambig.services.inference.text_input import MAX_PASTE_LENGTH, run_paste_job


def start_tagging_job(
    project: Project,
    user: User,
    files: UploadedFiles,
    method: Method,
    table_format: str,
    encoding: str,
    keep_line_breaks: bool = False,
) -> Job:
    """Store the uploaded `files`, and start a job that tags them with `method`."""
    arguments: dict[str, Any] = {"method": method.name, "parameters": method.settings}
    arguments |= {
        "id": StagedUpload.save_files(project, files).id.hex,
        "table": table_format,
        "encoding": encoding,
        "keep_line_breaks": keep_line_breaks,
    }
    return start_job(
        project,
        user,
        _("Tag files with {method}", method=method.name),
        "tag_files",
        **arguments,
    )


def run_tagging_job(
    job: Job,
    progress: Progress,
    id: str,
    method: str,
    parameters: dict[str, Any],
    table: str,
    encoding: str,
    keep_line_breaks: bool = False,
) -> JobResult:
    """Job: tag the files of the upload `id`, and write the result in the format `table`."""
    upload = StagedUpload(job.project, UUID(id))
    configured_method = method_named(method)(**parameters)
    notes: list[str] = []
    try:
        sources = _list_sources(upload, encoding, keep_line_breaks)
        _get_output_directory(job).mkdir(exist_ok=True)
        with (_get_output_directory(job) / f"tagged.{table}").open("wb") as file:
            counts = tag_files(
                job.project, sources, "", configured_method, table, file, progress, notes
            )
    finally:
        upload.delete_files()
    return JobResult(
        ngettext("Tagged {n:,} instance.", "Tagged {n:,} instances.", counts["instances"]),
        [*list_output_notes(configured_method, counts), *notes],
    )


def start_page_job(
    project: Project, user: User, files: UploadedFiles, method_name: str, keep_line_breaks: bool
) -> Job:
    """Store the `files` of the Disambiguate page, and start a job that tags them."""
    return start_job(
        project,
        user,
        _("Tag files with {method}", method=method_name),
        "tag_page_files",
        id=StagedUpload.save_files(project, files).id.hex,
        method=method_name,
        keep_line_breaks=keep_line_breaks,
    )


def run_page_job(
    job: Job, progress: Progress, id: str, method: str, keep_line_breaks: bool
) -> JobResult:
    """Job: tag the upload `id` for display on the page, or into a CSV file if it is too long."""
    upload = StagedUpload(job.project, UUID(id))
    page_url = reverse("disambig:disambiguate", args=[job.project_id])
    notes: list[str] = []
    text = ""
    try:
        for passage in iter_passages(
            _list_sources(upload, "", keep_line_breaks), "", progress, notes
        ):
            text += f"{passage.text.rstrip()}\n\n"
            if passage.targets or len(text) > MAX_PASTE_LENGTH:
                result = run_tagging_job(job, progress, id, method, {}, "csv", "", keep_line_breaks)
                return result._replace(next_url=f"{page_url}?tagged={job.pk}")
    finally:
        upload.delete_files()
    values = {"text": text.rstrip(), "method": method, "answers": None}
    Paste.objects.update_or_create(values, project=job.project, user=job.user)
    return run_paste_job(job, progress)._replace(notes=notes)


def _list_sources(upload: StagedUpload, encoding: str, keep_line_breaks: bool) -> list[Source]:
    return [
        Source(path, upload.project.language, encoding, keep_line_breaks=keep_line_breaks)
        for path in upload.build_request({"kind": "articles"}).paths
    ]


def list_member_jobs(member: Member) -> QuerySet[Job]:
    """Return the jobs that `member` started. Not even a curator may download another's result."""
    return member.project.jobs.filter(user=member.user_id)


def find_finished_job(member: Member, job_id: str) -> Job | None:
    """Return the finished job of `member` whose id is the query parameter `job_id`, or None."""
    if not (job_id.isascii() and job_id.isdecimal() and len(job_id) < 10):
        return None
    return list_member_jobs(member).filter(pk=job_id, state=Job.State.DONE).first()


def get_result_path(job: Job) -> Path:
    """Return the file that `job` wrote. Raise `Refusal` if it is unfinished or has expired."""
    if job.state == Job.State.DONE and (
        path := next(_get_output_directory(job).glob("tagged.*"), None)
    ):
        return path
    raise Refusal(_("This job has no tagged file: it has not finished, or is over a day old."))


def _get_output_directory(job: Job) -> Path:
    """Return the directory of `job` under UPLOAD_ROOT, where files are deleted after a day."""
    return Path(settings.UPLOAD_ROOT) / f"{job.project_id}-tagged-{job.pk}"
