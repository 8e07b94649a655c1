"""Schedule suggestion refreshes. Requests only mark words as stale; the worker recomputes them."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import DatabaseError, connection
from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks, write_in_batches
from annotation.db.locks import try_named_lock
from annotation.db.operational_errors import describe_operational_error
from annotation.db.pagination import list_ids
from annotation.db.statements import select_refresh_urgencies
from annotation.db.task_queue import enqueue_task
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Import, Instance, Project, Sense, Word
from annotation.services.corpus.word_queries import get_words_with_entries
from annotation.services.counters import count_instances, get_gold_versions
from annotation.services.reports.agreement import recompute_stale_agreement
from annotation.signals import labels_changed
from disambig.models import Refresh
from disambig.services.method_context import describe_missing_encoder, get_encoder_registry
from disambig.services.suggestions.generation import refresh_word_suggestions

logger = logging.getLogger(__name__)
Urgency = Refresh.Urgency

_SCAN_TASK = "disambig.tasks.scan_stale_words"
_STATISTICS_TASK = "disambig.tasks.prepare_statistics"
_REFRESH_TASK = "disambig.tasks.refresh_marked_words"
_DEBOUNCE_DELAY = timedelta(seconds=1)
"""Labels saved within this interval are handled by one refresh."""
_MARK_TIMEOUT = timedelta(seconds=30)
"""An older mark may have lost its task when a worker was killed, so a new task is enqueued."""
_TIME_SLICE = timedelta(seconds=2)
"""After this duration a task yields the worker to user-started jobs."""
_BURST_EVENT_COUNT = 50
"""More events than this within `_DEBOUNCE_DELAY` exceed any manual annotation rate."""
_MAX_ENCODED_PER_REFRESH = 64
_SCAN_BATCH_SIZE = 2000
_STATISTICS_BATCH_SIZE = 100
_IGNORED_ACTIONS = {
    EventAction.JUDGE_COLLOCATION,
    EventAction.EDIT_COLLOCATION_NOTE,
    EventAction.JOIN,
    EventAction.CHANGE_ROLE,
    EventAction.START_PLAN,
    EventAction.END_PLAN,
}
_MAX_UNLABELLED_WORDS = 300
"""The number of words without gold whose suggestions are precomputed."""
_MAX_IDLE_ENCODING_INSTANCES = 10_000
"""The size of the largest project that is encoded while the worker is idle."""


@receiver(labels_changed)
def _handle_labels_changed(word_ids: Collection[int], **_: Any) -> None:
    for ids in iter_chunks(set(word_ids)):
        recent = select_refresh_urgencies(ids, timezone.now() - _MARK_TIMEOUT)
        if all(recent.get(pk) == Urgency.TAGGING for pk in ids):
            continue
        # The lock's holder is marking the same words. Waiting for the lock could deadlock.
        with try_named_lock("mark", *ids) as acquired:
            if acquired:
                _mark_words(dict.fromkeys(ids, ""), Urgency.TAGGING)
                enqueue_task(_REFRESH_TASK, run_after=timezone.now() + _DEBOUNCE_DELAY)


@receiver(post_save, sender=Import)
@receiver(post_save, sender=Event)
def _handle_data_changed(instance: Import | Event, created: bool, **_: Any) -> None:
    """Schedule a refresh for a new `Import` or `Event` row.

    Apart from labels, every write that affects suggestions creates one of these.
    """
    action = getattr(instance, "action", "")
    if not created or getattr(instance, "instance_id", None) or action in _IGNORED_ACTIONS:
        return
    if not (word_id := getattr(instance, "word_id", None)):
        enqueue_task(_SCAN_TASK, instance.project_id)
    else:
        _handle_labels_changed([word_id])


def schedule_all_scans() -> None:
    """Enqueue a scan for stale words in every project. Call it after the encoders change."""
    for project_id in Project.objects.values_list("pk", flat=True):
        enqueue_task(_SCAN_TASK, project_id)


def schedule_all_statistics() -> None:
    """Enqueue `prepare_statistics` for every project. Call it after a restore or a migration."""
    for project_id in Project.objects.values_list("pk", flat=True):
        enqueue_task(_STATISTICS_TASK, project_id)


def _mark_words(cache_keys: dict[int, str], urgency: Urgency) -> None:
    now = timezone.now()
    Refresh.objects.bulk_create(
        [
            Refresh(word_id=pk, urgency=urgency, since=now, cache_key=cache_key)
            for pk, cache_key in cache_keys.items()
        ],
        update_conflicts=True,
        unique_fields=["word"],
        update_fields=["urgency", "since", "cache_key"],
    )


def scan_stale_words(project_id: int) -> None:
    """Mark the words whose instances, gold, senses, tokens or encoder have changed."""
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    model = (
        ""
        if describe_missing_encoder(project)
        else get_encoder_registry().get_default_name(project.language)
    )
    states = sorted(_iter_word_states(project), key=lambda state: -state.instance_count)
    unlabelled = [state for state in states if not state.gold_count][:_MAX_UNLABELLED_WORDS]
    candidates = (
        *unlabelled,
        *(state for state in states if 0 < state.gold_count < state.instance_count),
    )
    stored_keys = dict(Refresh.objects.filter(word__project=project).values_list("pk", "cache_key"))
    analysis = [project.analysis_version] if project.analysis_version else []
    cache_keys = {
        state.word_id: cache_key
        for state in candidates
        if (cache_key := compute_digest(state, model, *analysis)) != stored_keys.get(state.word_id)
    }

    def mark_batch(ids: list[int]) -> None:
        urgent = Refresh.objects.filter(pk=OuterRef("pk"), urgency__gt=Urgency.NEW_DATA)
        words = list_ids(Word.objects.filter(~Exists(urgent), pk__in=ids))
        _mark_words({pk: cache_keys[pk] for pk in words}, Urgency.NEW_DATA)

    write_in_batches(cache_keys, mark_batch)
    enqueue_task(_REFRESH_TASK)
    enqueue_task(_STATISTICS_TASK, project_id)


class _WordState(NamedTuple):
    word_id: int
    instance_count: int
    gold_count: int
    test_count: int
    gold_change_count: int
    sense_ids: list[int]


def _iter_word_states(project: Project) -> Iterator[_WordState]:
    """Yield the state of each word that has instances, reading only indexes and counters."""
    for ids in iter_chunks(list_ids(project.words.order_by("pk")), _SCAN_BATCH_SIZE):
        gold = get_gold_versions(project, ids)
        senses = defaultdict(list)
        for word, pk in Sense.objects.filter(word__in=ids, retired=False).values_list("word", "pk"):
            senses[word].append(pk)
        instances = Instance.objects.filter(word__in=ids).order_by("word").values_list("word")
        for word, *counts in instances.annotate(
            instance_count=Count("*"),
            gold_count=Count("state", filter=Q(state=Instance.State.GOLD)),
            test_count=Count("split", filter=Q(split="test")),
        ):
            yield _WordState(word, *counts, gold.get(word, 0), senses[word])  # type: ignore[call-arg]


def prepare_statistics(project_id: int, first_word: int = 0) -> None:
    """Precompute the agreement and dictionary statistics that pages would compute on demand.

    After `_TIME_SLICE` it enqueues itself again, to resume at the word id `first_word`.
    """
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    deadline = timezone.now() + _TIME_SLICE
    while recompute_stale_agreement(project, _STATISTICS_BATCH_SIZE):
        if timezone.now() > deadline:
            enqueue_task(_STATISTICS_TASK, project_id, first_word)
            return
    words = get_words_with_entries(project).filter(pk__gte=first_word).order_by("pk")
    for ids in iter_chunks(list_ids(words), _STATISTICS_BATCH_SIZE // 10):
        if timezone.now() > deadline:
            enqueue_task(_STATISTICS_TASK, project_id, ids[0])
            return
        _prepare_dictionary_statistics(project, ids)


def _prepare_dictionary_statistics(project: Project, word_ids: list[int]) -> None:
    from annotation.services.collocations.statistics import (
        build_precision_table,
        get_word_statistics,
    )
    from annotation.services.collocations.written_forms import refresh_default_forms

    refresh_default_forms(project, word_ids)
    get_word_statistics(project, word_ids)
    build_precision_table(project, word_ids)


def refresh_marked_words() -> None:
    """Refresh marked words, most urgent first, for `_TIME_SLICE`; re-enqueue if any remain."""
    marked = Refresh.objects.filter(urgency__gt=Urgency.NONE, word__project__purge_at=None)
    due = marked.order_by("-urgency", "since", "pk")
    deadline = timezone.now() + _TIME_SLICE
    # Marks made during this time slice have their own task, which applies `_DEBOUNCE_DELAY`.
    ready = due.exclude(urgency=Urgency.TAGGING, since__gt=timezone.now())
    while timezone.now() < deadline and (mark := ready.select_related("word__project").first()):
        if _is_label_burst():
            enqueue_task(_REFRESH_TASK, run_after=timezone.now() + _DEBOUNCE_DELAY)
            return
        _process_mark(mark)
    module_tasks = DBTaskResult.objects.filter(
        task_path__in=(_SCAN_TASK, _STATISTICS_TASK, _REFRESH_TASK)
    )
    if due.exists() and not module_tasks.filter(status="READY").exists():
        enqueue_task(_REFRESH_TASK)


def _is_label_burst() -> bool:
    """Return whether labels are being written to SQLite in a burst.

    A refresh would then be stale immediately, and would compete for SQLite's single write lock.
    """
    if connection.vendor != "sqlite":
        return False
    timestamps = Event.objects.order_by("-pk").values_list("created_at", flat=True)[
        _BURST_EVENT_COUNT : _BURST_EVENT_COUNT + 1
    ]
    return any(created_at > timezone.now() - _DEBOUNCE_DELAY for created_at in timestamps)


def _process_mark(mark: Refresh) -> None:
    # Clear the mark before reading labels, so that a label saved from now on marks the word again.
    row = Refresh.objects.filter(pk=mark.pk)
    row.update(urgency=Urgency.NONE)
    try:
        if mark.urgency == Urgency.TAGGING:
            recompute_stale_agreement(mark.word.project, _STATISTICS_BATCH_SIZE)
            if mark.word.entries.exists():
                _prepare_dictionary_statistics(mark.word.project, [mark.word.pk])
        has_unencoded = refresh_word_suggestions(
            mark.word, 0 if mark.urgency == Urgency.NEW_DATA else _MAX_ENCODED_PER_REFRESH
        )
    except Exception as error:
        if describe_operational_error(error):
            # Restore the mark: the worker retries this task once the operational error has cleared.
            with suppress(DatabaseError):
                row.filter(urgency=Urgency.NONE).update(urgency=mark.urgency)
            raise
        message = "The suggestions for %s could not be refreshed: %s"
        logger.error(message, mark.word, error, exc_info=not isinstance(error, Refusal))
        return
    if has_unencoded and mark.urgency > Urgency.NEW_DATA:
        row.filter(urgency=Urgency.NONE).update(urgency=Urgency.ENCODING, since=timezone.now())
    elif has_unencoded and count_instances(mark.word.project) <= _MAX_IDLE_ENCODING_INSTANCES:
        row.filter(urgency=Urgency.NONE).update(urgency=Urgency.SPARE_TIME)
