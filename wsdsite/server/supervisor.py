"""Supervise a job worker alongside the web server.

A worker is restarted if it exits, and also when it becomes idle, to release the memory of
everything that it loaded.
"""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from wsdsite.cli import start_command

logger = logging.getLogger(__name__)

_RESTART_REQUEST = b"\0spent\n"
_RESTART_DELAY_SECONDS = 1
_RESTART_OVERLAP_SECONDS = 1.5


@contextmanager
def run_supervised_worker() -> Iterator[None]:
    """Run a worker until exit. If this process is killed, the worker's watchdog stops it."""
    stop_event = threading.Event()
    workers: list[subprocess.Popen[bytes]] = []
    workers_lock = threading.Lock()

    def start_worker() -> subprocess.Popen[bytes] | None:
        with workers_lock:
            if stop_event.is_set():
                return None
            arguments = ("worker", f"--supervisor-pid={os.getpid()}")
            worker = start_command(*arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            workers[:] = [*(other for other in workers if other.poll() is None), worker]
            return worker

    def restart_workers() -> None:
        worker = start_worker()
        while worker:
            replacement = start_worker() if _wait_for_restart_request(worker) else None
            worker.communicate()
            if replacement is None:
                # Ctrl+C reaches the worker first.
                if stop_event.wait(_RESTART_DELAY_SECONDS):
                    return
                logger.error("The job worker stopped. Starting another.")
            worker = replacement or start_worker()

    supervisor_thread = threading.Thread(target=restart_workers, daemon=True)
    supervisor_thread.start()
    try:
        yield
    finally:
        with workers_lock:
            stop_event.set()
            for worker in workers:
                worker.kill()  # an open transaction rolls back
        supervisor_thread.join()


def _wait_for_restart_request(worker: subprocess.Popen[bytes]) -> bool:
    """Block until `worker` requests a restart (True) or exits (False)."""
    return any(line.endswith(_RESTART_REQUEST) for line in worker.stdout or ())


def request_restart() -> NoReturn:
    """Ask the supervisor to replace this worker, and then exit.

    The worker stays alive while its replacement starts, so that pages never report that no worker
    is running.
    """
    os.write(sys.stdout.fileno(), _RESTART_REQUEST)
    time.sleep(_RESTART_OVERLAP_SECONDS)
    sys.exit(0)
