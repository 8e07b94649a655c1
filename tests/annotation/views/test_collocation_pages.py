"""The collocation curation and dictionary views."""

from uuid import uuid4

import pytest
from django.urls import reverse

from annotation.models import Member
from annotation.services.collocations.statistics import build_precision_table
from annotation.stats.entries import Collocation
from tests.support.curation import BALL, HE, PHONE, import_curation_data, judge_collocation

Role = Member.Role


@pytest.fixture
def word(importer, project):
    import_curation_data(importer)
    return project.words.get()


def get_word_page(client, name, word, **query):
    return client.get(reverse(f"annotation:{name}", args=[word.project_id, word.pk]), query)


def get_project_page(client, name, project, *url_arguments, **query):
    return client.get(reverse(f"annotation:{name}", args=[project.pk, *url_arguments]), query)


def list_collocates(client, word, **query):
    return [
        item["collocate"]
        for item in get_word_page(client, "candidates", word, **query).json()["items"]
    ]


def get_evidence(client, word, collocation):
    return get_word_page(client, "collocation_evidence", word, **collocation._asdict()).json()


def post_operations(client, word, *operations):
    complete_operations = [
        {"id": uuid4().hex, "word": word.pk, **PHONE._asdict(), **operation}
        for operation in operations
    ]
    body = {"user": client.user.pk, "operations": complete_operations}
    return client.post(
        reverse("annotation:decisions", args=[word.project_id]), body, "application/json"
    )


def test_candidates_are_ordered_by_open_instances_decided(owner_client, word, member):
    assert list_collocates(owner_client, word) == ["篮球", "电话", "毛衣"]
    assert list_collocates(owner_client, word, limit=1) == ["篮球"]
    assert list_collocates(owner_client, word, order="count")[0] == "电话"
    # This entry decides both open instances of 打篮球 already.
    judge_collocation(member, Collocation("篮球", "right", "window-2"), "play")
    assert list_collocates(owner_client, word) == ["电话", "篮球", "毛衣"]


def test_candidate_filters_restrict_the_list(owner_client, word, member, client_factory):
    judge_collocation(member, PHONE, "call")
    judge_collocation(member, Collocation("不在", "left"), "rejected")
    assert list_collocates(owner_client, word, show="undecided") == ["篮球", "毛衣"]
    assert len(list_collocates(client_factory(Role.ANNOTATOR), word, show="unjudged")) == 3
    assert list_collocates(owner_client, word, show="entries", min_pmi=99) == ["电话", "不在"]
    assert list_collocates(owner_client, word, show="contradicted") == ["电话"]
    assert list_collocates(owner_client, word, search="衣") == ["毛衣"]
    assert list_collocates(owner_client, word, min_pmi=2) == ["篮球", "电话"]
    assert "他" in list_collocates(owner_client, word, pos="all")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"min_pmi": 9}, "thresholds"),
        ({"search": "无"}, "filtered"),
        ({"kind": "imported"}, "no counts"),
    ],
)
def test_empty_candidate_list_reports_a_reason(owner_client, word, query, reason):
    assert get_word_page(owner_client, "candidates", word, **query).json()["why_empty"] == reason
    assert f'data-why="{reason}"' in get_word_page(owner_client, "word_collocations", word).text


def test_empty_corpus_and_absent_word_have_distinct_reasons(owner_client, importer, project):
    importer("inventory", [{"lemma": "打", "sense": "call"}])
    word = project.words.get()
    assert get_word_page(owner_client, "candidates", word).json()["why_empty"] == "no text"
    assert (
        get_word_page(owner_client, "collocation_standing", word).json()["worth"]["occurrences"]
        == 0
    )
    importer("background", "天/n 好/a 。/w\n")
    assert get_word_page(owner_client, "candidates", word).json()["why_empty"] == "absent"


@pytest.mark.parametrize(
    "query", [{"min_pmi": "x"}, {"window": 0}, {"min_count": 10**30}, {"kind": "?"}]
)
def test_invalid_filter_returns_an_error_message(owner_client, word, query):
    response = get_word_page(owner_client, "candidates", word, **query)
    assert (response.status_code, list(response.json())) == (400, ["error"])
    assert get_word_page(owner_client, "word_collocations", word, **query).status_code == 200


def test_evaluation_counts_each_occurrence_once_and_only_training_gold(owner_client, word, member):
    judge_collocation(member, PHONE, "call")
    judge_collocation(member, HE, "play")
    summary = get_word_page(owner_client, "collocation_standing", word).json()
    assert summary["worth"] == {
        "entries": 2, "covered": 4, "occurrences": 6, "decided": 1, "open": 3,
        # The two tie on PMI, so 他 wins 他打电话来 and is wrong there.
        "right": 1, "wrong": 2, "contradicted": 2,
    }  # fmt: skip
    record = {e["collocate"]: (e["hits"], e["misses"]) for e in summary["entries"]}
    assert record == {"电话": (2, 1), "他": (0, 1)}
    assert "Covers 67% of 6" in get_project_page(owner_client, "collocations", word.project).text


def test_evidence_has_examples_training_gold_and_overlapping_rules(owner_client, word, member):
    judge_collocation(member, Collocation("我", "left"), "play")
    judge_collocation(member, Collocation("你 ~ 电话", "left", "phrase"), "call")
    evidence_data = get_evidence(owner_client, word, PHONE)
    call, play = word.senses.values_list("pk", flat=True)
    assert (evidence_data["places"], evidence_data["lines"][0]) == (3, ["他", "打电话", "。"])
    assert evidence_data["goldTally"] == [[[call], 2], [[play], 1]]
    assert evidence_data["gold"][0] == {"line": ["猫", "打", "电话，很好玩。"], "senses": [play]}
    assert "考官" not in str(evidence_data)
    overlapping_rules = [
        (rule["rule"], rule["shared"], rule["wins"]) for rule in evidence_data["rivals"]
    ]
    assert overlapping_rules == [("你 打 电话", 1, True), ("我 打", 1, True)]


def test_gold_is_hidden_until_a_test_split_exists(owner_client, importer, project, member):
    import_curation_data(importer, include_test_split=False)
    word = project.words.get()
    assert judge_collocation(member, PHONE, "call").seen == []
    assert get_evidence(owner_client, word, PHONE)["gold"] == []
    assert list_collocates(owner_client, word, show="contradicted") == []
    assert get_word_page(owner_client, "collocation_standing", word).json()["worth"]["right"] == 0
    assert "Set a test split aside" in get_word_page(owner_client, "word_collocations", word).text
    owner_client.post(reverse("annotation:test_split", args=[project.pk]), {"confirmed": ""})
    assert len(get_evidence(owner_client, word, PHONE)["gold"]) == 2


def test_an_annotator_judges_but_sees_no_gold_and_no_names(client_factory, word, member):
    annotator = client_factory(Role.ANNOTATOR)
    judge_collocation(member, PHONE, "call")
    assert (
        post_operations(annotator, word, {"action": "judge", "status": "several"}).json()["refused"]
        == []
    )
    evidence_data = get_evidence(annotator, word, PHONE)
    assert (evidence_data["gold"], evidence_data["goldTally"], evidence_data["judgements"]) == (
        [],
        [],
        [],
    )
    assert list_collocates(annotator, word, show="conflicts") == ["电话"]
    assert len(get_evidence(client_factory(Role.CURATOR), word, PHONE)["judgements"]) == 2
    assert (
        annotator.post(reverse("annotation:test_split", args=[word.project_id])).status_code == 403
    )


def test_viewer_is_read_only_and_non_member_gets_404(client_factory, word):
    viewer, outsider = client_factory(Role.VIEWER), client_factory(None)
    assert post_operations(viewer, word, {"action": "note", "text": "x"}).status_code == 403
    for name in ("word_collocations", "candidates", "collocation_standing"):
        assert [get_word_page(c, name, word).status_code for c in (viewer, outsider)] == [200, 404]
    for name, *url_arguments in (
        ("dictionary",),
        ("collocation_precision",),
        ("dictionary_download", "tei"),
    ):
        codes = [
            get_project_page(c, name, word.project, *url_arguments).status_code
            for c in (viewer, outsider)
        ]
        assert codes == [200, 404]


def test_a_refused_operation_does_not_stop_its_batch(owner_client, word):
    response = post_operations(
        owner_client,
        word,
        {"action": "note", "text": "common"},
        {"action": "note", "text": "x" * 3000},
        {"action": "example", "text": "他打电话。", "chosen": True},
        {"action": "example", "text": "我打电话。", "chosen": True},
        {"action": "example", "text": "他打电话。", "chosen": False},
    )
    assert len(response.json()["refused"]) == 1
    assert list(word.entries.values_list("note", "examples")) == [("common", ["我打电话。"])]


def test_parsed_collocation_is_returned_with_statistics(owner_client, word):
    item = get_word_page(owner_client, "typed_collocation", word, text="打篮球").json()
    assert (item["collocate"], item["count"], item["open"]) == ("篮球", 1, 2)
    assert (
        "~" in get_word_page(owner_client, "typed_collocation", word, text="篮球").json()["error"]
    )


def test_precision_table_reflects_judgements(owner_client, word, member):
    assert (
        "No adjacent pair"
        in get_project_page(owner_client, "collocation_precision", word.project).text
    )
    judge_collocation(member, PHONE, "call")
    judge_collocation(member, Collocation("毛衣", "right"), "several")
    judge_collocation(member, HE, "rejected")
    cells = {cell[:2]: (*cell[2:], cell.ratio) for cell in build_precision_table(word.project)}
    # Nouns: 电话 and 篮球 at 2.32, 毛衣 at 1.32. Others: 他, 我 and 你 at 2.32, 了 at 1.32.
    assert cells["noun", 1] == (3, 2, 1, 0.5)
    assert cells["noun", 2] == (2, 1, 1, 1.0)
    assert cells["all", 1] == (7, 3, 1, 1 / 3)
    assert cells["all", 5] == (0, 0, 0, None)
    assert "0.333" in get_project_page(owner_client, "collocation_precision", word.project).text
    chart = get_project_page(owner_client, "collocation_precision", word.project, format="svg")
    assert b"".join(chart).count(b"<circle") == 4
    table = get_project_page(owner_client, "collocation_precision", word.project, format="csv")
    assert b"noun,1,3,2,1,0.5" in b"".join(table)


@pytest.mark.parametrize(
    ("search", "part", "count"),
    [("打", "headword", 2), ("to play", "sense", 1), ("打电话", "collocation", 1), ("<b>", "", 1),
     ("小王", "example", 1), ("小王", "headword", 0)],
)  # fmt: skip
def test_the_dictionary_is_searched_by_each_part(owner_client, word, member, search, part, count):
    judge_collocation(member, PHONE, "call")
    judge_collocation(member, BALL, "play")
    judge_collocation(member, HE, "several")
    post_operations(
        owner_client, word, {"action": "example", "text": "小王<b>打电话", "chosen": True}
    )
    response = get_project_page(owner_client, "dictionary", word.project, q=search, **{"in": part})
    assert response.text.count('class="written"') == count
    assert "小王<b>" not in response.text
