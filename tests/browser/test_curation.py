"""Collocation curation in the browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import compose_text, open_section, wait_until_saved


def get_stored_judgements(server):
    """Return the owner's judgements, keyed by collocate."""
    rows = server.execute_sql(
        "SELECT collocate, j.status, number FROM annotation_judgement j "
        "JOIN annotation_entry e ON e.id = entry_id "
        "LEFT JOIN annotation_sense s ON s.id = j.sense_id "
        "WHERE member_id IS NOT NULL"
    )
    return {collocate: number or status for collocate, status, number in rows}


def get_current_collocate(page):
    return page.locator("#current").inner_text().replace("材料", "").strip()


@pytest.fixture
def curation_page(page):
    open_section(page, "Collocations")
    page.get_by_role("link", name="材料").click()
    expect(page.locator(".sketch").first).to_be_visible()
    page.get_by_role("link", name="Adjacent nouns").click()
    page.get_by_label("Collocates").select_option("all")
    with page.expect_response("**/candidates/*min_pmi=0*"):
        page.get_by_label("PMI from").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator(".best-lines")).to_be_visible()
    return page


def test_keyboard_judgements_are_saved_and_appear_in_the_dictionary(curation_page, server):
    page, expected = curation_page, {}
    initial_evaluation = page.locator("#worth").inner_text()
    for key, decision in (("2", 2), ("=", "several"), ("-", "rejected")):
        expected[get_current_collocate(page)] = decision
        page.keyboard.press(key)
    assert len(expected) == 3
    page.keyboard.press("Control+z")
    del expected[get_current_collocate(page)]
    wait_until_saved(page)
    assert get_stored_judgements(server) == expected
    expect(page.locator("#worth")).not_to_have_text(initial_evaluation, use_inner_text=True)

    page.keyboard.press("+")
    page.keyboard.type("购买很多材料\n")
    expect(page.locator("#current")).to_have_text("购买很多材料")
    page.keyboard.press("1")
    page.keyboard.press("Control+z")
    page.keyboard.press("Space")
    expect(page.locator("#current")).to_have_text("1 selected")
    page.keyboard.press("Escape")

    page.locator(".sketch tr.sensed").first.click()
    expect(page.locator(".best-lines")).to_be_visible()
    sentence = page.locator(".best-lines tr").first.get_attribute("title")
    page.keyboard.press("Alt+1")
    page.keyboard.press(";")
    page.keyboard.type("seen 1 time\n")
    wait_until_saved(page)
    assert get_stored_judgements(server) == expected
    page.get_by_role("link", name="Dictionary", exact=True).click()
    expect(page.locator(".usage", has_text="seen 1 time")).to_contain_text(sentence)


def test_a_selection_judged_while_the_server_is_down_is_saved_later(curation_page, server):
    page = curation_page
    server.stop()
    page.keyboard.press("*")
    count = page.locator('[aria-selected="true"]').count()
    assert count > 1
    page.keyboard.press("1")
    expect(page.locator("#saving")).to_contain_text(f"{count} not saved yet")
    url = page.url
    page.goto("about:blank")
    server.start()
    page.goto(url)
    wait_until_saved(page)
    expect(page.locator(".sketch").first).to_be_visible()
    wait_until_saved(page)
    assert list(get_stored_judgements(server).values()) == [1] * count

    page.get_by_label("PMI from").fill("99")
    expect(page.get_by_text("No candidate passes these thresholds")).to_be_visible()


def test_the_sketch_is_judged_with_a_new_sense_and_saved_from_another_page(page, server):
    open_section(page, "Collocations")
    page.get_by_role("link", name="材料").click()
    expect(page.get_by_role("table", name="Modifiers")).to_contain_text("证明材料")
    expect(page.locator("#basis")).to_contain_text("tag patterns")
    sense_count = page.locator("#senses .sense").count()
    page.keyboard.press("@")
    page.keyboard.type("a talent\n")
    expect(page.locator("#senses .sense").nth(sense_count)).to_contain_text("a talent")

    page.keyboard.press("+")
    compose_text(page, "tian1", "天才")
    page.keyboard.type("材料\n")
    expect(page.locator("#current")).to_have_text("天才材料")
    page.reload()
    page.get_by_role("table", name="Typed and other entries").get_by_text("天才").click()
    page.route("**/decisions/", lambda route: route.abort())
    page.keyboard.press(str(sense_count + 1))
    expect(page.locator("#saving")).to_contain_text("1 not saved yet")
    page.get_by_role("link", name="Dictionary", exact=True).click()
    expect(page.get_by_text("1 not saved yet")).to_be_visible()
    page.unroute("**/decisions/")
    page.get_by_role("link", name="Reload to see them").click()
    expect(page.locator("main")).to_contain_text("天才")
    assert get_stored_judgements(server) == {"天才": sense_count + 1}
