"""Run Senseloom's commands, and `serve` on a free loopback port, in subprocesses."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from tests.support.databases import get_database
from tests.support.postgres import find_free_port

ROOT = Path(__file__).parents[2]
PASSWORD = "loom-and-shuttle"


class Installation:
    """A data directory and its database.

    Two installations on the same directory share both, which simulates two machines.
    """

    def __init__(self, data_directory, program=(sys.executable, ROOT / "manage.py"), database=None):
        self.data_directory = data_directory
        self.program = program
        self.database = database or get_database(data_directory)
        overrides = {"SENSELOOM_HOME": str(data_directory), "DATABASE_URL": self.database.url}
        self.environment = os.environ | overrides
        self.process = None
        self.port = None
        self.log_file = data_directory / "serve.log"
        data_directory.mkdir(parents=True, exist_ok=True)

    def copy_to(self, data_directory):
        """Return a copy in `data_directory`. This installation must have no running process."""
        shutil.copytree(self.data_directory, data_directory, dirs_exist_ok=True)
        return Installation(
            data_directory, self.program, get_database(data_directory, template=self.database)
        )

    def run_command(self, *arguments):
        """Run the command in `arguments` to completion, capturing its output."""
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.data_directory,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def spawn_command(self, *arguments):
        """Start a command in a new process group, with its output appended to `log_file`."""
        with self.log_file.open("a") as log:
            return subprocess.Popen(
                [*self.program, *map(str, arguments)],
                env=self.environment,
                cwd=self.data_directory,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def run_json_command(self, *arguments):
        """Run a command with `--json`, assert that it succeeds, and return the parsed output."""
        result = self.run_command(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def execute_sql(self, sql, *parameters):
        """Execute and commit `sql`, and return its rows. Use `?` placeholders on both databases."""
        return self.database.execute_sql(sql, *parameters)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log)[0]

    def start(self, *options):
        """Start `serve` with `options`, and wait until it responds.

        A restart reuses the port, so that open pages reconnect.
        """
        self.port = self.port or find_free_port()
        self.log_file.unlink(missing_ok=True)
        self.process = self.spawn_command("serve", "--port", self.port, *options)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                opener.open(f"{self.url}/login/", timeout=30).close()
                return self
            except OSError:
                time.sleep(0.05)
        raise AssertionError(f"The server did not start:\n{self.log}")

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(30)
