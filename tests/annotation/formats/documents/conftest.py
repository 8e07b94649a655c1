"""Fixtures for the document readers."""

import pytest

from annotation import formats
from annotation.formats.source import Source


@pytest.fixture
def document_reader(tmp_path):
    """A function that writes `content` to the file `name`, and returns its only passage."""

    def write_and_read(name, content, language="zh"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (passage,) = formats.read_source(Source(tmp_path / name, language), "articles")[1]
        return passage

    return write_and_read
