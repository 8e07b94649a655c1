"""The token of the one-time setup link, which creates the first superuser."""

from django.contrib.auth.models import User
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.db.locks import acquire_named_lock


def has_superuser() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _compute_token() -> str:
    return salted_hmac("senseloom.setup", "owner", algorithm="sha256").hexdigest()[:40]


def get_setup_path() -> str | None:
    """Return the URL path of the setup link, or None if a superuser exists.

    The path is hard-coded because `reverse` would import every view into a process that only prints
    it.
    """
    return None if has_superuser() else f"/setup/{_compute_token()}/"


def is_setup_token_valid(token: str) -> bool:
    """Return whether `token` is correct and no superuser exists yet."""
    return constant_time_compare(token, _compute_token()) and not has_superuser()


def redeem_setup_token(token: str, user: User) -> bool:
    """Save the new account `user` as the first superuser, and return whether `token` allowed it.

    Of concurrent calls, at most one succeeds.
    """
    with acquire_named_lock("setup"):
        if not is_setup_token_valid(token):
            return False
        user.is_superuser = True
        user.save()
    return True
