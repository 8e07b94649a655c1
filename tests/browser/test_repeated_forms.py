"""Double clicks, reloads and unsaved text in forms."""

import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.browser.steps import open_section


def open_sense_editor(page):
    open_section(page, "Words")
    page.get_by_role("link", name="材料").click()
    page.get_by_role("link", name="Edit senses").click()
    page.wait_for_load_state()


def test_double_click_splits_a_sense_once(page):
    open_sense_editor(page)
    page.get_by_role("link", name="Edit 材料.2").click()
    page.locator("[name=new-gloss]").fill("素材")
    page.get_by_role("button", name="Split off").click()
    page.get_by_role("button", name="Confirm").dblclick()
    expect(page.locator(".sense-number")).to_have_text(["1", "2", "3", "4"])

    # The second click of a double click on the previous page.
    undo_button = page.get_by_role("button", name="Undo")
    page.wait_for_load_state()
    undo_button.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    expect(page.locator(".sense-number")).to_have_count(4)
    undo_button.click()
    expect(page.locator(".sense-number")).to_have_count(3)
    expect(page.get_by_text("No longer offered", exact=True)).to_have_count(0)


def test_double_click_and_reload_create_one_token(page, server):
    page.goto(f"{server.url}/tokens/")
    page.get_by_label("Name").fill("script")
    page.get_by_role("button", name="Create token").dblclick()
    expect(page.locator(".secret")).to_be_visible()
    page.reload()
    expect(page.get_by_text("This form was already sent")).to_be_visible()
    assert server.execute_sql("SELECT name FROM annotation_apitoken") == [("script",)]


def test_concurrent_submissions_create_one_token(page, server):
    page.goto(f"{server.url}/tokens/")
    token = page.locator("[name=csrfmiddlewaretoken]").last.input_value()
    body = urllib.parse.urlencode({"name": "script", "csrfmiddlewaretoken": token}).encode()
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
    url = page.url

    def submit_form(_):
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with client.open(urllib.request.Request(url, body, {"Cookie": cookies})) as response:
            return response.status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(submit_form, range(4))) == [200, 200, 200, 201]
    assert server.execute_sql("SELECT name FROM annotation_apitoken") == [("script",)]


def test_typed_text_survives_other_forms_and_refusals(page):
    open_sense_editor(page)
    guidelines = page.get_by_label("Guidelines")
    guidelines.fill("看上下文")
    page.get_by_label("Gloss").fill("谈资")
    page.get_by_label("Id", exact=True).fill("材料.1")
    page.get_by_role("button", name="Add sense").click()
    expect(page.get_by_text("already has a sense")).to_be_visible()
    expect(page.get_by_label("Gloss")).to_have_value("谈资")
    page.get_by_label("Id", exact=True).fill("")
    page.get_by_role("button", name="Add sense").click()
    expect(page.locator(".gloss").last).to_have_text("谈资")
    expect(guidelines).to_have_value("看上下文")
    expect(page.get_by_label("Gloss")).to_have_value("")
    expect(page.locator(".badge:visible", has_text="Not saved yet")).to_have_count(1)
    page.get_by_role("button", name="Save guidelines").click()
    expect(page.get_by_text("Change the guidelines: done")).to_be_visible()
    expect(guidelines).to_have_value("看上下文")
    expect(page.locator(".badge:visible", has_text="Not saved yet")).to_have_count(0)
