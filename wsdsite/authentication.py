"""Django's database sessions and model backend, with the two queries of every request as SQL."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.utils import timezone

from annotation.db import statements


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        session_data = statements.select_session_data(self.session_key or "", timezone.now())
        return super().load() if session_data is None else self.decode(session_data)


class UserBackend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        user = statements.select_user(user_id)
        return user if user and self.user_can_authenticate(user) else None
