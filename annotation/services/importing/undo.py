"""Undo a finished import, unless that would delete members' work or break a later import."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.core import count_messages
from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress
from annotation.db.bulk import iter_chunks
from annotation.db.journal import iterate_inserted_ids
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Gold, Import, Instance, Job, Member
from annotation.models.imports import ImportStep
from annotation.services.importing.background_corpus import has_dependent_articles
from annotation.services.importing.recovery import recover_project
from annotation.services.importing.rollback import (
    find_instances_with_work,
    iter_import_instance_ids,
    iter_journals,
    roll_back_import,
)
from annotation.services.jobs import JobResult, start_job

_UNDONE_MESSAGE = _("Undid the import.")
_NO_JOURNAL_MESSAGE = _("This import came with a project archive, or is already undone.")


def undo_import(source_import: Import, member: Member | None = None) -> str:
    """Roll back `source_import` and return a message for the user.

    Raises `Refusal` if it has no journal, if a later import depends on it, or if members have
    worked on its instances.
    """
    with acquire_project_lock(source_import.project.name):
        recover_project(source_import.project.name)
        queryset = Import.objects.filter(pk=source_import.pk, journal__isnull=False)
        if not queryset.exists():
            raise Refusal(_NO_JOURNAL_MESSAGE)
        _check_can_undo(source_import := queryset.get())
        detail = {
            "files": [file["name"] for file in source_import.files[:20]],
            "summary": source_import.summary,
        }
        with transaction.atomic():
            queryset.update(finished=False)
            source_import.project.events.create(
                member=member, action=EventAction.UNDO_IMPORT, detail=detail
            )
        retained = roll_back_import(source_import)
    instances_message = _(
        "Kept {instances} that people worked on meanwhile.",
        instances=count_messages.format_instance_count(retained.instance_count),
    )
    senses_message = ngettext(
        "Kept {n:,} sense that came with it and is in use.",
        "Kept {n:,} senses that came with it and are in use.",
        retained.sense_count,
    )
    return join_sentences(
        _UNDONE_MESSAGE,
        instances_message if retained.instance_count else "",
        senses_message if retained.sense_count else "",
    )


def start_undo_job(source_import: Import, user: User) -> Job:
    """Start a job that undoes `source_import` on behalf of `user`."""
    if source_import.journal is None:
        raise Refusal(_NO_JOURNAL_MESSAGE)
    title = _("Undo the import of {name}", name=source_import.files[0]["name"])
    return start_job(source_import.project, user, title, "undo_import", import_id=source_import.pk)


def run_undo_job(job: Job, progress: Progress, import_id: int) -> JobResult:
    """Undo the import with `import_id`. If it no longer exists, it counts as undone."""
    progress(0, _("Undoing"))
    with acquire_project_lock(job.project.name):
        recover_project(job.project.name)
    if (source_import := job.project.imports.filter(pk=import_id).first()) is None:
        return JobResult(_UNDONE_MESSAGE)
    return JobResult(undo_import(source_import, job.project.members.filter(user=job.user).first()))


def _check_can_undo(source_import: Import) -> None:
    if has_dependent_articles(source_import) or _has_dependent_import(source_import):
        raise Refusal(_("A later import builds on this one. Undo that one first."))
    if instance_count := sum(
        len(find_instances_with_work(ids))
        for ids in iter_chunks(iter_import_instance_ids(source_import))
    ):
        raise Refusal(
            _(
                "People have worked on {instances} of this import, "
                "and undoing it would lose that work.",
                instances=count_messages.format_instance_count(instance_count),
            )
        )


def _has_dependent_import(source_import: Import) -> bool:
    """Return whether a later import added instances to its documents or labelled its instances."""
    later_imports = source_import.project.imports.filter(pk__gt=source_import.pk, kind="instances")
    if Instance.objects.filter(
        source_import__in=later_imports, sentence__document__source_import=source_import
    ).exists():
        return True
    for journal in iter_journals(ImportStep.objects.filter(source_import__in=later_imports)):
        events = Event.objects.filter(pk__in=list(iterate_inserted_ids(journal, Event)))
        labelled_ids = [
            *iterate_inserted_ids(journal, Gold),
            *events.values_list("instance", flat=True),
        ]
        for ids in iter_chunks(labelled_ids):
            instances = Instance.objects.filter(pk__in=ids)
            if any(
                source_import.pk in row
                for row in instances.values_list(
                    "source_import", "sentence__document__source_import"
                )
            ):
                return True
    return False
