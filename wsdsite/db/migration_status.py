"""Compare a database's applied migrations with those of this version of Senseloom."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from annotation.core.garbage_collection import disable_gc

FIRST_PARTY_APPS = ("wsdsite", "annotation", "disambig")


class MigrationStatus(Enum):
    """The state of a database's schema relative to the installed migrations."""

    EMPTY = auto()
    OLDER = auto()
    CURRENT = auto()
    NEWER = auto()


def get_migration_status(database: BaseDatabaseWrapper) -> MigrationStatus:
    """Return the `MigrationStatus` of `database`.

    Every command calls this, so it compares migration names without importing the migrations.
    That also holds for squashed migrations: whichever of a squashed migration and the series that
    it replaces is run, `migrate` records the names of both.
    """
    if "django_migrations" not in database.introspection.table_names():
        return MigrationStatus.EMPTY
    with database.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied, available = set(cursor.fetchall()), _get_migration_names()
    if any(app in FIRST_PARTY_APPS for app, _ in applied - available):
        return MigrationStatus.NEWER
    return MigrationStatus.OLDER if available - applied else MigrationStatus.CURRENT


def get_table_models() -> list[type[models.Model]]:
    """Return every model that has a table, including auto-created many-to-many models."""
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def create_tables(database: BaseDatabaseWrapper) -> None:
    """Run `migrate` on an empty `database` in one transaction, which an interruption undoes."""
    with (
        disable_gc(),
        _use_as_default(database),
        _disable_sqlite_foreign_keys(database),
        transaction.atomic(database.alias),
    ):
        call_command("migrate", database=database.alias, verbosity=0, interactive=False)


@contextmanager
def _use_as_default(database: BaseDatabaseWrapper) -> Iterator[None]:
    """Data migrations, such as django-tasks-db's, query the default alias whatever they migrate."""
    previous, connections[DEFAULT_DB_ALIAS] = connections[DEFAULT_DB_ALIAS], database
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = previous


@contextmanager
def _disable_sqlite_foreign_keys(database: BaseDatabaseWrapper) -> Iterator[None]:
    """SQLite's schema editor needs them off, and cannot turn them off inside a transaction."""
    if database.vendor != "sqlite":
        yield
        return
    with database.cursor() as cursor:
        cursor.execute("PRAGMA foreign_keys = OFF")
        try:
            yield
        finally:
            cursor.execute("PRAGMA foreign_keys = ON")


def _get_migration_names() -> set[tuple[str, str]]:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
        if not module.name.startswith("_")
    }
