"""The health check, logging, error pages and proxy configuration."""

import logging
import re

import pytest
from django.db import OperationalError, connection
from django.test import Client, RequestFactory

from annotation.services.accounts.api_tokens import create_token
from wsdsite import logs
from wsdsite.proxy import get_client_ip, parse_public_url, parse_trusted_proxies
from wsdsite.services import health

RECORD_PREFIX_PATTERN = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (INFO|WARNING|ERROR) [\w.]+: "


@pytest.fixture
def formatted_log(caplog):
    caplog.handler.setFormatter(logs.RedactingFormatter())
    return caplog


def test_health_reports_failed_checks_without_their_cause(
    db, client, settings, tmp_path, monkeypatch
):
    assert client.get("/health/").json() == {"database": True, "files": True, "worker": False}
    monkeypatch.setattr(health, "is_worker_running", lambda: True)
    assert client.get("/health/").status_code == 200
    settings.SENSELOOM_HOME = tmp_path / "unmounted"

    def raise_operational_error(*_):
        raise OperationalError("no route to db.internal")

    with connection.execute_wrapper(raise_operational_error):
        response = client.get("/health/")
    assert response.status_code == 503
    assert response.json() == {"database": False, "files": False, "worker": True}


def test_logins_refusals_and_slow_requests_are_logged(
    formatted_log, client_factory, project, monkeypatch
):
    Client().post("/login/", {"username": "owner", "password": "my-secret"})
    Client().post("/login/", {"username": "my-secret", "password": "owner"})
    viewer = client_factory(1, "wang")
    viewer.get(f"/p/{project.pk}/")
    viewer.get(f"/p/{project.pk}/import/?q=my-secret")
    monkeypatch.setattr(logs, "SLOW_REQUEST_SECONDS", 0)
    viewer.get("/tokens/")
    assert [
        re.sub(rf"^{RECORD_PREFIX_PATTERN}|[\d.]+ s, ", "", line)
        for line in formatted_log.text.splitlines()
    ] == [
        "Login failed: user 'owner', from 127.0.0.1",
        "Login failed: user unknown, from 127.0.0.1",
        f"Refused: GET /p/{project.pk}/import/, status 403, user 'wang', from 127.0.0.1",
        "Slow: GET /tokens/, status 200, user 'wang', from 127.0.0.1",
    ]


def test_log_escapes_user_input_and_redacts_secrets(formatted_log, owner):
    forged = "\n2027-01-04T09:12:03Z INFO wsdsite: Logged in\r\x1b[2J\u2028"
    token = create_token(owner, "script")
    secrets = (
        f"{token} /reset/MQ/my-secret/ ?next=%2Fjoin%2F1-my-secret postgresql://u:my-secret@h/d"
    )
    try:
        raise ValueError(forged + secrets)
    except ValueError:
        logging.getLogger("annotation").exception("Cannot read %s %s", forged, secrets)
    first_line, *traceback_lines = formatted_log.text.splitlines()
    assert re.match(RECORD_PREFIX_PATTERN + r"Cannot read \\n2027", first_line)
    assert traceback_lines
    assert all(line.startswith("    ") for line in traceback_lines)
    assert not re.search(f"{token}|my-secret|\x1b", formatted_log.text)


def test_error_pages_have_csp_and_no_inline_content(owner, project, client_factory, monkeypatch):
    monkeypatch.setattr("wsdsite.views.projects.render", lambda *_: 1 / 0)
    error_client = Client(raise_request_exception=False)
    error_client.force_login(owner)
    pages = [
        Client().get("/login/", HTTP_HOST="elsewhere.example"),
        Client(enforce_csrf_checks=True).post("/login/"),
        client_factory(1).get(f"/p/{project.pk}/import/"),
        Client().get("/nowhere"),
        error_client.get("/"),
    ]
    assert [page.status_code for page in pages] == [400, 403, 403, 404, 500]
    for page in pages:
        assert "default-src 'self'" in page["Content-Security-Policy"]
        assert "css/base.css" in page.text
        assert not re.search(r"<style| style=|<script(?![^>]* src=)", page.text)


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("10.0.0.1", "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        ("10.0.0.1", "192.0.2.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("::ffff:10.0.0.1", "2001:DB8::1", "2001:db8::1"),
        ("192.0.2.1", "192.0.2.9", "192.0.2.1"),
        ("10.0.0.1", "192.0.2.9, nonsense", "10.0.0.1"),
    ],
)
def test_forwarded_for_is_honoured_only_from_trusted_proxies(
    settings, monkeypatch, peer, forwarded, client
):
    monkeypatch.setenv("SENSELOOM_PROXIES", "10.0.0.0/8")
    settings.TRUSTED_PROXIES = parse_trusted_proxies()
    request = RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)
    assert get_client_ip(request) == client


def test_public_url_is_normalised_to_an_origin(monkeypatch):
    monkeypatch.setenv("SENSELOOM_URL", "HTTPS://Senses.example.org:443/")
    assert parse_public_url().geturl() == "https://senses.example.org"


@pytest.mark.parametrize("url", ["example.org", "https://example.org/senses", "https://a:port"])
def test_invalid_public_url_is_refused(monkeypatch, url):
    monkeypatch.setenv("SENSELOOM_URL", url)
    with pytest.raises(SystemExit, match="SENSELOOM_URL must be like"):
        parse_public_url()
