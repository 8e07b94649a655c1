"""The word sketch by page, API and command, and the edits that its page makes."""

import html
import json
import re
from io import StringIO
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.models import Member, Suggestion
from annotation.services.accounts.api_tokens import create_token
from annotation.stats.entries import Collocation
from tests.support.curation import PHONE, import_curation_data, judge_collocation
from tests.support.files import make_instance_row

Role = Member.Role
PHONE_OBJECT = PHONE._replace(pattern="object")


@pytest.fixture
def word(importer, project):
    import_curation_data(importer)
    return project.words.get()


def get_json(client, name, word, **query):
    return client.get(reverse(f"annotation:{name}", args=[word.project_id, word.pk]), query).json()


def list_rows(client, word, **query):
    items = get_json(client, "candidates", word, kind="sketch", **query)["items"]
    return [(item["before"] + item["headword"] + item["after"], item["count"]) for item in items]


def get_sense_id(word, name):
    return word.senses.get(source_id=name).pk


def test_the_page_opens_on_the_sketch(owner_client, word, member):
    url = reverse("annotation:word_collocations", args=[word.project_id, word.pk])
    assert '<option value="sketch" selected>' in owner_client.get(url).text
    expected = [("打电话", 3), ("打篮球", 1), ("打毛衣", 1), ("打人", 1)]
    assert list_rows(owner_client, word) == expected
    judge_collocation(member, PHONE_OBJECT, "call")
    assert list_rows(owner_client, word, show="undecided") == expected[1:]
    assert list_rows(owner_client, word, show="entries") == expected[:1]
    listing = get_json(owner_client, "candidates", word, kind="sketch", min_count=9)
    assert listing["why_empty"] == "no relation"
    assert listing["basis"][0]["text"] == "Occurrences: 6. Relations come from tag patterns."


def test_a_sense_sketch_uses_training_gold_and_never_test_gold(owner_client, word, importer):
    importer("instances", [make_instance_row("考生[打]排球。", "play", split="test")])
    call, play = get_sense_id(word, "call"), get_sense_id(word, "play")
    listing = get_json(owner_client, "candidates", word, kind="sketch", sense=call, beside=play)
    objects = [item for item in listing["items"] if item["pattern"] == "object"]
    assert [(item["ofSense"], item["collocate"], item["count"]) for item in objects] == [
        (call, "电话", 2),
        (play, "电话", 1),
    ]
    assert "考" not in str(listing)
    assert "error" in get_json(owner_client, "candidates", word, kind="sketch", sense=10**9)


def test_a_sense_sketch_shows_no_gold_without_a_test_split(owner_client, importer, project):
    import_curation_data(importer, include_test_split=False)
    word = project.words.get()
    assert list_rows(owner_client, word, sense=get_sense_id(word, "call")) == []


def test_an_annotator_sees_only_confident_predictions_for_open_instances(client_factory, word):
    annotator, play = client_factory(Role.ANNOTATOR), get_sense_id(word, "play")
    assert list_rows(annotator, word, sense=play) == []
    for instance in word.instances.select_related("sentence"):
        confidence = 0.6 if "明天" in instance.sentence.text else 0.9
        instance.suggestions.create(
            source=Suggestion.Source.METHOD, sense_id=play, confidence=confidence
        )
    assert list_rows(annotator, word, sense=play) == [("打篮球", 1)]


def test_typing_a_collocation_returns_its_entry_under_another_pattern(owner_client, word, member):
    def get_typed_pattern(text, **query):
        return get_json(owner_client, "typed_collocation", word, text=text, **query)["pattern"]

    assert get_typed_pattern("打电话") == "adjacent"
    assert get_typed_pattern("打电话", kind="sketch") == "object"
    judge_collocation(member, PHONE_OBJECT, "call")
    assert get_typed_pattern("打电话") == get_typed_pattern("打了电话") == "object"
    judge_collocation(member, Collocation("篮球", "right"), "play")
    assert get_typed_pattern("打篮球", pattern="object") == "adjacent"


@pytest.mark.parametrize("kind", ["sketch", "adjacent"])
def test_an_entry_that_is_no_candidate_stays_in_the_list(owner_client, word, member, kind):
    judge_collocation(member, Collocation("官司", "right"), "several")
    (item,) = get_json(owner_client, "candidates", word, kind=kind)["others"]
    assert (item["headword"], item["after"], item["count"]) == ("打", "官司", 0)


def test_only_a_curator_clears_an_imported_entry(client_factory, word, importer):
    importer(
        "collocations", [{"lemma": "打", "collocate": "电话", "side": "right", "sense": "call"}]
    )

    def judge(client, status):
        operation = {"id": uuid4().hex, "word": word.pk, "action": "judge", "status": status}
        body = {"user": client.user.pk, "operations": [operation | PHONE._asdict()]}
        url = reverse("annotation:decisions", args=[word.project_id])
        assert client.post(url, body, "application/json").json()["refused"] == []
        return word.entries.values_list("status", flat=True).first()

    curator = client_factory(Role.CURATOR)
    assert judge(client_factory(Role.ANNOTATOR), "") == "sense"
    assert [judge(curator, status) for status in ("several", "", "")] == ["several", "sense", ""]


def test_a_sense_is_added_from_the_curation_page(owner_client, word):
    url = reverse("annotation:curation_senses", args=[word.project_id, word.pk])
    response = owner_client.post(url, {"gloss": "to knit"})
    assert response.status_code == 201
    assert [(s["number"], s["gloss"]) for s in response.json()["senses"]][-1] == (3, "to knit")
    assert owner_client.post(url, {"gloss": " "}).status_code == 400


def test_api_and_command_give_the_same_sketch(client, owner, word):
    def call_api(path, **query):
        headers = {"Authorization": f"Bearer {token}"}
        return client.get(f"/api/v1/projects/{word.project_id}/{path}", query, headers=headers)

    def run_command(*arguments):
        call_command(
            "collocations", "test", "--kind=sketch", *arguments, stdout=(out := StringIO())
        )
        return out.getvalue()

    token = create_token(owner, "test")
    result = json.loads(run_command("--lemma=毛衣", "--json"))
    assert [row["written"] for row in result["collocations"]] == ["买毛衣", "打毛衣"]
    assert call_api("sketch", lemma="毛衣").json() == result["sketches"]
    rows = call_api("collocations", lemma="毛衣", kind="sketch").json()["items"]
    assert rows == result["collocations"]
    (sketch,) = call_api("sketch", lemma="打", sense="call").json()
    assert (sketch["sense"], sketch["gold_instances"]) == ("call", 2)
    assert "      2  打电话" in run_command("--lemma=打", "--sense=call")
    assert call_api("sketch", lemma="打", sense="none").status_code == 400
    with pytest.raises(CommandError, match="--min-pmi does not go"):
        run_command("--lemma=打", "--min-pmi=2")


def test_similar_words_by_page_api_and_command(owner_client, owner, word):
    call_command("similar_words", "test", "--lemma=买", "--json", stdout=(out := StringIO()))
    result = json.loads(out.getvalue())
    assert [item["lemma"] for item in result["similar_words"]] == ["打"]
    headers = {"Authorization": f"Bearer {create_token(owner, 'test')}"}
    api_path = f"/api/v1/projects/{word.project_id}"
    assert owner_client.get(f"{api_path}/similar_words?lemma=买", headers=headers).json() == result
    response = owner_client.get(f"{api_path}/sketch/comparison?lemma=买&other=打", headers=headers)
    assert [row["written"] for row in response.json()[0]["shared"][0]] == ["买毛衣", "打毛衣"]
    with pytest.raises(CommandError, match="from 1 to"):
        call_command("similar_words", "test", "--lemma=买", "--limit=0")
    page = owner_client.get(
        reverse("annotation:similar_words", args=[word.project_id]), {"lemma": "买"}
    )
    assert "other=%E6%89%93" in page.text


def test_any_word_has_a_sketch_whose_rows_link_to_their_lines(owner_client, word):
    url = reverse("annotation:sketch", args=[word.project_id])
    page = owner_client.get(url, {"lemma": "毛衣"}).text
    link = html.unescape(re.search(r'href="([^"]*/lines/[^"]*)"', page)[1])
    assert "<mark>买毛衣</mark>" in owner_client.get(link).text
    comparison = owner_client.get(url, {"lemma": "打", "other": "<b>"}).text
    assert "Only &lt;b&gt;" in comparison
    assert "does not hold this word" in owner_client.get(url, {"lemma": "无"}).text
    assert "errorlist" in owner_client.get(url, {"lemma": "打", "limit": "0"}).text
