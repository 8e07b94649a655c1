"""Background tasks and job types of the disambig app.

Queued rows store job names and task paths, so a change of either needs a data migration.
"""

from django.tasks import task

from annotation.services.jobs import JOB_TYPES, JobType, make_form_url_builder
from disambig.services.encoders import run_encoder_install_job
from disambig.services.inference.text_input import run_paste_job
from disambig.services.inference.uploads import run_page_job, run_tagging_job
from disambig.services.runs import form_urls
from disambig.services.runs.answer_files import run_scoring_job
from disambig.services.runs.execution import run_evaluation_job
from disambig.services.runs.reruns import run_reevaluation_job
from disambig.services.runs.studies import run_study_job
from disambig.services.suggestions import scheduling
from disambig.services.suggestions.label_issues import run_label_issues_job
from disambig.services.suggestions.sense_induction import run_sense_induction_job

JOB_TYPES.update(
    {
        "evaluate": JobType(run_evaluation_job, build_form_url=form_urls.build_run_form_url),
        "find_label_issues": JobType(
            run_label_issues_job, build_form_url=make_form_url_builder("disambig:doubts")
        ),
        "induce_senses": JobType(
            run_sense_induction_job,
            build_form_url=make_form_url_builder("disambig:discover", "word_id"),
        ),
        "install_encoder": JobType(
            run_encoder_install_job, build_form_url=make_form_url_builder("disambig:encoders")
        ),
        "reevaluate": JobType(
            run_reevaluation_job, build_form_url=make_form_url_builder("disambig:dashboard")
        ),
        "score_answers": JobType(run_scoring_job, build_form_url=form_urls.build_upload_form_url),
        "study": JobType(run_study_job, build_form_url=form_urls.build_study_form_url),
        "tag_files": JobType(run_tagging_job),
        "tag_page_files": JobType(
            run_page_job, build_form_url=make_form_url_builder("disambig:disambiguate")
        ),
        "tag_text": JobType(
            run_paste_job, build_form_url=make_form_url_builder("disambig:disambiguate")
        ),
    }
)


@task(priority=-10)
def scan_stale_words(project_id: int) -> None:
    scheduling.scan_stale_words(project_id)


@task(priority=-5)
def prepare_statistics(project_id: int, first_word: int = 0) -> None:
    scheduling.prepare_statistics(project_id, first_word)


@task(priority=-10)
def refresh_marked_words() -> None:
    scheduling.refresh_marked_words()
