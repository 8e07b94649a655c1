"""Run Senseloom's commands and server in a temporary data directory."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import psutil

MANAGE_SCRIPT = Path(__file__).resolve().parent.parent / "manage.py"


class BenchmarkServer(NamedTuple):
    """A running `serve` process."""

    url: str
    setup_link: str
    """Empty if an owner already exists."""
    process: psutil.Process

    def measure_memory_mib(self) -> float:
        """Return the total proportional set size (PSS) of the server's processes, in MiB."""
        processes = (self.process, *self.process.children(recursive=True))
        return float(sum(process.memory_full_info().pss for process in processes) / 2**20)


class BenchmarkInstallation:
    """Runs Senseloom in subprocesses, with `SENSELOOM_HOME` set to `data_directory`."""

    def __init__(self, data_directory: Path) -> None:
        self.environment = os.environ | {"SENSELOOM_HOME": str(data_directory)}
        # Allow bytecode caching, as in a real installation.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run_command(self, *arguments: object) -> tuple[Any, float]:
        """Run a command with `--json`, and return its parsed output and its duration in seconds."""
        start_time = time.perf_counter()
        result = subprocess.run(
            [sys.executable, str(MANAGE_SCRIPT), *map(str, arguments), "--json"],
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if result.returncode:
            sys.exit(result.stderr)
        return json.loads(result.stdout), time.perf_counter() - start_time

    @contextmanager
    def run_server(self) -> Iterator[BenchmarkServer]:
        """Start `serve` on a free port, yield it when it is ready, and terminate it on exit."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log_path = Path(self.environment["SENSELOOM_HOME"], "benchmark.log")
        command = [sys.executable, str(MANAGE_SCRIPT), "serve", "--port", str(port)]
        with (
            log_path.open("w") as output,
            subprocess.Popen(command, env=self.environment, stdout=output, stderr=output) as server,
        ):
            try:
                while not (_is_listening(port) and "Senseloom is at" in log_path.read_text()):
                    if server.poll() is not None:
                        sys.exit(log_path.read_text())
                    time.sleep(0.02)
                link = "".join(re.findall(r"http\S+/setup/\S+", log_path.read_text()))
                yield BenchmarkServer(f"http://127.0.0.1:{port}", link, psutil.Process(server.pid))
            finally:
                server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def create_temporary_installation() -> Iterator[BenchmarkInstallation]:
    """Yield an installation whose empty data directory is deleted on exit."""
    with tempfile.TemporaryDirectory(prefix="senseloom-benchmark-") as data_directory:
        yield BenchmarkInstallation(Path(data_directory))
