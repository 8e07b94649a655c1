"""The 500 handler's responses to expected database errors."""

import secrets

import pytest
from django.db import connection, transaction

from wsdsite.views.errors import handle_server_error


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite stores both")
@pytest.mark.parametrize("key", ["a\0b", secrets.token_hex(9000)], ids=["NUL", "long"])
def test_value_rejected_by_postgresql_returns_400(project, rf, key):
    try:
        with transaction.atomic():
            project.words.create(lemma=key, key=key)
    except Exception:
        response = handle_server_error(rf.get("/api/v1/projects"))
    assert (response.status_code, b"cannot be stored" in response.content) == (400, True)
