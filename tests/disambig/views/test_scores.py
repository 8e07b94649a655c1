"""The leaderboard, run details, comparisons, answer uploads and studies."""

import json
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Gold, Instance, Member, Sense
from annotation.services.labels.submission import save_label
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.models import Run
from disambig.services.runs.execution import run_with_baselines
from disambig.services.runs.studies import StudyRequest, run_study
from disambig.services.runs.summaries import list_run_remarks
from tests.support.files import make_instance_row, write_file
from tests.support.scores import (
    BASELINES,
    create_run,
    get_instance_by_text,
    parse_csv_response,
    reverse_project_url,
    run_latest_job,
    upload_answers,
)


def test_leaderboard_has_every_metric_with_its_interval(owner_client, project, runs):
    rows = parse_csv_response(
        owner_client.get(
            reverse_project_url("disambig:dashboard", project), {"download": "leaderboard.csv"}
        )
    )
    by_name = {row["Method"]: row for row in rows}
    assert by_name.keys() == BASELINES | {"svm"}
    svm = by_name["svm"]
    assert (float(svm["Macro"]), float(svm["Recall"])) == pytest.approx((5 / 6, 3 / 4))
    assert float(svm["Macro low"]) < 5 / 6 < float(svm["Macro high"])
    assert svm["Signature"] == runs["svm"].signature


def test_breakdown_averages_over_the_words_of_each_group(owner_client, project, runs):
    rows = parse_csv_response(
        owner_client.get(
            reverse_project_url("disambig:dashboard", project), {"download": "breakdown.csv"}
        )
    )
    by_labels = {r["Group"]: float(r["mfs"]) for r in rows if r["By"] == "Training labels"}
    assert by_labels == pytest.approx({"1": 1, "2–4": 1 / 3})


def test_leaderboard_shows_agreement_when_available_and_permitted(
    owner_client, client_factory, project, runs, importer
):
    assert (
        "Annotators"
        not in owner_client.get(reverse_project_url("disambig:agreement_row", project)).text
    )
    answers = (
        ("甲", "A", "stuff"),
        ("甲", "B", "stuff"),
        ("乙", "A", "stuff"),
        ("乙", "B", "papers"),
    )
    importer(
        "instances",
        [
            make_instance_row(f"{text}[材料]", s, annotator=annotator_name)
            for text, annotator_name, s in answers
        ],
    )
    assert (
        "<b>0.500</b>"
        in owner_client.get(reverse_project_url("disambig:agreement_row", project)).text
    )
    annotator = client_factory(Member.Role.ANNOTATOR)
    dashboard_url = reverse_project_url("disambig:dashboard", project)
    assert not annotator.get(reverse_project_url("disambig:agreement_row", project)).text.strip()
    for client, is_visible in ((owner_client, True), (annotator, False)):
        assert (
            "agreement" in client.get(dashboard_url, {"download": "leaderboard.tex"}).text
        ) == is_visible
        assert ("have changed" in client.get(dashboard_url).text) == is_visible


def test_evaluate_command_runs_the_baselines_once(gold_project):
    for _ in range(2):
        call_command("evaluate", gold_project.name, "--method", "svm")
    assert sorted(gold_project.runs.values_list("method", flat=True)) == sorted(
        [*BASELINES, "svm", "svm"]
    )


def test_unrunnable_baseline_shows_the_reason_and_no_button(owner_client, project, importer):
    importer("inventory", [{"lemma": "材料", "sense": sense} for sense in "ab"])
    importer("instances", [make_instance_row("建筑[材料]", "a")])
    call_command("evaluate", project.name, "--method", "orig-disam")
    page = owner_client.get(reverse_project_url("disambig:dashboard", project)).text
    assert "No score. 5-fold cross-validation keeps documents whole" in page
    assert "Run the baselines" not in page
    importer("instances", [make_instance_row("申请[材料]", "b")])
    call_command("evaluate", project.name, "--method", "orig-disam")
    assert project.runs.get(method="mfs").scored_on == "2-fold cross-validation"


def test_changed_gold_marks_runs_stale_and_incomparable(
    owner_client, project, runs, importer, job_submitter
):
    assert (
        "have changed"
        not in owner_client.get(reverse_project_url("disambig:dashboard", project)).text
    )
    importer("instances", [make_instance_row("工厂用[材料]。", "stuff", split="test")])
    assert (
        "have changed" in owner_client.get(reverse_project_url("disambig:dashboard", project)).text
    )
    assert (
        "have changed"
        in owner_client.get(reverse_project_url("disambig:run", project, runs["svm"].pk)).text
    )
    page = job_submitter(reverse_project_url("disambig:run_again", project, runs["svm"].pk))
    assert not page.context["stale"]
    assert {(r.method, r.instances) for r, *_ in page.context["runs"]} == {(m, 5) for m in runs}
    pair = {"a": runs["svm"].pk, "b": project.runs.latest("pk").pk}
    assert (
        "different data"
        in owner_client.get(
            reverse_project_url("disambig:compare", project), pair, follow=True
        ).text
    )


def test_the_same_signature_gives_the_same_predictions(gold_project):
    first, second = (create_run(gold_project, "random") for _ in range(2))
    assert first.signature == second.signature
    answers = [set(r.predictions.values_list("instance", "sense")) for r in (first, second)]
    assert answers[0] == answers[1]


def test_special_tags_are_excluded_and_assisted_gold_is_reported(gold_project, member, importer):
    importer("instances", [make_instance_row(f"{text}[材料]", split="test") for text in "甲乙"])
    stuff = Sense.objects.get(source_id="stuff").pk
    save_label(member, uuid4(), get_instance_by_text("甲").pk, [], "single", special="name")
    save_label(
        member, uuid4(), get_instance_by_text("乙").pk, [stuff], "single", suggestion_shown=True
    )
    # Imported gold does not count as assisted by a suggestion.
    save_label(
        member, uuid4(), get_instance_by_text("工厂买").pk, [stuff], "single", suggestion_shown=True
    )
    scored_run = create_run(gold_project)
    assert (scored_run.instances, scored_run.gold_makeup) == (5, {"special": 1, "assisted": 1})
    assert "gold of 1 instance was made while a suggestion was showing" in " ".join(
        list_run_remarks(scored_run)
    )


def test_retired_senses_are_neither_answered_nor_scored(owner_client, gold_project, runs):
    Sense.objects.filter(source_id__in=["grasp", "certainty"]).update(retired=True)
    assert (
        "have changed"
        in owner_client.get(reverse_project_url("disambig:dashboard", gold_project)).text
    )
    scored_run = create_run(gold_project)
    assert (scored_run.instances, scored_run.words, scored_run.gold_makeup) == (
        3,
        1,
        {"retired": 1},
    )


def test_comparison_of_runs_that_differ_on_one_instance_is_not_significant(
    owner_client, project, runs
):
    pair = {"a": runs["mfs"].pk, "b": runs["svm"].pk}
    page = owner_client.get(reverse_project_url("disambig:compare", project), pair)
    assert "does not differ significantly from mfs: +0.1667" in page.text
    assert "p = 1.0000" in page.text
    assert [moved[:2] for moved in page.context["moved"]] == [
        ("Rose", 1),
        ("Stayed", 1),
        ("Fell", 0),
    ]
    (flip,) = parse_csv_response(
        owner_client.get(
            reverse_project_url("disambig:compare", project), pair | {"download": "flipped.csv"}
        )
    )
    assert (flip["left"], flip["mfs"], flip["svm"]) == ("申请的", "stuff", "papers")


def test_confusion_matrix_cell_lists_its_instances(owner_client, project, runs):
    predictions_url = reverse_project_url("disambig:run_lines", project, runs["svm"].pk)
    word = {"word": get_instance_by_text("工厂买").word_id}
    assert parse_csv_response(
        owner_client.get(predictions_url, word | {"download": "confusion.csv"})
    ) == [
        {"Gold": "stuff", "stuff": "1", "papers": "0"},
        {"Gold": "papers", "stuff": "1", "papers": "1"},
    ]
    ids = dict(Sense.objects.values_list("source_id", "pk"))
    page = owner_client.get(
        predictions_url, word | {"gold": f"|{ids['papers']}|", "answer": ids["stuff"]}
    )
    assert [prediction.instance for prediction, _ in page.context["lines"]] == [
        get_instance_by_text("<b>")
    ]
    assert "&lt;b&gt;工厂" in page.text
    assert not owner_client.get(predictions_url, word | {"gold": "0\0", "answer": "y"}).context[
        "lines"
    ]


def test_evidence_of_any_shape_is_shown(owner_client, project, runs):
    prediction = runs["svm"].predictions.get(instance=get_instance_by_text("没签字"))
    page = reverse_project_url(
        "disambig:prediction", project, prediction.run_id, prediction.instance_id
    )
    assert "签字" in [
        row[0] for row in owner_client.get(page).context["evidence"].build_feature_table().rows
    ]
    prediction.confidence = 0.875
    prediction.evidence = {
        "examples": [{"left": "近", "target": "材料", "right": "", "similarity": 0.5}],
        "neighbours": 3,
        "top_votes": [{"<i>": 0.123456}],
    }
    prediction.save()
    text = owner_client.get(page).text
    for expected_text in (
        "0.88",
        "近<mark>材料</mark>",
        "Neighbours",
        "Top votes",
        "&lt;i&gt;: 0.1235",
    ):
        assert expected_text in text


def test_gold_label_can_be_reopened_for_adjudication(owner_client, client_factory, project, runs):
    page = reverse_project_url(
        "disambig:prediction", project, runs["svm"].pk, get_instance_by_text("<b>").pk
    )
    form = {"send_back": "", "reason": "Bricks?"}
    assert client_factory(Member.Role.VIEWER).post(page, form).status_code == 403
    assert "Waiting for adjudication: Bricks?" in owner_client.post(page, form, follow=True).text
    assert get_instance_by_text("<b>").state == Instance.State.CONFLICT


def test_entry_is_not_applied_to_its_source_instance(owner_client, project, runs, importer):
    source = get_instance_by_text("<b>")
    page = reverse_project_url("disambig:prediction", project, runs["svm"].pk, source.pk)
    owner_client.post(page, {"side": "left", "sense": "papers"})
    importer("instances", [make_instance_row("那家工厂[材料]", "papers", split="test")])
    scored_run = create_run(project, "dictionary-svm")
    assert not scored_run.predictions.get(instance=source).correct
    other = owner_client.get(
        reverse_project_url(
            "disambig:prediction", project, scored_run.pk, get_instance_by_text("那家").pk
        )
    )
    assert other.context["evidence"].entry["written"] == "工厂 材料"


def test_annotators_see_scores_but_no_details_that_reveal_gold(client_factory, project, runs):
    svm, instance = runs["svm"].pk, get_instance_by_text("<b>").pk
    dashboard_url = reverse_project_url("disambig:dashboard", project)
    page = reverse_project_url("disambig:run", project, svm)
    predictions_url = reverse_project_url("disambig:run_lines", project, svm)
    detail_urls = [
        *(f"{dashboard_url}?download={name}" for name in ("words.csv", "breakdown.tex")),
        *(f"{page}?download={name}" for name in ("", "answers.txt", "key.txt", "words.csv")),
        *(f"{predictions_url}?download={name}" for name in ("", "lines.csv")),
        reverse_project_url("disambig:prediction", project, svm, instance),
        f"{reverse_project_url('disambig:compare', project)}?a={svm}&b={svm}",
    ]
    for role, status in ((Member.Role.ANNOTATOR, 403), (Member.Role.VIEWER, 200), (None, 404)):
        client = client_factory(role)
        assert {client.get(detail_url).status_code for detail_url in detail_urls} == {status}
    html = client_factory(Member.Role.ANNOTATOR).get(dashboard_url).text
    assert "0.833" in html
    assert "材料" not in html


def test_only_curators_can_start_jobs_or_delete_runs(client_factory, owner_client, project, runs):
    delete_url = reverse_project_url("disambig:delete_run", project, runs["svm"].pk)
    start_urls = [
        reverse_project_url("disambig:new_run", project),
        reverse_project_url("disambig:upload_answers", project),
        reverse_project_url("disambig:new_study", project, "sweep"),
    ]
    viewer = client_factory(Member.Role.VIEWER)
    assert {viewer.post(action_url).status_code for action_url in (*start_urls, delete_url)} == {
        403
    }
    owner_client.post(delete_url)
    owner_client.post(reverse_project_url("disambig:delete_run", project, runs["mfs"].pk))
    assert set(project.runs.values_list("method", flat=True)) == BASELINES


def test_uploaded_answers_are_scored_by_the_senseval_rules(
    gold_project, job_submitter, owner_client
):
    page = upload_answers(
        job_submitter,
        gold_project,
        "材料 i0 stuff/3 papers/1\n材料 i1 nonsense\n材料 i2\n把握 i3 grasp\n",
    )
    assert {run.method for run, *_ in page.context["runs"]} == BASELINES | {"theirs"}
    uploaded_run = Run.objects.get(uploaded=True)
    metrics = uploaded_run.macro, uploaded_run.precision, uploaded_run.recall, uploaded_run.coverage
    assert metrics == pytest.approx(((0.75 / 3 + 1) / 2, 1.75 / 3, 1.75 / 4, 3 / 4))
    unknown = owner_client.get(
        reverse_project_url(
            "disambig:prediction", gold_project, uploaded_run.pk, get_instance_by_text("没签字").pk
        )
    )
    assert "nonsense" in unknown.text


def test_ambiguous_id_is_resolved_by_sense_or_refused(project, importer, job_submitter):
    words = {"材料": ("stuff", "papers"), "把握": ("grasp", "certainty"), "桌子": ("desk",)}
    importer("inventory", [{"lemma": w, "sense": s} for w, senses in words.items() for s in senses])
    importer(
        "instances",
        [make_instance_row(f"[{word}]", senses[0], id="t1") for word, senses in words.items()],
    )
    assert "3 instances have the id" in upload_answers(job_submitter, project, "t1 nonsense").text
    upload_answers(job_submitter, project, "t1 desk\nt1 grasp\nt1 papers")
    uploaded_run = Run.objects.get(uploaded=True)
    assert (uploaded_run.micro, uploaded_run.coverage) == (0.5, 1)
    assert uploaded_run.notes == ["Left out 1 line for instances with one sense or no usable gold."]


def test_a_malformed_upload_names_its_line_and_stores_nothing(gold_project, job_submitter):
    assert (
        "theirs.txt, line 2"
        in upload_answers(job_submitter, gold_project, "i0 stuff\ni1 stuff/much").text
    )
    assert not Run.objects.exists()


def test_upload_is_rescored_on_changed_gold(gold_project, job_submitter):
    upload_answers(job_submitter, gold_project, "i0 stuff\ni1 stuff", system="mfs")
    original_run = Run.objects.get(uploaded=True)
    stuff = Sense.objects.get(source_id="stuff").pk
    Gold(
        instance=get_instance_by_text("没签字"), senses=[stuff], source=Gold.Source.ADJUDICATED
    ).save()
    page = job_submitter(reverse_project_url("disambig:run_again", gold_project, original_run.pk))
    micro_by_uploaded = {
        run.uploaded: run.micro for run, *_ in page.context["runs"] if run.method == "mfs"
    }
    assert (original_run.micro, micro_by_uploaded) == (0.25, {True: 0.5, False: 0.75})


@pytest.mark.parametrize("all_gold", [False, True])
def test_downloaded_answers_reproduce_the_score(
    gold_project, owner_client, job_submitter, tmp_path, capsys, all_gold
):
    """With `all_gold`, ids from the training and test files collide."""
    (scored_run, *_), _ = run_with_baselines(
        gold_project, [METHODS["svm"]()], Protocol(5 if all_gold else None)
    )
    answers, key = (
        owner_client.get(
            reverse_project_url("disambig:run", gold_project, scored_run.pk), {"download": name}
        ).text
        for name in ("answers.txt", "key.txt")
    )
    call_command(
        "score", write_file(tmp_path / "a", answers), write_file(tmp_path / "k", key), "--json"
    )
    assert json.loads(capsys.readouterr().out)["recall"] == scored_run.micro
    upload_answers(job_submitter, gold_project, answers, **{"all_gold": "on"} if all_gold else {})
    uploaded_run = Run.objects.get(uploaded=True)
    assert (uploaded_run.macro, uploaded_run.comparison_key) == (
        scored_run.macro,
        scored_run.comparison_key,
    )


def test_study_runs_from_its_page_and_report_is_self_contained(
    gold_project, job_submitter, owner_client
):
    page = job_submitter(
        reverse_project_url("disambig:new_study", gold_project, "sweep"),
        {"methods": "svm", "svm.c": "0.001, 1"},
    )
    assert "picked on test data" in page.text
    report = owner_client.get(page.request["PATH_INFO"], {"download": "report.html"}).text
    assert "<svg" in report
    assert "svm c=0.001" in report
    assert not any(reference in report for reference in ("src=", "href=", "url("))
    (_, query), _ = page.context["trials"]
    assert (
        owner_client.get(f"{reverse_project_url('disambig:new_run', gold_project)}?{query}")
        .context["form"]["svm.c"]
        .value()
        == "0.001"
    )


def test_sweep_can_exclude_the_test_split(gold_project, job_submitter):
    form = {"methods": "svm", "svm.c": "0.1 1", "training_only": "on", "folds": 2}
    page = job_submitter(reverse_project_url("disambig:new_study", gold_project, "sweep"), form)
    assert "2-fold cross-validation: 4 instances" in page.text
    assert "test data" not in page.text


# A job reports progress, and so notices a cancellation, only outside a transaction.
@pytest.mark.django_db(transaction=True)
def test_collocations_study_reports_a_missing_background_corpus(gold_project, importer):
    def has_background_note():
        notes = run_study(gold_project, StudyRequest("collocations")).report["notes"]
        return any("Import background text to count" in note for note in notes)

    assert has_background_note()
    importer("background", "工地缺少建筑材料。")
    assert not has_background_note()


def test_a_cancelled_study_stores_nothing(gold_project, owner_client):
    owner_client.post(reverse_project_url("disambig:new_study", gold_project, "collocations"))
    job = gold_project.jobs.get()
    owner_client.post(reverse_project_url("annotation:job", gold_project, job.pk))
    run_latest_job()
    assert (gold_project.jobs.get().state, gold_project.studies.count()) == ("cancelled", 0)


def test_a_sweep_with_a_bad_value_is_refused_before_it_starts(gold_project, owner_client):
    page = owner_client.post(
        reverse_project_url("disambig:new_study", gold_project, "sweep"),
        {"methods": "svm", "svm.c": "1, x"},
    )
    assert "Use a number" in page.text
    assert not gold_project.jobs.exists()


def test_the_study_command_writes_every_table_and_chart(gold_project, tmp_path, capsys):
    call_command("study", gold_project.name, "collocations", "--out", tmp_path / "out", "--json")
    table = json.loads(capsys.readouterr().out)["tables"][0]
    assert table["rows"][0][:2] == ["Ave. Prec.", pytest.approx(5 / 6)]
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"report.html", "table-2.csv", "table-3.tex", "thresholds.svg"} <= written
    with pytest.raises(CommandError, match="Choose one method"):
        call_command("study", gold_project.name, "sweep")
