"""Evaluate a study's configurations: serially if they are fast, otherwise in parallel."""

import math
import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import make_message as _
from annotation.core.parallel import get_scheduler_address, map_parallel
from annotation.core.progress import Progress, ignore_progress, scale_progress
from disambig.methods.contract import Method
from disambig.methods.sharing import enable_shared_caches

_WORKER_STARTUP_SECONDS = 3.0
"""Estimated time for a worker process to import the libraries."""
_DATASET_TRANSFER_SECONDS = 0.5
"""Estimated time to send the dataset to a worker."""


def score_tasks[Detail, T](
    score: Callable[[Method, Detail, Progress], T],
    tasks: Sequence[tuple[Method, Detail]],
    progress: Progress,
) -> list[T]:
    """Call `score` on each of `tasks`, and return the results in order.

    Consecutive tasks share cached work, so they are sent to a worker as a group.
    """
    results: list[T] = []
    durations: list[float] = []

    def describe_step() -> str:
        return _("Setting {number} of {total}", number=len(results) + 1, total=len(tasks))

    with enable_shared_caches():
        while len(results) < len(tasks) and not _should_parallelise(durations, len(tasks)):
            completed_count, start_time = len(results), time.perf_counter()
            stage = scale_progress(
                progress, completed_count / len(tasks), (completed_count + 1) / len(tasks)
            )
            with disable_gc():
                results.append(
                    score(*tasks[completed_count], _override_step_message(describe_step(), stage))
                )
            durations.append(time.perf_counter() - start_time)
    if remaining_tasks := [
        (_copy_for_worker(method), detail) for method, detail in tasks[len(results) :]
    ]:
        # Large groups amortise the dataset transfer; at least two groups allow progress reports.
        group_size = min(
            math.ceil(10 * _DATASET_TRANSFER_SECONDS / min(durations[-2:])),
            math.ceil(len(remaining_tasks) / 2),
        )
        groups = (
            (score, remaining_tasks[offset : offset + group_size])
            for offset in range(0, len(remaining_tasks), group_size)
        )
        progress(len(results) / len(tasks), describe_step())
        for group_results in map_parallel(_score_group, groups):
            results += group_results
            if len(results) < len(tasks):
                progress(len(results) / len(tasks), describe_step())
    return results


def _should_parallelise(durations: list[float], task_count: int) -> bool:
    """Return whether workers would finish sooner, given the `durations` of the tasks so far.

    The first task's duration includes filling the shared caches, which every worker must repeat.
    """
    if get_scheduler_address():
        return bool(durations)
    if len(durations) < 2 or task_count - len(durations) < 2:
        return False
    return min(durations[-2:]) * (task_count - len(durations)) > 3 * (
        durations[0] + _WORKER_STARTUP_SECONDS
    )


def _override_step_message(step: str, progress: Progress) -> Progress:
    return lambda fraction, _: progress(fraction, step)


def _copy_for_worker(method: Method) -> Method:
    """Return a copy of `method` without its progress callback, which is local to this process."""
    method = copy(method)
    method.context = replace(method.context, progress=ignore_progress)
    return method


def _score_group[Detail, T](
    score: Callable[[Method, Detail, Progress], T], tasks: Sequence[tuple[Method, Detail]]
) -> list[T]:
    with enable_shared_caches():
        return [disable_gc()(score)(method, detail, ignore_progress) for method, detail in tasks]
