"""Create projects, and look up projects and memberships."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation.core.i18n import format_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.db.statements import select_member
from annotation.errors import Refusal
from annotation.models import Member, Project
from annotation.services.projects.names import claim_project_name
from annotation.text.languages import LANGUAGES


def get_project_by_name(name: str) -> Project:
    """Return the project called `name`, or raise a `Refusal` that lists the existing names."""
    if project := Project.objects.filter(name=name.strip()).first():
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
    hint = _("There are: {names}.", names=names) if names else _("import_data creates one.")
    raise Refusal(join_sentences(_('There is no project named "{name}".', name=name), hint))


@transaction.atomic
def create_project(name: str, language: str, owner: User | None, is_demo: bool = False) -> Project:
    if language not in LANGUAGES:
        raise Refusal(
            _("A project's language is one of: {languages}.", languages=format_list(LANGUAGES))
        )
    with claim_project_name(name) as claimed_name:
        project = Project.objects.create(name=claimed_name, language=language, is_demo=is_demo)
    if owner:
        add_member(project, owner, Member.Role.OWNER)
    return project


def claim_ownerless_projects(user: User) -> None:
    """If `user` is a superuser, make them the owner of each project without an active owner.

    Such a project was created by a command, or its owners' accounts are deactivated.
    """
    if not user.is_superuser:
        return
    owners = Member.objects.filter(role=Member.Role.OWNER, user__is_active=True)
    for project in Project.objects.exclude(pk__in=owners.values("project")):
        add_member(project, user, Member.Role.OWNER)


def add_member(project: Project, user: User, role: int) -> Member:
    """Give `user` the `role` in `project`. A removed member regains their row and its labels."""
    member = (
        project.members.filter(user=user).first()
        or find_removed_member(user, project.pk)
        or Member(project=project)
    )
    member.user, member.name, member.role = user, user.username, role
    member.save()
    return member


def format_removed_name(name: str, member_id: int) -> str:
    """Return the name that is stored for the member `member_id` after their removal."""
    return f"{name} (left, {member_id})"


def find_removed_member(user: User, project_id: int) -> Member | None:
    """Return the latest member of the project that `user` was before a removal, or None."""
    if not 0 < project_id < 2**63:
        return None
    for member in Member.objects.filter(project=project_id, user=None).order_by("-pk"):
        if member.name == format_removed_name(user.username, member.pk):
            return member
    return None


def get_memberships(user: User | int) -> QuerySet[Member]:
    """Return the memberships of `user` in undeleted projects."""
    return Member.objects.select_related("project").filter(user=user, project__purge_at=None)


def find_membership(user: User, project_id: int) -> Member | None:
    """Return the membership of `user` in the project, or None.

    A superuser who is not a member first claims any ownerless projects.
    """
    if not 0 < project_id < 2**63:
        return None
    if not (member := select_member(user.pk, project_id)):
        claim_ownerless_projects(user)
        member = select_member(user.pk, project_id)
    return member
