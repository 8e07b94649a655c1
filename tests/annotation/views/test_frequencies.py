"""Frequency lists and keywords by page, API, command and Python."""

import io
import json
from collections import Counter

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from annotation.models import Headword, Member
from annotation.services.accounts.api_tokens import create_token
from annotation.services.instances.extraction import find_instances
from annotation.services.search.frequencies import ProjectFrequencies
from annotation.stats.frequencies import compute_log_likelihood
from annotation.stats.frequency_request import FrequencyRequest
from disambig import notebook

DOCUMENTS = {
    'id="a" date="1998-01-05" label="x"': "材料/n 材料/n 研究/v 研究/n 化学/n 。/w",
    'id="b" date="1998-02-01"': "材料/n 绿化/v 绿化/v 。/w",
    'id="c" date="1999"': "化学/n 绿化/v 研究/v 研究/v 研究/v 。/w",
}


def build_vertical(documents):
    return "".join(
        f"<doc {attributes}>\n" + text.replace(" ", "\n").replace("/", "\t") + "\n</doc>\n"
        for attributes, text in documents
    )


@pytest.fixture
def corpus_project(project, importer):
    """One article and two background documents."""
    first, *others = DOCUMENTS.items()
    importer("articles", build_vertical([first]), "a.vrt")
    importer("background", build_vertical(others), "b.vrt")
    return project


def run_command(project, *arguments):
    call_command(
        "frequencies", project.name, *arguments, "--json", stdout=(output := io.StringIO())
    )
    return json.loads(output.getvalue())


def format_rows(rows):
    return " ".join(f"{row['lemma']}/{row['pos']}:{row['count']}" for row in rows)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "研究/VERB:4 材料/NOUN:3 绿化/VERB:3 化学/NOUN:2 研究/NOUN:1"),
        ("--pos n --limit 2", "材料/NOUN:3 化学/NOUN:2"),
        ("--pos PUNCT", "。/PUNCT:3"),
        ("--contains 化", "绿化/VERB:3 化学/NOUN:2"),
        ("--contains 化*", "化学/NOUN:2"),
        ("--contains *化", "绿化/VERB:3"),
        ("--contains 綠", "绿化/VERB:3"),
        ("--where date=1998 --min-count 2", "材料/NOUN:3 绿化/VERB:2"),
        ("--where date=1998-02", "绿化/VERB:2 材料/NOUN:1"),
        ("--where date=2020", ""),
    ],
)
def test_command_lists_words_by_frequency(corpus_project, arguments, expected):
    assert format_rows(run_command(corpus_project, *arguments.split())["frequencies"]) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--pos thing", "not a part of speech"),
        ("--where genre=a", 'No document has the field "genre"'),
        ("--keywords", "Select them with a condition"),
        ("--keywords --where date=1900..", "none is left to compare"),
        ("--keywords --where date=1900", "No document meets"),
    ],
)
def test_command_refuses_with_the_cause(corpus_project, arguments, message):
    with pytest.raises(CommandError, match=message):
        run_command(corpus_project, *arguments.split())


def test_pages_of_any_size_join_to_the_whole_list(corpus_project):
    words = ProjectFrequencies(corpus_project, None, FrequencyRequest()).words
    for size in 1, 2, 3:
        rows = [row for offset in range(0, 7, size) for row in words.list_rows(offset, size)]
        assert rows == words.list_rows(0, 99)


def test_keywords_compare_documents_with_the_rest(corpus_project):
    result = run_command(corpus_project, "--where", "date=1998", "--keywords", "simple-maths")
    assert (result["tokens"], result["reference_tokens"]) == (10, 6)
    assert format_rows(result["keywords"]) == "材料/NOUN:3 研究/NOUN:1 绿化/VERB:2"
    assert result["keywords"][2]["score"] == pytest.approx((2e5 + 1) / (1e6 / 6 + 1))


@given(st.integers(1, 900), st.integers(0, 900), st.integers(1000, 10**9), st.integers(1000, 10**9))
def test_log_likelihood_equals_scipy(focus, reference, focus_size, reference_size):
    table = [[focus, reference], [focus_size - focus, reference_size - reference]]
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    score = compute_log_likelihood(
        np.array([focus]), np.array([reference]), focus_size, reference_size
    )
    assert score[0] == pytest.approx(expected, abs=1e-4)


def test_rows_show_senses_labels_and_entries(corpus_project, importer, owner_client):
    importer(
        "inventory", [{"lemma": lemma, "sense": n} for lemma in ("材料", "綠化") for n in "12"]
    )
    find_instances(corpus_project)
    word = corpus_project.words.get(lemma="材料")
    Headword.objects.create(word=word, status="published")
    headers = {"Authorization": f"Bearer {create_token(owner_client.user, 'test')}"}
    url = f"/api/v1/projects/{corpus_project.pk}/frequencies"
    rows = owner_client.get(url, headers=headers).json()["frequencies"]
    assert [(row["senses"], row["instances"], row["entry"]) for row in rows[:3]] == [
        (0, 0, ""),
        (2, 2, "published"),
        (2, 0, ""),
    ]
    for without, expected in {
        "senses": {"研究", "化学"},
        "entry": {"研究", "化学", "绿化"},
    }.items():
        rows = owner_client.get(url, {"without": without}, headers=headers).json()["frequencies"]
        assert {row["lemma"] for row in rows} == expected


def test_each_count_on_the_page_links_to_as_many_lines(corpus_project, owner_client):
    url = f"/p/{corpus_project.pk}/frequencies/?where=date=1998"
    rows = owner_client.get(url).context["rows"]
    match_counts = [owner_client.get(link).context["result"].match_count for *_, link in rows]
    assert match_counts == [row.frequency for row, *_ in rows] == [3, 2, 1, 1, 1]
    assert (
        "材料,NOUN,3,300000.0,0,0,0," in owner_client.get(f"{url}&format=csv").getvalue().decode()
    )


def test_annotator_cannot_filter_by_an_answer_field(corpus_project, client_factory):
    url = f"/p/{corpus_project.pk}/frequencies/?where=label=x&keyness=log-likelihood"
    assert client_factory(Member.Role.VIEWER).get(url).context["rows"][0][0].lemma == "研究"
    assert 'field "label"' in client_factory(Member.Role.ANNOTATOR).get(url).context["error"]


def test_python_counts_equal_a_counter(tmp_path):
    (path := tmp_path / "a.vrt").write_text(build_vertical(DOCUMENTS.items()))
    corpus = notebook.read_corpus(path, "zh")
    counts = Counter(item for text in DOCUMENTS.values() for item in text.split() if item != "。/w")
    rows = notebook.list_frequencies(corpus)
    assert {f"{row['lemma']}/{row['pos'][0].lower()}": row["count"] for row in rows} == counts
    assert notebook.list_keywords(corpus, ["date=1999"], limit=1)[0]["lemma"] == "研究"


def test_split_full_width_digits_are_listed_only_by_tag(project, importer):
    importer("articles", [{"text": "材料１９９８。"}])
    assert "９/X:2" not in format_rows(run_command(project)["frequencies"])
    assert "９/X:2" in format_rows(run_command(project, "--pos", "X")["frequencies"])
