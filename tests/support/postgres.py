"""A temporary PostgreSQL server on a free loopback port.

`python -m tests.support.postgres ARGUMENTS` runs pytest against it, or against the server in
`DATABASE_URL`.
"""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

_NO_TESTS_COLLECTED = 5


def find_postgres_bin_directory():
    """Return the directory of `pg_ctl`, or None. Debian installs it outside `PATH`."""
    search_paths = [
        os.environ["PATH"],
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))),
    ]
    pg_ctl_path = shutil.which("pg_ctl", path=os.pathsep.join(search_paths))
    return pg_ctl_path and Path(pg_ctl_path).resolve().parent


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class PostgreSQLServer:
    """A PostgreSQL cluster initialised in `directory`."""

    def __init__(self, directory):
        self.directory, self.port = directory, find_free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/senseloom"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        self.set_directory_owner(directory)
        self._run_program(
            "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"
        )

    def set_directory_owner(self, directory):
        if self.user:
            shutil.chown(directory, self.user)

    def _run_program(self, program, *arguments, check=True):
        command = [
            find_postgres_bin_directory() / program,
            "-D",
            self.directory / "data",
            *arguments,
        ]
        subprocess.run(
            command, user=self.user, cwd=self.directory, stdout=subprocess.DEVNULL, check=check
        )

    def start(self):
        """Start the server with fsync disabled, as no test simulates a power failure."""
        options = f"-p {self.port} -h 127.0.0.1 -F -N 300 -c unix_socket_directories="
        self._run_program("pg_ctl", "-w", "-l", self.directory / "log", "-o", options, "start")

    def stop_immediately(self):
        self._run_program("pg_ctl", "-w", "-s", "-m", "immediate", "stop", check=False)


@contextmanager
def run_temporary_server():
    """Yield a running `PostgreSQLServer`, and stop and delete it on exit."""
    with tempfile.TemporaryDirectory(prefix="senseloom-postgres-") as directory:
        server = PostgreSQLServer(Path(directory))
        server.start()
        try:
            yield server
        finally:
            server.stop_immediately()


def find_pgbouncer():
    """Debian installs it in /usr/sbin, which is not on an ordinary user's PATH."""
    return shutil.which("pgbouncer", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


@contextmanager
def run_pgbouncer(database_url):
    """Yield the URL of `database_url` through a PgBouncer with the default pool settings."""
    parameters, port = conninfo_to_dict(database_url), find_free_port()
    user, password = parameters.get("user", getpass.getuser()), parameters.get("password", "")
    with tempfile.TemporaryDirectory(prefix="senseloom-pgbouncer-") as directory:
        Path(directory, "users.txt").write_text(f'"{user}" "{password}"\n')
        Path(directory, "pgbouncer.ini").write_text(
            "[databases]\n"
            f"* = host={parameters['host']} port={parameters.get('port', 5432)}\n"
            "[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users.txt\n"
        )
        # PostgreSQL refuses to run as root.
        process_user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if process_user:
            shutil.chown(directory, process_user)
        command = [find_pgbouncer(), "--quiet", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=directory, user=process_user) as process:
            try:
                while not _is_listening(port):
                    assert process.poll() is None, f"pgbouncer exited with {process.returncode}"
                    time.sleep(0.02)
                yield f"postgresql://{user}@127.0.0.1:{port}/{parameters['dbname']}"
            finally:
                process.kill()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _run_pytest(url):
    command = [sys.executable, "-m", "pytest", "-m", "database", *sys.argv[1:]]
    status = subprocess.call(command, env=os.environ | {"DATABASE_URL": url})
    return 0 if status == _NO_TESTS_COLLECTED else status


def main():
    if url := os.environ.get("DATABASE_URL"):
        return _run_pytest(url)
    if not find_postgres_bin_directory():
        print("PostgreSQL is not installed, so the tests ran on SQLite only.")
        return bool(os.environ.get("CI"))
    with run_temporary_server() as server:
        return _run_pytest(server.url)


if __name__ == "__main__":
    sys.exit(main())
