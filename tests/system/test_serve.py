"""Start-up behaviour of the `serve` command."""

import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.server import Installation


def test_first_start_creates_a_private_secret_key_and_no_account(tmp_path):
    server = Installation(tmp_path).start()
    server.stop()
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0
    assert server.execute_sql("select count(*) from auth_user") == [(0,)]


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as bound_socket:
        result = Installation(tmp_path).run_command(
            "serve", "--port", bound_socket.getsockname()[1]
        )
    assert result.returncode == 1
    assert "Try another --port" in result.stderr


@pytest.mark.one_database
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_supervised_worker_has_no_stdin_pipe_and_exits_before_the_server(tmp_path):
    server = Installation(tmp_path).start()
    try:
        children = psutil.Process(server.process.pid).children()
        [worker] = [child for child in children if "worker" in child.cmdline()]
        assert Path(f"/proc/{worker.pid}/fd/0").readlink() == Path(os.devnull)
    finally:
        server.stop()
    assert not worker.is_running()
