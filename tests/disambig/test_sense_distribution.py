"""A word's senses across the corpus, from gold and from predictions."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from scipy.stats import binomtest

from annotation.models import Member
from annotation.services.accounts.api_tokens import create_token
from disambig import notebook
from disambig.evaluation import sense_sampling
from disambig.evaluation.sense_distribution import compute_wilson_interval
from tests.support.files import make_instance_row

TEXTS = {"stuff": "工地缺少建筑材料。", "papers": "秘书整理书面材料。"}


@pytest.fixture
def word(project, importer):
    """材料 with gold: in 1998 three `stuff`, and in 2001 one `papers` and one of both senses."""
    gold = [("1998-01-02", ["stuff"])] * 3 + [("2001", ["papers"]), ("2001", ["papers", "stuff"])]
    articles = [
        {"id": str(index), "text": TEXTS[senses[0]], "date": date, "genre": "<b>"}
        for index, (date, senses) in enumerate(gold)
    ]
    importer("articles", articles)
    rows = [
        make_instance_row(TEXTS[senses[0]].replace("材料", "[材料]"), senses, document=str(index))
        for index, (_, senses) in enumerate(gold)
    ]
    importer("instances", rows)
    return project.words.get()


def run_command(word, *arguments):
    arguments = word.project.name, "--lemma", "材料", *arguments, "--json"
    call_command("sense_distribution", *arguments, stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


def summarise_groups(result):
    return [
        (group["value"], group["occurrences"], {s["sense"]: s["count"] for s in group["senses"]})
        for group in result["groups"]
    ]


def test_gold_is_grouped_by_year_and_divided_among_senses(word):
    result = run_command(word)
    assert (result["basis"], result["by"]) == ("gold", "year")
    assert summarise_groups(result) == [
        ("1998", 3, {"stuff": 3, "papers": 0}),
        ("2001", 2, {"stuff": 0.5, "papers": 1.5}),
    ]
    by_field = run_command(word, "--by", "Genre", "--where", "date=2001")
    assert summarise_groups(by_field) == [("<b>", 2, {"stuff": 0.5, "papers": 1.5})]
    with pytest.raises(CommandError, match='No document has the field "region"'):
        run_command(word, "--by", "region")


def test_predictions_cover_background_text_with_a_bounded_sample(word, importer, monkeypatch):
    monkeypatch.setattr(sense_sampling, "MAX_GROUP_SAMPLE_SIZE", 4)
    importer(
        "background", [{"text": TEXTS["papers"] * 9, "date": "2010"}, {"text": TEXTS["stuff"]}]
    )
    result = run_command(word, "--method", "svm", "--where", "date!=2001")
    assert (result["basis"], result["method"]) == ("predictions", "svm")
    assert summarise_groups(result) == [
        ("1998", 3, {"stuff": 3, "papers": 0}),
        ("2010", 9, {"stuff": 0, "papers": 4}),
        ("", 1, {"stuff": 1, "papers": 0}),
    ]
    assert run_command(word, "--method", "svm", "--where", "date=1800")["groups"] == []


def test_python_estimates_senses_with_a_fitted_method(word, tmp_path):
    examples = notebook.read_examples(tmp_path / "instances.jsonl", "zh")
    method = notebook.method_named("mfs")()
    method.fit(examples, notebook.make_dataset("zh", examples).resources(examples, seed=0))
    corpus = notebook.read_corpus(tmp_path / "articles.jsonl", "zh")
    result = notebook.estimate_senses(corpus, word.to_text_model(), method, by="all")
    assert summarise_groups(result) == [("", 5, {"stuff": 5})]


@given(st.integers(1, 500), st.floats(0, 1))
def test_interval_equals_scipy(count, fraction):
    successes = round(count * fraction)
    expected = binomtest(successes, count).proportion_ci(method="wilson")
    assert compute_wilson_interval(successes / count, count) == pytest.approx(expected, abs=1e-6)


def test_page_says_its_basis_and_draws_a_chart(word, owner_client):
    url = f"/p/{word.project_id}/words/{word.pk}/distribution/"
    page = owner_client.get(url)
    assert "From gold" in page.text
    assert page.context["rows"][0][2] == [[100, 44, 100], [0, 0, 56]]
    assert owner_client.get(page.context["rows"][1][1]).context["result"].match_count == 2
    assert "Predicted by mfs" in owner_client.get(url, {"method": "mfs"}).text
    chart = etree.fromstring(owner_client.get(url, {"format": "svg", "by": "genre"}).content)
    assert [circle[0].text for circle in chart.iter("{*}circle")] == [
        "stuff, <b>: 70% (30%–93%)",
        "papers, <b>: 30% (7%–70%)",
    ]


@pytest.mark.parametrize(
    ("role", "status"), [(Member.Role.VIEWER, 200), (Member.Role.ANNOTATOR, 403)]
)
def test_distribution_is_hidden_from_annotators(word, client_factory, role, status):
    client, path = client_factory(role), f"{word.project_id}/words/{word.pk}/distribution"
    headers = {"Authorization": f"Bearer {create_token(client.user, 'test')}"}
    assert client.get(f"/p/{path}/?method=mfs").status_code == status
    assert client.get(f"/api/v1/projects/{path}", headers=headers).status_code == status
