"""Login throttling, password changes, reset links and account deactivation."""

from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.management import CommandError, call_command
from django.db.models import F
from django.test import Client

from annotation.models import LoginAttempt, Member
from annotation.services.accounts.api_tokens import create_token
from annotation.services.accounts.login_throttling import TooManyAttempts, limit_password_attempts
from annotation.services.projects.members import create_invitation, set_member_role
from tests.support.server import PASSWORD
from wsdsite.services.accounts import make_password_reset_path, set_account_active

NEW_PASSWORD_FIELDS = {"new_password1": "warp-and-weft", "new_password2": "warp-and-weft"}


@pytest.fixture
def user_lin(db):
    return User.objects.create_user("lin", password=PASSWORD)


def post_login(password, username="lin", address="192.0.2.1", client=None, **headers):
    credentials = {"username": username, "password": password}
    return (
        (client or Client())
        .post("/login/", credentials, REMOTE_ADDR=address, **headers)
        .status_code
    )


def is_logged_in(client):
    return client.get("/").status_code == 200


def get_api_status(token):
    return (
        Client().get("/api/v1/projects", headers={"Authorization": f"Bearer {token}"}).status_code
    )


def test_five_failed_logins_throttle_the_address_for_15_minutes(user_lin):
    assert [post_login("wrong") for _ in range(6)] == [200] * 5 + [429]
    assert post_login(PASSWORD) == 429
    assert post_login(PASSWORD, address="192.0.2.2") == 302
    LoginAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=14))
    assert post_login(PASSWORD) == 429
    LoginAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=1))
    assert post_login(PASSWORD) == 302
    assert not LoginAttempt.objects.exists()


def test_successful_logins_are_not_counted(user_lin):
    assert {post_login(PASSWORD) for _ in range(7)} == {302}


def test_in_flight_attempts_are_counted(db):
    attempts = [limit_password_attempts("lin", "192.0.2.1", "") for _ in range(6)]
    for attempt in attempts[:5]:
        attempt.__enter__()
    with pytest.raises(TooManyAttempts):
        attempts[5].__enter__()


def test_per_account_limit_does_not_lock_out_a_known_device(user_lin):
    post_login(PASSWORD, client=(known_device := Client()))
    known_device.post("/logout/")
    assert [post_login("wrong", address=f"192.0.2.{n}") for n in range(21)] == [200] * 20 + [429]
    assert post_login(PASSWORD, client=known_device) == 302
    assert [post_login("wrong", client=known_device) for _ in range(11)] == [200] * 10 + [429]


def test_device_cookie_does_not_raise_the_limit_for_another_account(user_lin):
    User.objects.create_user("wang", password=PASSWORD)
    post_login(PASSWORD, "wang", client=(browser := Client()))
    assert [post_login("wrong", client=browser) for _ in range(6)][-1] == 429


def test_per_network_limit_applies_across_usernames(db):
    statuses = [post_login("wrong", f"name{n}", f"2001:db8::{n}") for n in range(51)]
    assert statuses == [200] * 50 + [429]


def test_forwarded_for_is_ignored_without_a_proxy(user_lin):
    statuses = [
        post_login("x", address="127.0.0.1", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}") for n in range(6)
    ]
    assert statuses[-1] == 429


def test_password_change_requires_the_old_password_and_ends_other_sessions(user_lin):
    current_client, other_client = Client(), Client()
    post_login(PASSWORD, client=current_client), post_login(PASSWORD, client=other_client)
    assert (
        current_client.post(
            "/password/", {"old_password": "wrong", **NEW_PASSWORD_FIELDS}
        ).status_code
        == 200
    )
    assert (
        current_client.post(
            "/password/", {"old_password": PASSWORD, **NEW_PASSWORD_FIELDS}
        ).status_code
        == 302
    )
    assert (
        is_logged_in(current_client),
        is_logged_in(other_client),
        post_login("warp-and-weft"),
    ) == (True, False, 302)
    pages = [
        current_client.post("/password/", {"old_password": "wrong", **NEW_PASSWORD_FIELDS}).text
        for _ in range(11)
    ]
    assert ["Too many" in page for page in pages] == [False] * 10 + [True]


def test_reset_link_is_single_use_and_works_for_a_throttled_account(user_lin, capsys, settings):
    post_login(PASSWORD, client=(old_session := Client()))
    token = create_token(user_lin, "stolen")
    for n in range(20):
        post_login("wrong", address=f"192.0.2.{n}")
    settings.PUBLIC_URL = "https://senses.example.org"
    call_command("reset_password", "lin")
    path = capsys.readouterr().out.split()[-1].removeprefix(settings.PUBLIC_URL)
    form_url = (browser := Client()).get(path)["Location"]
    assert browser.post(form_url, NEW_PASSWORD_FIELDS).status_code == 302
    assert (is_logged_in(browser), is_logged_in(old_session), get_api_status(token)) == (
        True,
        False,
        401,
    )
    assert Client().get(path).status_code == 404
    assert post_login("warp-and-weft", client=browser) == 302


@pytest.mark.parametrize(("hours", "status"), [(23, 302), (25, 404)])
def test_reset_link_expires_after_24_hours(user_lin, monkeypatch, hours, status):
    path, later = make_password_reset_path(user_lin), datetime.now() + timedelta(hours=hours)
    monkeypatch.setattr(default_token_generator, "_now", lambda: later)
    assert Client().get(path).status_code == status


def test_reset_command_lists_accounts_for_an_unknown_username(user_lin):
    with pytest.raises(CommandError, match="There are: lin"):
        call_command("reset_password", "Lin")


def test_superuser_can_create_a_reset_link(user_lin, client):
    client.force_login(User.objects.create_superuser("admin"))
    link = client.post("/accounts/", {"account": user_lin.pk, "action": "reset"}).context["link"]
    assert "Set a new password" in Client().get(link, follow=True).text


def test_deactivation_invalidates_sessions_tokens_logins_and_reset_links(user_lin):
    post_login(PASSWORD, client=(browser := Client()))
    user_lin.refresh_from_db()
    token, path = create_token(user_lin, "script"), make_password_reset_path(user_lin)
    assert (is_logged_in(browser), get_api_status(token)) == (True, 200)
    set_account_active(user_lin, False)
    assert (is_logged_in(browser), get_api_status(token), post_login(PASSWORD)) == (False, 401, 200)
    assert Client().get(path).status_code == 404


def test_removed_owner_cannot_rejoin_by_invitation(project, member, client_factory):
    removed_owner = client_factory(Member.Role.OWNER)
    link = f"/join/{create_invitation(project, Member.Role.OWNER).token}/"
    set_member_role(member, removed_owner.member, None)
    assert removed_owner.post(link).status_code == 404
