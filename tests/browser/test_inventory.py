"""Inventory editing in the browser."""

from playwright.sync_api import expect

from tests.browser.steps import open_section


def test_sense_is_added_and_merge_is_previewed_applied_and_undone(page):
    open_section(page, "Words")
    page.get_by_role("link", name="材料").click()
    page.get_by_role("link", name="Edit senses").click()
    page.get_by_label("Gloss").fill("<i>谈资</i>")
    page.get_by_role("button", name="Add sense").click()
    expect(page.locator(".gloss").last).to_have_text("<i>谈资</i>")

    page.get_by_role("link", name="Edit 材料.2").click()
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("move to sense 1")).to_be_visible()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".sense-number")).to_have_text(["1", "3", "4"])

    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".sense-number")).to_have_text(["1", "2", "3", "4"])
