"""Metadata beside a sentence, in the article list, in the API and in exports."""

import io

import pytest

from annotation.models import Member, Project
from annotation.services.accounts.api_tokens import create_token
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.exporting.registry import Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.instances.extraction import find_instances
from tests.support.files import make_instance_row

ROWS = [
    {
        "id": "a",
        "title": "工地",
        "text": "缺少材料。",
        "来源": "日报",
        "date": "1998/1/2",
        "label": "x",
    },
    {"id": "b", "text": "整理文件。", "来源": "=晚报<b>", "date": "2001-05", "genre": "评论"},
]


@pytest.fixture
def instance(project, importer):
    importer("articles", ROWS)
    importer("inventory", [{"lemma": "材料", "sense": name} for name in "12"])
    find_instances(project)
    return project.instances.get()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("where=date=1998", ["a"]),
        ("where=来源=日报&where=来源==晚报<b>", ["a", "b"]),
        ("where=date=1990..&q=b", ["b"]),
        ("where=genre=", ["a"]),
        ("where=date=1998&where=genre=评论", []),
    ],
)
def test_page_and_api_filter_articles(project, instance, owner_client, query, expected):
    page = owner_client.get(f"/p/{project.pk}/articles/?{query}")
    assert [row.metadata["id"] for row in page.context["rows"]] == expected
    assert "晚报<b>" not in page.text
    headers = {"Authorization": f"Bearer {create_token(owner_client.user, 'test')}"}
    reply = owner_client.get(f"/api/v1/projects/{project.pk}/articles?{query}", headers=headers)
    assert [item["source_id"] for item in reply.json()["items"]] == expected


def test_citation_is_shown_beside_a_sentence(project, instance, client_factory):
    client, root = client_factory(Member.Role.CURATOR), f"/p/{project.pk}"
    citation = "工地 · 日报 · 1998-01-02"
    assert citation in client.get(f"{root}/instances/{instance.pk}/").text
    lines = client.get(f"{root}/concordance/{instance.word_id}/").context["data"]["items"]
    assert lines[0]["title"] == citation
    assert client.get(f"{root}/tag/").context["data"]["items"][0]["title"] == citation
    article = client.get(f"{root}/articles/{instance.sentence.document_id}/")
    assert article.context["fields"] == {
        "id": "a",
        "source": "日报",
        "date": "1998-01-02",
        "label": "x",
    }


def test_annotator_cannot_read_or_filter_answer_fields(project, instance, client_factory):
    client = client_factory(Member.Role.ANNOTATOR)
    rows = client.get(f"/p/{project.pk}/articles/").context["rows"]
    assert list(rows[0].fields) == ["source", "date"]
    refusal = client.get(f"/p/{project.pk}/articles/?where=label=x")
    assert refusal.status_code == 400
    assert refusal.context["error"].endswith("are: id, title, source, date, genre.")
    Export(project, "articles", "jsonl", client.member).write(file := io.BytesIO())
    assert b"label" not in file.getvalue()


def test_annotator_cannot_read_the_order_of_labelled_articles(project, importer, client_factory):
    rows = [make_instance_row(f"第{n}批[材料]", "1", document=f"row{n}") for n in range(9)]
    importer("instances", rows)
    client = client_factory(Member.Role.ANNOTATOR)
    page = client.get(f"/p/{project.pk}/articles/")
    ids = [OpaqueIdCodec("document").decode_id(row.id) for row in page.context["rows"]]
    assert (len(ids), ids == sorted(ids), "row1" in page.text) == (9, False, False)
    assert client.get(f"/p/{project.pk}/articles/?q=row1").context["rows"] == []
    assert "row0" not in client.get(f"/p/{project.pk}/articles/{min(ids)}/").text
    for what in ("articles", "instances"):
        Export(project, what, "jsonl", client.member).write(file := io.BytesIO())
        assert b"row" not in file.getvalue()


@pytest.mark.parametrize("format_", ["csv", "xlsx", "jsonl", "conllu"])
def test_exported_metadata_imports_without_loss(project, instance, tmp_path, format_):
    export = Export(project, "articles", format_)
    with (tmp_path / export.file_name).open("wb") as file:
        export.write(file)
    import_files("copy", ImportRequest("articles", [tmp_path / export.file_name]), "zh")
    original, copy = (
        [document.metadata for document in item.documents.order_by("pk")]
        for item in (project, Project.objects.get(name="copy"))
    )
    assert copy == original
    assert copy[1] == {"id": "b", "source": "=晚报<b>", "date": "2001-05", "genre": "评论"}
