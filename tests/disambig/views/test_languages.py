"""Messages from Python are rendered in each user's language, and data is not translated."""

import re
import unicodedata
from xml.etree import ElementTree

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import translation

from annotation.models import Job, Sense
from annotation.services.archive.reading import read_archive
from annotation.services.archive.writing import write_archive
from annotation.services.inventory.restructuring import retire_sense
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.feature_names import translate_features
from disambig.services.runs.execution import run_with_baselines
from disambig.services.runs.studies import StudyRequest, run_study
from tests.support.scores import reverse_project_url

pytestmark = pytest.mark.usefixtures("gold_project")


@pytest.fixture
def localised_client(owner_client):
    def set_language(language):
        owner_client.cookies[settings.LANGUAGE_COOKIE_NAME] = language
        return owner_client

    yield set_language
    translation.deactivate()


@pytest.mark.parametrize(
    ("language", "problem"),
    [("zh-hans", "bad.csv 第 3 行：“lemma”为空。"), ("ja", "bad.csv の3行目：「lemma」が空です。")],
)
def test_upload_error_is_translated(project, localised_client, job_submitter, language, problem):
    localised_client(language)
    file = SimpleUploadedFile("bad.csv", "lemma,sense\n打,hit\n,call\n".encode())
    assert (
        problem
        in job_submitter(
            reverse_project_url("annotation:upload", project),
            {"kind": "inventory", "sources": file},
        ).text
    )


def test_job_messages_are_translated_for_each_reader(project, localised_client, job_submitter):
    localised_client("zh-hans")
    file = SimpleUploadedFile("mine.txt", b"nowhere stuff\n")
    page = job_submitter(
        reverse_project_url("disambig:upload_answers", project), {"file": file}
    ).text
    assert "评测 mine.txt" in page
    assert "mine.txt 第 1 行：没有一行对应已知实例。" in page
    job_url = reverse_project_url("annotation:job", project, Job.objects.get().pk)
    assert (
        "mine.txt の1行目：既知の用例に対応する行がありません。"
        in localised_client("ja").get(job_url).text
    )
    assert (
        "mine.txt, line 1: no line names a known instance."
        in localised_client("en").get(job_url).text
    )


def test_history_is_translated_on_display_after_an_archive_round_trip(
    member, localised_client, tmp_path
):
    retire_sense(member, Sense.objects.get(source_id="papers"))
    with (tmp_path / "moved.zip").open("wb") as file:
        write_archive(member.project, file)
    imported_project = read_archive(tmp_path / "moved.zip", "moved", member.user)
    sense = Sense.objects.get(source_id="papers", word__project=imported_project)
    history = (
        localised_client("ja")
        .get(reverse_project_url("annotation:edit_word", imported_project, sense.word_id))
        .text
    )
    assert "語義2（papers）を廃止" in history
    instance_in_review = sense.word.instances.exclude(review_reason="").first()
    page = (
        localised_client("zh-hans")
        .get(reverse_project_url("annotation:instance", imported_project, instance_in_review.pk))
        .text
    )
    assert page.count("papers 已停用：请另选义项。") == 2


def test_scores_and_files_are_the_same_in_every_language(project, localised_client):
    signatures, files = [], []
    for language in ("en", "ja"):
        with translation.override(language):
            run = run_with_baselines(project, [METHODS["svm"]()], Protocol())[0][0]
        signatures.append((run.signature, run.comparison_key, run.macro, run.scored_on))
    assert signatures[0] == signatures[1]
    downloads = [
        *(
            f"{reverse_project_url('disambig:dashboard', project)}?download={n}"
            for n in ("leaderboard.csv", "words.tex")
        ),
        f"{reverse_project_url('disambig:dashboard', project)}?download=breakdown.csv",
        *(
            f"{reverse_project_url('annotation:export', project)}?file={n}"
            for n in ("instances.csv", "inventory.jsonl")
        ),
    ]
    for language in ("en", "ja"):
        files.append(
            [localised_client(language).get(download_url).getvalue() for download_url in downloads]
        )
    assert files[0] == files[1]
    assert b"Method,Macro,Macro low" in files[1][0]


@pytest.mark.parametrize(
    ("language", "axis"), [("zh-hans", "宏平均精确率"), ("ja", "マクロ平均適合率")]
)
def test_stored_study_is_translated_and_labels_fit_the_charts(
    project, localised_client, language, axis
):
    study = run_study(project, StudyRequest("collocations"))
    page = reverse("disambig:study", args=[project.pk, study.pk])
    report = localised_client(language).get(f"{page}?download=report.html").text
    assert not re.search("dictionary of|Precision|Scored|instances", re.sub("<[^>]*>", "", report))
    chart = ElementTree.fromstring(
        localised_client(language).get(f"{page}?download=thresholds.svg").text
    )
    assert axis in chart.itertext()
    for label in chart.iterfind("{*}text[@text-anchor='start']"):
        width = sum(13 if unicodedata.east_asian_width(c) in "WF" else 8 for c in label.text)
        assert float(label.get("x")) + width <= float(chart.get("width"))


def test_feature_names_are_translated_but_corpus_words_are_not():
    features = [("left clause character: 电", 1), ("right noun: topic", 1), ("topic", 1)]
    with translation.override("zh-hans"):
        names = [f"{name}" for name, _ in translate_features(features, "svm")]
        assert names == ["左侧小句中的字：电", "右侧名词：topic", "topic"]
        assert f"{translate_features(features, 'gloss')[2][0]}" == "主题"
