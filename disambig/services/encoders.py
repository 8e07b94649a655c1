"""Install encoder models on behalf of the operator."""

from django.contrib.auth.models import User
from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress
from annotation.models import Job, Project
from annotation.services.jobs import JobResult, start_job
from disambig.services.method_context import get_encoder_registry
from disambig.services.suggestions.scheduling import schedule_all_scans


def install_encoder(name: str, language: str, progress: Progress) -> None:
    """Add the model `name`, and schedule a scan for stale suggestions in every project.

    If `language` is not empty, the model becomes that language's default.
    """
    get_encoder_registry().add_encoder(name, language, progress)
    schedule_all_scans()


def start_encoder_install_job(project: Project, user: User) -> Job:
    """Start a job that installs the default encoder for the language of `project`."""
    name = get_encoder_registry().get_default_name(project.language)
    return start_job(project, user, _("Add {wanted}", wanted=name), "install_encoder", name=name)


def run_encoder_install_job(job: Job, progress: Progress, name: str) -> JobResult:
    """Job: install the encoder `name`."""
    install_encoder(name, "", progress)
    return JobResult(
        _("Added {name}.", name=name), next_url=reverse("disambig:encoders", args=[job.project_id])
    )
