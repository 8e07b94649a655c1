"""The search page, its download, and the actions on its lines."""

import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django_tasks_db.models import DBTaskResult

from annotation.core.array_file import load_arrays, save_arrays
from annotation.errors import Refusal
from annotation.models import Document, Gold, Member
from annotation.services.importing.undo import undo_import
from annotation.services.search import indexing
from annotation.services.search.results import ProjectSearch
from annotation.stats.search.index import INDEX_FILE
from annotation.stats.search.request import SearchRequest
from annotation.stats.shard import SHARD_FILE
from annotation.text.model import Tokens
from disambig.notebook import break_down_search, read_corpus, search_corpus
from tests.support.files import write_file

Role = Member.Role
ARTICLES = [{"id": "a1", "title": "周末", "text": "天气很好。他们去打球。", "source": "晚报"}]
BACKGROUND = [
    {"id": "b1", "text": "一。二。三。她给我打电话。四。五。六。", "source": "日报"},
    {"id": "b2", "text": "=打了一场官司<b>。", "source": "日报"},
]
INVENTORY = [{"lemma": "打", "sense": name} for name in ("play", "call")]


@pytest.fixture
def corpus(importer):
    importer("articles", ARTICLES)
    importer("background", BACKGROUND)
    importer("inventory", INVENTORY)


def get_page(client, project, **query):
    return client.get(reverse("annotation:search", args=[project.pk]), query)


def list_lines(client, project, **query):
    lines = get_page(client, project, **query).context["result"].lines
    return ["|".join(item.line.concordance_line) for item in lines]


def post_action(client, project, query, action, headword=":", indices=()):
    lines = get_page(client, project, **query).context["result"].lines
    data = {"action": action, "headword": headword, "line": [lines[i].id for i in indices]}
    url = reverse("annotation:search_action", args=[project.pk], query=query)
    return [str(item) for item in client.post(url, data, follow=True).context["messages"]]


def import_gold(importer, senses_by_text):
    rows = [
        {
            "lemma": "打",
            "text": text,
            "start": (i := text.index("打")),
            "end": i + 1,
            "sense": sense,
        }
        | {"id": f"row{index}"}
        for index, (text, sense) in enumerate(senses_by_text.items())
    ]
    importer("instances", rows)


def test_articles_and_background_are_searched_together(corpus, owner_client, project):
    response = get_page(owner_client, project, q="打", by="doc.source")
    lines = response.context["result"].lines
    assert [(item.source, item.article_id) for item in lines] == [
        ("周末 · 晚报", project.documents.get().pk),
        ("b1 · 日报", None),
        ("b2 · 日报", None),
    ]
    assert "3 matches" in response.text
    assert "官司&lt;b&gt;" in response.text
    (group, _, url), _ = response.context["groups"]
    assert (group.value, group.match_count) == ("日报", 2)
    assert owner_client.get(response.wsgi_request.path + url).context["result"].match_count == 2
    assert list_lines(owner_client, project, q="打", where="source=晚报", page=9) == [
        "他们去|打|球。"
    ]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"q": '[lemma="打"'}, "Query error at position 11"),
        ({"q": "打", "where": "genre=x"}, "The fields are: id, title, source"),
        ({"q": "打", "by": "colour"}, "grouped by one of"),
        ({"q": "打", "sample": "0"}, "greater than or equal to 1"),
        ({"q": "打", "sort": "left", "page": "99999"}, "Take a sample"),
        ({"q": "无此词"}, "Nothing matches"),
    ],
)
def test_the_page_explains_a_search_without_lines(corpus, owner_client, project, query, message):
    assert message in get_page(owner_client, project, **query).text


def test_an_empty_project_says_what_to_import(owner_client, project):
    assert "no text to search" in get_page(owner_client, project, q="打").text
    home_page = owner_client.get(reverse("home", args=[project.pk])).text
    assert f'action="/p/{project.pk}/search/"' in home_page


def test_a_download_has_every_line_with_its_metadata(corpus, owner_client, project):
    url = reverse("annotation:search_download", args=[project.pk, "csv"])
    content = owner_client.get(url, {"q": "打", "where": "source=日报"}).getvalue()
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["left", "match", "right", "id", "title", "source"],
        ["她给我", "打", "电话。", "b1", "", "日报"],
        ["'=", "打", "了一场官司<b>。", "b2", "", "日报"],
    ]


def test_lines_become_instances_once_and_their_gold_is_searchable(corpus, owner_client, project):
    query = {"q": "打"}
    assert post_action(owner_client, project, query, "instances", ":打", [1]) == [
        "Found 1 new instance of 1 word."
    ]
    instance = project.instances.get()
    snippet = instance.sentence.document
    assert instance.line == ("她给我", "打", "电话。")
    assert Tokens.from_bytes(instance.sentence.tokens).lemmas[-3:] == ["打", "电话", "。"]
    assert (snippet.kind, snippet.metadata) == (Document.Kind.SNIPPET, {"source": "日报"})
    assert "".join(map(str, snippet.sentences.all())) == "二。三。她给我打电话。四。五。"
    assert "2 new instances" in post_action(owner_client, project, query, "instances", ":打")[0]
    assert "no new instances" in post_action(owner_client, project, query, "instances", ":打")[0]
    assert project.instances.filter(sentence__document__kind=Document.Kind.ARTICLE).count() == 1
    assert len(list_lines(owner_client, project, **query)) == 3
    sense = instance.word.senses.get(source_id="call")
    Gold.objects.create(instance=instance, senses=(sense.pk,), source=Gold.Source.ADJUDICATED)
    assert list_lines(owner_client, project, q='[sense="call"]') == ["她给我|打电话|。"]
    with pytest.raises(Refusal, match="People have worked on"):
        undo_import(project.imports.get(kind="background"))


def test_a_sample_becomes_instances_of_a_new_word(corpus, owner_client, project):
    post_action(owner_client, project, {"q": "三", "sample": 1}, "instances")
    assert [(str(item.word), item.line) for item in project.instances.all()] == [
        ("三", ("", "三", "。"))
    ]
    undo_import(project.imports.get(kind="background"))
    assert not project.instances.exists()


def test_the_headword_is_marked_inside_a_longer_match(corpus, owner_client, project):
    query = {"q": '[lemma="打"] []{0,3} [lemma="官司"] | [lemma="天气"]'}
    (message,) = post_action(owner_client, project, query, "instances", ":打")
    assert message.endswith("Skipped 1 match that lacks the headword.")
    assert project.instances.get().line == ("=", "打", "了一场官司<b>。")


def test_an_annotator_keeps_a_background_line_and_its_collocation(corpus, client_factory, project):
    client, query = client_factory(Role.ANNOTATOR), {"q": "打电话"}
    sense = project.words.get().senses.get(source_id="call")
    assert ("打", sense) in get_page(client, project, **query).context["headwords"]
    post_action(client, project, query, "examples", f"{sense.pk}:打", [0])
    post_action(client, project, query, "collocations", f"{sense.pk}:打", [0])
    (example,) = sense.detail.examples
    assert (example["text"], example["source"]) == ("她给我打电话。", "日报")
    entry = sense.word.entries.get()
    assert (entry.collocate, entry.side, entry.sense) == ("电话", "right", sense)
    assert "Only a curator" in post_action(client, project, query, "instances")[0]
    assert "A curator can add it" in post_action(client, project, query, "examples", ":", [0])[0]
    assert "Select at least one" in post_action(client, project, query, "examples")[0]


def test_a_line_of_an_outdated_result_is_refused(corpus, importer, project, member):
    request = SearchRequest("打", sort="right")
    line_ids = [item.id for item in ProjectSearch(project, member, request).find_all_lines()]
    importer("articles", [{"text": "打一下。"}])
    with pytest.raises(Refusal, match="The result has changed"):
        ProjectSearch(project, member, request).find_lines_by_id(line_ids[:1])


@pytest.mark.parametrize("value", ["call", "2", "c.*"])
def test_sense_matches_only_the_gold_that_a_member_may_see(
    corpus, importer, client_factory, project, value
):
    import_gold(importer, {"我打篮球。": "play", "请打这个号码。": "call"})
    query = f'[lemma="打" & sense="{value}"] []{{0,3}} [pos="NOUN"]'
    assert list_lines(client_factory(Role.VIEWER), project, q=query) == ["请|打这个号码|。"]
    annotator = client_factory(Role.ANNOTATOR)
    assert get_page(annotator, project, q=query).context["result"].match_count == 0
    assert list_lines(annotator, project, q=f'[lemma="打" & sense!="{value}"]') == list_lines(
        annotator, project, q='[lemma="打" & sense!="unknown"]'
    )


def test_lines_of_a_labelled_file_do_not_follow_its_order(importer, client_factory, project):
    texts = [f"第{index}次打。" for index in range(20)]
    import_gold(importer, {text: "ab"[index // 10] for index, text in enumerate(texts)})
    lines = get_page(client_factory(Role.ANNOTATOR), project, q="打").context["result"].lines
    actual = ["".join(item.line.paragraph) for item in lines]
    assert sorted(actual) == sorted(texts)
    assert set(actual[:10]) not in (set(texts[:10]), set(texts[10:]))
    assert not any(item.source or item.fields or item.article_id for item in lines)


def test_format_1_shards_give_sources_instances_and_gold(corpus, importer, owner_client, project):
    import_gold(importer, {"请打这个号码。": "call"})
    format_2_prefixes = ("version", "document_", "metadata_", "first_position", "origins")
    for shard in project.shards.all():
        arrays = load_arrays(path := shard.path / SHARD_FILE).items()
        save_arrays(path, {k: array for k, array in arrays if not k.startswith(format_2_prefixes)})
    lines = get_page(owner_client, project, q="打").context["result"].lines
    assert [item.source for item in lines] == ["周末 · 晚报", "", ""]
    post_action(owner_client, project, {"q": "打"}, "instances", ":打", [0, 1])
    sense = project.words.get().senses.get(source_id="call")
    for instance in project.instances.filter(gold=None):
        Gold.objects.create(instance=instance, senses=(sense.pk,), source=Gold.Source.ADJUDICATED)
    assert project.documents.count() == 3
    assert list_lines(owner_client, project, q='[sense="call"]') == [
        "他们去|打球|。",
        "她给我|打电话|。",
        "请|打|这个号码。",
    ]


def test_the_worker_builds_the_indexes_of_a_large_corpus(corpus, project, monkeypatch):
    monkeypatch.setattr(indexing, "_MIN_SCHEDULED_TOKENS", 10)
    indexing.schedule_search_indexes(project)
    task = DBTaskResult.objects.get(task_path__endswith="build_search_indexes")
    task.task.call(*task.args_kwargs["args"])
    assert [(shard.path / INDEX_FILE).is_file() for shard in project.shards.all()] == [True, True]


def run_search(*arguments):
    call_command("search", "test", *map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


def test_command_prints_the_count_of_all_matches_and_a_page(corpus, tmp_path):
    result = json.loads(run_search("打", "--where=source=日报", "--limit=1", "--json"))
    assert result["count"] == 2
    assert [
        [line[key] for key in ("left", "match", "right", "document")] for line in result["lines"]
    ] == [["她给我", "打", "电话。", "b1"]]
    assert run_search("--cql", '"天气"') == "Matches: 1\n\t天气\t很好。\t周末 · 晚报\n"
    assert json.loads(run_search("打", "--by=doc.source", "--json"))["groups"][0]["count"] == 2
    run_search("打", "--out", tmp_path / "lines.jsonl")
    assert len((tmp_path / "lines.jsonl").read_text("utf-8").splitlines()) == 3
    with pytest.raises(CommandError, match="either plain text or a CQL query"):
        run_search()


def test_python_searches_files_without_a_database(tmp_path):
    corpus = read_corpus(write_file(tmp_path / "text.jsonl", ARTICLES + BACKGROUND), "zh")
    result = search_corpus(corpus, "打", where=["source=日报"], limit=1)
    assert (result["count"], result["lines"][0]["right"]) == (2, "电话。")
    groups = break_down_search(corpus, cql='"打.*"', by="doc.source")
    assert [group[:2] for group in groups] == [("日报", 2), ("晚报", 1)]


def test_a_match_updates_its_entry_under_another_pattern(corpus, importer, owner_client, project):
    row = {"lemma": "打", "collocate": "电话", "side": "right", "pattern": "object"}
    importer("collocations", [row | {"sense": "play"}])
    sense = project.words.get().senses.get(source_id="call")
    query = {"q": "打电话"}
    (message,) = post_action(owner_client, project, query, "collocations", f"{sense.pk}:打", [0])
    assert message == "Added to the collocations of sense 2: 打电话."
    entry = sense.word.entries.get()
    assert (entry.pattern, entry.sense) == ("object", sense)


def test_a_match_is_added_under_its_relation(importer, owner_client, project):
    importer("articles", [{"text": "我们把握机遇。"}])
    importer("inventory", [{"lemma": "把握", "sense": "seize"}])
    sense = project.words.get().senses.get()
    post_action(owner_client, project, {"q": "把握机遇"}, "collocations", f"{sense.pk}:把握", [0])
    entry = sense.word.entries.get()
    assert (entry.collocate, entry.pattern) == ("机遇", "object")
