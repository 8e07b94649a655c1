"""Look up, create and administer accounts, which span projects."""

import logging

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models.projects import Invitation
from annotation.services.projects.members import accept_invitation

logger = logging.getLogger(__name__)


def find_account(username: str) -> User | None:
    """Return the account named `username`, active or not, or None."""
    return User.objects.filter(username=username).first()


def list_usernames() -> list[str]:
    """Return the names of all accounts, oldest first."""
    return list(User.objects.order_by("pk").values_list("username", flat=True))


def list_other_accounts(superuser: User) -> QuerySet[User]:
    """Return the accounts that `superuser` administers: all but their own, active ones first."""
    return User.objects.exclude(pk=superuser.pk).order_by("-is_active", "username")


@transaction.atomic
def join_project(invitation: Invitation, user: User) -> None:
    """Accept `invitation` as `user`, first saving the account if it is new.

    Raises `Refusal`, and creates no account, if the invitation has been used.
    """
    if user.pk is None:
        user.save()
    accept_invitation(invitation, user)


def make_password_reset_path(user: User) -> str:
    """Return the URL path of a password-reset link for `user`.

    The link is valid until the user sets a password or logs in, and for at most
    `PASSWORD_RESET_TIMEOUT`. Raises `Refusal` if the account is inactive.
    """
    if not user.is_active:
        raise Refusal(_("The account of {name} is closed.", name=user.username))
    logger.info("A link to reset the password of %r was made", user.username)
    uidb64 = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset_password", args=[uidb64, default_token_generator.make_token(user)])


def set_account_active(user: User, is_active: bool) -> None:
    """Activate or deactivate `user`.

    Deactivation invalidates the account's sessions and API tokens immediately. Its labels are
    retained.
    """
    user.is_active = is_active
    user.save(update_fields=["is_active"])
    logger.info("The account %r was %s", user.username, "reopened" if is_active else "closed")
