"""Terminates a child process when the process that started it exits, even by SIGKILL.

It polls the process table. `os.getppid()` does not change on Windows, `os.kill(pid, 0)` is not a
harmless probe there, and a thread blocked on piped standard input can deadlock the first import
of numpy or scipy (numpy issue 24290).
"""

import os
import threading
import time
from contextlib import suppress

import psutil

_POLL_INTERVAL_SECONDS = 0.2


def start_parent_watchdog(parent_pid: int) -> None:
    """Exit this process, without cleanup, once its ancestor `parent_pid` has exited.

    The parent passes its own `os.getpid()`, because the direct parent may be another process:
    on Windows, the launcher of a virtual environment.
    """
    threading.Thread(target=_exit_with_parent, args=[parent_pid], daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = _find_ancestor(parent_pid)
        while parent and parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_POLL_INTERVAL_SECONDS)
    os._exit(1)


def _find_ancestor(pid: int) -> psutil.Process | None:
    """Return None if `pid` has already exited, even if another process has reused the number."""
    ancestor = psutil.Process().parent()
    while ancestor and ancestor.pid != pid:
        ancestor = ancestor.parent()
    return ancestor
