"""Annotators can neither copy a label into gold nor restore a file's order."""

import csv
import json
import re
from io import StringIO

import pytest
from django.test import Client

from annotation.models import Instance, Label, Member, Sense
from annotation.services.accounts.api_tokens import create_token
from annotation.services.archive.reading import read_archive
from annotation.services.archive.writing import write_archive
from annotation.services.assignments.plans import create_plan
from annotation.services.inventory.restructuring import merge_sense
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.services.reports.agreement import compute_agreement_report
from tests.support.files import make_instance_row
from tests.support.tagging import (
    create_instances,
    create_member,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)


class AnnotatorClient:
    """A new annotator and their API client."""

    def __init__(self, project, name):
        self.member = create_member(project, name)
        token = create_token(self.member.user, "test")
        self._client = Client(headers={"Authorization": f"Bearer {token}"})
        self._base_url = f"/api/v1/projects/{project.pk}"

    def get_response(self, path):
        return self._client.get(self._base_url + path)

    def list_items(self, path):
        return self.get_response(path).json()["items"]

    def set_label(self, instance_id, **body):
        url = f"{self._base_url}/instances/{instance_id}/label"
        assert self._client.put(url, body, content_type="application/json").status_code == 204


@pytest.fixture
def li(project):
    return AnnotatorClient(project, "li")


@pytest.fixture
def wang(project):
    return AnnotatorClient(project, "wang")


@pytest.fixture
def conflict_id(member, importer, li, wang):
    """An instance that li labelled "hit" and wang labelled "call"."""
    [instance_id] = create_instances(importer, 1)
    create_plan(member, [], None, 2)
    li.set_label(instance_id, senses=["hit"])
    wang.set_label(instance_id, senses=["call"])
    return instance_id


def get_observed_agreement(project):
    return compute_agreement_report(project).observed


@pytest.mark.parametrize("withdraws_first", [False, True])
def test_copied_label_is_marked_and_affects_neither_gold_nor_agreement(
    project, member, conflict_id, wang, withdraws_first
):
    if withdraws_first:
        wang.set_label(conflict_id)
        assert get_observed_agreement(project) == 0
    wang.set_label(conflict_id, senses=["hit"])
    assert get_state_and_gold(conflict_id) == ("conflict", None)
    labels = wang.list_items("/labels")
    assert {row["annotator"]: row["revised"] for row in labels} == {"li": False, "wang": True}
    adjudicate_instance(member, conflict_id, [get_sense_id("hit")])
    assert get_state_and_gold(conflict_id) == ("gold", "hit")
    assert get_observed_agreement(project) == 0


def test_review_page_marks_only_the_revised_label(project, conflict_id, wang, owner_client):
    wang.set_label(conflict_id, senses=["hit"])
    page = owner_client.get(f"/p/{project.pk}/review/").text
    assert page.count('<span class="badge">revised</span>') == 1


def test_label_is_revised_even_if_the_conflict_was_reopened(member, conflict_id, li, project):
    create_plan(member, [], None, 3)
    li.set_label(conflict_id, senses=["call"])
    label_instance(member, conflict_id, "call")
    assert get_state_and_gold(conflict_id) == ("conflict", None)
    assert get_observed_agreement(project) == pytest.approx(1 / 3)


def test_restoring_the_blind_answer_clears_the_mark(conflict_id, wang):
    wang.set_label(conflict_id, senses=["hit"])
    wang.set_label(conflict_id, senses=["call"])
    assert not Label.objects.filter(revised=True).exists()


def test_change_before_disclosure_is_not_a_revision(project, member, importer, li, wang):
    [instance_id] = create_instances(importer, 1)
    create_plan(member, [], None, 2)
    li.set_label(instance_id, special="name")
    li.set_label(instance_id, senses=["hit"])
    wang.set_label(instance_id, senses=["hit"])
    assert get_state_and_gold(instance_id) == ("gold", "hit")
    assert get_observed_agreement(project) == 1


@pytest.mark.parametrize("answer", ["call", "hit"])
def test_merging_senses_applies_to_blind_labels(project, member, conflict_id, wang, answer):
    wang.set_label(conflict_id, senses=[answer])
    assert get_observed_agreement(project) == 0
    merge_sense(member, Sense.objects.get(source_id="call"), Sense.objects.get(source_id="hit"))
    assert get_observed_agreement(project) == 1
    wang.set_label(conflict_id, senses=["hit"])
    assert get_state_and_gold(conflict_id) == ("gold", "hit")


def test_archive_keeps_blind_labels(project, conflict_id, wang, tmp_path):
    wang.set_label(conflict_id, senses=["hit"])
    with (path := tmp_path / "project.zip").open("wb") as file:
        write_archive(project, file)
    report = compute_agreement_report(read_archive(path, "copy"))
    assert (report.instances, report.observed) == (1, 0)


@pytest.fixture
def texts(importer):
    """The texts of an imported file that is sorted by sense, in file order."""
    rows = [
        make_instance_row(f"第{n}个人[打]了。", "hit" if n < 30 else "call", id=f"b.{n:02}")
        for n in range(60)
    ]
    importer("instances", rows)
    return [f"第{n}个人打了。" for n in range(60)]


def count_neighbours_with_equal_gold(rows, texts):
    is_hit = [texts.index(row["text"]) < 30 for row in sorted(rows, key=lambda row: row["id"])]
    return sum(is_hit[index] == is_hit[index + 1] for index in range(len(rows) - 1))


def test_ids_in_the_api_and_in_exports_do_not_reveal_file_order(texts, li):
    items = li.list_items("/instances")
    export = li.get_response("/export?what=instances&format=csv").getvalue().decode("utf-8-sig")
    assert {item["source_id"] for item in items} == {""}
    for rows in (items, list(csv.DictReader(StringIO(export)))):
        assert len({row["id"] for row in rows}) == 60
        # File order gives 58, and a random order 29 with a standard deviation below 4.
        assert count_neighbours_with_equal_gold(rows, texts) < 50
    for format_ in ("senseval", "all-words", "conllu", "jsonl"):
        assert li.get_response(f"/export?what=instances&format={format_}").status_code == 200


def test_opaque_ids_identify_instances_in_calls_and_imports(texts, li, importer):
    item = li.list_items("/instances")[0]
    assert li.get_response(f"/instances/{item['id']}").json() == item
    li.set_label(item["id"], senses=["hit"])
    assert Label.objects.get().instance.sentence.text == item["text"]
    for path in ("/labels", f"/labels?instance_id={item['id']}"):
        assert [label["instance_id"] for label in li.list_items(path)] == [item["id"]]
    export = li.get_response("/export?what=instances&format=jsonl").getvalue()
    importer("instances", list(map(json.loads, export.splitlines())))
    assert Instance.objects.count() == 60


def test_pages_give_an_annotator_no_primary_key(texts, project, client_factory):
    client, root = client_factory(Member.Role.ANNOTATOR), f"/p/{project.pk}/"
    instance = Instance.objects.first()
    listing = client.get(f"{root}concordance/{instance.word_id}/").context["data"]
    item = client.post(f"{root}tag/queue/", {"instances": listing["ids"][0]}).json()["items"][0]
    snippet_page = client.get(f"{root}articles/{item['article']}/")
    snippet = snippet_page.context["data"]
    assert [other["id"] for other in snippet["items"]] == [item["id"]]
    assert snippet["sentences"][0]["pieces"][1] == ("打", [item["id"]])
    public_ids = [*listing["ids"], item["id"], item["article"], snippet["sentences"][0]["id"]]
    public_ids += [line[key] for line in listing["items"] for key in ("id", "article")]
    for path in (f"instances/{item['id']}/", f"words/{instance.word_id}/"):
        html = client.get(root + path).text + snippet_page.text
        public_ids += map(
            int, re.findall(r'(?:instances/|articles/|instance-|instance=")(\d+)', html)
        )
    assert min(public_ids) >= 2**52
    assert not re.search(r"<title>[^<]*\d", snippet_page.text)


def test_an_annotator_cannot_read_instances_by_primary_key(texts, project, client_factory, li):
    client, root = client_factory(Member.Role.ANNOTATOR), f"/p/{project.pk}/"
    instance = Instance.objects.first()
    for path in (
        f"instances/{instance.pk}/",
        f"instances/{instance.pk}/context/",
        f"articles/{instance.sentence.document_id}/",
    ):
        assert client.get(root + path).status_code == 404
    lines = client.get(f"{root}concordance/{instance.word_id}/lines/?ids={instance.pk}")
    queue = client.post(f"{root}tag/queue/", {"instances": instance.pk})
    assert lines.json()["items"] == queue.json()["items"] == []
    assert li.get_response(f"/instances/{instance.pk}").status_code == 404
