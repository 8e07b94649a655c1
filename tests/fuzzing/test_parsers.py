"""A mutated file is parsed or refused, and never crashes. FUZZ=100 runs 100 times the rounds."""

import json
import os
import traceback
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from annotation import formats
from annotation.errors import Refusal
from annotation.formats import keys
from annotation.formats.source import Source
from annotation.services.archive.reading import read_archive
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.projects.creation import create_project
from disambig.evaluation.senseval import score_against_key
from tests.fuzzing.samples import KEY, SAMPLES, SENSEVAL, build_zip, extract_zip, mutate_content
from tests.support.files import write_file
from tests.support.server import ROOT

SCALE = int(os.environ.get("FUZZ", 1))


def run_fuzzer(path, content, round_count, parse_file):
    path.write_bytes(content)
    parse_file(path)
    random, crashes = Random(path.name), {}
    for _ in range(round_count * SCALE):
        path.write_bytes(mutated := mutate_content(content, random))
        try:
            parse_file(path)
        except Refusal:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            location = [frame for frame in frames if "-packages" not in frame.filename][-1]
            crashes[f"{location.filename}:{location.lineno}"] = f"{error!r:.150}\n{mutated!r:.600}"
    assert not crashes, "\n".join(f"{location} {crash}" for location, crash in crashes.items())


def read_records(path, kind):
    files = formats.list_files(Source(path, "zh"))
    return [record for file in files for record in formats.read_source(file, kind)[1]]


def test_every_format_has_a_sample(tmp_path):
    format_names = set()
    for name, (kind, content) in SAMPLES.items():
        (tmp_path / name).write_bytes(content)
        (file,) = formats.list_files(Source(tmp_path / name, "zh"))
        format_names.add(formats.choose_format(file, kind).name)
    assert format_names == {file_format.name for file_format in formats.FORMATS}


@pytest.mark.parametrize("name", SAMPLES)
def test_readers_do_not_crash_on_mutated_files(name, tmp_path):
    kind, content = SAMPLES[name]
    run_fuzzer(tmp_path / name, content, 60, lambda path: read_records(path, kind))


@pytest.mark.parametrize("name", SAMPLES)
def test_import_does_not_crash_on_mutated_files(name, tmp_path, db):
    kind, content = SAMPLES[name]
    # In another language, WordNet supplies only glosses, and alone it is refused.
    create_project("test", "en" if name == "wordnet.zip" else "zh", None)

    @transaction.atomic
    def import_and_roll_back(path):
        import_files("test", ImportRequest(kind, [path]))
        transaction.set_rollback(True)

    run_fuzzer(tmp_path / name, content, 3, import_and_roll_back)


def test_mutated_key_and_answer_files_cause_no_crash(tmp_path):
    sample, key = write_file(tmp_path / "a.xml", SENSEVAL), write_file(tmp_path / "sound.key", KEY)
    answers = write_file(tmp_path / "sound.txt", "bank.n a.1 money/0.7 river/30\na.02 river\n")

    def read_as_key(path):
        keys.bind_key(Source(path, "zh"), read_records(sample, "instances"))
        score_against_key(Source(answers, ""), Source(path, ""))

    def read_as_answers(path):
        score_against_key(Source(path, ""), Source(key, ""))
        keys.bind_key(Source(path, "zh", annotator="system"), read_records(sample, "instances"))

    run_fuzzer(tmp_path / "key", key.read_bytes(), 150, read_as_key)
    run_fuzzer(tmp_path / "answers", answers.read_bytes(), 150, read_as_answers)


@pytest.fixture
def valid_archive(db):
    return (ROOT / "tests/stored/0.1.0/project.zip").read_bytes()


def test_restore_does_not_crash_on_mutated_archives(valid_archive, owner, tmp_path):
    @transaction.atomic
    def restore_and_roll_back(path):
        read_archive(path, "copy", owner)
        transaction.set_rollback(True)

    run_fuzzer(tmp_path / "project.zip", valid_archive, 30, restore_and_roll_back)


def test_workbook_is_refused_as_an_answer_file(project, owner_client):
    upload = {"file": SimpleUploadedFile("a.xlsx", SAMPLES["xlsx.xlsx"][1])}
    page = owner_client.post(f"/p/{project.pk}/runs/upload/", upload)
    assert "workbook" in page.context["form"].errors["file"][0]


def test_a_zip_member_with_no_name_is_refused(tmp_path):
    (tmp_path / "a.zip").write_bytes(build_zip({"a.txt": "text"}).replace(b"a.txt", b"\0.txt"))
    with pytest.raises(Refusal, match="cannot be unpacked: a member has no name"):
        read_records(tmp_path / "a.zip", "articles")


def test_a_huge_group_of_synonyms_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_LISTED_WORDS", 12)
    assert len(read_records(write_file(tmp_path / "a.txt", "Aa01A01= a b c d"), "inventory")) == 4
    with pytest.raises(Refusal, match="over 12 synonyms"):
        read_records(write_file(tmp_path / "a.txt", "Aa01A01= a b c d e"), "inventory")


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [("Shard", "folder", ...), ("Project", "purge_at", "2000-01-01"), ("Member", "role", 9)],
)
def test_an_archive_with_a_forged_column_is_refused(valid_archive, tmp_path, table, column, value):
    files, name = extract_zip(valid_archive), f"tables/annotation.{table}.jsonl"
    names, *rows = map(json.loads, files[name].splitlines())
    assert value is not ... or column in names  # `valid_archive` has the names of format 1
    forged = [dict(zip(names, row, strict=True)) | {column: value} for row in rows]
    forged = [{key: cell for key, cell in row.items() if cell is not ...} for row in forged]
    lines = [list(forged[0]), *(list(row.values()) for row in forged)]
    (tmp_path / "a.zip").write_bytes(build_zip(files | {name: "\n".join(map(json.dumps, lines))}))
    with pytest.raises(Refusal, match=r"damaged|newer"):
        read_archive(tmp_path / "a.zip", "copy")
