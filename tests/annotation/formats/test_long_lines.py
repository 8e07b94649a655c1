"""Long runs of one character are parsed in linear time. Quadratic time would take minutes."""

import json
import time

import pytest

LENGTH = 200_000
MAX_CPU_SECONDS = 10


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vrt", "<doc " + '"' * LENGTH + ">\nend\tNN\n</doc>\n"),
        ("a.jsonl", json.dumps({"text": "a/" * LENGTH, "label": [], "Comments": []})),
    ],
    ids=["quotes-in-a-tag", "slashes-in-a-task"],
)
def test_a_long_line_is_read_in_linear_time(record_reader, name, content):
    start_time = time.process_time()
    assert len(record_reader(content, "articles", "en", name)) == 1
    assert time.process_time() - start_time < MAX_CPU_SECONDS
