"""Clean up after an interrupted import or undo."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from annotation.db.disk_space import reclaim_disk_space
from annotation.db.locks import acquire_project_lock
from annotation.models import Import
from annotation.services.importing.pending_shards import delete_orphaned_shard_directories

logger = logging.getLogger(__name__)

ARCHIVE_IMPORT_KIND = "archive"
"""The `Import.kind` that marks a project whose archive is still being loaded."""


def recover_interrupted_imports() -> None:
    """Roll back the unfinished imports of every project whose lock is free.

    If there are none, this costs one query.
    """
    reclaim_disk_space()
    for project_name in set(
        Import.objects.filter(finished=False).values_list("project__name", flat=True)
    ):
        with acquire_project_lock(project_name, wait=False) as is_acquired:
            if is_acquired:
                recover_project(project_name)
    delete_orphaned_shard_directories()


def recover_project(project_name: str) -> None:
    """Roll back the unfinished imports of the project `project_name`, newest first.

    The caller must hold the project lock, which guarantees that none of them is still running.
    """
    for source_import in Import.objects.filter(project__name=project_name, finished=False).order_by(
        "-pk"
    ):
        # Imported lazily: every command calls this function, and few need these modules.
        from annotation.services.importing.rollback import roll_back_import
        from annotation.services.projects.purge import purge_project

        if source_import.kind == ARCHIVE_IMPORT_KIND:
            purge_project(source_import.project)
        else:
            roll_back_import(source_import)
        logger.info("Took back an unfinished import of project %s", source_import.project_id)


@contextmanager
def roll_back_on_failure(project_name: str) -> Iterator[None]:
    """Roll back the unfinished imports of `project_name` if the block raises, then re-raise."""
    try:
        yield
    except BaseException:
        reclaim_disk_space()
        try:
            recover_project(project_name)
        except Exception as error:  # e.g. a full disk, which the original error reports
            logger.error("An unfinished import is taken back later, not now: %s", error)
        reclaim_disk_space()
        raise
