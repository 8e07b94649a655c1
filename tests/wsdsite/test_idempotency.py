"""A form that is submitted twice is applied once."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Job, Member, Sense, Word
from annotation.models.accounts import ApiToken
from annotation.models.projects import Invitation
from tests.support.tagging import create_instances, get_sense_id

REPEAT_MESSAGE = "This form was already sent"


def fetch_form_token(client):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get("/tokens/").text)[1]
    return {"csrfmiddlewaretoken": token}


@pytest.mark.parametrize(
    ("path", "fields", "model"),
    [
        ("/tokens/", {"name": "script"}, ApiToken),
        ("/p/{project}/words/{word}/edit/", {"gloss": "买"}, Sense),
        (
            "/p/{project}/senses/{sense}/change/",
            {"action": "split", "new-gloss": "敲", "confirmed": ""},
            Sense,
        ),
        ("/p/{project}/team/people/", {"action": "invite", "role": Member.Role.VIEWER}, Invitation),
        ("/p/{project}/words/{word}/discover/", {"cluster": ""}, Job),
    ],
)
def test_each_copy_of_a_form_is_applied_once(project, importer, owner_client, path, fields, model):
    create_instances(importer, 1)
    word_id = Word.objects.get(lemma="打").pk
    url = path.format(project=project.pk, word=word_id, sense=get_sense_id("hit"))
    initial_count, data = model.objects.count(), fields | fetch_form_token(owner_client)
    assert REPEAT_MESSAGE not in owner_client.post(url, data, follow=True).text
    assert REPEAT_MESSAGE in owner_client.post(url, data, follow=True).text
    assert model.objects.count() == initial_count + 1
    owner_client.post(url, fields | fetch_form_token(owner_client))
    assert model.objects.count() == initial_count + 2


def test_form_with_other_values_is_applied_again(project, importer, owner_client):
    create_instances(importer, 1)
    word, token = Word.objects.get(lemma="打"), fetch_form_token(owner_client)
    for text in ("A", "B", "A"):
        owner_client.post(f"/p/{project.pk}/words/{word.pk}/edit/", {"guidelines": text} | token)
        word.refresh_from_db()
        assert word.guidelines == text


def test_refused_form_can_be_retried(project, importer, owner_client):
    create_instances(importer, 1)
    url = f"/p/{project.pk}/words/{Word.objects.get(lemma='打').pk}/edit/"
    data = {"source_id": "hit"} | fetch_form_token(owner_client)
    assert "already has a sense" in owner_client.post(url, data, follow=True).text
    Sense.objects.filter(source_id="hit").update(source_id="beat")
    owner_client.post(url, data)
    assert Sense.objects.filter(source_id="hit").exists()


def test_uploads_are_compared_by_content(project, owner_client):
    token = fetch_form_token(owner_client)

    def upload_text(text):
        upload = SimpleUploadedFile("news.txt", text.encode())
        data = {"kind": "articles", "sources": upload} | token
        return owner_client.post(f"/p/{project.pk}/import/", data).url

    assert upload_text("他打球。") == upload_text("他打球。") != upload_text("他打架。")


def test_repeated_form_still_sets_its_cookie(owner_client):
    data = {"language": "ja"} | fetch_form_token(owner_client)
    for _ in range(2):
        assert owner_client.post("/language/", data).cookies["senseloom_language"].value == "ja"


def test_result_message_is_translated_and_shown_once(project, importer, owner_client):
    create_instances(importer, 1)
    owner_client.cookies["senseloom_language"] = "ja"
    url = f"/p/{project.pk}/words/{Word.objects.get(lemma='打').pk}/edit/"
    data = {"guidelines": "A"} | fetch_form_token(owner_client)
    [message] = owner_client.post(url, data, follow=True).context["messages"]
    assert not str(message).isascii()
