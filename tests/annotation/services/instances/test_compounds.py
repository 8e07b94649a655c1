"""Reporting and including the longer words that contain a headword, by page, API and command."""

import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from annotation.errors import Refusal
from annotation.models import Instance, Member, Sentence
from annotation.services.accounts.api_tokens import create_token
from annotation.services.corpus.loading import compute_corpus_key
from annotation.services.instances.compounds import list_compounds, update_included_compounds
from annotation.services.instances.extraction import find_instances
from annotation.text.model import Tokens
from annotation.text.passage import Passage
from disambig.services.inference.tagger import disambiguate_passages
from tests.support.assistance import run_queued_tasks

TEXT = "她每天打电话。别打电话了。奶奶在打毛衣。你打算去吗？他打了我。"


@pytest.fixture(autouse=True)
def article(importer):
    importer("articles", [{"text": TEXT}])
    importer(
        "inventory", [{"lemma": "打", "pos": "v", "sense": sense} for sense in ("hit", "call")]
    )


def run_command(*arguments):
    call_command(*arguments, "--json", stdout=(output := StringIO()))
    return json.loads(output.getvalue())


def list_right_contexts():
    return sorted(instance.line.right for instance in Instance.objects.all())


def count_collocates(project, *options):
    rows = run_command("collocations", project.name, "--lemma=打", *options)["collocations"]
    return {(row["collocate"], row["side"]): row["count"] for row in rows}


def test_search_reports_the_longer_words(project):
    report = find_instances(project)
    assert report.added == 1
    assert [(row["compound"], row["count"]) for row in report.compounds] == [
        ("打电话", 2),
        ("打毛衣", 1),
        ("打算", 1),
    ]
    assert "打电话 (2)" in report.notes[0]


def test_command_includes_instances_and_collocations(project):
    compounds = count_collocates(project, "--kind=compound")
    assert compounds == {("电话", "right"): 2, ("毛衣", "right"): 1, ("算", "right"): 1}
    assert count_collocates(project) == {}
    corpus_key = compute_corpus_key(project)
    result = run_command("compounds", project.name, "--lemma=打", "--include-all", "--exclude=打算")
    assert result["added"] == 4
    assert list_right_contexts() == ["了我。", "毛衣。", "电话。", "电话了。"]
    assert count_collocates(project) == {("电话", "right"): 2, ("毛衣", "right"): 1}
    assert compute_corpus_key(project) != corpus_key
    sentences = Sentence.objects.order_by("position")
    assert "".join(sentence.text for sentence in sentences) == TEXT
    assert Tokens.from_bytes(sentences[0].tokens).lemmas[-3:] == ["打", "电话", "。"]
    report = find_instances(project)
    assert (report.added, [row["compound"] for row in report.compounds]) == (0, ["打算"])


def test_page_includes_and_excludes_with_one_form(project, owner_client):
    url = f"/p/{project.pk}/words/compounds/"
    job_url = owner_client.post(f"/p/{project.pk}/words/find/", {"lemmas": "打"}).url
    run_queued_tasks()
    assert "<mark>打毛衣</mark>" in owner_client.get(job_url, follow=True).text
    form = {"lemma": "打", "shown": ["打电话", "打毛衣", "打算"]}
    owner_client.post(f"{url}include/", form | {"included": ["打毛衣"]})
    run_queued_tasks()
    assert list_right_contexts() == ["了我。", "毛衣。"]
    owner_client.post(f"{url}include/", form)
    assert not any(row.included for row in list_compounds(project, "打"))
    assert Instance.objects.count() == 2


def test_api_includes_a_word_typed_in_the_other_script(project, client_factory):
    token = create_token(client_factory(Member.Role.CURATOR).user, "test")
    client = Client(headers={"Authorization": f"Bearer {token}"})
    url = f"/api/v1/projects/{project.pk}/compounds"
    reply = client.post(url, {"lemma": "打", "include": ["打電話"]}, "application/json").json()
    assert reply["job"]["state"] == "waiting"
    run_queued_tasks()
    assert Instance.objects.count() == 3
    items = client.get(url, {"lemma": "打"}).json()["items"]
    assert items[0] == {"compound": "打电话", "count": 2, "included": True}


def test_a_word_that_the_text_lacks_is_refused(project):
    with pytest.raises(Refusal, match="打篮球"):
        update_included_compounds(project, "打", ["打电话", "打篮球"])
    assert not any(row.included for row in list_compounds(project, "打"))


def test_an_entry_decides_inside_a_token_and_across_a_gap(project, importer):
    importer(
        "collocations", [{"lemma": "打", "collocate": "电话", "side": "right", "sense": "call"}]
    )
    passages = [Passage("我去打电话。你打算打完电话吗？她打过电话吗？他打了一个电话。")]
    answers = disambiguate_passages(project, passages, "dictionary-svm")
    assert [(item.text[item.end :], item.prediction.sense) for item in answers] == [
        ("电话。", "call"),
        ("完电话吗？", "call"),
        ("过电话吗？", "call"),
        ("了一个电话。", "call"),
    ]


def test_old_tokens_give_up_the_words_inside_a_phrase(project, importer):
    importer("articles", [{"text": "采取措施"}])
    importer("inventory", [{"lemma": "措施", "pos": "v", "sense": "1"}])
    sentence = Sentence.objects.filter(text="采取措施")
    sentence.update(tokens=Tokens([0], [4], ["采取措施"], ["PROPN"]).to_bytes())
    assert find_instances(project, ["措施"]).added == 1
    assert Tokens.from_bytes(sentence.get().tokens).lemmas == ["采取", "措施"]


def test_a_lemma_is_looked_up_in_the_other_script(project, importer):
    importer("inventory", [{"lemma": "電話", "sense": "1"}])
    importer("articles", [{"text": "桌上有电话。"}])
    assert find_instances(project, ["电话"]).added == 1
