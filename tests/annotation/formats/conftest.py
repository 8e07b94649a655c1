"""Fixtures for the format tests."""

import pytest

from annotation import formats
from annotation.formats.source import Source
from tests.support.files import write_file


@pytest.fixture
def record_reader(tmp_path):
    """A function that writes `content` to a file, detects its format and returns its records."""

    def write_and_read(content, kind, language="zh", name="file.txt", encoding="utf-8"):
        return formats.read_source(
            Source(write_file(tmp_path / name, content, encoding), language), kind
        )[1]

    return write_and_read
