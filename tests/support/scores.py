"""Start runs and jobs, and read the responses of the score pages."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from annotation.models import Instance
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.runs.execution import run_with_baselines

BASELINES = {"random", "first-sense", "mfs", "lesk"}


def run_latest_job():
    queued = DBTaskResult.objects.filter(task_path__endswith="tasks.run_job").latest("enqueued_at")
    import_string(queued.task_path).call(*queued.args_kwargs["args"])


def reverse_project_url(name, project, *ids):
    return reverse(name, args=[project.pk, *ids])


def parse_csv_response(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def get_instance_by_text(text):
    return Instance.objects.get(sentence__text__contains=text)


def create_run(project, name="mfs", **settings):
    return run_with_baselines(project, [METHODS[name](**settings)], Protocol())[0][0]


def upload_answers(job_submitter, project, content, **fields):
    file = SimpleUploadedFile("theirs.txt", content.encode("gbk"))
    return job_submitter(
        reverse_project_url("disambig:upload_answers", project), {"file": file, **fields}
    )
