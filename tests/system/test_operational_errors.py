"""A full disk, an unreachable database or a corrupt file gives a clear error and no data loss."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.databases import DATABASE_URL, PostgreSQLDatabase
from tests.support.files import write_file
from tests.support.postgres import find_postgres_bin_directory, run_temporary_server
from tests.system.conftest import skip_or_fail
from tests.system.deployments import (
    AnnotatorSimulator,
    generate_instance_rows,
    generate_sentences,
    kill_process_group,
    populate_installation,
    wait_until,
)

postgresql_only = pytest.mark.skipif(not DATABASE_URL, reason="PostgreSQL only")
sqlite_only = pytest.mark.skipif(bool(DATABASE_URL), reason="SQLite only")


@pytest.fixture
def small_disk():
    """A 48 MB tmpfs. Request it before the fixtures that use it, so it is torn down last."""
    with tempfile.TemporaryDirectory(prefix="senseloom-disk-") as directory:
        if subprocess.call(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", directory]):
            skip_or_fail("the right to mount a small file system")
        yield Path(directory)
        subprocess.run(["umount", "--lazy", directory], check=True)


def fill_disk(disk):
    filler_path = disk / "ballast"
    with filler_path.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 16))
    return filler_path


@pytest.fixture
def postgres():
    if DATABASE_URL and not find_postgres_bin_directory():
        skip_or_fail("PostgreSQL's programs")
    if DATABASE_URL:
        with run_temporary_server() as server:
            yield server
    else:
        yield None


def assert_refused(result):
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def test_full_disk_is_reported_and_loses_no_data(
    small_disk, postgres, deployment_factory, tmp_path
):
    database = postgres and PostgreSQLDatabase(postgres.url)
    if postgres:
        # Only the tables are on the small disk. A full WAL would stop the server, which the next
        # test covers.
        (small_disk / "tables").mkdir()
        postgres.set_directory_owner(small_disk / "tables")
        database.execute_admin_sql(f"CREATE TABLESPACE small LOCATION '{small_disk}/tables'")
        database.execute_admin_sql(f'ALTER DATABASE "{database.name}" SET TABLESPACE small')
    deployment = deployment_factory(small_disk / "lab", database)
    deployment.log_file = tmp_path / "log"
    populate_installation(deployment).start("--no-worker")
    file = write_file(tmp_path / "new.jsonl", generate_instance_rows(500, "new"))
    queued_import = deployment.start_import("instances", generate_instance_rows(500, "new"))
    with (
        AnnotatorSimulator(deployment).run_in_background() as simulator,
        deployment.make_client() as owner,
    ):
        simulator.wait_for_labels()
        owner.get("/api/v1/projects").raise_for_status()
        filler_path = fill_disk(small_disk)
        wait_until(lambda: simulator.failures)
        for response in (
            deployment.start_import("instances", generate_instance_rows(500, "other")),
            owner.post(
                "/p/1/import/",
                data={"kind": "instances"},
                files={"sources": ("a.jsonl", file.read_bytes())},
            ),
        ):
            assert (response.status_code, "disk is full" in response.text) == (503, True), (
                response.text
            )
        assert "disk is full" in assert_refused(
            deployment.run_command("import_data", "lab", file, "--as", "instances")
        )
        assert "disk is full" in assert_refused(
            deployment.run_command("backup", small_disk / "backup.zip")
        )
        deployment.run_json_command("backup", tmp_path / "elsewhere.zip")
        deployment.spawn_command("worker")
        wait_until(
            lambda: "The worker is waiting" in deployment.log or "Job 1 failed" in deployment.log
        )
        filler_path.unlink()
        simulator.wait_for_labels()
    simulator.assert_stored_once(deployment)
    assert {(status, "disk is full" in text) for status, text in simulator.failures} == {
        (503, True)
    }

    if (job := deployment.wait_for_job(queued_import))["state"] != "done":
        assert "disk is full" in job["message"]
        deployment.run_json_command("import_data", "lab", file, "--as", "instances")
    assert (deployment.count_rows("instance"), deployment.find_orphaned_shards()) == (
        460 + 500,
        set(),
    )


@pytest.fixture
def small_disk_deployment(small_disk, deployment_factory, tmp_path):
    """A running server, whose connections keep SQLite from deleting the WAL."""
    deployment = deployment_factory(small_disk / "lab")
    deployment.log_file = tmp_path / "log"
    return populate_installation(deployment).start()


def export_instances(deployment, path):
    deployment.run_json_command("export_data", "lab", "--what", "instances", "--out", path)
    return path.read_text("utf-8").splitlines()


def make_large_instances():
    """Return rows that need about 30 MB in the database, and a fifth of that in a shard."""
    rows = generate_instance_rows(4000, "large", ("", ""))
    return [row | {"id": row["id"] + "x" * 4000} for row in rows]


@sqlite_only
@pytest.mark.parametrize("entry_point", ["import_data", "import_project", "worker"])
def test_an_import_that_fills_the_disk_is_rolled_back(
    small_disk_deployment, deployment_factory, tmp_path, entry_point
):
    deployment = small_disk_deployment
    expected = export_instances(deployment, tmp_path / "before.jsonl")
    source = write_file(tmp_path / "large.jsonl", make_large_instances())
    if entry_point == "worker":
        message = deployment.wait_for_job(
            deployment.start_import("instances", make_large_instances())
        )["message"]
    elif entry_point == "import_data":
        message = assert_refused(
            deployment.run_command("import_data", "lab", source, "--as", "instances")
        )
    else:
        other_deployment, archive = deployment_factory(tmp_path / "other"), tmp_path / "large.zip"
        other_deployment.run_json_command(
            "import_data", "large", source, "--as", "instances", "--lang", "zh"
        )
        other_deployment.run_json_command(
            "export_data", "large", "--what", "project", "--out", archive
        )
        message = assert_refused(deployment.run_command("import_project", "large", archive))

    assert "disk is full" in message
    assert (deployment.count_rows("instance"), deployment.count_rows("import", "NOT finished")) == (
        460,
        0,
    )
    assert shutil.disk_usage(deployment.data_directory).free > 8 << 20
    assert export_instances(deployment, tmp_path / "after.jsonl") == expected
    with AnnotatorSimulator(deployment).run_in_background() as simulator:
        simulator.wait_for_labels()
    assert simulator.failures == []


@sqlite_only
def test_the_worker_truncates_the_wal_of_a_transaction_that_filled_the_disk(
    small_disk_deployment, tmp_path
):
    deployment = small_disk_deployment
    expected = export_instances(deployment, tmp_path / "before.jsonl")
    (ballast := deployment.data_directory / "ballast").write_bytes(bytes(2 << 20))
    with (
        closing(sqlite3.connect(deployment.database.path, timeout=60)) as database,
        pytest.raises(sqlite3.OperationalError, match="disk is full"),
    ):
        database.execute("CREATE TABLE oversized AS SELECT zeroblob(60000000)")
    assert export_instances(deployment, tmp_path / "after.jsonl") == expected
    # The checkpoint needs space for the pages that were committed earlier.
    ballast.unlink()
    wait_until(lambda: shutil.disk_usage(deployment.data_directory).free > 40 << 20, 40)


@sqlite_only
def test_export_works_while_a_full_disk_blocks_the_rollback(
    small_disk, deployment_factory, tmp_path
):
    deployment = populate_installation(deployment_factory(small_disk / "lab"))
    expected = export_instances(deployment, tmp_path / "before.jsonl")
    with closing(sqlite3.connect(deployment.database.path, autocommit=True)) as database:
        database.execute("UPDATE annotation_import SET finished = FALSE WHERE kind = 'background'")
        # Committed pages, which no checkpoint can copy once the disk is full.
        database.execute("CREATE TABLE pending AS SELECT zeroblob(1000000)")
        ballast = fill_disk(small_disk)
        output_path = tmp_path / "after.jsonl"
        result = deployment.run_command(
            "export_data", "lab", "--what", "instances", "--out", output_path
        )
        assert (result.returncode, "cannot be rolled back" in result.stderr) == (0, True)
        assert output_path.read_text("utf-8").splitlines() == expected
    ballast.unlink()
    export_instances(deployment, output_path)
    assert deployment.count_rows("import", "NOT finished") == 0


@postgresql_only
def test_server_recovers_after_a_database_restart(postgres, deployment_factory, tmp_path):
    deployment = populate_installation(
        deployment_factory(tmp_path / "lab", PostgreSQLDatabase(postgres.url))
    ).start()
    before = deployment.count_rows("sentence")
    with (
        AnnotatorSimulator(deployment).run_in_background() as simulator,
        deployment.make_client() as owner,
    ):
        import_response = deployment.start_import("instances", generate_instance_rows(6000, "new"))
        wait_until(lambda: deployment.count_rows("sentence") > before)
        postgres.stop_immediately()
        wait_until(lambda: simulator.failures)
        for path in ("/p/1/", "/api/v1/projects"):
            response = owner.get(path)
            assert (response.status_code, "cannot be reached" in response.text) == (503, True)
        for command in (["agreement", "lab"], ["serve", "--port", "0"]):
            assert "cannot be reached" in assert_refused(deployment.run_command(*command))
        postgres.start()
        simulator.wait_for_labels()
    simulator.assert_stored_once(deployment)
    assert {status for status, _ in simulator.failures} == {503}
    assert deployment.wait_for_job(import_response)["state"] == "done"
    assert (deployment.count_rows("instance"), deployment.find_orphaned_shards()) == (
        460 + 6000,
        set(),
    )


@sqlite_only
def test_unreadable_or_corrupt_database_file_is_reported(deployment_factory, tmp_path):
    deployment = deployment_factory(tmp_path)
    deployment.database.path.mkdir()
    assert "cannot be read or written" in assert_refused(
        deployment.run_command("serve", "--port", "0")
    )
    deployment.database.path.rmdir()
    write_file(deployment.database.path, "no database" * 100)
    assert "database is damaged" in assert_refused(deployment.run_command("agreement", "lab"))
    assert deployment.database.path.read_text() == "no database" * 100


@sqlite_only
def test_invalid_database_url_is_not_echoed(deployment_factory, tmp_path):
    deployment = deployment_factory(tmp_path)
    deployment.environment["DATABASE_URL"] = "postgresql://ann:secret@127.0.0.1:port/senses"
    message = assert_refused(deployment.run_command("agreement", "lab"))
    assert ("must look like" in message, "secret" in message) == (True, False)


@pytest.mark.one_database
def test_corrupt_corpus_file_is_reported_and_does_not_block_tagging(deployment):
    expected = deployment.run_json_command("collocations", "lab", "--lemma", "材料")
    [(directory,)] = deployment.execute_sql(
        "SELECT directory FROM annotation_shard WHERE kind = 'text'"
    )
    files = {
        path: path.read_bytes()
        for path in (deployment.data_directory / "corpus" / directory).iterdir()
    }
    for path, content in files.items():
        path.write_bytes(content[: len(content) // 2])

    assert directory in assert_refused(
        deployment.run_command("collocations", "lab", "--lemma", "材料")
    )
    with (
        AnnotatorSimulator(deployment.start()).run_in_background() as simulator,
        deployment.make_client() as owner,
    ):
        for path in (
            "/p/1/collocations/1/candidates/",
            "/api/v1/projects/1/collocations?lemma=材料",
        ):
            response = owner.get(path)
            assert "damaged" in response.text, (path, response.status_code)
        simulator.wait_for_labels()
    simulator.assert_stored_once(deployment)
    kill_process_group(deployment.process)

    for path, content in files.items():
        path.write_bytes(content)
    assert deployment.run_json_command("collocations", "lab", "--lemma", "材料") == expected


@pytest.mark.one_database
def test_corrupt_cache_file_is_rebuilt(deployment):
    glosses = enumerate(generate_sentences(120, "gloss"))
    senses = [{"lemma": "材料", "sense": f"s{number}", "gloss": text} for number, text in glosses]
    deployment.run_json_command(
        "import_data",
        "lab",
        write_file(deployment.data_directory / "senses.jsonl", senses),
        "--as",
        "inventory",
    )
    expected = deployment.run_json_command("evaluate", "lab", "--method", "lesk")["per_word"]
    [cache] = (deployment.data_directory / "cache").iterdir()
    cache.write_bytes(b"damaged" + cache.read_bytes()[7:])

    assert (
        deployment.run_json_command("evaluate", "lab", "--method", "lesk")["per_word"] == expected
    )
    assert cache.read_bytes().startswith(b"SQLite")
