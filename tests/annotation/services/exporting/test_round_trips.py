"""Tests that each export imports unchanged into a new project, and adds nothing to its own."""

import io
import json
from contextlib import contextmanager
from uuid import uuid4

import pytest
import wn
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Instance, Label, Member, Project, Sense
from annotation.services.exporting.registry import FORMATS, Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.instances.extraction import find_instances
from annotation.services.labels.submission import save_label
from tests.support.files import make_instance_row

few_examples = settings(
    max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture]
)

TEXT_FRAGMENTS = [
    "材料",
    "他",
    "。",
    "😀",
    "a",
    " ",
    "\n",
    "\r\n",
    "\t",
    '"',
    "'",
    ",",
    ";",
    "=",
    "-",
    "<",
    "&",
    "|",
]
texts = st.lists(st.sampled_from([*TEXT_FRAGMENTS, "\\", "_x000D_", "%"]), max_size=6).map("".join)
identifiers = st.sampled_from(["007", "1.10", "=A1", "a b", "a|b", "a,b", "义项", "x%1:00::", "_"])
instance_rows = st.lists(
    st.fixed_dictionaries(
        {
            "id": st.sampled_from(["", "007", "a b", "=1"]),
            "lemma": st.sampled_from(["材料", "a b"]),
            "pos": st.sampled_from(["NOUN", "ADP"]),
            "left": texts,
            "target": st.sampled_from(["材料", "打电话", "-"]),
            "right": texts,
            "sense": st.lists(identifiers, max_size=2, unique=True),
            "split": st.sampled_from(["train", "test"]),
        }
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda row: row["left"] + row["target"] + row["right"],
)
sense_rows = st.lists(
    st.fixed_dictionaries(
        {
            "lemma": st.sampled_from(["材料", "a b"]),
            "pos": st.sampled_from(["NOUN", "PRON"]),
            "sense": identifiers,
            "gloss": texts,
            "synonyms": st.lists(texts, max_size=2),
            "examples": st.lists(texts, max_size=2),
        }
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda row: (row["lemma"], row["pos"], row["sense"]),
)


@contextmanager
def roll_back_on_exit():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def export_rows(project, what, member=None):
    file = io.BytesIO()
    Export(project, what, "jsonl", member).write(file)
    return [json.loads(line) for line in file.getvalue().splitlines()]


def copy_via_export(project, what, format_, directory):
    export = Export(project, what, format_)
    with (path := directory / export.file_name).open("wb") as file:
        export.write(file)
    request = ImportRequest("instances" if what == "labels" else what, [path])
    before = export_rows(project, what)
    assert import_files(project.name, request).summary == "Nothing new was added."
    assert export_rows(project, what) == before
    import_files("copy", request, project.language)
    return Project.objects.get(name="copy")


def export_normalised_rows(project, what, normalise_spacing):
    def normalise_row(row):
        parts = (row["text"][: row["start"]], row["target"], row["text"][row["end"] :])
        fields = [row.get(name) for name in ("id", "lemma", "pos", "split", "special", "annotator")]
        return [*fields, sorted(row["sense"].split("|")), normalise_spacing("\0".join(parts))]

    return sorted(map(normalise_row, export_rows(project, what)))


@pytest.mark.parametrize("format_", FORMATS["instances"])
@pytest.mark.one_database
@few_examples
@given(rows=instance_rows)
def test_instances_round_trip(project, importer, tmp_path, format_, rows):
    # Senseval drops white space around a context, and all-words XML drops it between tokens.
    normalisers = {"senseval": str.strip, "all-words": lambda text: "".join(text.split())}
    normalisers["webanno"] = normalisers["all-words"]  # between sentences
    with roll_back_on_exit():
        importer("instances", rows)
        copy = copy_via_export(project, "instances", format_, tmp_path)
        if format_ in ("all-words", "conllu", "webanno"):  # snippets are re-imported as articles
            original_texts, copied_texts = (
                sorted(map(format_instance_in_document, current_project.instances.all()))
                for current_project in (project, copy)
            )
            normalise = normalisers.get(format_, str)
            assert sorted(map(normalise, original_texts)) == sorted(map(normalise, copied_texts))
            normalisers[format_] = lambda text: text.split("\0")[1]
        expected = export_normalised_rows(project, "instances", normalisers.get(format_, str))
        assert export_normalised_rows(copy, "instances", normalisers.get(format_, str)) == expected
        assert len({row[0] for row in expected}) == len(rows)


def format_instance_in_document(instance):
    parts = [sentence.text for sentence in instance.sentence.document.sentences.all()]
    text, position = parts[instance.sentence.position], instance.sentence.position
    parts[position] = (
        f"{text[: instance.start]}[{text[instance.start : instance.end]}]{text[instance.end :]}"
    )
    return "".join(parts)


@pytest.mark.parametrize("format_", FORMATS["labels"])
@pytest.mark.one_database
@few_examples
@given(rows=instance_rows, annotators=st.lists(identifiers, min_size=1, max_size=2, unique=True))
def test_labels_round_trip(project, importer, tmp_path, format_, rows, annotators):
    with roll_back_on_exit():
        importer(
            "instances",
            [
                row | {"sense": [annotator], "annotator": annotator}
                for row in rows
                for annotator in annotators
            ],
        )
        copy = copy_via_export(project, "labels", format_, tmp_path)
        # WebAnno's snippets are re-imported as articles, whose rows hold only a sentence.
        normalise = (lambda text: text.split("\0")[1]) if format_ == "webanno" else str
        assert export_normalised_rows(copy, "labels", normalise) == export_normalised_rows(
            project, "labels", normalise
        )


@pytest.mark.parametrize("format_", FORMATS["inventory"])
@pytest.mark.one_database
@few_examples
@given(rows=sense_rows)
def test_inventory_round_trips(project, importer, tmp_path, format_, rows):
    with roll_back_on_exit():
        importer("inventory", rows)
        copy = copy_via_export(project, "inventory", format_, tmp_path)
        original_rows, copied_rows = (
            sorted(map(str, export_rows(current_project, "inventory")))
            for current_project in (project, copy)
        )
        assert copied_rows == original_rows


@pytest.mark.parametrize("what", ["collocations", "articles"])
@pytest.mark.parametrize("format_", ["csv", "xlsx", "jsonl"])
@pytest.mark.one_database
@few_examples
@given(text=texts, name=identifiers)
def test_collocations_and_articles_round_trip(
    project, importer, tmp_path, what, format_, text, name
):
    entry = {"lemma": "材料", "collocate": "建筑", "side": "left", "sense": name, "note": text}
    with roll_back_on_exit():
        importer("collocations", [entry])
        importer("articles", [{"id": name, "text": text + ending} for ending in "甲乙"])
        assert export_rows(copy_via_export(project, what, format_, tmp_path), what) == export_rows(
            project, what
        )


@pytest.fixture
def labelled_article(project, importer, member):
    """An article with two extracted instances, one of which the owner has labelled."""
    importer("articles", [{"id": "a", "text": "工地缺少材料。他在整理材料。"}])
    importer(
        "inventory",
        [{"lemma": "材料", "sense": name, "gloss": name} for name in ("stuff", "papers")],
    )
    find_instances(project)
    save_label(member, uuid4(), Instance.objects.first().pk, [Sense.objects.first().pk], "single")


@pytest.mark.parametrize(
    ("what", "format_"),
    [("labels", "csv"), *(("instances", name) for name in FORMATS["instances"])],
)
def test_reimport_duplicates_no_instance_or_label(
    project, labelled_article, tmp_path, what, format_
):
    copy_via_export(project, what, format_, tmp_path)
    assert (project.instances.count(), project.documents.count()) == (2, 1)
    assert Label.objects.filter(member__project=project).count() == 1


def test_export_is_limited_to_member_permissions(project, labelled_article, client_factory):
    def export_senses(role, what):
        return [row["sense"] for row in export_rows(project, what, client_factory(role).member)]

    Role = Member.Role
    assert (
        export_senses(Role.CURATOR, "instances")
        == export_senses(Role.VIEWER, "instances")
        == ["stuff", ""]
    )
    assert export_senses(Role.ANNOTATOR, "instances") == ["", ""]
    assert export_senses(Role.CURATOR, "labels") == ["stuff"]
    assert export_senses(Role.ANNOTATOR, "labels") == export_senses(Role.VIEWER, "labels") == []
    response = client_factory(Role.ANNOTATOR).get(f"/p/{project.pk}/export/?file=project.archive")
    assert response.status_code == 302


def test_wn_loads_an_exported_inventory(project, labelled_article, tmp_path, monkeypatch):
    monkeypatch.setattr(wn.config, "_data_directory", tmp_path)
    monkeypatch.setattr(wn.config, "_dbpath", tmp_path / "wn.db")
    call_command("export_data", "test", what="inventory", format="wn-lmf", out=tmp_path / "w.xml")
    wn.add(tmp_path / "w.xml", progress_handler=None)
    assert [synset.definition() for synset in wn.synsets("材料")] == ["stuff", "papers"]


def test_command_writes_key_file_and_keeps_existing_output_on_failure(project, importer, tmp_path):
    importer(
        "instances", [make_instance_row("他[打]电话" + "。" * 40_000, "call", id="1", pos="v")]
    )
    call_command("export_data", "test", what="instances", format="senseval", out=tmp_path / "a.xml")
    assert (tmp_path / "a.key").read_text("utf-8") == "打.v 1 call\n"
    (existing_file := tmp_path / "old.xlsx").write_text("old")
    with pytest.raises(CommandError, match="too long for Excel"):
        call_command("export_data", "test", what="instances", out=existing_file)
    assert existing_file.read_text() == "old"
