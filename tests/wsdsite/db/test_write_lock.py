"""`FairWriteLock` on a real SQLite file, across threads and processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest
from django.db import IntegrityError, OperationalError
from django.db.utils import ConnectionHandler

from tests.support.server import ROOT

BUSY_WRITER_SCRIPT = """
import sys, time
from django.conf import settings
from django.db import connection as database
options = {"timeout": 60}
settings.configure(
    DATABASES={"default": {"ENGINE": "wsdsite.db.sqlite", "NAME": sys.argv[1], "OPTIONS": options}}
)
cursor = database.cursor()
while not cursor.execute("SELECT 1 FROM rows WHERE who = 'stop'").fetchall():
    cursor.execute("BEGIN IMMEDIATE")
    cursor.execute("INSERT INTO rows VALUES ('import')")
    print(flush=True)
    time.sleep(0.05)
    database.commit()
"""


@pytest.fixture
def connection_factory(tmp_path, django_db_blocker):
    def open_connection(timeout=60):
        options = {"timeout": timeout, "init_command": "PRAGMA journal_mode=WAL"}
        database_settings = {
            "ENGINE": "wsdsite.db.sqlite",
            "NAME": tmp_path / "db",
            "OPTIONS": options,
        }
        return ConnectionHandler({"default": database_settings})["default"]

    with django_db_blocker.unblock():
        open_connection().cursor().execute("CREATE TABLE rows (who TEXT NOT NULL)")
        yield open_connection


def test_continuous_writer_does_not_starve_another_process(connection_factory, tmp_path):
    cursor = connection_factory().cursor()
    command = [sys.executable, "-c", BUSY_WRITER_SCRIPT, tmp_path / "db"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as busy_process:
        busy_process.stdout.readline()
        for writer_name in [*["label"] * 10, "stop"]:
            cursor.execute("INSERT INTO rows VALUES (%s)", [writer_name])
    order = [
        writer_name
        for (writer_name,) in cursor.execute("SELECT who FROM rows ORDER BY rowid").fetchall()
    ]
    assert order.count("label") == 10
    assert (
        max(len(list(run)) for writer_name, run in groupby(order) if writer_name == "import") <= 5
    )


def test_concurrent_threads_lose_no_write(connection_factory):
    def insert_rows(writer_name):
        cursor = connection_factory().cursor()
        for _ in range(50):
            cursor.execute("INSERT INTO rows VALUES (%s)", [writer_name])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(insert_rows, "abcdefgh"))
    assert connection_factory().cursor().execute("SELECT COUNT(*) FROM rows").fetchone() == (400,)


@pytest.mark.parametrize("method_name", ["commit", "rollback", "close"])
def test_lock_is_released_when_the_transaction_ends(connection_factory, method_name):
    first, second = connection_factory(), connection_factory(timeout=0.05).cursor()
    first.cursor().execute("BEGIN IMMEDIATE")
    with pytest.raises(OperationalError, match="locked"):
        second.execute("INSERT INTO rows VALUES ('early')")
    getattr(first, method_name)()
    second.execute("INSERT INTO rows VALUES ('late')")
    assert second.execute("SELECT who FROM rows").fetchall() == [("late",)]


def test_failed_write_releases_the_lock(connection_factory):
    first = connection_factory()
    with pytest.raises(IntegrityError):
        first.cursor().execute("INSERT INTO rows VALUES (NULL)")
    assert (
        connection_factory(timeout=0.05).cursor().execute("INSERT INTO rows VALUES ('a')").rowcount
        == 1
    )
