"""Tests for writing a project archive and loading it as a new project."""

import zipfile
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.db.models import JSONField

from annotation.db import bulk
from annotation.errors import Refusal
from annotation.models import Project, Sense
from annotation.services.archive import schema, shapes
from annotation.services.archive.reading import read_archive
from annotation.services.archive.writing import write_archive
from annotation.services.inventory.restructuring import merge_sense
from annotation.services.labels.submission import save_label
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.services.runs.execution import run_method
from disambig.services.runs.snapshot import create_snapshot
from disambig.services.runs.studies import StudyRequest, run_study
from tests.access.sample_project import build_sample_project
from tests.support.server import ROOT

# A new model or JSON field fails the test below until it is classified here or in schema.py.
ARCHIVED_MODEL_NAMES = """
    IncludedCompound SenseMap
    AnswerFile BlindLabel Document Entry Event Gold Import Instance Judgement Label Member
    Prediction Project RepresentativeInstance Run Sense Sentence Shard Study Suggestion
    UserDictionaryWord Word
    Headword SenseDetail
"""
JSON_FIELDS_WITHOUT_IDS = """
    SenseMap.coarse_ids
    Document.fields
    Entry.example_details Entry.translations Headword.examples Headword.variants
    SenseDetail.examples SenseDetail.labels SenseDetail.translations
    AnswerFile.lines Entry.examples Entry.seen Import.files Prediction.evidence
    Prediction.scores Run.calibration Run.gold_makeup Run.intervals Run.not_run Run.notes
    Run.parameters Run.protocol Run.tallies Sense.examples Sense.related Sense.synonyms
    Study.report Study.request Sense.aliases Sense.classes
"""


def test_schema_classifies_every_model_and_json_field():
    models = schema.get_archived_models()
    assert {model.__name__ for model in models} == set(ARCHIVED_MODEL_NAMES.split())
    fields = (
        field
        for model in models
        for field in schema.get_archived_fields(model)
        if isinstance(field, JSONField)
    )
    fields_without_ids = {
        str(field).partition(".")[2] for field in fields if str(field) not in schema.JSON_ID_PATHS
    }
    assert fields_without_ids == set(JSON_FIELDS_WITHOUT_IDS.split())


def test_every_archived_json_field_declares_its_shape():
    fields = (
        field
        for model in schema.get_archived_models()
        for field in schema.get_archived_fields(model)
    )
    json_field_names = {str(field) for field in fields if isinstance(field, JSONField)}
    assert json_field_names - shapes.VALUE_SHAPES.keys() == set()


def write_archive_file(project, path):
    with path.open("wb") as file:
        write_archive(project, file)
    return path


def dump_non_id_values(project):
    """Return every archived value of `project` that is not an id, by model."""
    tables = {}
    for model in schema.get_archived_models():
        names = [
            field.name
            for field in schema.get_archived_fields(model)
            if not (field.is_relation or field.primary_key or str(field) in schema.JSON_ID_PATHS)
            and field.name not in ("senses", "gold", "directory", "name")
        ]
        rows = model.objects.filter(**{schema.get_project_lookup(model): project.pk}).order_by("pk")
        tables[model] = list(rows.values_list(*names))
    return tables


def test_round_trip_preserves_data_and_scores(demo_project, owner, tmp_path):
    instance = demo_project.instances.filter(gold=None).first() or demo_project.instances.first()
    sense = instance.word.senses.last()
    save_label(demo_project.members.get(user=owner), uuid4(), instance.pk, [sense.pk], "single")
    copy = read_archive(write_archive_file(demo_project, tmp_path / "a.zip"), "copy", owner)

    assert dump_non_id_values(copy) == dump_non_id_values(demo_project)
    label = copy.members.get(user=owner).labels.get()
    copied_sense = Sense.objects.get(pk=label.senses[0])
    assert (copied_sense.source_id, copied_sense.word.project) == (sense.source_id, copy)
    assert label.instance.events.last().detail["senses"] == [copied_sense.pk]
    assert copy.words.filter(pk=copy.runs.first().per_word[0]["id"]).exists()
    first, second = (
        run_method(create_snapshot(project), method_named("colla-disam")(), Protocol())
        for project in (demo_project, copy)
    )
    assert (first.signature, first.macro) == (second.signature, second.macro)


def test_account_with_archived_member_name_gains_no_access(project, owner, tmp_path):
    copy = read_archive(
        write_archive_file(project, tmp_path / "a.zip"), "copy", User.objects.create_user("b")
    )
    assert dict(copy.members.values_list("name", "user__username")) == {"owner": None, "b": "b"}


@pytest.mark.parametrize(
    ("member", "old", "new", "cause"),
    [
        ("senseloom.json", b'"version":2', b'"version":3', "needs a newer Senseloom"),
        ("tables/annotation.Word.jsonl", b'"lexelt"', b'"novelty"', "needs a newer Senseloom"),
        ("tables/annotation.Word.jsonl", b"\n[", b"\n[9", "damaged"),
    ],
)
def test_invalid_archive_is_refused_and_creates_no_project(
    project, importer, tmp_path, member, old, new, cause
):
    importer("inventory", [{"lemma": "打", "sense": "1"}])
    valid_archive = zipfile.ZipFile(write_archive_file(project, tmp_path / "a.zip"))
    with valid_archive, zipfile.ZipFile(tmp_path / "b.zip", "w") as invalid_archive:
        for name in valid_archive.namelist():
            invalid_archive.writestr(
                name,
                valid_archive.read(name).replace(old, new)
                if name == member
                else valid_archive.read(name),
            )
    with pytest.raises(Refusal, match=cause):
        read_archive(tmp_path / "b.zip", "copy")
    assert Project.with_deleted.count() == 1


def test_merged_into_may_reference_sense_of_later_transaction(
    transactional_db, project, member, importer, tmp_path, monkeypatch
):
    importer("inventory", [{"lemma": "打", "sense": name} for name in "abc"])
    merge_sense(member, Sense.objects.first(), Sense.objects.last())
    monkeypatch.setattr(bulk, "_INITIAL_BATCH_SIZE", 1)
    copy = read_archive(write_archive_file(project, tmp_path / "a.zip"), "copy")
    first, _, last = copy.words.get().senses.order_by("pk")
    assert first.merged_into == last


def test_format_1_archive_gets_defaults_for_later_columns_and_tables(db):
    project = read_archive(ROOT / "tests/stored/0.1.0/project.zip", "copy")
    senses = Sense.objects.filter(word__project=project)
    assert list(senses.values_list("source_id", "parent")) == [("stuff", None), ("papers", None)]


def test_import_that_came_with_an_archive_offers_no_undo(client, owner):
    project = read_archive(ROOT / "tests/stored/0.1.0/project.zip", "copy", owner)
    undo_url = f"/p/{project.pk}/import/{project.imports.first().pk}/undo/"
    client.force_login(owner)
    page = client.get(f"/p/{project.pk}/import/")
    assert ("inventory.jsonl" in page.text, "/undo/" in page.text) == (True, False)
    assert client.get(undo_url).status_code == 404


def test_archives_with_every_kind_of_study_and_event_are_accepted(owner, demo_project, tmp_path):
    sample = Project.objects.get(pk=build_sample_project(owner, tmp_path, "x")["project"])
    for kind, methods in (("neighbours", []), ("collocations", []), ("curve", ["mfs"])):
        run_study(demo_project, StudyRequest(kind, methods), owner)
    for project, study_count in ((sample, 1), (demo_project, 3)):
        with (path := tmp_path / "project.zip").open("wb") as file:
            write_archive(project, file)
        assert read_archive(path, f"copy {project.pk}").studies.count() == study_count
