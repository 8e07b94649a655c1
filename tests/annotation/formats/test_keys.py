"""Binding Senseval key files to targets."""

import pytest

from annotation.errors import Refusal
from annotation.formats import keys
from annotation.formats.source import Source
from annotation.text.model import Word
from annotation.text.passage import Passage, Target
from tests.support.files import write_file


def make_passage(instance_id, lemma="art", senses=(), text=None):
    target = Target(Word(lemma, "NOUN"), 0, 1, 1, instance_id, senses, lexelt=f"{lemma}.n")
    return Passage(text or f"{lemma} {instance_id}", targets=[target], is_excerpt=True)


@pytest.fixture
def key_binder(tmp_path):
    def write_and_bind(key, *passages):
        unmatched = keys.bind_key(Source(write_file(tmp_path / "gold.key", key), "en"), passages)
        return [bound_passage.targets[0].senses for bound_passage in passages], unmatched

    return write_and_bind


def test_lexelt_column_is_optional(key_binder):
    key = "art.n a.1 x y !! a comment\r\nart a.2 z\r\n\r\na.3 x"
    senses, unmatched = key_binder(
        key, make_passage("a.1"), make_passage("a.2"), make_passage("a.3")
    )
    assert (senses, unmatched) == ([("x", "y"), ("z",), ("x",)], [])


def test_lexelt_disambiguates_duplicate_ids(key_binder):
    assert key_binder("bar 1 b\nart 1 a", make_passage("1"), make_passage("1", "bar"))[0] == [
        ("a",),
        ("b",),
    ]


def test_leading_zeros_are_ignored_only_when_nothing_matches_exactly(key_binder):
    senses, _ = key_binder(
        "a.01 x\na.1 y\na.02 z", make_passage("a.1"), make_passage("a.01"), make_passage("a.2")
    )
    assert senses == [("y",), ("x",), ("z",)]


def test_a_line_that_matches_nothing_is_reported(key_binder):
    assert key_binder("a.1 x\na.9 y", make_passage("a.1"))[1] == [(2, "a.9 y")]


@pytest.mark.parametrize(
    ("key", "passages", "cause"),
    [
        ("a.1 y", [make_passage("a.1", senses=("x",))], "already has x"),
        ("a.1 y", [make_passage("a.1"), make_passage("a.1", text="other")], "several instances"),
        ("b.7 y", [make_passage("a.1")], "no line of this key"),
        ("art a.1", [make_passage("a.1")], "no sense"),
    ],
)
def test_inconsistent_key_is_refused(key_binder, key, passages, cause):
    with pytest.raises(Refusal, match=rf"gold\.key, line 1: .*{cause}"):
        key_binder(key, *passages)
