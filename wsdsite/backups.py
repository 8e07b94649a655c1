"""Online backup and restore of a whole installation as one zip file.

The file always contains a SQLite database, whatever the source, and can be restored into SQLite or
PostgreSQL.
"""

import filecmp
import os
import sqlite3
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import DataError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

from annotation.core.atomic_file import create_temporary_directory
from annotation.db.locks import acquire_named_lock
from annotation.db.operational_errors import describe_operational_error
from annotation.db.transactions import open_read_snapshot
from annotation.errors import Refusal
from annotation.formats.unpacking import ARCHIVE_ERRORS
from annotation.management.output import is_special_file, open_atomic_output
from wsdsite.db.migration_status import MigrationStatus, create_tables, get_migration_status
from wsdsite.db.transfer import copy_rows

_DATABASE_FILENAME = "senseloom.sqlite3"
_CONFIGURATION_FILES = ("secret_key", "encoders/models.json", "pipelines.json")
_MAX_ATTEMPTS = 3


def write_backup(path: Path) -> None:
    """Write a backup to `path`, retrying if a shard is deleted concurrently.

    The temporary snapshot is created next to `path`, so a data directory on a full disk can still
    be backed up.
    """
    data_directory = Path(settings.SENSELOOM_HOME)
    temporary_parent = data_directory if is_special_file(path) else path.parent
    for _ in range(_MAX_ATTEMPTS):
        try:
            with (
                open_atomic_output(path, private=True) as file,
                create_temporary_directory(temporary_parent) as temporary_directory,
            ):
                _write_zip(
                    data_directory, _create_snapshot(temporary_directory / _DATABASE_FILENAME), file
                )
                return
        except _MissingShardError as error:
            missing_shard = error
    raise Refusal(
        f"{missing_shard} is missing from the data folder, so no whole backup can be made."
    )


class _MissingShardError(Exception):
    """A shard was deleted after the snapshot, for example by the rollback of an import."""


def _create_snapshot(snapshot_path: Path) -> Path:
    """Copy the database to `snapshot_path` in one read transaction, blocking no writer."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(snapshot_path)])
    else:
        with _open_sqlite_database(snapshot_path) as target:
            create_tables(target)
            with open_read_snapshot(), transaction.atomic(target.alias):
                copy_rows(connections["default"], target)
    return snapshot_path


def _write_zip(data_directory: Path, snapshot: Path, file: IO[bytes]) -> None:
    with closing(sqlite3.connect(snapshot)) as database:
        columns = database.execute("SELECT name FROM pragma_table_info('annotation_shard')")
        # The backup before an upgrade reads the database under its old names.
        column = "folder" if ("folder",) in columns.fetchall() else "directory"
        shards = database.execute(f"SELECT DISTINCT {column} FROM annotation_shard").fetchall()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as backup:
        # Shards are immutable, and are written before the row that references them.
        for shard_directory in (data_directory / "corpus" / name for (name,) in shards):
            try:
                array_paths = sorted(shard_directory.glob("*.npy"))
                for path in array_paths:
                    backup.write(path, path.relative_to(data_directory))
            except FileNotFoundError:
                raise _MissingShardError(shard_directory) from None
            if not array_paths:
                raise _MissingShardError(shard_directory)
        for name in _CONFIGURATION_FILES:
            if (data_directory / name).exists():
                backup.write(data_directory / name, name)
        backup.write(snapshot, _DATABASE_FILENAME)


def restore_backup(path: Path) -> None:
    """Restore the backup at `path`, migrating it if it is from an older version.

    Raises `Refusal` if the backup is invalid or too new, or would overwrite existing data.
    """
    data_directory = Path(settings.SENSELOOM_HOME)
    with (
        acquire_named_lock("migrate"),
        create_temporary_directory(data_directory) as staging_directory,
    ):
        _check_target_empty(data_directory)
        _extract_backup(path, staging_directory)
        _migrate_backup(path, staging_directory)
        # Move the database last, so that an interrupted restore can be retried.
        _move_files(staging_directory, data_directory)
        if connection.vendor == "sqlite":
            (staging_directory / _DATABASE_FILENAME).chmod(0o600)
            (staging_directory / _DATABASE_FILENAME).replace(data_directory / _DATABASE_FILENAME)
        else:
            _restore_into_postgresql(path, staging_directory / _DATABASE_FILENAME)


def _check_target_empty(data_directory: Path) -> None:
    if any((data_directory / f"{_DATABASE_FILENAME}{suffix}").exists() for suffix in ("", "-wal")):
        raise Refusal(
            f"{data_directory} already holds a database, which is never overwritten. "
            "Set SENSELOOM_HOME to a new or empty folder."
        )
    if (
        connection.vendor != "sqlite"
        and get_migration_status(connections["default"]) != MigrationStatus.EMPTY
    ):
        raise Refusal(
            f"The database {connection.settings_dict['NAME']} is in use, and is never overwritten. "
            "Set DATABASE_URL to a new one."
        )


def _extract_backup(path: Path, directory: Path) -> None:
    try:
        with zipfile.ZipFile(path) as backup:
            if _DATABASE_FILENAME not in backup.namelist():
                raise Refusal(f"{path} is no backup. For one project, use import_project.")
            backup.extractall(directory)
        with closing(sqlite3.connect(directory / _DATABASE_FILENAME)) as database:
            database.execute("SELECT 1 FROM django_migrations, annotation_project LIMIT 1")
    except (*ARCHIVE_ERRORS, sqlite3.DatabaseError) as error:
        cause = describe_operational_error(error) if isinstance(error, OSError) else None
        raise Refusal(f"{path} cannot be restored: {cause or error}") from None


def _migrate_backup(path: Path, staging_directory: Path) -> None:
    with _open_sqlite_database(staging_directory / _DATABASE_FILENAME) as database:
        migration_status = get_migration_status(database)
    if migration_status == MigrationStatus.NEWER:
        raise Refusal(f"{path} comes from a newer Senseloom. Upgrade this one first.")
    if migration_status == MigrationStatus.OLDER:
        # Migrations expect the default database, so run them in a subprocess where it is.
        process = subprocess.run(
            [sys.executable, "-m", "django", "migrate", "--skip-checks", "--verbosity=0"],
            env=os.environ | {"SENSELOOM_HOME": str(staging_directory), "DATABASE_URL": ""},
            cwd=Path(__file__).resolve().parent.parent,
            check=False,
        )
        if process.returncode:
            raise Refusal(f"{path} could not be brought up to this version.")


def _move_files(staging_directory: Path, data_directory: Path) -> None:
    files = [
        *staging_directory.glob("corpus/*/*"),
        *(staging_directory / name for name in _CONFIGURATION_FILES),
    ]
    moves = {
        file: data_directory / file.relative_to(staging_directory)
        for file in files
        if file.is_file()
    }
    for file, target in moves.items():
        if target.exists() and not filecmp.cmp(file, target, shallow=False):
            raise Refusal(
                f"{target} exists, and is never overwritten. "
                "Set SENSELOOM_HOME to a new or empty folder."
            )
    for file, target in moves.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        file.chmod(0o600)
        file.replace(target)


def _restore_into_postgresql(path: Path, snapshot: Path) -> None:
    target = connections["default"]
    try:
        with _open_sqlite_database(snapshot) as source, transaction.atomic():
            create_tables(target)
            copy_rows(source, target)
    except DataError as error:
        raise Refusal(f"{path} holds a value that PostgreSQL cannot store: {error}") from None
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


@contextmanager
def _open_sqlite_database(file: Path) -> Iterator[DatabaseWrapper]:
    database_settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
    database = DatabaseWrapper(
        connections.configure_settings({"default": database_settings})["default"], "copy"
    )
    connections[database.alias] = database
    try:
        yield database
    finally:
        database.close()
        del connections[database.alias]
