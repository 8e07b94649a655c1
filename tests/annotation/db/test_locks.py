"""Tests of the inter-process locks."""

import pytest
from django.db import OperationalError, connection

from annotation.db.locks import acquire_named_lock, is_any_lock_held
from annotation.db.operational_errors import (
    DATABASE_UNREACHABLE_MESSAGE,
    describe_operational_error,
)
from annotation.models import Project

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_lock_is_held_until_its_block_ends():
    with acquire_named_lock("a", 1):
        assert (is_any_lock_held([("b",), ("a", 1)]), is_any_lock_held([("a", 2)])) == (True, False)
    assert not is_any_lock_held([("a", 1)])


@pytest.mark.skipif(connection.vendor == "sqlite", reason="PostgreSQL only")
def test_queries_fail_after_the_lock_connection_is_replaced():
    with acquire_named_lock("a"):
        connection.close()
        with pytest.raises(OperationalError) as exc_info:
            Project.objects.count()
    assert describe_operational_error(exc_info.value) == DATABASE_UNREACHABLE_MESSAGE
    assert Project.objects.count() == 0
