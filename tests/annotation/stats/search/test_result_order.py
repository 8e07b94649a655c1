"""Sorting, sampling, paging and breaking down the matches of several shards."""

import random

import pytest

from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.stats.search.breakdown import compute_breakdown
from annotation.stats.search.scope import SearchScope
from tests.support.search import build_sentence, find_lines, start_search, write_documents
from tests.support.texts import make_sentence


def find_texts(scope, query, **options):
    return [line.text.strip() for line in find_lines(scope, query, **options)]


@pytest.fixture
def texts():
    rng = random.Random(0)
    return [
        " ".join([*rng.choices("abc", k=3), "x", *rng.choices("abc", k=3), f"n{index}"])
        for index in range(90)
    ]


@pytest.fixture
def corpus(tmp_path, texts):
    parts = (texts[start : start + 30] for start in range(0, 90, 30))
    documents = ([[make_sentence(text)] for text in part] for part in parts)
    return Corpus("en", [write_documents(tmp_path, part) for part in documents])


@pytest.mark.parametrize(
    ("sort", "columns"),
    [("corpus", []), ("left", [2, 1, 0]), ("right", [4, 5, 6]), ("match", [3, 4, 5, 6])],
)
def test_pages_follow_the_sort_order(corpus, texts, sort, columns):
    expected = sorted(texts, key=lambda text: [text.split()[column] for column in columns])
    pages = [find_texts(corpus, "x", sort=sort, offset=start, limit=7) for start in range(0, 98, 7)]
    assert [text for page in pages for text in page] == expected


def test_a_sample_is_seeded_and_keeps_the_full_count(corpus, texts):
    sample = find_texts(corpus, "x", sample=20, seed=1)
    assert sample == [text for text in texts if text in sample]
    assert len(sample) == 20
    assert {texts.index(text) // 30 for text in sample} == {0, 1, 2}
    assert sample == find_texts(corpus, "x", sample=20, seed=1)
    assert sample != find_texts(corpus, "x", sample=20, seed=2)
    assert set(sample) == set(find_texts(corpus, "x", sample=20, seed=1, sort="left"))
    assert start_search(corpus, "x", sample=20).find_matches(0, 1)[0] == 90


@pytest.mark.parametrize("options", [{}, {"sample": 30}, {"sort": "left"}, {"sort": "examples"}])
def test_the_order_of_shuffled_shards_does_not_depend_on_the_file(tmp_path, texts, options):
    results = []
    for order in texts, texts[::-1]:
        documents = [[make_sentence(text)] for text in order]
        paths = [write_documents(tmp_path, part) for part in (documents[:40], documents[40:])]
        scope = SearchScope(corpus := Corpus("en", paths), set(corpus.texts))
        pages = (find_texts(scope, "x", offset=start, limit=45, **options) for start in (0, 45))
        results.append([text for page in pages for text in page])
    assert results[0] == results[1]
    assert len(set(results[0])) == options.get("sample", 90)


def test_complete_sentences_of_moderate_length_are_the_best_examples(tmp_path):
    texts = ["x", "x " + "1/NUM " * 12 + "./PUNCT", "x " + "a " * 12 + "./PUNCT"]
    corpus = Corpus("en", [write_documents(tmp_path, [list(map(make_sentence, texts))])])
    assert [line.position for line in find_lines(corpus, "x", sort="examples")] == [2, 1, 0]


@pytest.fixture
def news(tmp_path):
    texts = [["他 打电话 。\n", "她 打 电话 。", "我 打 球 。\n", "好"], ["打 球"], ["没有"]]
    documents = [
        [build_sentence([(t, t, "NOUN") for t in text.split(" ")], "") for text in document]
        for document in texts
    ]
    metadata = [
        {"source": "晚报", "date": "1999-01-02", "sense": "1"},
        {"source": "日报", "date": "1998-12"},
        {"source": "周报"},
    ]
    return Corpus("zh", [write_documents(tmp_path, documents, metadata)])


@pytest.mark.parametrize(
    ("query", "grouping", "expected"),
    [
        ("打电话", "form", [("打电话", 2, 15)]),
        ("打电话", "lemma", [("打 电话", 1, 15), ("打电话", 1, 15)]),
        ("打", "right", [("球", 2, 15), ("电话", 2, 15)]),
        ("话", "left", [("打电", 1, 15), ("电", 1, 15)]),
        ("球", "left2", [("", 1, 15), ("我", 1, 15)]),
        ("打", "doc.source", [("晚报", 3, 12), ("日报", 1, 2), ("周报", 0, 1)]),
        ("打", "year", [("1998", 1, 2), ("1999", 3, 12), ("", 0, 1)]),
    ],
)
def test_each_group_of_a_breakdown_selects_its_lines(news, query, grouping, expected):
    groups = compute_breakdown(start_search(news, query), grouping, 10).groups
    assert groups == expected
    for value, count, _ in groups:
        assert len(find_lines(news, query, only=(f"{grouping}={value}",))) == count


def test_frequency_is_relative_to_the_selected_documents(news):
    search = start_search(news, "打", where=("date=1998",))
    assert compute_breakdown(search, "form", 10).groups[0].per_million == 500_000


def test_a_line_widens_to_its_paragraph_only(news):
    assert [line.paragraph for line in find_lines(news, "球")] == [
        ("她打电话。我打", "球", "。"),
        ("打", "球", ""),
    ]


def test_a_blind_reader_cannot_read_or_filter_by_an_answer_field(news):
    scope = SearchScope(news, is_blind=True)
    assert find_lines(scope, "他")[0].metadata == {"source": "晚报", "date": "1999-01-02"}
    for query, options in [
        ("打", {"where": ("sense=1",)}),
        ("打", {"only": ("doc.sense=1",)}),
        ('"打" within <doc sense="1"/>', {}),
    ]:
        assert find_lines(news, query, **options)
        with pytest.raises(Refusal, match="The fields are: source, date"):
            start_search(scope, query, **options)
