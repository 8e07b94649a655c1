"""Locate the data directory and load the secrets stored in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def get_data_directory() -> Path:
    """Return `SENSELOOM_HOME` or the platform's user data directory, creating it if needed."""
    configured_path = os.environ.get("SENSELOOM_HOME")
    data_directory = (
        Path(configured_path).expanduser().resolve()
        if configured_path
        else user_data_path("senseloom", False)
    )
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return data_directory


def get_or_create_secret(path: Path) -> str:
    """Return the secret stored at `path`. On first use, generate it with file mode 0600."""
    with FileLock(path.parent / "locks" / path.name):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text().strip()
