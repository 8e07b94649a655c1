"""Tests of login sessions that an earlier release stored."""

from django.contrib.auth import BACKEND_SESSION_KEY
from django.urls import reverse


def test_a_session_of_a_removed_backend_redirects_to_login(owner_client, owner):
    session = owner_client.session
    session[BACKEND_SESSION_KEY] = "wsdsite.sessions.Accounts"
    session.save()
    owner.set_password("loom-and-shuttle")
    owner.save()

    assert owner_client.get("/").url == f"{reverse('login')}?next=/"
    credentials = {"username": owner.username, "password": "loom-and-shuttle"}
    assert owner_client.post(reverse("login"), credentials).url == "/"
    assert owner_client.get("/").status_code == 200
