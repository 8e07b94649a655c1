"""Import, export and project archives in the browser."""

from playwright.sync_api import expect

from tests.browser.steps import open_section
from tests.support.files import write_file

CSV_CONTENT = "我们的样本\nNo.;Word;Before;Node;After;Tag\n007;桥;河上有一座;桥;。;1.10\n"


def test_a_table_is_previewed_remapped_imported_exported_and_undone(page, tmp_path):
    open_section(page, "Import")
    import_url = page.url
    page.get_by_role("radio", name="Instances").check()
    page.get_by_label("Files", exact=True).set_input_files(
        write_file(tmp_path / "t.csv", CSV_CONTENT, "gbk")
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text('line 3: there is no "left"')
    for heading, column in {
        "No.": "id",
        "Before": "left",
        "After": "right",
        "Tag": "sense",
    }.items():
        page.get_by_label(heading, exact=True).select_option(column)
    page.get_by_role("button", name="Read again").click()
    expect(page.locator("mark")).to_have_text("桥")
    expect(page.locator("main")).to_contain_text("gb18030")
    page.get_by_role("button", name="Import i").click()
    expect(page.locator("#step")).to_contain_text("1 instance, 1 gold label")

    page.goto(import_url.replace("/import/", "/export/"))
    with page.expect_download() as download:
        page.keyboard.press("1")
    assert "007,桥,,河上有一座桥。,5,6,桥,1.10," in download.value.path().read_text("utf-8-sig")

    page.goto(import_url)
    page.get_by_role("row", name="t.csv").get_by_role("link", name="Undo").click()
    page.get_by_role("button", name="Undo it").click()
    expect(page.locator("#step")).to_have_text("Undid the import.")


def test_archive_round_trips_and_api_reference_makes_no_external_request(page, server, tmp_path):
    page.goto(page.url + "export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Project Archive").click()
    page.get_by_role("link", name="Import a project").click()
    page.get_by_label("Archive").set_input_files(download.value.path())
    page.get_by_label("Name").fill("moved")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("navigation", name="Project")).to_contain_text("moved")

    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto(f"{server.url}/api/v1/docs")
    expect(page.get_by_text("List Instances")).to_be_visible()
    assert all(url.startswith((server.url, "data:")) for url in requested_urls)
