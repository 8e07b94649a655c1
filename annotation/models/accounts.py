"""Models for login throttling and API authentication."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class LoginAttempt(models.Model):
    """A failed or pending password attempt. An attempt has one row per rate limit."""

    counter = models.CharField(max_length=64, help_text="A keyed hash of the rate limit's subject.")
    made_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["counter", "made_at"])]

    def __str__(self) -> str:
        return self.counter


class ApiToken(models.Model):
    """A user's token for the HTTP API. Only its hash is stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name
