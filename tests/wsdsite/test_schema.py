"""Tests for creating a new database from the migrations."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models.signals import post_migrate
from django.test.utils import CaptureQueriesContext

from annotation.db import triggers
from wsdsite.backups import _open_sqlite_database
from wsdsite.db.migration_status import MigrationStatus, create_tables, get_migration_status


@pytest.fixture
def snapshot(db, tmp_path):
    """An empty SQLite database under another alias, as a backup of PostgreSQL creates."""
    with _open_sqlite_database(tmp_path / "snapshot.sqlite3") as database:
        yield database


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_migrating_a_snapshot_does_not_query_the_default_database(snapshot):
    with CaptureQueriesContext(connection) as queries:
        create_tables(snapshot)
    assert queries.captured_queries == []
    assert (get_migration_status(snapshot), triggers.has_all_triggers()) == (
        MigrationStatus.CURRENT,
        True,
    )


def test_an_interrupted_first_migration_leaves_the_database_empty(snapshot):
    def raise_interrupt(**_):
        raise KeyboardInterrupt

    post_migrate.connect(raise_interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            create_tables(snapshot)
    finally:
        post_migrate.disconnect(raise_interrupt)
    assert (get_migration_status(snapshot), snapshot.introspection.table_names()) == (
        MigrationStatus.EMPTY,
        [],
    )
