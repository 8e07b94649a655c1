"""Have the worker parse the sentences of a word that its first sample left."""

import logging

from django_tasks_db.models import DBTaskResult

from annotation.db.task_queue import enqueue_task
from annotation.errors import Refusal
from annotation.models import Project
from annotation.services.corpus.loading import load_corpus
from annotation.text.model import Word

logger = logging.getLogger(__name__)

_PARSING_TASK = "annotation.tasks.parse_word_sentences"
_TIME_SLICE_SECONDS = 5
"""After this time the task enqueues itself again, so that users' jobs get the worker."""


def schedule_word_parsing(project: Project, word: Word) -> None:
    """Enqueue the parsing of the sentences of `word`, unless that is already waiting."""
    arguments = [project.pk, *word]
    waiting = DBTaskResult.objects.filter(task_path=_PARSING_TASK, status="READY")
    if all(row["args"] != arguments for row in waiting.values_list("args_kwargs", flat=True)):
        enqueue_task(_PARSING_TASK, *arguments)


def parse_word_sentences(project_id: int, word: Word) -> None:
    """Parse sentences of `word` for one time slice, and enqueue the next if any remain."""
    from annotation.stats.word_parses import complete_word_parses

    if (project := Project.objects.filter(pk=project_id).first()) is None:
        return
    try:
        parses = complete_word_parses(load_corpus(project), word, _TIME_SLICE_SECONDS)
    except Refusal as refusal:
        logger.error("The sentences of %s could not be parsed: %s", word, refusal)
        return
    if not parses.is_complete:
        schedule_word_parsing(project, word)
