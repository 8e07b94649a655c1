"""State that the importer's threads share."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from annotation.models import Sentence
from annotation.services.importing.spool import BlobStore


def test_import_uses_each_sqlite_connection_in_one_thread(project, importer, monkeypatch):
    connect = sqlite3.connect

    def connect_with_thread_check(*arguments, **options):
        return connect(*arguments, **options | {"check_same_thread": True})

    monkeypatch.setattr(sqlite3, "connect", connect_with_thread_check)
    importer("articles", [{"text": "工地缺少材料。他在整理材料。"}])
    texts = Sentence.objects.order_by("pk").values_list("text", flat=True)
    assert list(texts) == ["工地缺少材料。", "他在整理材料。"]


def test_blob_store_returns_the_right_blob_under_concurrent_access():
    def make_blob(number):
        return b"%d," % number * 300

    def write_and_read(number):
        store.write_blob(number, make_blob(number))
        return store.read_blob(number)

    with closing(BlobStore()) as store, ThreadPoolExecutor(4) as threads:
        blobs = list(threads.map(write_and_read, range(10_000)))
    assert blobs == [make_blob(number) for number in range(10_000)]
