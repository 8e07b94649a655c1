"""Access to the data directory that release 0.1.0 wrote."""

import sqlite3
import zipfile
from contextlib import closing

from tests.support.server import ROOT


def extract_release_data(directory):
    """Extract the data directory of release 0.1.0 into `directory`."""
    with zipfile.ZipFile(ROOT / "tests/stored/0.1.0/data-folder.zip") as archive:
        archive.extractall(directory)


def query_release_database(directory, sql):
    """Return the rows of `sql` from the database that `extract_release_data` extracted."""
    with closing(sqlite3.connect(directory / "senseloom.sqlite3")) as connection:
        return connection.execute(sql).fetchall()
