"""Rate limits on password attempts, counted in the database so that all servers share them.

A browser that has logged in before presents a device cookie (see OWASP, "device cookies") and has a
separate counter, so attempts from other clients cannot lock it out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import ip_network

from django.contrib.auth.models import User
from django.db.models import Count
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import LoginAttempt

THROTTLE_WINDOW = timedelta(minutes=15)
ACCOUNT_ADDRESS_LIMIT, ACCOUNT_LIMIT, ADDRESS_LIMIT, DEVICE_LIMIT = 5, 20, 50, 10


class TooManyAttempts(Refusal):
    """A limit on failed password attempts has been reached."""


def make_device_cookie(user: User) -> str:
    """Return the device cookie value for `user`. It is valid until the password changes."""
    return _compute_hmac("browser", user.pk, user.password)


@contextmanager
def limit_password_attempts(username: str, address: str, device_cookie: str) -> Iterator[None]:
    """Wrap a password check, which must raise if the password is wrong.

    Raises `TooManyAttempts` if a limit is reached. Throttled and successful attempts are not
    counted.
    """
    limits = _get_limits(username, address, device_cookie)
    _check_limits({counter: limit - 1 for counter, limit in limits.items()})
    # Record the attempt before the check, so that concurrent attempts cannot exceed the limit.
    rows = LoginAttempt.objects.bulk_create(LoginAttempt(counter=counter) for counter in limits)
    attempt_rows = LoginAttempt.objects.filter(pk__in=[row.pk for row in rows])
    try:
        _check_limits(limits)
    except TooManyAttempts:
        attempt_rows.delete()
        raise
    LoginAttempt.objects.filter(made_at__lt=timezone.now() - THROTTLE_WINDOW).delete()
    yield
    attempt_rows.delete()


def _get_limits(username: str, address: str, device_cookie: str) -> dict[str, int]:
    user = User.objects.filter(username=username).first() if device_cookie else None
    if user and constant_time_compare(device_cookie, make_device_cookie(user)):
        return {_compute_hmac("known", device_cookie): DEVICE_LIMIT}
    # One IPv6 subscriber controls a whole /64 network.
    network = ip_network(f"{address}/64", strict=False) if ":" in address else address
    return {
        _compute_hmac("both", network, username): ACCOUNT_ADDRESS_LIMIT,
        _compute_hmac("account", username): ACCOUNT_LIMIT,
        _compute_hmac("address", network): ADDRESS_LIMIT,
    }


def _check_limits(limits: dict[str, int]) -> None:
    recent = LoginAttempt.objects.filter(
        counter__in=limits, made_at__gte=timezone.now() - THROTTLE_WINDOW
    )
    counts = recent.values_list("counter").annotate(Count("pk"))
    if any(count > limits[counter] for counter, count in counts):
        minutes = THROTTLE_WINDOW // timedelta(minutes=1)
        raise TooManyAttempts(
            _("Too many wrong passwords. Try again in {minutes} minutes.", minutes=minutes)
        )


def _compute_hmac(*parts: object) -> str:
    """Hash `parts` with the secret key, because a typed username may be a misplaced password."""
    return salted_hmac("senseloom.logins", repr(parts), algorithm="sha256").hexdigest()
