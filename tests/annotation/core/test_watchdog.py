"""Tests that a child process exits with its parent."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.server import ROOT

CHILD_SCRIPT = """
import sys, time
from annotation.core.watchdog import start_parent_watchdog
start_parent_watchdog(int(sys.argv[1]))
print("started", flush=True)
time.sleep(60)
"""
LAUNCHER_SCRIPT = "import subprocess, sys; subprocess.run(sys.argv[1:])"
PARENT_SCRIPT = "import os, subprocess, sys; subprocess.run([*sys.argv[1:], str(os.getpid())])"


@contextmanager
def start_python(*arguments):
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("is_reaped", [False, True])
@pytest.mark.parametrize(
    "launcher", [(), (sys.executable, "-c", LAUNCHER_SCRIPT)], ids=["direct", "launcher"]
)
def test_child_exits_when_parent_is_killed(launcher, is_reaped):
    with start_python("-c", PARENT_SCRIPT, *launcher, sys.executable, "-c", CHILD_SCRIPT) as parent:
        assert parent.stdout.readline().strip() == b"started"
        with pytest.raises(subprocess.TimeoutExpired):
            parent.wait(0.6)
        parent.kill()
        if is_reaped:
            parent.wait()
        start_time = time.monotonic()
        parent.stdout.read()  # EOF once the child, which inherited the pipe, has exited
        assert time.monotonic() - start_time < 5


def test_child_exits_if_parent_pid_belongs_to_an_unrelated_process():
    with (
        start_python("-c", "import time; time.sleep(60)") as unrelated,
        start_python("-c", CHILD_SCRIPT, str(unrelated.pid)) as orphan,
        start_python("-c", CHILD_SCRIPT, str(os.getpid())) as child,
    ):
        assert orphan.wait(20) == 1
        assert child.stdout.readline().strip() == b"started"
        assert (unrelated.poll(), child.poll()) == (None, None)
