"""Recovery of the disk cache from corruption."""

import random
import sqlite3
from functools import partial

import pytest

from annotation.core.disk_cache import DiskCache

ROWS = [(f"key {number}", b"value %d" % number * 50) for number in range(200)]


def corrupt_bytes(data, seed):
    generator, data = random.Random(seed), bytearray(data)
    for _ in range(30):
        offset = generator.randrange(len(data) - 40)
        data[offset : offset + 40] = generator.randbytes(40)
    return data


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda data: b"nonsense" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"value 7", b"valve 7"),
        lambda data: data.replace(b"checksum", b"checkout"),
        *(lambda data, seed=seed: corrupt_bytes(data, seed) for seed in range(6)),
    ],
)
def test_corrupt_values_are_cache_misses_until_stored_again(tmp_path, corrupt):
    cache, keys = DiskCache(tmp_path / "cache.sqlite3"), [key for key, _ in ROWS]
    cache.put_many(ROWS)
    cache.path.write_bytes(corrupt(cache.path.read_bytes()))
    assert set(cache.get_many(keys).items()) < set(ROWS)
    cache.put_many(ROWS)
    assert cache.get_many(keys) == dict(ROWS)


def test_a_miss_does_not_delete_a_concurrently_stored_value(tmp_path, monkeypatch):
    cache = DiskCache(tmp_path / "cache.sqlite3")
    cache.put_many(ROWS[:1])
    connect, key = sqlite3.connect, ROWS[1][0]

    class InterleavingConnection(sqlite3.Connection):
        def execute(self, sql, *parameters):
            cursor = super().execute(sql, *parameters)
            if sql.startswith("SELECT"):
                monkeypatch.undo()
                cache.put_many(ROWS[1:2])
            return cursor

    monkeypatch.setattr(sqlite3, "connect", partial(connect, factory=InterleavingConnection))
    assert cache.get_many([key]) == {}
    assert cache.get_many([key]) == dict(ROWS[1:2])
