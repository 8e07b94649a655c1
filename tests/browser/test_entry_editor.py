"""The entry editor and the downloadable dictionary in the browser."""

from playwright.sync_api import expect

from tests.browser.steps import open_section, wait_until_saved


def test_entry_is_drafted_edited_by_two_people_and_published(page, server, tmp_path):
    open_section(page, "Collocations")
    page.get_by_role("link", name="材料").click()
    page.get_by_role("link", name="Entry", exact=True).click()
    preview, sense = (
        page.locator("#preview"),
        page.get_by_role("region", name="Sense 1", exact=True),
    )
    page.get_by_role("button", name="Draft the entry").click()
    expect(page.get_by_role("alert")).to_contain_text("Drafted")
    expect(preview).to_contain_text("cáiliào†")
    page.get_by_role("button", name="Accept all drafts").click()
    expect(preview).not_to_contain_text("†")

    sense.get_by_role("button", name="Type an example").first.click()
    page.keyboard.type("𠮷说：这种材料很轻。")
    example = sense.get_by_label("Example", exact=True).first
    example.evaluate("field => field.setSelectionRange(6, 8)")
    sense.get_by_role("button", name="Highlight").first.click()
    example.evaluate("field => field.setSelectionRange(4, 11)")
    sense.get_by_role("button", name="Trim to the selection").first.click()
    quote = preview.locator("q", has_text="很轻")
    expect(quote).to_have_text("这种材料很轻。")
    expect(quote.locator("mark")).to_have_text("材料")
    sense.get_by_label("Type a collocation").fill("复合材料")
    page.keyboard.press("Enter")
    expect(preview.locator(".written", has_text="复合材料")).to_be_visible()

    other_page = page.context.new_page()
    other_page.goto(page.url)
    other_page.once("dialog", lambda dialog: dialog.accept())
    with other_page.expect_navigation():
        other_page.get_by_role("button", name="Discard changes").click()
    other_page.get_by_label("Definition").first.fill("their definition")
    other_page.get_by_label("Status").select_option("published")
    other_page.keyboard.press("Control+s")
    wait_until_saved(other_page)

    sense.get_by_label("Definition").fill("my <b>definition")
    page.reload()
    expect(sense.get_by_label("Definition")).to_have_value("my <b>definition")
    page.keyboard.press("Control+s")
    page.get_by_label("Yours my <b>definition").check()
    expect(page.get_by_label("Theirs their definition")).to_be_visible()
    page.get_by_role("button", name="Save with these choices").click()
    wait_until_saved(page)
    expect(page.get_by_label("Status")).to_have_value("published")

    page.locator(".sections").get_by_role("link", name="Dictionary").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as a web page").click()
    download.value.save_as(path := tmp_path / "dictionary.html")
    page.goto(path.as_uri())
    page.get_by_role("searchbox").fill("cailiao")
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator(".entry")).to_contain_text("my <b>definition")
    expect(page.locator(".entry")).to_contain_text("这种材料很轻。")
    page.get_by_role("searchbox").fill("nothing like this")
    expect(page.get_by_text("No entry matches.")).to_be_visible()
