"""Selection of the interface language, and locale formats."""

import pytest
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from annotation.models import Member


@pytest.fixture(autouse=True)
def translation_cleanup():
    yield
    translation.deactivate()


@pytest.mark.parametrize(
    ("accept_language", "language", "heading"),
    [
        ("", "en", "Log in"),
        ("fr, de;q=0.5", "en", "Log in"),
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh-hans", "登录"),
        ("zh-TW", "zh-hans", "登录"),
        ("fr, ja;q=0.8, en;q=0.5", "ja", "ログイン"),
    ],
)
def test_accept_language_selects_the_language(client, db, accept_language, language, heading):
    page = client.get("/login/", headers={"Accept-Language": accept_language}).text
    assert f'<html lang="{language}">' in page
    assert f"<h1>{heading}</h1>" in page


def test_language_cookie_persists_and_overrides_accept_language(client, db):
    headers = {"Referer": "http://testserver/login/?next=/tokens/"}
    response = client.post("/language/", {"language": "ja"}, headers=headers)
    assert response["Location"] == headers["Referer"]
    assert response.cookies["senseloom_language"]["max-age"] == 365 * 24 * 3600
    assert "<h1>ログイン</h1>" in client.get("/login/", headers={"Accept-Language": "zh"}).text


def test_interface_language_adds_no_query_and_preserves_the_project_lang_attribute(
    client_factory, project
):
    project.words.create(lemma="打", key="打", pos="VERB").senses.create(number=1, source_id="a")
    client, counts = client_factory(Member.Role.OWNER), set()
    client.get(f"/p/{project.pk}/words/?q=打")
    for language in ("en", "ja", "zh"):
        with CaptureQueriesContext(connection) as queries:
            page = client.get(
                f"/p/{project.pk}/words/?q=打", headers={"Accept-Language": language}
            ).text
        counts.add(len(queries))
        assert '<span lang="zh">打</span>' in page
    assert len(counts) == 1


def test_chinese_groups_digits_like_the_other_languages():
    with translation.override("zh-hans"):
        assert intcomma(1234567) == "1,234,567"
