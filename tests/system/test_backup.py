"""Online backup, restore, and migration between SQLite and PostgreSQL."""

import signal
import subprocess
import sys

import pytest

from tests.support.databases import DATABASE_URL, SQLiteDatabase
from tests.support.files import write_file
from tests.support.server import ROOT
from tests.system.content import dump_rows, hash_files
from tests.system.deployments import (
    AnnotatorSimulator,
    generate_instance_rows,
    populate_installation,
)

# Runs a command that sends itself SIGKILL on its first call of a function.
KILLED_COMMAND = """
import os, signal, sys
from unittest.mock import patch
from wsdsite.cli import main
with patch(sys.argv.pop(1), lambda *arguments: os.kill(os.getpid(), signal.SIGKILL)):
    main()
"""


def run_until_killed(installation, function_name, *arguments):
    command = [sys.executable, "-c", KILLED_COMMAND, function_name, *arguments]
    assert subprocess.call(command, env=installation.environment, cwd=ROOT) == -signal.SIGKILL


def test_backup_during_concurrent_writes_is_a_consistent_snapshot(
    deployment, deployment_factory, tmp_path
):
    with AnnotatorSimulator(deployment.start()).run_in_background() as simulator:
        simulator.wait_for_labels()
        saved_before = len(simulator.acknowledged)
        deployment.run_json_command("backup", tmp_path / "backup.zip")
        simulator.wait_for_labels()
    assert simulator.failures == []
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0

    restored = deployment_factory(tmp_path / "restored")
    restored.run_json_command("restore", tmp_path / "backup.zip")
    history = restored.execute_sql(
        "SELECT operation FROM annotation_event WHERE operation IS NOT NULL"
    )
    restored_ids = {str(operation).replace("-", "") for (operation,) in history}
    assert {label["id"] for _, label in simulator.acknowledged[:saved_before]} <= restored_ids
    simulator.acknowledged = [
        item for item in simulator.acknowledged if item[1]["id"] in restored_ids
    ]
    simulator.assert_stored_once(restored)
    assert hash_files(restored) == hash_files(deployment)


@pytest.mark.skipif(not DATABASE_URL, reason="PostgreSQL only")
def test_installation_round_trips_through_postgresql(deployment_factory, tmp_path):
    first, last = (
        deployment_factory(tmp_path / name, SQLiteDatabase(tmp_path / name))
        for name in ("first", "last")
    )
    moved = deployment_factory(tmp_path / "moved")
    populate_installation(first).run_json_command("evaluate", "lab", "--method", "mfs")
    first.execute_sql("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'annotation_instance'")
    expected = dump_rows(first), hash_files(first)
    for source, target in ((first, moved), (moved, last)):
        source.run_json_command("backup", tmp_path / "backup.zip")
        target.run_json_command("restore", tmp_path / "backup.zip")
        assert (dump_rows(target), hash_files(target)) == expected
        tasks = target.execute_sql("SELECT task_path FROM django_tasks_database_dbtaskresult")
        assert ("disambig.tasks.prepare_statistics",) in tasks

    # Ids of deleted rows are not reused, and existing sessions and tokens remain valid.
    for restored in (moved, last):
        file = write_file(tmp_path / "new.jsonl", generate_instance_rows(1, "new"))
        restored.run_json_command("import_data", "lab", file, "--as", "instances")
        assert restored.execute_sql("SELECT max(id) FROM annotation_instance") == [(5001,)]
    (first.data_directory / "keys.json").rename(moved.data_directory / "keys.json")
    with AnnotatorSimulator(moved.start()).run_in_background() as simulator:
        simulator.wait_for_labels()
    simulator.assert_stored_once(moved)


def test_restore_overwrites_nothing(deployment, deployment_factory, tmp_path):
    backup, other = tmp_path / "backup.zip", deployment_factory(tmp_path / "other")
    deployment.run_json_command("backup", backup)
    deployment.execute_sql("UPDATE annotation_project SET name = 'renamed'")
    assert "never overwritten" in deployment.run_command("restore", backup).stderr
    assert deployment.execute_sql("SELECT name FROM annotation_project") == [("renamed",)]

    assert (
        "cannot be restored"
        in other.run_command("restore", deployment.data_directory / "keys.json").stderr
    )
    key = write_file(other.data_directory / "secret_key", "another installation's")
    assert "never overwritten" in other.run_command("restore", backup).stderr
    assert list(hash_files(other)) == ["secret_key"]
    key.unlink()
    other.run_json_command("restore", backup)
    assert other.count_rows("instance") == 460


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("function_name", "arguments"),
    [
        ("zipfile.ZipFile.write", ["backup"]),
        ("os.fsync", ["export_data", "lab", "--what", "instances", "--out"]),
    ],
)
def test_next_backup_removes_a_killed_commands_temporary_files(
    deployment, tmp_path, function_name, arguments
):
    output_path = tmp_path / "first" / "output.csv"
    output_path.parent.mkdir()
    output_path.write_text("previous content")
    run_until_killed(deployment, function_name, *arguments, output_path)
    assert list(output_path.parent.glob(".*.tmp"))

    deployment.run_json_command("backup", tmp_path / "second" / "backup.zip")
    assert list(output_path.parent.iterdir()) == [output_path]
    assert output_path.read_text() == "previous content"
    assert [path.name for path in (tmp_path / "second").iterdir()] == ["backup.zip"]
    assert list(deployment.data_directory.glob("locks/output-*")) == []


def test_repeated_restore_removes_a_killed_restores_temporary_files(
    deployment, deployment_factory, tmp_path
):
    backup_path, restored = tmp_path / "backup.zip", deployment_factory(tmp_path / "restored")
    deployment.run_json_command("backup", backup_path)
    run_until_killed(restored, "pathlib.Path.replace", "restore", backup_path)
    assert list(restored.data_directory.glob(".*/senseloom.sqlite3"))

    restored.run_json_command("restore", backup_path)
    assert list(restored.data_directory.glob(".*")) == []
    assert restored.count_rows("instance") == 460
