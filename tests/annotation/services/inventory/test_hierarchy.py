"""Tests for subsenses under editing, undo, import, export and archiving."""

import pytest
from django.urls import reverse

from annotation.errors import Refusal
from annotation.models import Member, Sense, Word
from annotation.services.archive.reading import read_archive
from annotation.services.corpus.word_queries import load_words, search_word_ids
from annotation.services.exporting.registry import Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.importing.undo import undo_import
from annotation.services.inventory import editing, history, restructuring
from annotation.services.inventory.hierarchy import set_parent
from annotation.text.sense_tree import list_depth_first
from annotation.views.serializers import serialise_words
from tests.support.files import make_instance_row

PARENTS = {"1a": "1", "1": None, "1a1": "1a", "1b": "1", "2": None}


def make_rows(parents):
    return [{"lemma": "打", "sense": name, "parent": parent} for name, parent in parents.items()]


def get_parents(project_name=None):
    senses = Sense.objects.filter(retired=False)
    if project_name:
        senses = senses.filter(word__project__name=project_name)
    return dict(senses.values_list("source_id", "parent__source_id"))


@pytest.fixture
def senses(importer):
    importer("inventory", make_rows(PARENTS))
    return {sense.source_id: sense for sense in Sense.objects.all()}


def test_depth_first_order_lists_every_sense_once():
    assert list_depth_first(PARENTS) == [("1", 0), ("1a", 1), ("1a1", 2), ("1b", 1), ("2", 0)]
    assert list_depth_first({"a": "b", "b": "a", "c": "x"}) == [("c", 0), ("a", 0), ("b", 1)]


@pytest.mark.parametrize(
    ("operation", "names", "expected"),
    [
        (restructuring.retire_sense, ["1a"], {"1": None, "1a1": "1", "1b": "1", "2": None}),
        (restructuring.merge_sense, ["1", "2"], {"1a": "2", "1a1": "1a", "1b": "2", "2": None}),
        (
            restructuring.merge_sense,
            ["1", "1a1"],
            {"1a": "1a1", "1a1": None, "1b": "1a1", "2": None},
        ),
        (restructuring.split_sense, ["1b"], PARENTS | {"打.6": "1"}),
        (set_parent, ["2", "1b"], PARENTS | {"2": "1b"}),
    ],
)
def test_change_keeps_hierarchy_valid_and_can_be_undone(senses, member, operation, names, expected):
    operation(member, *(senses[name] for name in names))
    assert get_parents() == expected
    word = Word.objects.get()
    history.undo_change(member, word, history.get_undoable_event(word).pk)
    assert get_parents() == PARENTS


def test_cycle_or_parent_of_another_word_is_refused(senses, member):
    for parent in ("1", "1a1"):
        with pytest.raises(Refusal, match="not one of its subsenses"):
            set_parent(member, senses["1"], senses[parent])
    with pytest.raises(Refusal, match="same word"):
        editing.add_sense(member, editing.add_word(member, "走", ""), parent=senses["1"])


@pytest.mark.parametrize(
    ("parents", "cause"), [({"a": "b"}, "no such sense"), ({"a": "b", "b": "a"}, "cycle")]
)
def test_invalid_parent_column_is_refused(importer, parents, cause):
    with pytest.raises(Refusal, match=cause):
        importer("inventory", make_rows(parents))


def test_second_import_replaces_hierarchy_until_it_is_undone(senses, importer, project):
    importer("inventory", make_rows({"1": "1a", "1a": None}))
    assert get_parents() == PARENTS | {"1": "1a", "1a": None}
    undo_import(project.imports.latest("pk"))
    assert get_parents() == PARENTS


@pytest.mark.parametrize("export_format", ["csv", "wn-lmf", "archive"])
def test_export_round_trip_keeps_parents(senses, project, tmp_path, export_format):
    export = Export(
        project, "project" if export_format == "archive" else "inventory", export_format
    )
    path = tmp_path / export.file_name
    with path.open("wb") as file:
        export.write(file)
    if export_format == "archive":
        read_archive(path, "copy")
    else:
        import_files("copy", ImportRequest("inventory", [path], []), "zh")
    assert get_parents("copy") == PARENTS


def test_senses_are_grouped_by_class_with_subsenses_under_their_parents(importer):
    cells = [("1", "x", ""), ("2", "y", ""), ("3", "x", ""), ("4", "", "1")]
    keys = ("sense", "classes", "parent")
    importer("inventory", [dict(zip(keys, row, strict=True), lemma="打") for row in cells])
    [word] = serialise_words([Word.objects.get().pk]).values()
    assert [(sense["group"], sense["name"], sense["depth"]) for sense in word["senses"]] == [
        ("x", "1", 0),
        ("x", "4", 1),
        ("x", "3", 0),
        ("y", "2", 0),
    ]


def test_parent_is_set_on_the_page_of_a_sense(senses, project, client_factory):
    url = reverse("annotation:change_sense", args=[project.pk, senses["2"].pk])
    client_factory(Member.Role.CURATOR).post(url, {"action": "parent", "parent": senses["1"].pk})
    assert get_parents() == PARENTS | {"2": "1"}


def test_word_without_instances_is_listed_after_those_with_instances(project, member, importer):
    importer("instances", [make_instance_row("他[打]球", "1")])
    assert len(search_word_ids(project, "")) == 1
    importer("inventory", [{"lemma": "一", "sense": "1"}])
    editing.add_word(member, "走", "")
    lemmas = [word.lemma for word in load_words(search_word_ids(project, ""))]
    assert lemmas == ["打", "走", "一"]
