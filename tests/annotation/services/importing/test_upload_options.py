"""The options that the upload and preview pages pass to an import."""

import pytest

from annotation.services.importing.upload_options import filter_applicable_options, revise_options

HEADINGS = {"Sentence": "text", "Label": "sense", "Notes": ""}
PREVIEW = {"options": {"kind": "instances", "split": "test"}, "headings": HEADINGS}


@pytest.mark.parametrize(
    ("kind", "expected_names"),
    [
        ("instances", {"kind", "encoding", "keys", "split", "annotator"}),
        ("inventory", {"kind", "encoding", "guide"}),
        ("articles", {"kind", "encoding"}),
    ],
)
def test_options_of_other_kinds_are_dropped(kind, expected_names):
    options = {"encoding": "gbk", "keys": [], "split": "test", "annotator": "Li", "guide": True}
    assert set(filter_applicable_options(options | {"kind": kind})) == expected_names


def test_unchanged_form_keeps_the_previewed_options():
    assert revise_options(PREVIEW, {"kind": "instances"}, HEADINGS) == PREVIEW["options"]


def test_unmapped_column_is_disabled():
    options = revise_options(PREVIEW, {}, {"Sentence": "text", "Label": "", "Notes": "id"})
    assert options["columns"] == {"text": "Sentence", "sense": "", "id": "Notes"}


def test_change_of_kind_discards_the_column_mapping():
    preview = PREVIEW | {"options": PREVIEW["options"] | {"columns": {"sense": "Label"}}}
    assert revise_options(preview, {"kind": "articles"}, HEADINGS) == {"kind": "articles"}
