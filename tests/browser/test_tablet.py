"""Tagging and curation by touch input only, in both orientations."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import find_accessibility_violations, install_axe
from tests.browser.steps import wait_until_saved
from tests.browser.tagging import (
    create_suggestions,
    create_tagging_project,
    get_shuffled_instance_ids,
    get_stored_labels,
    get_word_id,
    make_numbered_texts,
)

TOUCH_TARGET_SELECTOR = "main :is(button, select, .line, .tick, .links a, .sketch tbody tr)"
SMALL_TARGETS_SCRIPT = """(nodes) => nodes
  .filter((node) => node.checkVisibility())
  .filter((node) => Math.min(node.offsetWidth, node.offsetHeight) < 44)
  .map((node) => node.outerHTML)"""


def press_controls(page, *targets):
    """Tap each of `targets`: an int is a sense number, and a string is a button name."""
    for target in targets:
        if isinstance(target, int):
            page.locator("#senses .sense").nth(target - 1).tap()
        else:
            page.get_by_role("button", name=target, exact=True).tap()


def assert_touch_layout(page, *visible_selectors):
    assert page.locator(TOUCH_TARGET_SELECTOR).evaluate_all(SMALL_TARGETS_SCRIPT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    # These pages show all eight sense colours, and lists long enough to scroll.
    assert find_accessibility_violations(page) == set()
    for selector in ("#senses .sense", *visible_selectors):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=0.9)


def wait_for_stored_labels(page, server):
    wait_until_saved(page)
    return get_stored_labels(server)


def check_single_instance_view(page, server, project_url, ids):
    page.goto(f"{project_url}tag/")
    expect(page.locator("#sentence mark")).to_be_visible()
    assert_touch_layout(page, "#controls button")
    press_controls(page, 40, "Several senses", 1, 3, "Choose them, then confirm here", "A name")
    press_controls(page, "Comment", "Cancel", "Unsure", 2, 5, "Undo")
    expected = dict(zip(ids, ["40", "1+3", "name", "2"], strict=False))
    assert wait_for_stored_labels(page, server) == expected
    assert server.execute_sql("SELECT instance_id FROM annotation_label WHERE unsure") == [
        (ids[3],)
    ]
    press_controls(page, "Back", "Take the answer back", *["Undo"] * 5)
    assert wait_for_stored_labels(page, server) == {}


def check_concordance_view(page, server, project_url, ids):
    page.goto(f"{project_url}concordance/{get_word_id(server, ids[0])}/?order=suggestion")
    expect(page.locator(".line")).to_have_count(26)
    assert_touch_layout(page, ".line", "#controls button")
    lines = [page.locator(".line").nth(index) for index in (0, 1, 25)]
    first, second, last = (int(line.get_attribute("data-instance")) for line in lines)
    for line in (lines[0], lines[2]):
        line.locator(".tick").tap()
    expect(page.locator("#selected")).to_have_text("2 lines selected")
    assert_touch_layout(page, '.line[aria-current="true"]')
    press_controls(page, 4)
    lines[1].tap()
    press_controls(page, "No sense fits")
    expected = {first: "4", last: "4", second: "no-sense"}
    assert wait_for_stored_labels(page, server) == expected
    lines[0].tap()
    press_controls(page, "Accept the rest of the page")
    expect(page.locator("#notice")).to_contain_text("last lines")
    assert wait_for_stored_labels(page, server) == expected
    press_controls(page, "Accept the rest of the page")
    expect(page.locator(".line")).to_have_count(4)
    assert list(wait_for_stored_labels(page, server).values()).count("7") == 23


def check_article_view(page, server, project_url):
    before = get_stored_labels(server)
    page.goto(f"{project_url}articles/")
    page.locator("tbody a").tap()
    press_controls(page, "Find ambiguous words")
    expect(page.locator(".occurrence")).to_have_count(41)
    page.locator(".occurrence").last.tap()
    assert_touch_layout(page, ".occurrence[aria-current]", "#controls button")
    press_controls(page, 6)
    expect(page.locator(".occurrence").last).to_have_attribute("data-number", "6")
    press_controls(page, "Add an instance", "Next sentence")
    for character in "揍顿":
        page.locator("#span-text span", has_text=character).tap()
    expect(page.locator("#span-text mark")).to_have_text("揍了一顿")
    page.get_by_label("Lemma").fill("打")
    press_controls(page, "Save")
    expect(page.locator(".occurrence[aria-current]")).to_have_text("揍了一顿")
    press_controls(page, 8)
    assert sorted(
        label for pk, label in wait_for_stored_labels(page, server).items() if pk not in before
    ) == ["6", "8"]


def check_curation_view(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="demo-zh").tap()
    page.get_by_role("link", name="Collocations", exact=True).tap()
    page.get_by_role("link", name="材料").tap()
    expect(page.locator(".best-lines")).to_be_visible()
    assert_touch_layout(page, ".sketch tbody tr", "#controls button")
    page.locator(".sketch tbody tr").first.tap()
    press_controls(page, "Select", "Select", 2, "Not a collocation", "Has several senses", "Undo")
    wait_until_saved(page)
    judgements_sql = (
        "SELECT status FROM annotation_judgement WHERE member_id IS NOT NULL ORDER BY 1"
    )
    assert server.execute_sql(judgements_sql) == [("rejected",), ("sense",), ("sense",)]


@pytest.mark.parametrize(("width", "height", "scheme"), [(768, 1024, "light"), (1024, 768, "dark")])
def test_all_tagging_and_curation_views_work_by_touch(server, page_factory, width, height, scheme):
    viewport = {"width": width, "height": height}
    page = page_factory(viewport=viewport, has_touch=True, is_mobile=True, color_scheme=scheme)
    install_axe(page)
    text = "他 打 了人。\n" * 41 + "人被揍了一顿。"
    project_url = create_tagging_project(server, page, make_numbered_texts(30), [{"text": text}])
    ids = get_shuffled_instance_ids(server)
    check_single_instance_view(page, server, project_url, ids)
    create_suggestions(server, dict.fromkeys(ids, 7))
    check_concordance_view(page, server, project_url, ids)
    check_article_view(page, server, project_url)
    check_curation_view(page, server)
