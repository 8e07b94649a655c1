"""Test databases: SQLite files, or databases on the PostgreSQL server in `DATABASE_URL`.

The database named in the URL is never modified. Its name is only used as a prefix.
"""

import atexit
import os
import secrets
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import psycopg

DATABASE_URL = os.environ.get("DATABASE_URL", "")
_databases_by_directory = {}


def generate_database_name():
    return f"{urlsplit(DATABASE_URL).path[1:30]}_test_{secrets.token_hex(6)}"


class SQLiteDatabase:
    """The SQLite database in a data directory."""

    url = ""

    def __init__(self, data_directory):
        self.path = data_directory / "senseloom.sqlite3"

    def open_connection(self):
        return sqlite3.connect(self.path, timeout=60)

    def execute_sql(self, sql, *parameters):
        with closing(self.open_connection()) as database, database:
            return database.execute(sql, parameters).fetchall()


class PostgreSQLDatabase:
    """A new database with a random name, optionally copied from `template`."""

    def __init__(self, server_url=DATABASE_URL, template=None):
        self.server_url, self.name = server_url, generate_database_name()
        self.url = urlsplit(server_url)._replace(path=f"/{self.name}").geturl()
        self.execute_admin_sql(
            f'CREATE DATABASE "{self.name}" TEMPLATE "{template or "template1"}"'
        )

    def execute_admin_sql(self, sql):
        with psycopg.connect(self.server_url, dbname="postgres", autocommit=True) as connection:
            connection.execute(sql)

    def drop_database(self):
        self.execute_admin_sql(f'DROP DATABASE IF EXISTS "{self.name}" WITH (FORCE)')

    def open_connection(self):
        return psycopg.connect(self.url)

    def execute_sql(self, sql, *parameters):
        if parameters:
            sql = sql.replace("%", "%%").replace("?", "%s")
        with self.open_connection() as database:
            cursor = database.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else []


def get_database(data_directory, template=None):
    """Return the database of `data_directory`. A new PostgreSQL one copies `template`."""
    if not DATABASE_URL:
        return SQLiteDatabase(data_directory)
    if data_directory not in _databases_by_directory:
        _databases_by_directory[data_directory] = PostgreSQLDatabase(
            template=template and template.name
        )
        atexit.register(_databases_by_directory[data_directory].drop_database)
    return _databases_by_directory[data_directory]
