"""List and look up the imports of a project."""

from typing import Any

from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Import, Project


def get_finished_imports(project: Project) -> QuerySet[Import]:
    """Return the imports of `project` that are not being saved or undone, newest first."""
    return project.imports.filter(finished=True).order_by("-pk")


def list_import_summaries(project: Project) -> list[dict[str, Any]]:
    """Return the id, kind, files and summary of every import of `project`, oldest first."""
    return [
        dict(row) for row in project.imports.order_by("pk").values("id", "kind", "files", "summary")
    ]


def get_import_by_id(project: Project, import_id: int) -> Import:
    """Return the import of `project` with `import_id`, or raise `Refusal`."""
    if (source_import := project.imports.filter(pk=import_id).first()) is None:
        raise Refusal(_("The project has no import number {number}.", number=import_id))
    return source_import
