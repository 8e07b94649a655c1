"""Atomic file replacement, and temporary paths that are removed even if their process is killed.

Each temporary path has a lock file beside it, which its process holds. The operating system
releases the lock when that process dies, so a free lock marks the path as stale.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING
from uuid import uuid4

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PREFIX = ".senseloom-"
_LOCK_PATTERN = f"{_PREFIX}{'[0-9a-f]' * 32}.lock"


@contextmanager
def write_atomically(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a binary file that is synced to disk and renamed to `path` if the block succeeds.

    Otherwise `path` is unchanged. Its directory must exist. With `private`, only the owner can
    read the file.
    """
    with _reserve_temporary_path(path.parent) as temporary_path:
        temporary_path.touch(0o600 if private else 0o666, exist_ok=False)
        with temporary_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)


@contextmanager
def create_temporary_directory(parent_directory: Path) -> Iterator[Path]:
    """Yield a new private directory in `parent_directory`, and remove it after the block."""
    with _reserve_temporary_path(parent_directory) as directory:
        directory.mkdir(0o700)
        yield directory


def remove_stale_files(directory: Path) -> bool:
    """Remove the temporary paths of dead processes in `directory`; return whether none remains."""
    for lock_path in directory.glob(_LOCK_PATTERN):
        # filelock's Timeout, which means that the owner is alive, is an OSError.
        with suppress(OSError), _create_lock(lock_path).acquire(blocking=False):
            _remove_temporary_path(lock_path)
    return not any(directory.glob(_LOCK_PATTERN))


@contextmanager
def _reserve_temporary_path(directory: Path) -> Iterator[Path]:
    """Yield an unused path in `directory`, and remove the file or directory created there."""
    remove_stale_files(directory)
    lock_path = directory / f"{_PREFIX}{uuid4().hex}.lock"
    lock_path.touch(exist_ok=False)
    with ExitStack() as stack:
        # On a file system without locks, writing still works and no path is ever found stale.
        with suppress(OSError):
            stack.enter_context(_create_lock(lock_path))
        stack.callback(_remove_temporary_path, lock_path)
        yield lock_path.with_suffix(".tmp")


def _create_lock(lock_path: Path) -> BaseFileLock:
    # Imported here, so that a pool process that only reads arrays starts faster.
    from filelock import FileLock

    return FileLock(lock_path, fallback_to_soft=False)


def _remove_temporary_path(lock_path: Path) -> None:
    """Remove the path that `lock_path` guards. The lock file goes last, so a failure is retried."""
    temporary_path = lock_path.with_suffix(".tmp")
    with suppress(OSError):
        if temporary_path.is_dir():
            shutil.rmtree(temporary_path)
        else:
            temporary_path.unlink(missing_ok=True)
        lock_path.unlink()
