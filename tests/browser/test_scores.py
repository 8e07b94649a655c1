"""Navigation from a score to its evidence, with a real browser and worker."""

from playwright.sync_api import expect

from tests.browser.steps import get_macro_score, open_section, run_methods
from tests.support.files import write_file


def test_score_links_to_evidence_and_reuploaded_answers_score_the_same(page):
    open_section(page, "Scores")
    score = get_macro_score(page, "colla-disam")
    page.get_by_role("link", name="colla-disam", exact=True).click()
    with page.expect_download() as answers:
        page.get_by_role("link", name="Answer file").click()
    page.locator("#words tbody a").first.click()
    cell = page.locator("#confusion td.confused a").first
    count = int(cell.inner_text())
    cell.click()
    expect(page.locator("#lines tbody tr")).to_have_count(count)
    page.get_by_role("link", name="Why?").first.click()
    expect(page.get_by_role("img", name="The ranked graph")).to_contain_text("Across sentences")
    page.keyboard.press("s")
    expect(page.get_by_text("Waiting for adjudication")).to_be_visible()

    open_section(page, "Scores")
    page.get_by_role("link", name="Upload answers").click()
    page.get_by_label("Answer file").set_input_files(answers.value.path())
    page.get_by_label("The system's name").fill("copy")
    page.get_by_role("button", name="Score r").click()
    expect(page.locator("#leaderboard")).to_contain_text("copy")
    assert get_macro_score(page, "copy") == score
    page.get_by_label("This run").select_option(label="copy (uploaded)")
    page.get_by_label("Reference").select_option(label="colla-disam")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#verdict")).to_contain_text("p = 1.0000")


def test_failed_upload_returns_to_its_form_and_leaderboards_list_their_runs(page, tmp_path):
    open_section(page, "Scores")
    page.get_by_role("link", name="Upload answers").click()
    page.get_by_label("Answer file").set_input_files(write_file(tmp_path / "a.txt", "no such id"))
    page.get_by_label("The system's name").fill("rival")
    page.get_by_role("button", name="Score r").click()
    page.get_by_role("link", name="Back to the form").wait_for()
    page.get_by_role("link", name="Back to the form").click()
    expect(page.get_by_label("The system's name")).to_have_value("rival")

    run_methods(page, "svm")
    row = page.locator("#leaderboard tr", has=page.get_by_role("link", name="svm", exact=True))
    row.get_by_role("link", name="latest of 2 runs").click()
    expect(page.locator("#setting-runs tbody tr")).to_have_count(2)
    page.get_by_text("Delete this run").click()
    page.get_by_role("button", name="Delete all 2 runs").click()
    expect(page.get_by_text("Deleted 2 runs of svm.")).to_be_visible()
    expect(row).to_have_count(0)
