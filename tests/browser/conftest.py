"""Fixtures for a real Chromium page, and a real server with a private copy of the demo."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import log_in
from tests.support.chromium import find_chromium
from tests.support.server import PASSWORD, Installation

expect.set_options(timeout=30_000)


# Not session-scoped: while Playwright's event loop runs, Django refuses synchronous queries.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not (chromium := find_chromium(playwright)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        launch_arguments = ["--disable-background-networking", "--disable-component-update"]
        with playwright.chromium.launch(
            executable_path=chromium, args=launch_arguments
        ) as chromium_browser:
            yield chromium_browser


@pytest.fixture
def page_factory(browser):
    """Open pages in isolated contexts. A script error or a CSP violation fails the test."""
    contexts, errors = [], []

    def record_csp_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(**options):
        options.setdefault("viewport", {"width": 1280, "height": 800})
        contexts.append(browser.new_context(**options))
        contexts[-1].on("weberror", lambda error: errors.append(error.error))
        contexts[-1].on("console", record_csp_violation)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="session")
def demo_installation(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("demo"))
    script = (
        "from django.contrib.auth.models import User; from wsdsite.demo import create_demos; "
        f"User.objects.create_superuser('owner', password='{PASSWORD}'); create_demos()"
    )
    result = installation.run_command("shell", "-c", script)
    assert result.returncode == 0, result.stderr
    return installation


@pytest.fixture
def server(demo_installation, tmp_path):
    installation = demo_installation.copy_to(tmp_path / "home").start()
    yield installation
    installation.stop()
    assert "Traceback" not in installation.log, installation.log


@pytest.fixture
def page(server, page_factory):
    """A page that is logged in as the owner, on the Chinese demo's home page."""
    owner_page = page_factory()
    log_in(owner_page, server, "owner")
    owner_page.get_by_role("link", name="demo-zh").click()
    return owner_page


@pytest.fixture
def empty_server(tmp_path):
    """A freshly installed server, with no account and no project."""
    installation = Installation(tmp_path / "home").start()
    yield installation
    installation.stop()
    assert "Traceback" not in installation.log, installation.log
