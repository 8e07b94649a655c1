"""Tests of the normal form of metadata names, values and dates."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.text.dates import is_iso_date, normalise_date
from annotation.text.metadata import is_answer_field, normalise_field_name, normalise_metadata
from annotation.text.passage import Passage


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-24", "2020/3/24", "2020.03.24", "20200324", "２０２０年３月２４日",
        "令和2年3月24日",
        "民國109年3月24日", "2020-03-24T23:30:00+09:00", "2020-03-24 00:00:00", "24.03.2020",
        "3/24/2020 9:15 PM", "March 24th, 2020", "24 Mar 2020", "24-Mar-2020", "2020年3月24日10时",
        "Tue, 24 Mar 2020 10:00:00 GMT", "D:20200324101500+01'00'",
    ],
)  # fmt: skip
def test_full_dates_are_normalised(text):
    assert normalise_date(text) == "2020-03-24"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1998", "1998"), ("1998年1月", "1998-01"), ("Sept. 1998", "1998-09"), ("平成元年", "1989"),
        ("05/05/2024", "2024-05-05"), ("01/02/2024", None), ("2023-02-29", None), ("1990s", None),
        ("Spring 2020", None), ("1985-1993", None), ("", None),
    ],
)  # fmt: skip
def test_dates_keep_their_precision_and_are_never_guessed(text, expected):
    assert normalise_date(text) == expected


@given(st.text("0123456789-/. 年月:mayt", max_size=12))
def test_normalised_date_is_a_fixed_point(text):
    date = normalise_date(text)
    assert date is None or (is_iso_date(date) and normalise_date(date) == date)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Pub. Date", "pub_date"), ("(来源)", "source"), ("a__b", "a_b"), ("3", "field_3"), ("#", "")],
)
def test_field_names_are_identifiers(name, expected):
    assert normalise_field_name(name) == expected


def test_repeated_and_reserved_names_get_a_suffix():
    pairs = [("Genre", " a\n b "), ("genre", "c"), ("text", "d"), ("empty", " ")]
    assert normalise_metadata(pairs) == {"genre": "a b", "genre_2": "c", "text_3": "d"}


def test_date_is_derived_from_other_fields():
    assert normalise_metadata([("year", "1998"), ("month", "2")])["date"] == "1998-02"
    assert normalise_metadata([("Published", "2 May 2001")])["date"] == "2001-05-02"
    assert normalise_metadata([("date", "1990s"), ("year", "1998")])["date"] == "1990s"


def test_earlier_metadata_has_priority():
    passage = Passage("text", id="a").add_metadata([("标题", "First"), ("source", "file")])
    passage.add_metadata([("title", "Second"), ("source", "directory"), ("genre", "news")])
    assert passage.metadata == {"id": "a", "title": "First", "source": "file", "genre": "news"}


def test_answer_fields_are_recognised():
    names = ["sense", "gold_label", "义项", "genre", "keywords", "date"]
    assert list(filter(is_answer_field, names)) == names[:3]
