"""Fixtures for the API tests."""

import pytest
from django.test import Client

from annotation.services.accounts.api_tokens import create_token


@pytest.fixture
def api_client_factory(client_factory):
    """Takes a role, and returns a client with a new member's token and no session."""

    def make_client(role):
        user = client_factory(role).user
        token = create_token(user, "test")
        return Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)

    return make_client
