"""Browser steps for a new user on an empty server, independent of the interface language."""

import csv
import io

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.support.server import PASSWORD


def sign_up(page, link, username):
    page.goto(link)
    page.locator("[name=username]").fill(username)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: url != link)


def create_project(page, name):
    """Create the project `name` in the preselected language, and return its URL."""
    page.locator("main [name=name]").fill(name)
    page.keyboard.press("Enter")
    page.wait_for_url("**/p/*/")
    return page.url


def click_link(page, name):
    """Click the last link called `name`: in the page content, else in the navigation."""
    page.get_by_role("link", name=name).last.click()
    page.wait_for_load_state()


def preview_upload(page, files=()):
    if files:
        page.locator("[name=sources]").set_input_files(files)
    page.locator("#upload button.primary").click()


def confirm_import(page, expected_text):
    page.locator("button[name=import]").click()
    expect(page.locator("#step")).to_contain_text(expected_text)


def write_spreadsheet(path, rows, merged_ranges=()):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in merged_ranges:
        workbook.active.merge_cells(cell_range)
    workbook.save(path)
    return path


def download_bytes(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def download_csv_rows(page, control):
    return list(csv.DictReader(io.StringIO(download_bytes(page, control).decode("utf-8-sig"))))
