"""Atomic output files for management commands."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from django.conf import settings

from annotation.core.atomic_file import remove_stale_files, write_atomically
from annotation.errors import Refusal

_RECORD_PREFIX = "output-"


@contextmanager
def open_atomic_output(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` atomically, or `path` itself if it is a device or pipe.

    First removes the temporary files of killed commands, in whichever directory they wrote.
    """
    _remove_stale_outputs()
    try:
        if is_special_file(path):
            with path.open("wb") as file:
                yield file
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with _record_directory(path.parent), write_atomically(path, private=private) as file:
                yield file
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None


def is_special_file(path: Path) -> bool:
    """Return whether `path` exists and is not a regular file, so a rename must not replace it."""
    return path.exists() and not path.is_file()


@contextmanager
def _record_directory(output_directory: Path) -> Iterator[None]:
    """Record `output_directory` in the data directory, for `_remove_stale_outputs`."""
    record_path = Path(settings.LOCK_ROOT, f"{_RECORD_PREFIX}{uuid4().hex}")
    # A full data directory must not prevent a backup or an export to another disk.
    with suppress(OSError):
        record_path.parent.mkdir(exist_ok=True)
        record_path.write_bytes(os.fsencode(output_directory.resolve()))
    try:
        yield
    finally:
        with suppress(OSError):
            record_path.unlink()


def _remove_stale_outputs() -> None:
    remove_stale_files(Path(settings.SENSELOOM_HOME))
    for record_path in Path(settings.LOCK_ROOT).glob(f"{_RECORD_PREFIX}*"):
        with suppress(OSError):
            directory = Path(os.fsdecode(record_path.read_bytes()))
            # A missing directory keeps its record: its disk may be mounted again.
            if directory.is_absolute() and directory.is_dir() and remove_stale_files(directory):
                record_path.unlink()
