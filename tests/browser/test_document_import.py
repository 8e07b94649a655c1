"""Importing a directory of documents in the browser."""

import textwrap

from playwright.sync_api import expect

from tests.browser.steps import open_section
from tests.support.documents import build_docx, format_paragraph
from tests.support.files import write_file
from tests.support.prose import PARAGRAPHS


def test_a_dropped_or_chosen_directory_is_previewed_and_imported(page, tmp_path):
    first, second, __ = PARAGRAPHS["zh"]
    directory = tmp_path / "corpus"
    write_file(directory / "news/a.txt", textwrap.fill(first, 30), "gbk")
    write_file(directory / "news/old.doc", "\0")
    (directory / "b.docx").write_bytes(build_docx(format_paragraph(second)))
    open_section(page, "Import")
    box = page.get_by_role("group", name="Import as").bounding_box()
    data = {"items": [], "files": [str(directory)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for event_type in ("dragEnter", "dragOver", "drop"):
        event = {"type": event_type, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        session.send("Input.dispatchDragEvent", event)
    expect(page.locator("[name=relative_paths]")).not_to_have_value("null")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".stored-text")).to_have_text([second, first])
    expect(page.locator("main")).to_contain_text("directory: news")
    expect(page.locator("#changes")).to_contain_text("Joined 2 lines")
    expect(page.locator("#skipped-files")).to_contain_text("news/old.doc")
    page.get_by_role("button", name="Discard").click()

    page.locator("#folder").set_input_files(directory)
    page.get_by_label("Keep every line break").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("main")).to_contain_text("directory: news")
    expect(page.locator("#changes")).to_have_count(0)
    page.get_by_role("button", name="Import i").click()
    expect(page.locator("#step")).to_contain_text("Added 2 articles")
    expect(page.locator("main")).to_contain_text("Skipped news/old.doc")
