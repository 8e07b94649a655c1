"""Tests that an import's result is independent of part size, step size and interruptions."""

from pathlib import Path
from uuid import uuid4

import pytest
from django.conf import settings

from annotation.db import bulk
from annotation.errors import Refusal
from annotation.models import Document, Gold, Import, Instance, Label, Project, Sense
from annotation.services.counters import get_project_counts
from annotation.services.importing import documents, pipeline, planning, recovery
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.recovery import recover_interrupted_imports
from annotation.services.inventory.restructuring import merge_sense
from annotation.services.labels.submission import save_label
from tests.annotation.services.importing.test_undo import dump_tables
from tests.support.files import FileImporter, make_instance_row, write_file

SENTENCES = [f"第{number}天他[打]人。" for number in range(12)]


class SimulatedKill(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(planning, "_MAX_PASSAGES_PER_PART", 1)
    monkeypatch.setattr(documents, "_MAX_PENDING_INSTANCES", 4)
    monkeypatch.setattr(documents, "_MIN_INSTANCES_TO_SORT", 2)
    monkeypatch.setattr(bulk, "_INITIAL_BATCH_SIZE", 2)


def import_with_callback(project, tmp_path, rows, callback, language=""):
    """Import `rows`, calling `callback` once some of the instances are saved."""

    def report_progress(fraction, step):
        if Instance.objects.filter(source_import__finished=False).exists():
            callback()

    request = ImportRequest("instances", [write_file(tmp_path / "big.jsonl", rows)])
    return pipeline.import_files(project, request, language, progress=report_progress)


def simulate_kill():
    raise SimulatedKill


def test_rows_of_one_instance_are_merged_across_parts(project, importer):
    rows = [make_instance_row(sentence, "hit", annotator="A") for sentence in SENTENCES]
    rows += [make_instance_row(sentence, "hit", annotator="B") for sentence in SENTENCES[:5]]
    rows += [
        make_instance_row(SENTENCES[5], "play", annotator="B", split="test"),
        make_instance_row(SENTENCES[6], "play"),
    ]
    rows += [
        make_instance_row("他[打]球。", document="d"),
        *rows[:2],
        make_instance_row("她[打]水。", document="d"),
    ]

    assert (
        importer("instances", rows, dry_run=True).added
        == (report := importer("instances", rows)).added
    )

    counts = get_project_counts(project)
    assert (counts.instances, counts.conflicts, counts.gold) == (14, 2, 11)
    assert (report.added["label"], report.added["gold label"], counts.articles) == (18, 1, 1)
    assert Instance.objects.get(split="test").sentence.text == "第5天他打人。"
    assert importer("instances", rows).summary == "Nothing new was added."


def test_contradiction_in_last_row_is_refused_before_any_write(project, importer):
    rows = [make_instance_row(sentence, "hit") for sentence in SENTENCES]
    with pytest.raises(Refusal, match="line 13: an earlier row gives"):
        importer("instances", [*rows, make_instance_row(SENTENCES[0], "play")])
    assert not Import.objects.exists()


@pytest.mark.parametrize("is_killed", [False, True])
def test_interrupted_import_is_rolled_back(project, importer, tmp_path, monkeypatch, is_killed):
    importer(
        "instances",
        [make_instance_row(sentence, "hit", annotator="A") for sentence in SENTENCES[:2]],
    )
    before, shard_directories = dump_tables(), set(Path(settings.CORPUS_ROOT).iterdir())
    rows = [
        make_instance_row(sentence, "play", annotator="A", split="test") for sentence in SENTENCES
    ]
    with monkeypatch.context() as patch:
        if is_killed:
            patch.setattr(recovery, "recover_project", lambda name: None)
        with pytest.raises(SimulatedKill):
            import_with_callback(project, tmp_path, rows, simulate_kill)
    assert (dump_tables() != before) == is_killed
    recover_interrupted_imports()
    assert dump_tables() == before
    assert set(Path(settings.CORPUS_ROOT).iterdir()) == shard_directories


def test_project_created_by_failed_import_is_deleted(db, tmp_path):
    with pytest.raises(SimulatedKill):
        import_with_callback(
            "new",
            tmp_path,
            [make_instance_row(sentence, "hit") for sentence in SENTENCES],
            simulate_kill,
            "zh",
        )
    assert not Project.with_deleted.exists()


def test_label_saved_during_failed_import_is_retained(project, member, importer, tmp_path):
    def label_and_fail():
        instance = Instance.objects.first()
        save_label(member, uuid4(), instance.pk, [Sense.objects.get().pk], "single")
        simulate_kill()

    importer("inventory", [{"lemma": "打", "sense": "hit"}])
    with pytest.raises(SimulatedKill):
        import_with_callback(
            project,
            tmp_path,
            [make_instance_row(sentence) for sentence in SENTENCES],
            label_and_fail,
        )
    assert (Instance.objects.count(), Document.objects.count(), Label.objects.count()) == (1, 1, 1)
    assert "except for 1 instance" in Import.objects.last().summary
    assert (
        importer("instances", [make_instance_row(sentence) for sentence in SENTENCES]).added[
            "instance"
        ]
        == 11
    )


def test_import_follows_concurrent_sense_merge(project, member, importer, tmp_path):
    def merge_active_senses():
        if not Sense.objects.filter(retired=True).exists():
            merge_sense(member, *Sense.objects.all())

    importer("inventory", [{"lemma": "打", "sense": name} for name in ("hit", "beat")])
    rows = [
        make_instance_row(sentence, ("hit", "beat")[index % 2])
        for index, sentence in enumerate(SENTENCES)
    ]
    import_with_callback(project, tmp_path, rows, merge_active_senses)
    active_sense = Sense.objects.get(retired=False)
    assert [gold.senses for gold in Gold.objects.all()] == [(active_sense.pk,)] * 12


def test_dry_run_of_new_project_creates_no_project(db, tmp_path):
    rows = [make_instance_row(sentence, "hit", annotator="A") for sentence in SENTENCES]
    report = FileImporter("new", tmp_path, "zh")("instances", rows, dry_run=True)
    assert (report.added["word"], report.added["label"]) == (1, 12)
    assert not Project.with_deleted.exists()


def test_sense_id_too_long_to_index_is_refused(importer):
    with pytest.raises(Refusal, match=r"line 1: .* is too long"):
        importer("instances", [make_instance_row("他[打]人", "义" * 501)])
