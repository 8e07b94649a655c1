"""Manage a project's members, roles and invitations."""

import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from annotation.core.i18n import make_message as _
from annotation.db.statements import count_annotators
from annotation.errors import Refusal
from annotation.models import EventAction, Member, Project
from annotation.models.labels import Assignment
from annotation.models.projects import Invitation
from annotation.services.labels.submission import record_event
from annotation.services.projects.creation import (
    add_member,
    claim_ownerless_projects,
    format_removed_name,
    get_memberships,
)

INVITATION_LIFETIME = timedelta(days=14)


def list_memberships(user: User) -> list[Member]:
    """Return the memberships of `user` by project id. A superuser first claims ownerless ones."""
    claim_ownerless_projects(user)
    return list(get_memberships(user).order_by("project"))


def get_visible_members(member: Member) -> QuerySet[Member]:
    """Return the members whose progress `member` may see: all for a curator, else only `member`."""
    members = member.project.members.all()
    return members if member.can_curate else members.filter(pk=member.pk)


def is_project_member(project: Project, user: User) -> bool:
    return project.members.filter(user=user).exists()


def create_invitation(project: Project, role: int) -> Invitation:
    """Create an invitation that grants `role` and expires after `INVITATION_LIFETIME`."""
    return project.invitations.create(role=role, expires_at=timezone.now() + INVITATION_LIFETIME)


def get_valid_invitations() -> QuerySet[Invitation]:
    """Return the unexpired invitations to undeleted projects."""
    return Invitation.objects.filter(expires_at__gt=timezone.now(), project__purge_at=None)


def get_project_invitations(project: Project) -> QuerySet[Invitation]:
    """Return the valid invitations to `project`, oldest first."""
    return get_valid_invitations().filter(project=project).order_by("pk")


def count_potential_annotators(project: Project) -> int:
    """Count the members who may label, plus the valid invitations to a role that may."""
    invitations = get_project_invitations(project).filter(role__gte=Member.Role.ANNOTATOR)
    return count_annotators(project.pk) + invitations.count()


def revoke_invitation(project: Project, invitation_id: int) -> None:
    """Delete the invitation to `project` with `invitation_id`, if it exists."""
    project.invitations.filter(pk=invitation_id).delete()


def get_invitation_by_token(token: str) -> Invitation:
    """Return the valid invitation for `token`, or raise `Refusal`."""
    id_match = re.match(r"[0-9]{1,18}", token)
    invitation = get_valid_invitations().filter(pk=id_match[0]).first() if id_match else None
    if invitation and constant_time_compare(token, invitation.token):
        return invitation
    raise Refusal(_("This invitation has been used, or has expired."))


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Member:
    """Add `user` to the project and delete `invitation`.

    An existing member keeps their role, and the invitation stays valid for its recipient.
    """
    if member := invitation.project.members.filter(user=user).first():
        return member
    if not get_valid_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Refusal(_("This invitation has been used."))
    member = add_member(invitation.project, user, invitation.role)
    record_event(member, EventAction.JOIN, None, {"role": member.role})
    return member


@transaction.atomic
def set_member_role(owner: Member, member: Member, role: int | None) -> None:
    """Set the role of `member`. A `role` of None removes the member; their labels still count."""
    # Lock the project, so that two owners who resign concurrently cannot leave it without one.
    project = Project.objects.select_for_update().get(pk=member.project_id)
    owners = project.members.filter(role=Member.Role.OWNER, user__is_active=True)
    if role != Member.Role.OWNER and not owners.exclude(pk=member.pk).exists():
        raise Refusal(_("A project needs an owner. Make someone else one first."))
    if member.is_owner and role != Member.Role.OWNER:
        # A former owner has seen every invitation link, and could regain access through one.
        project.invitations.all().delete()
    record_event(owner, EventAction.CHANGE_ROLE, None, {"name": member.name, "role": role})
    if role is None:
        member.user, member.name = None, format_removed_name(member.name, member.pk)
    else:
        member.role = role
    member.save()
    if role is None or not member.can_label:
        release_assignments(member)


def release_assignments(member: Member) -> None:
    """Release the leases of `member`, except check items, so that others can be assigned them."""
    member.assignments.filter(state=Assignment.State.HELD, is_check=False).delete()
