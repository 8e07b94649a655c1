"""PostgreSQL through a real PgBouncer, in its default session mode."""

import json

import pytest

from tests.support.databases import DATABASE_URL
from tests.support.postgres import find_pgbouncer, run_pgbouncer
from tests.system.conftest import skip_or_fail
from tests.system.deployments import (
    AnnotatorSimulator,
    generate_instance_rows,
    kill_process_group,
    wait_until,
)

pytestmark = pytest.mark.skipif(not DATABASE_URL, reason="PostgreSQL only")

EXPECTED_SETTINGS = {
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "jit": "off",
    "random_page_cost": "1.1",
}
# PgBouncer resets a server connection when its client disconnects.
PRINT_SETTINGS_AFTER_RECONNECTING = """
import json
from django.db import connection
connection.close()
with connection.cursor() as cursor:
    cursor.execute("SELECT name, setting FROM pg_settings")
    print(json.dumps(dict(cursor.fetchall())))
"""
HOLD_LOCK = """
import time
from annotation.db.locks import acquire_named_lock
with acquire_named_lock("test"):
    print("lock acquired", flush=True)
    time.sleep(600)
"""
TRY_LOCK = """
from annotation.db.locks import try_named_lock
with try_named_lock("test") as is_acquired:
    print(is_acquired)
"""


@pytest.fixture
def pooled_lab(deployment):
    if not find_pgbouncer():
        skip_or_fail("pgbouncer")
    with run_pgbouncer(deployment.database.url) as pooled_url:
        deployment.environment["DATABASE_URL"] = pooled_url
        yield deployment
        deployment.close()


def run_script(lab, script):
    result = lab.run_command("shell", "-v0", "-c", script)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def get_session_settings(lab):
    settings = json.loads(run_script(lab, PRINT_SETTINGS_AFTER_RECONNECTING))
    return {name: settings[name] for name in EXPECTED_SETTINGS}


def test_session_settings_apply_through_pgbouncer(pooled_lab):
    assert get_session_settings(pooled_lab) == EXPECTED_SETTINGS


def test_options_in_database_url_override_session_settings(deployment):
    separator = "&" if "?" in deployment.database.url else "?"
    deployment.environment["DATABASE_URL"] += f"{separator}options=-c%20random_page_cost%3D2"
    assert get_session_settings(deployment) == EXPECTED_SETTINGS | {"random_page_cost": "2"}


def test_labels_jobs_and_backups_work_through_pgbouncer(pooled_lab, tmp_path):
    with AnnotatorSimulator(pooled_lab.start()).run_in_background() as team:
        team.wait_for_labels()
        pooled_lab.wait_for_job(
            pooled_lab.start_import("instances", generate_instance_rows(20, "new"))
        )
        pooled_lab.run_json_command("backup", tmp_path / "backup.zip")
    assert team.failures == []
    team.assert_stored_once(pooled_lab)
    assert pooled_lab.count_rows("instance") == 480


def test_lock_is_exclusive_until_its_holder_is_killed(pooled_lab):
    holder = pooled_lab.spawn_command("shell", "-v0", "-c", HOLD_LOCK)
    wait_until(lambda: "lock acquired" in pooled_lab.log)
    assert run_script(pooled_lab, TRY_LOCK) == "False"
    kill_process_group(holder)
    wait_until(lambda: run_script(pooled_lab, TRY_LOCK) == "True")
