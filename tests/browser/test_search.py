"""From the search box to a concordance, a breakdown and a dictionary example."""

from playwright.sync_api import expect


def test_a_search_is_broken_down_and_a_line_is_kept(page):
    page.get_by_role("searchbox", name="Search the corpus").fill("材料")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search/?*")
    page.get_by_label("Break down by").select_option("left")
    neighbour_link = page.locator(".breakdown th a[lang]").first
    neighbour = neighbour_link.inner_text()
    with page.expect_navigation():
        neighbour_link.click()
    expect(page.get_by_title("Remove this filter")).to_contain_text(neighbour)
    expect(page.get_by_role("button", name="Keep as examples")).to_be_disabled()
    for key in "ArrowDown", "Enter", "Space":
        page.keyboard.press(key)
    expect(page.locator(".paragraph:visible")).to_contain_text(f"{neighbour}材料")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("e")
    expect(page.get_by_role("status")).to_have_text("Kept 1 line as an example.")
    expect(page.get_by_title("Remove this filter")).to_be_visible()
