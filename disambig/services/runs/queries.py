"""Look up a project's stored runs and studies, and the word by which a run is filtered."""

from django.db.models import QuerySet

from annotation.models import Project, Word
from disambig.models import Run
from disambig.models.runs import Study


def list_project_runs(project: Project) -> QuerySet[Run]:
    """Return the runs of `project`, newest first, deferring the large `per_word` column."""
    return project.runs.defer("per_word").order_by("-pk")


def find_latest_run(project: Project) -> Run | None:
    """Return the newest run of `project`, or None."""
    return list_project_runs(project).first()


def list_project_studies(project: Project) -> QuerySet[Study]:
    """Return the studies of `project`, newest first, deferring the large `report` column."""
    return project.studies.defer("report").order_by("-pk")


def find_word(project: Project, word_id: int | None) -> Word | None:
    """Return the word `word_id`, or None if `project` has no such word."""
    return project.words.filter(pk=word_id).first() if word_id else None
