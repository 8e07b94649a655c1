"""Assign instances to members, so that each gets exactly the required number of labels."""

from collections.abc import Collection
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import make_message as _
from annotation.db import statements
from annotation.models import Instance, Member, Project, Suggestion
from annotation.models.labels import Assignment
from annotation.models.querysets import filter_with_exists
from annotation.services.assignments.availability import (
    QueueFilter,
    build_queue_query,
    find_idle_leases,
    get_assignments,
    get_available_instances,
    get_lease_cutoff,
)
from annotation.services.assignments.ordering import order_least_certain_first
from annotation.services.assignments.selection import select_next_instances
from annotation.services.labels.gold_examples import get_check_pool

QUEUE_ORDERS = {
    "": _("Representative first"),
    "uncertain": _("Least certain first"),
    "picks": _("Picks only"),
}
_SOLO_BATCH_SIZE = 50
# Smaller, because instances that one member prefetches are unavailable to the others.
_TEAM_BATCH_SIZE = 10
# Each label changes which instance is the least certain.
_UNCERTAINTY_BATCH_SIZE = 2
# Renewing more often would add a needless disk write to each request.
_LEASE_RENEWAL_INTERVAL = timedelta(minutes=1)

State = Assignment.State


def assign_instances(
    member: Member, queue_filter: QueueFilter, excluded_ids: Collection[int] = ()
) -> list[int]:
    """Return the ids of the next instances for `member`, leasing them in a team project.

    `excluded_ids` are the instances that the client has already loaded.
    """
    is_team = statements.count_annotators(member.project_id) > 1
    batch_size = _TEAM_BATCH_SIZE if is_team else _SOLO_BATCH_SIZE
    batch_size = _UNCERTAINTY_BATCH_SIZE if queue_filter.order == "uncertain" else batch_size
    if not is_team:
        return select_next_instances(member, queue_filter, batch_size, list(excluded_ids))
    with transaction.atomic():
        _lock_project_row(member.project_id)
        held_ids = _renew_leases(member).difference(excluded_ids)
        # Existing leases come first, so that reloading a page does not lease more instances.
        ids = _fetch_leased_ids(member, queue_filter, batch_size, held_ids) if held_ids else []
        new_ids = []
        if missing_count := batch_size - len(ids):
            next_ids = select_next_instances(
                member, queue_filter, batch_size, [*excluded_ids, *ids]
            )
            new_ids = next_ids[:missing_count]
        if not ids and not new_ids and _release_idle_leases(member, queue_filter, batch_size):
            new_ids = select_next_instances(member, queue_filter, batch_size, list(excluded_ids))
        if new_ids:
            statements.delete_assignments(member.pk, new_ids)
            statements.insert_assignments([(pk, member.pk, State.HELD.value) for pk in new_ids])
        if member.is_blind and member.project.check_every:
            return _add_check_items(member, ids, new_ids, queue_filter, excluded_ids)
        return ids + new_ids


def _lock_project_row(project_id: int) -> None:
    """Serialise concurrent assignment requests. The lock does not block label saves."""
    if connection.vendor != "sqlite":
        Project.objects.select_for_update(no_key=True).filter(pk=project_id).exists()


def _renew_leases(member: Member) -> set[int]:
    """Delete expired HELD assignments, renew the others, and return their instance ids."""
    now = timezone.now()
    rows = statements.select_leases(member.pk, stale_before=now - _LEASE_RENEWAL_INTERVAL)
    if not any(is_stale for _, is_stale in rows):
        return {instance_id for instance_id, _ in rows}
    leases = get_assignments(member, State.HELD)
    leases.filter(renewed_at__lte=get_lease_cutoff()).delete()
    leases.update(renewed_at=now)
    return set(leases.values_list("instance", flat=True))


def _release_idle_leases(member: Member, queue_filter: QueueFilter, limit: int) -> bool:
    """Delete up to `limit` leases that `member` may take over. Return whether there were any."""
    if lease_ids := list(find_idle_leases(member, queue_filter).values())[:limit]:
        Assignment.objects.filter(pk__in=lease_ids, state=State.HELD).delete()
    return bool(lease_ids)


def _fetch_leased_ids(
    member: Member, queue_filter: QueueFilter, batch_size: int, held_ids: set[int]
) -> list[int]:
    if queue_filter.order != "uncertain":
        query = build_queue_query(member, queue_filter)
        return statements.select_ordered_queue(query, list(held_ids), batch_size)
    instances = order_least_certain_first(
        filter_with_exists(get_available_instances(member, queue_filter), pk__in=held_ids),
        Suggestion.objects.filter_visible(member),
        "word",
    )
    return list(instances.values_list("pk", flat=True)[:batch_size])


def _add_check_items(
    member: Member,
    leased_ids: list[int],
    new_ids: list[int],
    queue_filter: QueueFilter,
    excluded_ids: Collection[int],
) -> list[int]:
    """Return the assigned ids, shuffled with gold instances of the same words as check items.

    The result does not reveal which ids are check items.
    """
    word_id_by_instance = dict(
        Instance.objects.filter(pk__in=leased_ids + new_ids).values_list("pk", "word")
    )
    assignment_counts = member.assignments.aggregate(
        check_count=Count("pk", filter=Q(is_check=True)),
        regular_count=Count("pk", filter=Q(is_check=False)),
    )
    due_count = (
        assignment_counts["regular_count"] // max(member.project.check_every - 1, 1)
        - assignment_counts["check_count"]
    )
    unlabelled = get_check_pool(member.project).exclude(labels__member=member)
    pool = unlabelled.filter(word__in=set(word_id_by_instance.values())).exclude(
        assignments__member=member
    )
    check_ids = pool.order_by("shuffle_key").values_list("pk", flat=True)[
        : max(0, min(due_count, len(new_ids)))
    ]
    Assignment.objects.bulk_create(
        Assignment(instance_id=pk, member=member, is_check=True) for pk in check_ids
    )
    pending_checks = member.assignments.filter(state=Assignment.State.HELD, is_check=True)
    if queue_filter.word is not None:
        pending_checks = pending_checks.filter(instance__word=queue_filter.word)
    word_id_by_instance |= dict(
        pending_checks.exclude(instance__in=excluded_ids).values_list("instance", "instance__word")
    )
    return sorted(
        word_id_by_instance,
        key=lambda pk: (word_id_by_instance[pk], compute_shuffle_key(member.pk, pk)),
    )
