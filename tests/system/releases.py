"""Recreate an installation of release 0.1.0 from its stored data, without upgrading it."""

import subprocess
import sys
import zipfile

from tests.support.databases import DATABASE_URL, SQLiteDatabase
from tests.support.server import ROOT

STORED_DIRECTORY = ROOT / "tests" / "stored"
PENDING_WORK_DIRECTORY = STORED_DIRECTORY / "0.1.0-pending-work"

_MIGRATE_SCRIPT = """
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

executor = MigrationExecutor(connection)
leaf_nodes = executor.loader.graph.leaf_nodes()
targets = dict(leaf_nodes) | {"annotation": "0001_initial", "disambig": "0001_initial"}
executor.migrate(list(targets.items()))
"""
# One object of each kind that 0.1.0 installed on PostgreSQL outside its migrations.
_POSTGRESQL_TRIGGER_SQL = """
CREATE FUNCTION tally_relabelled_label_update() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN DELETE FROM annotation_relabelled; RETURN NULL; END';
CREATE TRIGGER tally_relabelled_label_update AFTER UPDATE ON annotation_label
FOR EACH STATEMENT EXECUTE FUNCTION tally_relabelled_label_update();
CREATE INDEX tally_relabelled_keys ON annotation_relabelled (project_id, word_id);
"""


def install_release_data(installation, backup):
    """Fill the empty `installation` with the files and the format 1 database in `backup`."""
    with zipfile.ZipFile(backup) as backup_file:
        backup_file.extractall(installation.data_directory)
    if DATABASE_URL:
        subprocess.run(
            [sys.executable, "-c", _MIGRATE_SCRIPT],
            env=installation.environment | {"DJANGO_SETTINGS_MODULE": "wsdsite.settings"},
            cwd=ROOT,
            check=True,
        )
        source = SQLiteDatabase(installation.data_directory)
        _copy_tables(source, installation.database)
        source.path.unlink()
    return installation


def _copy_tables(source, target):
    tables = source.execute_sql(
        "SELECT name FROM sqlite_master WHERE type = 'table' "
        "AND name NOT LIKE 'sqlite%' AND name <> 'django_migrations'"
    )
    with target.open_connection() as connection, connection.cursor() as cursor:
        cursor.execute("SET TIME ZONE 'UTC'")
        for (table,) in tables:
            names = source.execute_sql("SELECT name FROM pragma_table_info(?)", table)
            columns = ", ".join(f'"{name}"' for (name,) in names)
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in source.execute_sql(f"SELECT {columns} FROM {table}"):
                    copy.write_row(row)
        for table, last_id in source.execute_sql(
            "SELECT name, seq FROM sqlite_sequence WHERE seq > 0 AND name <> 'django_migrations'"
        ):
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
    target.execute_sql(_POSTGRESQL_TRIGGER_SQL)
