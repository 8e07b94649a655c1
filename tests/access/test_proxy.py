"""The reverse-proxy configuration of docs/access.md, with a real nginx on loopback."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest

from tests.support.server import PASSWORD, ROOT, Installation

pytestmark = pytest.mark.one_database

NGINX_CONFIG_TEMPLATE = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    {server}
}}"""


@contextmanager
def run_nginx(directory, port, upstream_port):
    """Run nginx with the documented configuration, changing only addresses and certificate."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    openssl_command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem"
    subject_options = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        f"{openssl_command} {subject_options}".split(),
        cwd=directory,
        check=True,
        capture_output=True,
    )
    server_block = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/access.md").read_text("utf-8"), re.S
    )[1]
    for documented, replacement in (
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("127.0.0.1:8000", f"127.0.0.1:{upstream_port}"),
        ("/etc/ssl/senseloom", str(directory)),
    ):
        assert documented in server_block
        server_block = server_block.replace(documented, replacement)
    (directory / "nginx.conf").write_text(NGINX_CONFIG_TEMPLATE.format(server=server_block))
    with subprocess.Popen(
        [program, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]
    ) as process:
        try:
            while process.poll() is None and not (directory / "nginx.pid").exists():
                time.sleep(0.02)
            yield ssl.create_default_context(cafile=directory / "fullchain.pem")
        finally:
            process.terminate()


class FormClient(httpx.Client):
    def submit_form(self, page_url, action_url=None, files=None, headers=(), **form):
        page_response = self.get(page_url)
        form["csrfmiddlewaretoken"] = self.cookies["senseloom_csrf"]
        request_headers = {"Origin": str(self.base_url).rstrip("/"), **dict(headers)}
        return self.post(
            action_url or page_response.url, data=form, files=files, headers=request_headers
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("proxy")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site = Installation(directory / "home")
    site.public = site.environment["SENSELOOM_URL"] = f"https://127.0.0.1:{port}"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site.port = probe.getsockname()[1]
    with run_nginx(directory, port, site.port) as site.trust:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("SSL_CERT_FILE", str(directory / "fullchain.pem"))
                site.start()  # which follows the redirect to HTTPS
            with make_form_client(site) as site.owner:
                account = {"username": "lin", "password1": PASSWORD, "password2": PASSWORD}
                assert site.setup_link.startswith(site.public)
                assert "Log out" in site.owner.submit_form(site.setup_link, **account).text
                site.owner.submit_form("/", name="news", language="zh")
                yield site
        finally:
            site.stop()


def make_form_client(site, address="127.0.0.1"):
    transport = httpx.HTTPTransport(verify=site.trust, local_address=address)
    return FormClient(base_url=site.public, transport=transport, follow_redirects=True, timeout=60)


def test_deployment_checks_report_no_issues(site):
    result = site.run_command("check", "--deploy", "--fail-level", "DEBUG")
    assert result.stdout == "System check identified no issues (0 silenced).\n", result.stderr


def test_cookies_are_secure_and_http_redirects_to_https(site):
    assert [cookie.secure for cookie in site.owner.cookies.jar] == [True] * 3
    assert site.owner.get("/").headers["Strict-Transport-Security"].startswith("max-age=")
    http_response = httpx.get(f"{site.url}/login/", trust_env=False)
    assert http_response.headers["Location"] == f"{site.public}/login/"


def test_cross_origin_form_is_refused(site):
    headers = {"Origin": "https://elsewhere.example"}
    response = site.owner.submit_form("/", name="forged", language="zh", headers=headers)
    assert (response.status_code, "out of date" in response.text) == (403, True)
    assert site.execute_sql("SELECT name FROM annotation_project") == [("news",)]


def test_links_use_the_public_url_and_are_redacted_in_the_log(site):
    team = site.owner.submit_form("/p/1/team/", "/p/1/team/people/", action="invite", role=2)
    invitation = re.search(rf"{site.public}/join/([\w-]+)/", team.text)
    reset = site.run_json_command("reset_password", "lin")["link"]
    with make_form_client(site) as guest:
        assert "Join news" in guest.get(invitation[0]).text
        assert "Set a new password" in guest.get(reset).text
        assert guest.post(invitation[0]).status_code == 403
    assert "Refused: POST /join/[hidden]" in site.log
    assert invitation[1] not in site.log


def test_large_upload_succeeds_and_oversized_upload_is_refused_early(site):
    files = {"sources": ("large.txt", b"words " * 1_000_000)}
    assert "/jobs/" in str(
        site.owner.submit_form("/p/1/import/", files=files, kind="inventory").url
    )
    address = site.public.removeprefix("https://")
    with closing(
        http.client.HTTPSConnection(address, context=site.trust, timeout=30)
    ) as connection:
        connection.request("POST", "/p/1/import/", headers={"Content-Length": str((2 << 30) + 1)})
        assert connection.getresponse().status == 413


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has 127.0.0.2")
def test_login_throttling_ignores_forged_forwarding_headers(site):
    def submit_login(n, address="127.0.0.2", password="wrong"):
        forged_headers = dict.fromkeys(
            ("X-Forwarded-For", "X_Forwarded_For", "X-Real-IP"), f"192.0.2.{n}"
        )
        with make_form_client(site, address) as client:
            return client.submit_form(
                "/login/", username="lin", password=password, headers=forged_headers
            )

    with ThreadPoolExecutor(8) as pool:
        statuses = [response.status_code for response in pool.map(submit_login, range(8))]
    assert statuses.count(200) <= 5
    statuses += [submit_login(n).status_code for n in range(8, 14)]
    assert (statuses.count(200), statuses.count(429)) == (5, 9)
    assert "Log out" in submit_login(0, "127.0.0.3", PASSWORD).text
    assert "Login limited: user 'lin', from 127.0.0.2" in site.log
    assert "192.0.2." not in site.log


def test_health_check_passes(site):
    for _ in range(600):
        if (health := httpx.get(f"{site.url}/health/", trust_env=False)).status_code == 200:
            break
        time.sleep(0.1)
    assert health.json() == {"database": True, "files": True, "worker": True}
