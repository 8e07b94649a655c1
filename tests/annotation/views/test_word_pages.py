"""The page that every word of the text has, and the text's words on the page Words."""

import re

import pytest
from django.core.management import call_command

from annotation.models import Member, Project, Word
from tests.support.files import FileImporter, make_instance_row

TEXT = "他们打篮球。孩子打了苍蝇。她打了苍蝇。我们打电话。她常常打电话。"


@pytest.fixture(autouse=True)
def article(importer):
    importer("articles", [{"text": TEXT}])


def get_page(client, project, path, **query):
    response = client.get(f"/p/{project.pk}/words/{path}", query, follow=True)
    assert response.status_code == 200
    return response.text


def list_linked_words(html):
    return re.findall(r'words/page/\?lemma=[^"]+">([^<]+)</a>\s*<small[^>]*>(\d+)', html)


def test_words_offers_the_words_of_the_text(project, owner_client):
    html = get_page(owner_client, project, "", q="打")
    assert sorted(list_linked_words(html)) == [("打", "2"), ("打电话", "2"), ("打篮球", "1")]
    assert "No word" not in html
    assert list_linked_words(get_page(owner_client, project, "", q="蒼蠅")) == [("苍蝇", "2")]
    frequent_words = dict(list_linked_words(get_page(owner_client, project, "")))
    assert "苍蝇" in frequent_words
    assert not {"了", "她", "。"} & frequent_words.keys()


def test_a_word_without_senses_has_a_page(project, client_factory):
    html = get_page(client_factory(Member.Role.VIEWER), project, "page/", lemma="打")
    assert "2 occurrences in the text" in html
    assert html.count("<mark>打</mark>") == 2
    assert "collocate=%E8%8B%8D%E8%9D%87" in html
    assert "3 occurrences inside longer words" in html
    assert "Give it senses" not in html


def test_a_word_that_the_text_lacks_stays_text(project, owner_client):
    html = get_page(owner_client, project, "page/", lemma="<b>")
    assert "0 occurrences in the text" in html
    assert "&lt;b&gt;" in html


def test_an_inflected_form_leads_to_its_lemma(owner, owner_client, tmp_path):
    FileImporter("english", tmp_path, "en")("articles", "She took the banks.")
    project = Project.objects.get(name="english")
    project.members.get_or_create(user=owner, name="owner", role=Member.Role.OWNER)
    html = get_page(owner_client, project, "page/", lemma="took")
    assert '<span lang="en">take</span>' in html
    assert "<mark>took</mark>" in html


def test_a_lemma_leads_to_its_one_inventory_word(project, importer, owner_client):
    importer("inventory", [{"lemma": "打", "pos": pos, "sense": "1"} for pos in "vn"])
    url, verb = f"/p/{project.pk}/words/", Word.objects.get(pos="VERB")
    response = owner_client.get(f"{url}page/", {"lemma": "打", "pos": "VERB"})
    assert response.url == f"{url}{verb.pk}/"
    html = get_page(owner_client, project, "page/", lemma="打")
    assert all(f'"{url}{word.pk}/"' in html for word in Word.objects.all())


def test_the_overview_has_the_entry_once_there_is_one(project, importer, owner_client):
    importer("inventory", [{"lemma": "打", "sense": "1", "gloss": "to swat"}])
    path = f"{Word.objects.get().pk}/overview/"
    assert "word-entry" not in get_page(owner_client, project, path)
    importer("collocations", [{"lemma": "打", "collocate": "苍蝇", "side": "right", "sense": "1"}])
    assert "to swat" in get_page(owner_client, project, path)


def test_scores_are_shown_to_all_but_annotators(project, importer, client_factory):
    rows = [
        ("他[打]人。", "a", "train"),
        ("我[打]狗。", "a", "train"),
        ("你[打]水。", "b", "train"),
    ]
    rows += [("她[打]人。", "a", "test"), ("谁[打]水。", "b", "test")]
    importer(
        "instances", [make_instance_row(text, sense=s, split=split) for text, s, split in rows]
    )
    call_command("evaluate", project.name, "--method=mfs")
    path = f"{Word.objects.get().pk}/"
    html = get_page(client_factory(Member.Role.VIEWER), project, path)
    assert re.search(r"<td>mfs</td>\s*<td[^>]*>\s*<a [^>]+>0\.500</a>", html)
    assert "word-scores" not in get_page(client_factory(Member.Role.ANNOTATOR), project, path)


def test_the_page_links_to_the_sense_distribution(project, importer, owner_client, client_factory):
    importer("inventory", [{"lemma": "打", "sense": "1"}])
    path = f"{Word.objects.get().pk}/"
    html = get_page(owner_client, project, path)
    assert f"{path}distribution/" in html
    assert "distribution/" not in get_page(client_factory(Member.Role.ANNOTATOR), project, path)
    html += get_page(owner_client, project, f"{path}overview/")
    shortcut_keys = re.findall(r'data-key="([^"]+)"', html)
    assert len(shortcut_keys) == len(set(shortcut_keys))
