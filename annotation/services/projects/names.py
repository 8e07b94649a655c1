"""Validate and change project names, which are unique among undeleted projects."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction

from annotation.core.i18n import make_message as _
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Project

MAX_NAME_LENGTH = 100


@contextmanager
def claim_project_name(name: str) -> Iterator[str]:
    """Validate `name` and yield its stored form, inside a transaction.

    The block must only write the name to one project, because any `IntegrityError` is reported as a
    duplicate name.
    """
    name = name.strip()
    has_control_characters = any(
        unicodedata.category(character) in ("Cc", "Cs") for character in name
    )
    if has_control_characters or not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(
            _("A project's name has 1 to {n} characters, on one line.", n=MAX_NAME_LENGTH)
        )
    try:
        with transaction.atomic():
            yield name
    except IntegrityError:
        raise Refusal(_('There is already a project named "{name}".', name=name)) from None


def rename_project(project: Project, name: str) -> None:
    """Rename `project`. Raises `Refusal` if `name` is invalid or an import is running."""
    # The project lock, which serialises imports, is keyed by the name.
    with acquire_project_lock(project.name, wait=False) as is_acquired:
        if not is_acquired:
            raise Refusal(_("The project is busy with an import. Rename it afterwards."))
        with claim_project_name(name) as claimed_name:
            Project.objects.filter(pk=project.pk).update(name=claimed_name)
    project.name = claimed_name
