"""List and revoke a user's API tokens."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotation.models.accounts import ApiToken


def list_api_tokens(user: User) -> QuerySet[ApiToken]:
    """Return the tokens of `user`, newest first."""
    return user.api_tokens.order_by("-pk")


def revoke_api_token(user: User, token_id: int) -> None:
    """Delete the token `token_id`. Do nothing unless it belongs to `user`."""
    user.api_tokens.filter(pk=token_id).delete()


def revoke_all_api_tokens(user: User) -> None:
    """Delete every token of `user`."""
    user.api_tokens.all().delete()
