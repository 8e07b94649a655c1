"""Repeated, deleted and out-of-date runs, and a project's several leaderboards."""

import pytest

from annotation.models import Member, Sense
from annotation.services.collocations.judgements import add_entry
from disambig.services.runs.studies import StudyRequest, run_study
from tests.support.files import make_instance_row
from tests.support.scores import BASELINES, create_run, reverse_project_url, upload_answers


def get_dashboard(client, project):
    return client.get(reverse_project_url("disambig:dashboard", project))


def get_listed_runs(page):
    return {run.method: run for run, *_ in page.context["runs"]}


def get_stale_methods(page):
    return {run.method for run, _, _, changed_input, *_ in page.context["runs"] if changed_input}


def add_factory_entry(member):
    sense = Sense.objects.get(source_id="papers")
    add_entry(member, sense.word, "工厂", "left", sense)


def test_setting_lists_its_runs(gold_project, owner_client):
    first, second = (create_run(gold_project, "svm") for _ in range(2))
    create_run(gold_project, "svm", c=5)
    assert get_dashboard(owner_client, gold_project).text.count("latest of 2 runs") == 1
    page = owner_client.get(reverse_project_url("disambig:run", gold_project, second.pk))
    assert page.context["setting_runs"] == [second, first]
    assert "Delete all 2 runs of this setting" in page.text
    assert f"show #{first.pk} instead" in page.text


@pytest.mark.parametrize(
    ("deleted_index", "form", "remaining_indexes"),
    [(2, {}, []), (2, {"alone": ""}, [0, 1]), (1, {}, [0, 2])],
)
def test_deletion_restores_an_earlier_run_only_on_request(
    gold_project, owner_client, deleted_index, form, remaining_indexes
):
    runs = [create_run(gold_project, "svm") for _ in range(3)]
    other_setting = create_run(gold_project, "svm", c=5)
    owner_client.post(
        reverse_project_url("disambig:delete_run", gold_project, runs[deleted_index].pk), form
    )
    expected = {other_setting, *(runs[index] for index in remaining_indexes)}
    assert set(gold_project.runs.filter(method="svm")) == expected


def test_uploads_with_one_file_name_get_separate_rows(gold_project, job_submitter):
    for content in ("i0 stuff", "i0 papers", "i0 stuff"):
        page = upload_answers(job_submitter, gold_project, content)
    recalls = {name: run.micro for name, run in get_listed_runs(page).items() if run.uploaded}
    assert recalls == {"theirs": 0.25, "theirs (2)": 0}
    page = upload_answers(job_submitter, gold_project, "i0 stuff\ni1 papers", system="theirs")
    assert get_listed_runs(page)["theirs"].micro == 0.5


def test_leaderboard_on_new_gold_offers_the_settings_it_lacks(
    gold_project, runs, importer, job_submitter, owner_client
):
    create_run(gold_project, "orig-disam")
    upload_answers(job_submitter, gold_project, "i0 stuff")
    importer("instances", [make_instance_row("工厂用[材料]。", "stuff", split="test")])
    page = job_submitter(
        reverse_project_url("disambig:run_again", gold_project, runs["svm"].pk), {"alone": ""}
    )
    assert "those leaderboards: theirs (uploaded), orig-disam." in page.text
    assert [item.method_names for item in page.context["leaderboards"]] == [
        ["svm"],
        ["orig-disam", "svm", "theirs"],
    ]
    page = job_submitter(
        reverse_project_url("disambig:run_again", gold_project, page.context["shown"].pk),
        {"unrepeated": ""},
    )
    assert get_listed_runs(page).keys() == BASELINES | {"svm", "orig-disam", "theirs"}
    assert {run.instances for run in get_listed_runs(page).values()} == {5}
    assert not page.context["unrepeated"]


def test_changed_dictionary_outdates_only_the_scores_that_use_it(
    gold_project, member, owner_client, client_factory, job_submitter
):
    create_run(gold_project, "svm")
    create_run(gold_project, "auto")
    run = create_run(gold_project, "dictionary-svm")
    study = run_study(gold_project, StudyRequest("sweep", ["dictionary-svm"]))
    urls = [
        reverse_project_url("disambig:dashboard", gold_project),
        reverse_project_url("disambig:run", gold_project, run.pk),
        reverse_project_url("disambig:study", gold_project, study.pk),
    ]
    assert not any(owner_client.get(url).context["stale"] for url in urls)
    add_factory_entry(member)
    assert all("The dictionary has changed" in owner_client.get(url).text for url in urls)
    assert get_stale_methods(get_dashboard(owner_client, gold_project)) == {
        "auto",
        "dictionary-svm",
    }
    assert not get_dashboard(client_factory(Member.Role.ANNOTATOR), gold_project).context["stale"]
    page = job_submitter(reverse_project_url("disambig:run_again", gold_project, run.pk))
    assert not page.context["stale"]
    assert get_listed_runs(page)["dictionary-svm"].tallies["entry"] == 1
    assert gold_project.runs.filter(method="svm").count() == 1


def test_changed_inventory_outdates_the_scores(gold_project, runs, owner_client, job_submitter):
    Sense.objects.filter(source_id="papers").update(gloss="申请")
    page = get_dashboard(owner_client, gold_project)
    assert "The inventory has changed" in page.text
    assert get_stale_methods(page) == BASELINES | {"svm"}
    page = job_submitter(reverse_project_url("disambig:run_again", gold_project, runs["svm"].pk))
    assert not get_stale_methods(page)


def test_new_background_text_outdates_only_the_scores_that_use_counts(
    gold_project, runs, owner_client, job_submitter, importer
):
    job_submitter(reverse_project_url("disambig:new_run", gold_project), {"methods": ["lesk"]})
    assert not get_stale_methods(get_dashboard(owner_client, gold_project))
    importer("background", [{"text": "他们提交了申请材料。"}])
    page = get_dashboard(owner_client, gold_project)
    assert "The corpus has changed" in page.text
    assert get_stale_methods(page) == {"lesk"}
