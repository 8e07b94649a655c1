"""Tests of bulk inserts, id reservation and batched transactions."""

import pytest
from django.db import connection

from annotation.db.bulk import (
    AdaptiveBatchWriter,
    insert_returning_ids,
    reserve_ids,
    write_in_batches,
)
from annotation.models import Word


def test_bulk_insert_returns_ids_and_preserves_values(project):
    lemmas = [f"{number}\t\\N\n%s?'" for number in range(123)]
    ids = insert_returning_ids(Word, "lemma key", [(x, x) for x in lemmas], project=project)
    assert dict(project.words.values_list("pk", "lemma")) == dict(zip(ids, lemmas, strict=True))


def test_reserved_ids_are_not_reused(project):
    reserved = reserve_ids(Word, 3)
    assert project.words.create(lemma="a", key="a").pk > max(reserved)


def test_each_batch_is_a_separate_transaction(transactional_db, project):
    def iter_items():
        for number in range(10_000):
            assert not connection.in_atomic_block
            yield number

    def write_batch(numbers):
        insert_returning_ids(
            Word, "lemma key", [(str(n), str(n)) for n in numbers], project=project
        )
        if 9_999 in numbers:
            failed_batch.extend(numbers)
            raise OSError

    failed_batch = []
    with pytest.raises(OSError):  # noqa: PT011
        write_in_batches(iter_items(), write_batch)
    assert 0 < project.words.count() == 10_000 - len(failed_batch)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite only")
@pytest.mark.parametrize(("is_durable", "expected_level"), [(True, 2), (False, 1)])
def test_batch_writer_restores_full_synchronisation(transactional_db, is_durable, expected_level):
    def get_synchronous_level():
        with connection.cursor() as cursor:
            return cursor.execute("PRAGMA synchronous").fetchone()[0]

    def write_batch(items):
        levels.append(get_synchronous_level())
        raise OSError

    levels = []
    with pytest.raises(OSError):  # noqa: PT011
        AdaptiveBatchWriter(write_batch, is_durable)([1])
    assert [*levels, get_synchronous_level()] == [expected_level, 2]
