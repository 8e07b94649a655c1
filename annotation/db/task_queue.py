"""Enqueue the tasks that the apps declare in `tasks.py`."""

from datetime import datetime

from django.utils.module_loading import import_string


def enqueue_task(path: str, *arguments: object, run_after: datetime | None = None) -> None:
    """Enqueue the task at the dotted `path`, which is also what its queued row stores.

    Services name tasks by path, because `tasks.py` imports the services.
    """
    import_string(path).using(run_after=run_after).enqueue(*arguments)
