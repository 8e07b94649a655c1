"""Imports of several files: unreadable ones, directory names, splits and the wrong language."""

import json
import textwrap

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.errors import Refusal
from annotation.formats import buffering
from annotation.models import Document, Gold, Instance, Project, Sentence
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.file_splits import find_named_split
from annotation.services.importing.pipeline import import_files
from annotation.services.importing.preview import preview_import
from annotation.services.importing.uploads import StagedUpload
from tests.support.documents import build_docx, build_zip, format_paragraph
from tests.support.files import make_instance_row, write_file
from tests.support.prose import PARAGRAPHS

FIRST, SECOND, THIRD = PARAGRAPHS["zh"]
NESTED_FILES = {"corpus/a.txt": FIRST, "corpus/news/b.txt": SECOND, "corpus/news/98/c.txt": THIRD}


@pytest.fixture
def unclean_directory(tmp_path):
    directory = tmp_path / "texts"
    write_file(directory / "good.txt", textwrap.fill(FIRST, 30), "gbk")
    write_file(directory / "half.jsonl", json.dumps({"text": THIRD}) + '\n{"text": ')
    write_file(directory / "english.txt", PARAGRAPHS["en"][0])
    write_file(directory / "page.html", "<p>好。")
    write_file(directory / "page_files/frame.html", "<p>广告")
    (directory / "word.docx").write_bytes(build_docx(format_paragraph(SECOND)))
    (directory / "cut.txt").write_bytes(THIRD.encode("gbk")[:-1] + b"\n")
    (directory / "broken.zip").write_bytes(b"PK")
    (directory / "photo.jpg").write_bytes(b"\xff\xd8")
    return directory


@pytest.mark.parametrize("kind", ["articles", "background"])
def test_readable_files_are_imported_and_the_others_named(project, unclean_directory, kind):
    report = import_files("test", ImportRequest(kind, [unclean_directory]))
    assert [file["name"] for file in report.files] == ["good.txt", "page.html", "word.docx"]
    assert report.added["article"] + report.added["background document"] == 3
    expected_causes = {
        "broken.zip": "cannot be unpacked",
        "cut.txt": "damaged byte",
        "english.txt": "Latin letters",
        "half.jsonl": "line 2",
        "photo.jpg": "an image",
    }
    assert [file["name"] for file in report.skipped_files] == list(expected_causes)
    for name, cause in expected_causes.items():
        assert any(note.startswith(f"Skipped {name}") and cause in note for note in report.notes)
    assert report.summary.endswith("5 files could not be read, and were skipped.")
    assert report.to_json()["changes"] == {"joined_lines": 2}
    assert not Sentence.objects.filter(text__contains="傍晚").exists()


def test_the_preview_shows_the_stored_text_and_the_skipped_files(project, unclean_directory):
    preview = preview_import(project, ImportRequest("articles", [unclean_directory]))
    assert [row["text"] for row in preview.rows] == [FIRST, "好。", SECOND]
    assert preview.changes == ["Joined 2 lines that only the layout had broken."]
    assert (len(preview.skipped_files), preview.problems, preview.file_count) == (5, [], 3)


def test_an_import_with_no_readable_file_is_refused(db, tmp_path):
    paths = [write_file(tmp_path / name, "\0") for name in ("a.txt", "b.docx")]
    with pytest.raises(Refusal, match=r"a\.txt.*\nb\.docx"):
        import_files("new", ImportRequest("articles", paths), "zh")
    assert not Project.objects.exists()


def test_a_missing_path_is_refused(project, tmp_path):
    paths = [write_file(tmp_path / "a.txt", FIRST), tmp_path / "typo.txt"]
    with pytest.raises(Refusal, match=r"typo\.txt: cannot be read"):
        import_files("test", ImportRequest("articles", paths))


def test_a_large_file_is_validated_and_then_read_again(project, tmp_path, monkeypatch):
    monkeypatch.setattr(buffering, "_MAX_BUFFERED_CHARACTERS", 150)
    rows = [{"id": str(number), "text": FIRST} for number in range(5)]
    paths = [write_file(tmp_path / "a.jsonl", rows), write_file(tmp_path / "b.txt", SECOND)]
    import_files("test", ImportRequest("articles", paths))
    assert list(Document.objects.order_by("pk").values_list("source_id", flat=True)) == [*"01234b"]


def test_labels_are_all_or_nothing(project, tmp_path):
    write_file(tmp_path / "gold/a.jsonl", [make_instance_row("建筑[材料]", "1")])
    write_file(tmp_path / "gold/b.jsonl", "{")
    with pytest.raises(Refusal, match=r"b\.jsonl"):
        import_files("test", ImportRequest("instances", [tmp_path / "gold"]))
    assert not Gold.objects.exists()


@pytest.mark.parametrize("origin", ["directory", "zip", "upload"])
def test_directory_names_become_metadata(project, tmp_path, origin):
    for name, text in NESTED_FILES.items():
        write_file(tmp_path / name, text)
    (tmp_path / "all.zip").write_bytes(build_zip(NESTED_FILES))
    request = ImportRequest("articles", [tmp_path / ("all.zip" if origin == "zip" else "corpus")])
    if origin == "upload":
        files = [SimpleUploadedFile(name, text.encode()) for name, text in NESTED_FILES.items()]
        upload = StagedUpload.save_files(project, files, (), list(NESTED_FILES))
        request = upload.build_request({"kind": "articles"})
    import_files("test", request)
    assert dict(Document.objects.values_list("source_id", "fields")) == {
        "a": {"directory": "corpus"},
        "b": {"directory": "news"},
        "c": {"directory": "news", "subdirectory": "98"},
    }


def test_an_uploaded_path_stays_inside_the_upload(project):
    files = [SimpleUploadedFile("a.txt", b"a") for __ in range(2)]
    upload = StagedUpload.save_files(project, files, (), ["/../../x/a.txt", "x\\..\\a.txt"])
    paths = sorted(path.parts[-2:] for path in (upload.directory / "files").rglob("a.txt"))
    assert paths == [("x", "a.txt")] * 2


def test_the_command_can_keep_line_breaks(project, tmp_path):
    path = write_file(tmp_path / "a.txt", wrapped := textwrap.fill(FIRST, 30))
    call_command("import_data", "test", str(path), "--as", "articles", "--keep-line-breaks")
    assert "".join(Sentence.objects.order_by("pk").values_list("text", flat=True)) == wrapped


def test_text_with_offsets_is_stored_as_given(importer):
    text = textwrap.fill(f"{FIRST}\xad", 30)
    importer("instances", [{"lemma": "材料", "text": text, "start": 8, "end": 10}])
    assert "".join(Sentence.objects.order_by("pk").values_list("text", flat=True)) == text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "test") for name in ("zh_test.csv", "TestSet2.xml", "测试集.xlsx", "test/a.csv")),
        *((name, "train") for name in ("EnglishLS.train", "学習データ.csv", "test/train.csv")),
        ("valid.jsonl", "dev"),
        *((name, "") for name in ("latest.csv", "train_test.csv", "test_run0/a.csv", "开发.csv")),
    ],
)
def test_a_file_or_directory_names_a_split(name, expected):
    assert find_named_split(name, name.split("/")[:-1]) == expected


@pytest.mark.parametrize(
    ("imports", "split", "expected"),
    [
        ([["train.jsonl", "test.jsonl"]], "", ["train", "test"]),
        ([["train/a.jsonl", "test/a.jsonl"]], "", ["train", "test"]),
        ([["a.training.jsonl", "a.evaluation.jsonl"]], "", ["train", "test"]),
        ([["train.jsonl", "my_eval.jsonl", "test.jsonl"]], "", ["train", "dev", "test"]),
        ([["train.jsonl", "test.jsonl", "SemEval7.jsonl"]], "", ["train", "test", "train"]),
        ([["train.jsonl"], ["test.jsonl"]], "", ["train", "test"]),
        ([["train.jsonl", "test.jsonl"]], "train", ["train", "train"]),
        ([["test.jsonl"], ["test.jsonl"]], "", ["train"]),
    ],
)
def test_files_go_to_the_splits_that_they_name(project, tmp_path, imports, split, expected):
    for names in imports:
        paths = [
            write_file(tmp_path / name, [make_instance_row(f"{len(name)}份[材料]", "1")])
            for name in names
        ]
        report = import_files("test", ImportRequest("instances", paths, split=split))
    assert list(Instance.objects.order_by("pk").values_list("split", flat=True)) == expected
    assert any("split" in note for note in report.notes) == (not split)


@pytest.mark.parametrize("text_language", PARAGRAPHS)
@pytest.mark.parametrize("language", PARAGRAPHS)
def test_text_in_another_language_is_refused(db, tmp_path, language, text_language):
    text = f"{PARAGRAPHS[text_language][0]} (WSD, 語義)"
    request = ImportRequest("articles", [write_file(tmp_path / "a.txt", text)])
    problems = preview_import(Project(name="new", language=language), request).problems
    assert any("the project's language is" in problem for problem in problems) == (
        language != text_language
    )


def test_a_short_chinese_file_does_not_create_an_english_project(db, tmp_path):
    request = ImportRequest("background", [write_file(tmp_path / "a.txt", "工地缺少材料。")])
    with pytest.raises(Refusal, match="Chinese characters, but the project's language is English"):
        import_files("new", request, "en")
    assert not Project.objects.exists()
