"""Each label is saved exactly once, despite network, session and server failures."""

import os
import signal
from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.browser.steps import wait_until_saved
from tests.browser.tagging import (
    count_label_events,
    create_tagging_project,
    get_current_instance_id,
    get_shuffled_instance_ids,
    get_stored_labels,
    make_numbered_texts,
    open_tagging_page,
)
from tests.support.server import PASSWORD


@pytest.fixture
def page(server, page_factory):
    tagging_page = page_factory()
    open_tagging_page(
        tagging_page, create_tagging_project(server, tagging_page, make_numbered_texts(160))
    )
    return tagging_page


def assert_saved(server, page, keys):
    wait_until_saved(page)
    assert get_stored_labels(server) == dict(
        zip(get_shuffled_instance_ids(server), keys, strict=False)
    )
    assert count_label_events(server) == len(keys)


def test_keystrokes_faster_than_the_prefetch_are_all_saved(server, page):
    keys = [key for key, _ in zip(cycle("1234567"), range(160))]
    page.evaluate(
        """(keys) => keys.forEach((key) => document.body.dispatchEvent(
            new KeyboardEvent("keydown", { key, code: `Digit${key}`, bubbles: true })))""",
        keys,
    )
    expect(page.get_by_text("Nothing more to tag")).to_be_visible()
    assert_saved(server, page, keys)


def test_labels_survive_disconnection_lost_response_reload_and_second_tab(server, page):
    page.context.set_offline(True)
    page.keyboard.type("12")
    expect(page.locator("#saving")).to_contain_text("2 not saved yet")
    page.context.set_offline(False)
    assert_saved(server, page, "12")

    def drop_response(route):
        route.fetch()
        route.abort()

    page.context.route("**/labels/", drop_response)
    page.keyboard.type("34")
    expect(page.locator("#saving")).to_contain_text("2 not saved yet")
    page.context.route("**/labels/", lambda route: route.abort())
    page.keyboard.type("5")
    page.reload()
    expect(page.locator("#saving")).to_contain_text("3 not saved yet")
    assert get_current_instance_id(page) == get_shuffled_instance_ids(server)[5]

    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    second_tab.keyboard.type("6")
    expect(page.locator("#saving")).to_contain_text("4 not saved yet")
    second_tab.close()
    page.context.unroute_all()
    assert_saved(server, page, "123456")


def test_labels_survive_session_expiry_and_server_kill(server, page):
    page.context.clear_cookies(name="senseloom_session")
    page.keyboard.type("12")
    page.get_by_role("link", name="Log in again").click()
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    assert_saved(server, page, "12")

    page.keyboard.type("3")
    os.killpg(server.process.pid, signal.SIGKILL)
    server.process.wait()
    page.keyboard.type("45")
    expect(page.locator("#saving")).to_contain_text("not saved yet")
    server.start()
    assert_saved(server, page, "12345")


def test_shortcuts_and_comments_work_with_an_ime(server, page):
    cdp_session = page.context.new_cdp_session(page)

    def send_ime_key(code, shift=False):
        event = {"key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        cdp_session.send(
            "Input.dispatchKeyEvent", event | {"type": "keyDown", "modifiers": 8 * shift}
        )

    for code in ("Digit2", "KeyA", "Period"):
        send_ime_key(code)
    send_ime_key("Digit3", shift=True)
    cdp_session.send(
        "Input.imeSetComposition", {"text": "nan", "selectionStart": 3, "selectionEnd": 3}
    )
    cdp_session.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "Enter", "code": "Enter"})
    cdp_session.send("Input.insertText", {"text": "难"})
    expect(page.get_by_label("Your comment")).to_have_value("难")
    expect(page.locator("#comment")).to_be_visible()
    page.keyboard.press("Enter")
    assert_saved(server, page, ["2", "11", "name"])
    comments_sql = "SELECT detail ->> 'text' FROM annotation_event WHERE action = 'comment'"
    assert server.execute_sql(comments_sql) == [("难",)]
