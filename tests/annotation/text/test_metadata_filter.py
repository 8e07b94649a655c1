"""Conditions of the form KEY=VALUE on the metadata of documents."""

import pytest

from annotation.errors import Refusal
from annotation.text.metadata_filter import (
    accepts_metadata,
    check_field_names,
    parse_metadata_filter,
)

DOCUMENTS = [
    {"source": "晚报", "date": "1998-01-05", "page": "9"},
    {"source": "日报", "date": "1998-11", "page": "10", "title": "Why? [1]"},
    {"source": "a=b..c", "date": "2003"},
    {},
]


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([" "], [0, 1, 2, 3]),
        (["source=晚报"], [0]),
        (["来源 = 晚报", "Source=日报"], [0, 1]),
        (["source=*报", "page=10"], [1]),
        (["source!=晚报"], [1, 2, 3]),
        (["source=a=b..c"], [2]),
        (["source="], [3]),
        (["title=Why? [1*"], [1]),
        (["title=Wh??*"], []),
        (["date=1998"], [0, 1]),
        (["date=199"], []),
        (["date=1998年1月"], [0]),
        (["date=1990..1998"], [0, 1]),
        (["date=1998-02.."], [1, 2]),
        (["page=..9"], [0]),
    ],
)
def test_conditions_select_documents(conditions, expected):
    metadata_filter = parse_metadata_filter(conditions)
    assert [
        index
        for index, metadata in enumerate(DOCUMENTS)
        if accepts_metadata(metadata_filter, metadata)
    ] == expected


@pytest.mark.parametrize("condition", ["source", "=x"])
def test_a_malformed_condition_is_named(condition):
    with pytest.raises(Refusal, match=f'"{condition}" is not of the form KEY=VALUE'):
        parse_metadata_filter([condition])


def test_an_unknown_field_is_refused_with_the_known_ones():
    with pytest.raises(Refusal, match=r'"genre"\. The fields are: source, date'):
        check_field_names(["date", "genre"], {"date", "source"})
