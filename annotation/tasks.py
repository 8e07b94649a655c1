"""Background tasks and job types of the annotation app.

Queued rows store job names and task paths, so a change of either needs a data migration.
"""

from typing import Any

from django.tasks import task

from annotation.services import jobs
from annotation.services.corpus import parsing
from annotation.services.importing.analyser_choice import run_analyser_job
from annotation.services.importing.form_urls import build_import_form_url
from annotation.services.importing.undo import run_undo_job
from annotation.services.importing.uploads import run_import_job, run_preview_job
from annotation.services.instances.compounds import run_compound_instances_job
from annotation.services.instances.extraction import run_find_instances_job
from annotation.services.jobs import JOB_TYPES, JobType, make_form_url_builder
from annotation.services.projects import purge
from annotation.services.search import indexing
from annotation.text.model import Word

JOB_TYPES.update(
    {
        "find_compound_instances": JobType(
            run_compound_instances_job,
            is_resumable=True,
            build_form_url=make_form_url_builder("annotation:compounds"),
        ),
        "find_instances": JobType(
            run_find_instances_job,
            is_resumable=True,
            build_form_url=make_form_url_builder("annotation:find"),
        ),
        "import": JobType(run_import_job, is_resumable=True, build_form_url=build_import_form_url),
        "preview_import": JobType(run_preview_job, build_form_url=build_import_form_url),
        "set_analyser": JobType(
            run_analyser_job,
            is_resumable=True,
            build_form_url=make_form_url_builder("annotation:analyser"),
        ),
        "undo_import": JobType(
            run_undo_job,
            is_resumable=True,
            build_form_url=make_form_url_builder("annotation:upload"),
        ),
    }
)


@task
def run_job(job_id: int, name: str, arguments: dict[str, Any], language: str = "en") -> None:
    jobs.run_job(job_id, name, arguments, language)


@task(priority=-15)
def parse_word_sentences(project_id: int, lemma: str, pos: str) -> None:
    parsing.parse_word_sentences(project_id, Word(lemma, pos))


@task(priority=-15)
def build_search_indexes(project_id: int) -> None:
    indexing.build_search_indexes(project_id)


@task(priority=-20)
def purge_expired_projects() -> None:
    purge.purge_expired_projects()
