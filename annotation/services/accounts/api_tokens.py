"""Personal tokens for the HTTP API."""

import secrets
from hashlib import sha256

from django.contrib.auth.models import User
from django.utils import timezone

from annotation.models.accounts import ApiToken


def create_token(user: User, name: str) -> str:
    """Create a token for `user` and return its secret. Only the secret's hash is stored."""
    secret = f"sl_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_hash_secret(secret))
    return secret


def get_user_by_token(secret: str) -> User | None:
    """Return the active user who owns the token `secret`, or None. Records the date of use."""
    tokens = ApiToken.objects.filter(digest=_hash_secret(secret), user__is_active=True)
    if (token := tokens.select_related("user").first()) is None:
        return None
    if token.used_on != (today := timezone.now().date()):
        tokens.update(used_on=today)
    return token.user


def _hash_secret(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
