"""Tag the text that a user submits on the Disambiguate page."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.formats.changes import ChangeCounts
from annotation.formats.layout.unwrapping import clean_text
from annotation.models import Job, Project
from annotation.services.corpus.word_queries import get_ambiguous_words
from annotation.services.jobs import JobResult, start_job
from annotation.text.passage import Passage
from disambig.methods import method_named
from disambig.methods.contract import Method
from disambig.models import Paste
from disambig.services.inference.tagger import tag_passages
from disambig.services.method_context import attach_method_context

MAX_PASTE_LENGTH = 20_000


def has_ambiguous_words(project: Project) -> bool:
    """Return whether `project` has any word that could be disambiguated."""
    return get_ambiguous_words(project).exists()


def find_last_paste(project: Project, user: User) -> Paste | None:
    """Return the text that `user` last submitted in `project`, or None."""
    return Paste.objects.filter(project=project, user=user).first()


def submit_paste(
    project: Project, user: User, text: str, method_name: str, keep_line_breaks: bool = False
) -> Job | None:
    """Unwrap, store and tag `text`. If the method uses an encoder, return a job that tags it."""
    if len(text) > MAX_PASTE_LENGTH:
        raise Refusal(
            _(
                "This page takes {most:,} characters, and the text has {count:,}. Upload it as a "
                "file.",
                most=MAX_PASTE_LENGTH,
                count=len(text),
            )
        )
    method = attach_method_context(method_named(method_name)(), project)
    if method.needs_encoder:
        method.context.require_encoder()
    text = clean_text(text, ChangeCounts(), keep_line_breaks)
    values = {"text": text, "method": method.name, "answers": None}
    paste, __ = Paste.objects.update_or_create(values, project=project, user=user)
    if method.context.encoder:
        return start_job(project, user, _("Tag the pasted text"), "tag_text")
    _tag_paste(paste, method)
    return None


def run_paste_job(job: Job, progress: Progress) -> JobResult:
    """Job: tag the text that the job's user last submitted."""
    paste = Paste.objects.get(project=job.project, user=job.user)
    _tag_paste(
        paste, attach_method_context(method_named(paste.method)(), job.project, progress), progress
    )
    return JobResult(
        _("Tagged the text."), next_url=reverse("disambig:disambiguate", args=[job.project_id])
    )


def _tag_paste(paste: Paste, method: Method, progress: Progress = ignore_progress) -> None:
    results = tag_passages(
        paste.project, [Passage(paste.text)], method, progress, use_cache=not method.context.encoder
    )
    answers = [
        {
            "start": tagged.offset + tagged.start,
            "end": tagged.offset + tagged.end,
            **tagged.word._asdict(),
            **asdict(tagged.prediction),
        }
        for tagged in results
    ]
    # Discard the result if the user has submitted another text or method in the meantime.
    unchanged_paste = Paste.objects.filter(pk=paste.pk, text=paste.text, method=paste.method)
    unchanged_paste.update(answers=answers, notes=method.notes)
