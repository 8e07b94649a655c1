"""Query and count the instances that are available for a member to label."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.db.statements import IsAvailable, QueueQuery
from annotation.models import Instance, Label, Member, Project, RepresentativeInstance
from annotation.models.labels import Assignment
from annotation.models.querysets import filter_with_exists
from annotation.services.counters import count_instances

LEASE_DURATION = timedelta(hours=24)
"""How long an assignment stays reserved after the member's last queue request."""
IDLE_TIMEOUT = timedelta(minutes=30)
"""After this long without a label, a member's leases yield to a member whose queue is empty."""

State = Assignment.State


@dataclass(frozen=True)
class QueueFilter:
    """The subset and order of open instances that a member requests."""

    word: int | None = None
    order: str = ""
    skipped: bool = False
    """If true, select the instances that the member has skipped instead of the others."""


def _get_offer_filters(project: Project) -> dict[str, object]:
    return {"state": Instance.State.OPEN} | ({"planned": True} if project.labels_required else {})


def _get_offered_instances(project: Project, queue_filter: QueueFilter) -> QuerySet[Instance]:
    instances = project.instances.filter(**_get_offer_filters(project))
    if queue_filter.order == "picks":
        instances = instances.filter(representative__isnull=False)
    return instances if queue_filter.word is None else instances.filter(word=queue_filter.word)


def build_queue_query(member: Member, queue_filter: QueueFilter) -> QueueQuery:
    """Return the arguments of the SQL statements that select from the queue of `member`."""
    return QueueQuery(
        member,
        lease_cutoff=get_lease_cutoff(),
        word_id=queue_filter.word,
        skipped=queue_filter.skipped,
        representatives_only=queue_filter.order == "picks",
    )


def get_available_instances(member: Member, queue_filter: QueueFilter) -> QuerySet[Instance]:
    """Return the instances matching `queue_filter` that still need a label from `member`."""
    is_available = IsAvailable(build_queue_query(member, queue_filter))
    return _get_offered_instances(member.project, queue_filter).filter(is_available)


def get_lease_cutoff() -> datetime:
    """Return the time before which a lease that has not been renewed is expired."""
    return timezone.now() - LEASE_DURATION


def find_idle_leases(member: Member, queue_filter: QueueFilter) -> dict[int, int]:
    """Return the ids of the leases that `member` may take over, one per instance, by instance id.

    Their holders have completed no assignment of the current queue within `IDLE_TIMEOUT`. A lease
    must be that old too, unless an annotator needs it from a curator, who may only be browsing.
    """
    if queue_filter.skipped:
        return {}
    project, idle_cutoff = member.project, timezone.now() - IDLE_TIMEOUT
    can_yield = Q(renewed_at__lte=idle_cutoff)
    if not member.can_curate:
        can_yield |= Q(member__role__gte=Member.Role.CURATOR)
    instance_id = OuterRef("instance")
    leases = Assignment.objects.filter(
        can_yield,
        Exists(_get_offered_instances(project, queue_filter).filter(pk=instance_id)),
        ~Exists(member.labels.filter(instance=instance_id)),
        ~Exists(get_assignments(member, State.SKIPPED).filter(instance=instance_id)),
        ~Exists(get_assignments(member, State.HELD).filter(instance=instance_id)),
        member__in=project.members.values("pk"),
        state=State.HELD,
        is_check=False,
        renewed_at__gt=get_lease_cutoff(),
    )
    if not (rows := leases.order_by("pk").values_list("instance", "pk", "member")):
        return {}
    recent_work = Assignment.objects.filter(
        member__in={holder for *_, holder in rows}, state=State.DONE, renewed_at__gt=idle_cutoff
    )
    if project.labels_required:
        recent_work = recent_work.filter(instance__planned=True)
    active_ids = set(recent_work.values_list("member", flat=True).distinct())
    return {instance: pk for instance, pk, holder in rows if holder not in active_ids}


def count_available_instances(member: Member, queue_filter: QueueFilter) -> int:
    """Count the instances available to `member` or, if there are none, those in idle leases."""
    return _count_unleased_instances(member, queue_filter) or len(
        find_idle_leases(member, queue_filter)
    )


def _count_unleased_instances(member: Member, queue_filter: QueueFilter) -> int:
    """Count the rows of `get_available_instances` without testing every instance.

    Subtracts from the offered total, testing only the few instances that may be unavailable.
    """
    project = member.project
    available = get_available_instances(member, queue_filter)
    if queue_filter.skipped:
        return filter_with_exists(
            available, pk__in=get_assignments(member, State.SKIPPED).values("instance")
        ).count()
    if queue_filter.order == "picks":
        return _count_representatives(available, queue_filter)
    offered = _get_offered_instances(project, queue_filter)
    leases = Assignment.objects.filter(member__in=project.members.values("pk"), state=State.HELD)
    assignment_sets = [leases, get_assignments(member, State.SKIPPED)]
    # Without a plan, one label closes an instance, unless it was started under an earlier plan.
    multi_label_instances = project.instances.filter(required__gt=1, state=Instance.State.OPEN)
    labelled = (
        member.labels.all()
        if project.labels_required or multi_label_instances.exists()
        else Label.objects.none()
    )
    ids = labelled.values("instance").union(
        *(rows.values("instance") for rows in assignment_sets), all=True
    )
    unavailable = filter_with_exists(offered, pk__in=ids).exclude(
        Exists(available.filter(pk=OuterRef("pk")))
    )
    offered_count = (
        count_instances(project, **_get_offer_filters(project))
        if queue_filter.word is None
        else offered.count()
    )
    return offered_count - unavailable.count()


def get_assignments(member: Member, state: State) -> QuerySet[Assignment]:
    """Return the assignments of `member` that are in `state`."""
    return Assignment.objects.filter(member=member, state=state)


def _count_representatives(instances: QuerySet[Instance], queue_filter: QueueFilter) -> int:
    representatives = RepresentativeInstance.objects.filter(
        Exists(instances.filter(pk=OuterRef("pk")))
    )
    if queue_filter.word is not None:
        representatives = representatives.filter(word=queue_filter.word)
    return representatives.count()
