"""Adjudicating conflicts in the browser: prefetch, outbox, undo and redo."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import compose_text, wait_until_saved
from tests.browser.tagging import (
    create_tagging_project,
    get_shuffled_instance_ids,
    get_stored_labels,
    make_numbered_texts,
)

CONFLICT_COUNT = 25


@pytest.fixture
def review_page(server, page_factory):
    """The page of the first of `CONFLICT_COUNT` instances that were sent to review."""
    page = page_factory()
    project_url = create_tagging_project(server, page, make_numbered_texts(CONFLICT_COUNT))
    server.execute_sql(
        "UPDATE annotation_instance SET state = 'conflict', review_reason = 'Check' "
        "WHERE project_id = (SELECT id FROM annotation_project WHERE name = 'p')"
    )
    page.goto(f"{project_url}instances/{get_shuffled_instance_ids(server)[0]}/")
    return page


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_instance(page, instance_id):
    expect(page.locator("#item:visible")).to_have_attribute("data-instance", str(instance_id))


def test_keys_that_precede_their_conflicts_decide_them_in_order(server, review_page):
    page, ids = review_page, get_shuffled_instance_ids(server)
    delayed_routes = []
    page.route("**/review/items/*", lambda route: delayed_routes.append(route))
    page.reload()
    keys = [str(index % 9 + 1) for index in range(CONFLICT_COUNT)]
    press_keys(page, *keys)
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == {ids[0]: "1"}
    page.route("**/review/items/*", lambda route: route.continue_())
    delayed_routes[0].continue_()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == dict(zip(ids, keys, strict=True))


def test_undo_and_redo_cover_several_decisions_and_survive_a_reload(server, review_page):
    page, ids = review_page, get_shuffled_instance_ids(server)
    press_keys(page, "1", "2", "ArrowLeft", "3", "ArrowRight", "4")
    expect_instance(page, ids[3])
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == {ids[0]: "1", ids[1]: "3", ids[2]: "4"}
    page.reload()
    press_keys(page, "Backspace", "Backspace")
    expect(page.locator("#notice")).to_have_text("Undid this decision: 3义3")
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == {ids[0]: "1", ids[1]: "2"}
    press_keys(page, "Backspace", "Backspace")
    expect_instance(page, ids[0])
    expect(page.locator("#steps")).to_contain_text("undid the decision")
    expect(page.locator("#count")).to_have_text(f"{CONFLICT_COUNT} in review")
    assert get_stored_labels(server, "gold") == {}
    press_keys(page, "Control+y", "Control+y")
    expect_instance(page, ids[1])
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == {ids[0]: "1", ids[1]: "2"}


def test_decisions_are_kept_until_the_server_is_reachable(server, review_page):
    page, ids = review_page, get_shuffled_instance_ids(server)
    page.route("**/review/decisions/", lambda route: route.abort())
    press_keys(page, "1", "2", "Backspace", "3")
    expect(page.locator("#saving")).to_contain_text("4 not saved yet")
    page.reload()
    page.unroute("**/review/decisions/")
    wait_until_saved(page)
    assert get_stored_labels(server, "gold") == {ids[0]: "1", ids[1]: "3"}


def test_undo_keeps_a_later_decision_from_another_tab(server, review_page):
    page, ids = review_page, get_shuffled_instance_ids(server)
    first_url = page.url
    press_keys(page, "1")
    wait_until_saved(page)
    other_tab = page.context.new_page()
    other_tab.goto(first_url)
    press_keys(other_tab, "2")
    expect(other_tab.locator("#votes")).to_contain_text("义2")
    other_tab.close()
    press_keys(page, "Backspace")
    expect(page.locator("#saving")).to_contain_text("This instance changed")
    expect(page.locator("#votes")).to_contain_text("义2")
    assert get_stored_labels(server, "gold") == {ids[0]: "2"}


def test_comment_is_added_to_the_prefetched_conflict(server, review_page):
    page, ids = review_page, get_shuffled_instance_ids(server)
    press_keys(page, "1")
    expect_instance(page, ids[1])
    press_keys(page, "#")
    compose_text(page, "nan2", "难")
    expect(page.locator(".said")).to_have_count(0)
    page.keyboard.type("Why?\n")
    expect(page.locator(".said")).to_have_text("难Why?")
    expect_instance(page, ids[1])
