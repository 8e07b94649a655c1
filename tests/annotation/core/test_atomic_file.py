"""Atomic replacement of files, and removal of stale temporary paths."""

import errno
import os
import subprocess
import sys

import pytest

from annotation.core.atomic_file import (
    create_temporary_directory,
    remove_stale_files,
    write_atomically,
)
from tests.support.server import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="POSIX only")

WRITER = """
import sys
from pathlib import Path
from annotation.core.atomic_file import create_temporary_directory, write_atomically
path = Path(sys.argv[1])
with write_atomically(path) as file, create_temporary_directory(path.parent) as directory:
    (directory / "copy").touch()
    file.write(b"child")
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def output_path(tmp_path):
    path = tmp_path / "output"
    path.write_bytes(b"old")
    return path


@pytest.fixture
def writer_process(output_path):
    """A process that is writing `output_path`, and finishes when its standard input is closed."""
    command = [sys.executable, "-c", WRITER, output_path]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().strip() == b"writing"
        yield process


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_file_is_replaced_only_when_the_block_ends(output_path, tmp_path):
    with write_atomically(output_path) as file:
        file.write(b"new")
        file.flush()
        assert output_path.read_bytes() == b"old"
    assert read_directory(tmp_path) == {"output": b"new"}


def test_exception_keeps_the_old_file(output_path, tmp_path):
    with pytest.raises(KeyboardInterrupt), write_atomically(output_path):
        raise KeyboardInterrupt
    assert read_directory(tmp_path) == {"output": b"old"}


def test_missing_directory_is_not_created(tmp_path):
    with pytest.raises(FileNotFoundError), write_atomically(tmp_path / "missing" / "output"):
        pass
    assert read_directory(tmp_path) == {}


def test_name_of_maximum_length_is_written(tmp_path):
    with write_atomically(tmp_path / ("x" * 255)) as file:
        file.write(b"new")
    assert read_directory(tmp_path) == {"x" * 255: b"new"}


@posix_only
def test_private_file_and_temporary_directory_are_owner_only(output_path, tmp_path):
    default_mode = output_path.stat().st_mode
    with write_atomically(output_path, private=True) as file:
        assert os.fstat(file.fileno()).st_mode & 0o077 == 0
    with create_temporary_directory(tmp_path) as directory:
        assert directory.stat().st_mode & 0o077 == 0
    with write_atomically(output_path):
        pass
    assert output_path.stat().st_mode == default_mode


def test_live_writers_temporary_files_are_kept(writer_process, output_path, tmp_path):
    with write_atomically(output_path) as file:
        file.write(b"parent")
    assert not remove_stale_files(tmp_path)
    assert len(list(tmp_path.glob(".*.tmp"))) == 2
    writer_process.stdin.close()
    assert writer_process.wait() == 0
    assert read_directory(tmp_path) == {"output": b"child"}


def test_next_write_removes_only_a_killed_writers_temporary_files(writer_process, tmp_path):
    writer_process.kill()
    writer_process.wait()
    unrelated_files = {".senseloom-notes.lock": b"1", ".senseloom-notes.tmp": b"2"}
    for name, content in unrelated_files.items():
        (tmp_path / name).write_bytes(content)
    with write_atomically(tmp_path / "other") as file:
        file.write(b"new")
    assert read_directory(tmp_path) == {"output": b"old", "other": b"new"} | unrelated_files


@posix_only
@pytest.mark.parametrize("error_number", [errno.ENOLCK, errno.ENOSYS])
def test_writing_works_on_a_file_system_without_locks(tmp_path, monkeypatch, error_number):
    def fail_to_lock(*arguments):
        raise OSError(error_number, os.strerror(error_number))

    monkeypatch.setattr("fcntl.flock", fail_to_lock)
    with write_atomically(tmp_path / "output") as file:
        file.write(b"new")
        assert not remove_stale_files(tmp_path)
    assert read_directory(tmp_path) == {"output": b"new"}
