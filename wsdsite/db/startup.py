"""Create or migrate the database before a command runs."""

import sys
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.utils import timezone

from annotation.core.garbage_collection import disable_gc
from annotation.db import triggers
from annotation.db.locks import acquire_named_lock
from annotation.errors import Refusal
from disambig.services.suggestions.scheduling import schedule_all_statistics
from wsdsite.db.migration_status import MigrationStatus, create_tables, get_migration_status


def prepare_database() -> None:
    """Create or migrate the tables and install the triggers, unless all are current."""
    database = connections["default"]
    # Triggers are missing after a restore, or after a migration interrupted near its end.
    if get_migration_status(database) == MigrationStatus.CURRENT and triggers.has_all_triggers():
        return
    # Two commands may start concurrently on a new installation.
    with acquire_named_lock("migrate"):
        migration_status = prepare_upgrade()
        if migration_status == MigrationStatus.EMPTY:
            _check_corpus_directory_empty()
            create_tables(database)
        elif migration_status == MigrationStatus.OLDER:
            with disable_gc():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        if not triggers.has_all_triggers():
            triggers.install_triggers()
        schedule_all_statistics()


def prepare_upgrade() -> MigrationStatus:
    """Return the migration status, after backing up a SQLite database that needs migrating.

    Raises `Refusal` if a newer version of Senseloom wrote the database.
    """
    database = connections["default"]
    migration_status = get_migration_status(database)
    if migration_status == MigrationStatus.NEWER:
        raise Refusal(
            "This database was written by a newer Senseloom, and was left untouched. "
            "Upgrade Senseloom, or restore a backup that this version made."
        )
    if migration_status == MigrationStatus.OLDER and database.vendor == "sqlite":
        from wsdsite.backups import write_backup

        name = f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
        backup = Path(settings.SENSELOOM_HOME, "backups", name)
        write_backup(backup)
        print(f"Backed up to {backup} before the upgrade.", file=sys.stderr)
    return migration_status


def _check_corpus_directory_empty() -> None:
    """Raise `Refusal` if the data directory has the corpus files of another database.

    An unset or mistyped `DATABASE_URL` would otherwise look like the loss of all data.
    """
    if any(Path(settings.CORPUS_ROOT).glob("*/*")):
        raise Refusal(
            f"The database is empty, but {settings.SENSELOOM_HOME} holds the corpus of another. "
            "Check DATABASE_URL and SENSELOOM_HOME. To change databases, use backup and restore."
        )
