"""Check the database, data directory and worker. A failure's cause is logged, never returned."""

import logging
import tempfile
from collections.abc import Callable

from django.conf import settings
from django.db import Error

from annotation.models import Project
from annotation.services.jobs import is_worker_running

logger = logging.getLogger(__name__)


def run_health_checks() -> dict[str, bool]:
    """Map the name of each check to whether it passed."""
    checks = {
        "database": _is_database_reachable,
        "files": _is_data_directory_writable,
        "worker": is_worker_running,
    }
    return {name: _run_check(name, check) for name, check in checks.items()}


def _run_check(name: str, check: Callable[[], bool]) -> bool:
    try:
        return check()
    except (Error, OSError) as error:
        logger.error("The health check of the %s failed: %s", name, error)
        return False


def _is_database_reachable() -> bool:
    Project.objects.exists()
    return True


def _is_data_directory_writable() -> bool:
    with tempfile.TemporaryFile(dir=settings.SENSELOOM_HOME, buffering=0) as file:
        return file.write(b".") == 1
