"""Compatibility with data from other versions, as stored by tests/stored/write.py."""

import gzip
import json
import zipfile
from collections import Counter

import pytest

from annotation.version import VERSION
from tests.support.databases import DATABASE_URL
from tests.system.content import collect_results, dump_rows, dump_schema, hash_files
from tests.system.releases import STORED_DIRECTORY, install_release_data

RELEASE_DIRECTORIES = sorted(path.parent for path in STORED_DIRECTORY.glob("*/content.json.gz"))
# Independent of the migrations' own tables, so that an error in those cannot hide itself.
_RENAMED_KEYS = {
    "basis": "cache_key",
    "batch": "source_import",
    "folder": "directory",
    "lot": "shuffle_key",
    "rests_on": "reviewed_label_count",
    "sent_back": "review_reason",
}
_RENAMED_STRINGS = {
    "disambig.services.refreshing.refresh_due": "disambig.tasks.refresh_marked_words",
    "disambig.services.refreshing.survey": "disambig.tasks.scan_stale_words",
}


def apply_renames(value):
    """Return the stored JSON `value` with today's names, at any depth."""
    if isinstance(value, dict):
        return {_RENAMED_KEYS.get(key, key): apply_renames(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(apply_renames, value))
    return _RENAMED_STRINGS.get(value, value)


def filter_to_stored_keys(stored, actual):
    """Return `actual` without the keys that `stored` lacks, which later versions added."""
    if isinstance(stored, dict) and isinstance(actual, dict):
        return {
            key: filter_to_stored_keys(stored[key], actual[key]) for key in stored if key in actual
        }
    if isinstance(stored, list) and isinstance(actual, list) and len(stored) == len(actual):
        return list(map(filter_to_stored_keys, stored, actual, strict=False))
    return pytest.approx(actual) if isinstance(actual, float) else actual


def test_current_version_has_stored_data():
    assert VERSION in [directory.name for directory in RELEASE_DIRECTORIES]


@pytest.mark.parametrize(
    "release_directory", RELEASE_DIRECTORIES, ids=lambda directory: directory.name
)
@pytest.mark.parametrize("method", ["in place", "restore"])
def test_stored_data_directory_and_archive_load_completely(
    release_directory, method, deployment_factory, tmp_path
):
    content = json.loads(gzip.decompress((release_directory / "content.json.gz").read_bytes()))
    deployment = deployment_factory(tmp_path)
    if method == "restore":
        deployment.run_json_command("restore", release_directory / "data-folder.zip")
    else:
        install_release_data(deployment, release_directory / "data-folder.zip")
    expected_rows = apply_renames(content["rows"])
    assert filter_to_stored_keys(expected_rows, dump_rows(deployment)) == expected_rows

    deployment.run_json_command("import_project", "copy", release_directory / "project.zip")
    for project in ("stored", "copy"):
        assert (
            filter_to_stored_keys(content["results"], collect_results(deployment, project))
            == content["results"]
        )
    row_counts = Counter(key.split()[0] for key in content["rows"])
    for table in ("disambig.run", "disambig.prediction", "annotation.label", "annotation.gold"):
        assert deployment.execute_sql(f"SELECT count(*) FROM {table.replace('.', '_')}") == [
            (2 * row_counts[table],)
        ]
    comments_sql = "SELECT detail ->> 'text' FROM annotation_event WHERE action = 'comment'"
    assert deployment.execute_sql(comments_sql) == [("前文说的是论文。",)] * 2


def test_first_start_schema_matches_the_migrations(deployment_factory, tmp_path):
    started = deployment_factory(tmp_path / "started")
    migrated = deployment_factory(tmp_path / "migrated")
    assert migrated.run_command("migrate", "--skip-checks").returncode == 0
    assert dump_schema(started) == dump_schema(migrated)


@pytest.mark.skipif(bool(DATABASE_URL), reason="SQLite only")
def test_sqlite_is_backed_up_before_an_upgrade(deployment_factory, tmp_path):
    applied_sql = "SELECT name FROM django_migrations WHERE app = 'annotation'"
    deployment = deployment_factory(tmp_path / "upgraded")
    install_release_data(deployment, STORED_DIRECTORY / "0.1.0" / "data-folder.zip")
    instance_count = deployment.count_rows("instance")

    upgrade = deployment.run_command("agreement", "stored")
    assert upgrade.returncode == 0, upgrade.stderr
    [backup] = (deployment.data_directory / "backups").iterdir()
    assert str(backup) in upgrade.stderr
    before = deployment_factory(tmp_path / "before")
    zipfile.ZipFile(backup).extractall(before.data_directory)
    assert before.execute_sql(applied_sql) == [("0001_initial",)]
    assert before.count_rows("instance") == instance_count

    restored = deployment_factory(tmp_path / "restored")
    restored.run_json_command("restore", backup)
    assert len(restored.execute_sql(applied_sql)) == len(deployment.execute_sql(applied_sql)) > 1
    assert restored.count_rows("instance") == instance_count
    assert hash_files(restored) == hash_files(deployment)

    # The upgrade also recorded the squashed migrations, so it is not repeated.
    assert "Backed up" not in deployment.run_command("agreement", "stored").stderr


def test_a_newer_database_or_backup_is_refused(deployment, deployment_factory, tmp_path):
    deployment.execute_sql(
        "INSERT INTO django_migrations (app, name, applied) "
        "VALUES ('annotation', '9999_future', '2040-01-01')"
    )
    for command in (["serve", "--port", "0"], ["migrate"]):
        result = deployment.run_command(*command)
        assert (result.returncode, "newer Senseloom" in result.stderr) == (1, True)
    if not DATABASE_URL:
        with zipfile.ZipFile(tmp_path / "newer.zip", "w") as backup:
            backup.write(deployment.database.path, "senseloom.sqlite3")
        result = deployment_factory(tmp_path / "new").run_command("restore", tmp_path / "newer.zip")
        assert "newer Senseloom" in result.stderr


def test_existing_corpus_with_an_empty_database_is_refused(
    deployment, deployment_factory, tmp_path
):
    other = deployment_factory(tmp_path / "other")
    (deployment.data_directory / "corpus").rename(other.data_directory / "corpus")
    assert "Check DATABASE_URL" in other.run_command("serve", "--port", "0").stderr
