"""The ids, names, rows and numbers of the files that runs and studies serve."""

import json
from dataclasses import asdict

from django.core.management import call_command

from disambig.evaluation.report import Report, Table
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.runs.execution import run_with_baselines
from disambig.services.runs.studies import StudyRequest, run_study
from tests.support.files import make_instance_row, write_file
from tests.support.scores import parse_csv_response, reverse_project_url, upload_answers


def download_run_file(client, run, name, **query):
    url = reverse_project_url("disambig:run", run.project, run.pk)
    return client.get(url, {"download": name, **query})


def test_answer_file_is_scored_against_the_source_key(owner_client, runs, tmp_path, capsys):
    """The training and test files both have the ids i0 to i3."""
    answers = download_run_file(owner_client, runs["svm"], "answers.txt").text
    key = "材料 i0 stuff\n材料 i1 papers\n材料 i2 papers\n把握 i3 grasp\n"
    assert download_run_file(owner_client, runs["svm"], "key.txt").text == key
    call_command(
        "score", write_file(tmp_path / "a", answers), write_file(tmp_path / "k", key), "--json"
    )
    assert json.loads(capsys.readouterr().out)["recall"] == 3 / 4


def test_only_ids_that_scored_instances_share_are_replaced(
    gold_project, importer, owner_client, job_submitter
):
    importer("instances", [make_instance_row("甲[材料]", "stuff", id="x")])
    importer("instances", [make_instance_row("乙[材料]", id="x", split="test")])
    (run, *_), _ = run_with_baselines(gold_project, [METHODS["svm"]()], Protocol(folds=2))
    answers = download_run_file(owner_client, run, "answers.txt").text
    ids = [line.split()[1] for line in answers.splitlines()]
    assert len(set(ids)) == 9
    assert [id_ for id_ in ids if "~" not in id_] == ["x"]
    page = upload_answers(job_submitter, gold_project, answers, all_gold="on")
    assert gold_project.runs.get(uploaded=True).macro == run.macro
    assert "has an id that an unscored instance shares" in page.text
    page = upload_answers(job_submitter, gold_project, "x stuff\nx papers", all_gold="on")
    assert "2 instances have the id" in page.text


def test_downloads_are_named_after_their_runs(owner_client, project, runs):
    svm, mfs = runs["svm"].pk, runs["mfs"].pk
    expected_names = {
        f"{svm}/?download=answers.txt": f"svm-run-{svm}-answers.txt",
        f"{svm}/?download=words.tex": f"svm-run-{svm}-words.tex",
        f"{svm}/lines/?download=lines.csv": f"svm-run-{svm}-lines.csv",
        f"compare/?a={mfs}&b={svm}&download=words.csv": f"mfs-run-{mfs}-svm-run-{svm}-words.csv",
    }
    for path, name in expected_names.items():
        response = owner_client.get(reverse_project_url("disambig:dashboard", project) + path)
        assert response["Content-Disposition"] == f'attachment; filename="{name}"'


def test_word_download_has_the_words_of_the_selected_group(owner_client, project, runs):
    page = owner_client.get(reverse_project_url("disambig:dashboard", project))
    (group,) = (group for group, _ in page.context["groups"] if group.name == "2–4")
    for query, expected in (({"group": group.key}, ["材料"]), ({}, ["材料", "把握"])):
        rows = parse_csv_response(
            download_run_file(owner_client, runs["svm"], "words.csv", **query)
        )
        assert [row["Word"] for row in rows] == expected


def test_study_csv_has_signed_numbers_and_escaped_formulas(gold_project, owner_client):
    study = run_study(gold_project, StudyRequest("sweep", ["mfs"]))
    table = Table("t", "Title", ["x", "y"], [["-1", "+5.35"], ["=1+1", "-0.29"], ["+1+1", 0.5]])
    study.report = asdict(Report("Title", [], [table]))
    study.save()
    url = reverse_project_url("disambig:study", gold_project, study.pk)
    rows = parse_csv_response(owner_client.get(url, {"download": "t.csv"}))
    assert [[*row.values()] for row in rows] == [
        ["-1", "5.35"],
        ["'=1+1", "-0.29"],
        ["'+1+1", "0.5"],
    ]
