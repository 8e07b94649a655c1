"""Keyboard tagging in the single-instance, concordance and article views."""

from playwright.sync_api import expect

from tests.browser.steps import wait_until_saved
from tests.browser.tagging import (
    create_suggestions,
    create_tagging_project,
    get_current_instance_id,
    get_shuffled_instance_ids,
    get_stored_labels,
    get_word_id,
    make_numbered_texts,
    open_tagging_page,
    press_keys,
)


def test_single_instance_view_saves_and_undoes_keyboard_labels(server, page_factory):
    project_url = create_tagging_project(server, page := page_factory(), make_numbered_texts(12))
    ids = get_shuffled_instance_ids(server)
    create_suggestions(server, {ids[0]: 7})
    open_tagging_page(page, project_url)
    expect(page.locator("#known")).to_contain_text("87% · A rule")
    expect(page.locator(".sense").last).to_be_in_viewport()

    page.keyboard.type(" 0aD=132=-,.;!5#Odd\n")
    press_keys(page, "ArrowRight")
    wait_until_saved(page)
    expected = ["7", "10", "11", "40", "1+2+3", "no-sense", "expression", "name", "wrong-word", "5"]
    assert get_stored_labels(server) == dict(zip(ids, expected, strict=False))
    sql_prefix = "SELECT instance_id FROM annotation_label WHERE "
    assert server.execute_sql(sql_prefix + "unsure") == [(ids[9],)]
    assert server.execute_sql(sql_prefix + "suggestion_shown") == [(ids[0],)]

    page.reload()
    assert get_current_instance_id(page) == ids[11]
    press_keys(page, *["Backspace"] * 10)
    expect(page.locator("#item")).to_have_attribute("data-instance", str(ids[1]))
    press_keys(page, "2", "ArrowLeft", "3")
    wait_until_saved(page)
    assert get_stored_labels(server) == {ids[0]: "7", ids[1]: "3"}

    page.goto(f"{project_url}instances/{ids[10]}/")
    expect(page.locator("#discussion")).to_contain_text("Odd")
    expect(page.locator("#steps")).to_contain_text("owner skipped it")


def test_prefetched_instances_receive_new_suggestions(server, page_factory):
    open_tagging_page(
        page := page_factory(), create_tagging_project(server, page, make_numbered_texts(3))
    )
    create_suggestions(server, dict.fromkeys(get_shuffled_instance_ids(server), 4))
    with page.expect_response(lambda response: "instances=" in (response.request.post_data or "")):
        press_keys(page, "1")
    expect(page.locator("#known")).to_be_empty()
    page.wait_for_timeout(500)
    press_keys(page, "1")
    expect(page.locator(".suggested")).to_contain_text("义4")


def test_concordance_filters_sorts_and_labels_a_selection(server, page_factory):
    texts = ["他[打]电话", "你[打]篮球", "我[打]电话", *make_numbered_texts(60)]
    project_url = create_tagging_project(server, page := page_factory(), texts)
    ids = sorted(get_shuffled_instance_ids(server))
    page.goto(f"{project_url}concordance/{get_word_id(server, ids[0])}/")
    page.keyboard.type("/电话\n")
    press_keys(page, "Control+a", "2")
    expect(page.locator(".line .chip")).to_have_count(2)
    wait_until_saved(page)
    assert get_stored_labels(server) == {ids[0]: "2", ids[2]: "2"}
    press_keys(page, "Backspace")
    wait_until_saved(page)
    assert get_stored_labels(server) == {}

    page.get_by_label("Collocate").fill("")
    press_keys(page, "Escape", ">", "]", "Shift+ArrowDown", "Shift+ArrowDown", "1")
    expect(page.locator("#range")).to_have_text("51–63 of 63")
    wait_until_saved(page)
    expect(page.locator(".line .right").last).to_have_text("篮球")
    first_ids = [int(page.locator(".line").nth(n).get_attribute("data-instance")) for n in range(3)]
    assert get_stored_labels(server) == dict.fromkeys(first_ids, "1")


def test_one_key_accepts_a_page_of_suggestions(server, page_factory):
    project_url = create_tagging_project(server, page := page_factory(), make_numbered_texts(30))
    ids = get_shuffled_instance_ids(server)
    create_suggestions(server, dict.fromkeys(ids[:20], 1) | dict.fromkeys(ids[20:], 2))
    page.goto(f"{project_url}concordance/{get_word_id(server, ids[0])}/?order=suggestion")
    expect(page.locator(".group")).to_have_count(2)
    page.keyboard.type("c2za\n")
    expect(page.locator(".line")).to_have_count(4)
    expected = dict.fromkeys(ids[:20], "1") | dict.fromkeys(ids[20:26], "2")
    assert get_stored_labels(server) == expected | {ids[2]: "2", ids[25]: "11"}
    press_keys(page, "Backspace")
    expect(page.locator("#range")).to_have_text("1–26 of 28")
    wait_until_saved(page)
    assert get_stored_labels(server) == {ids[2]: "2", ids[25]: "11"}

    page.set_viewport_size({"width": 1280, "height": 500})
    press_keys(page, "Enter")
    expect(page.locator(".line").last).to_be_in_viewport()
    wait_until_saved(page)
    assert len(get_stored_labels(server)) == 2


def test_article_offsets_handle_astral_and_combining_characters(server, page_factory):
    text = "👨‍👩‍👧𠮷e\u0301，他 打 了人。\r\n😀我 打 你，你 打 我。\r\n𠮷e\u0301打电话。"
    project_url = create_tagging_project(server, page := page_factory(), articles=[{"text": text}])
    page.goto(f"{project_url}articles/")
    page.locator("tbody a").click()
    page.get_by_role("button", name="Find ambiguous words").click()
    expect(page.locator(".occurrence")).to_have_text(["打"] * 3)
    assert page.locator("#text").text_content() == text
    page.keyboard.type("3*")
    expect(page.locator("#count")).to_have_text("3 of 3 tagged")
    press_keys(page, "Backspace")
    expect(page.locator("#count")).to_have_text("1 of 3 tagged")

    press_keys(page, "@", "ArrowDown", "ArrowRight", "ArrowRight", "Shift+ArrowRight")
    expect(page.locator("#span-text mark")).to_have_text("打电")
    page.get_by_label("Lemma").fill("打")
    press_keys(page, "Enter")
    expect(page.locator(".occurrence[aria-current]")).to_have_text("打电")
    page.wait_for_load_state()
    page.locator(".occurrence[aria-current]").evaluate(
        "(node) => getSelection().setBaseAndExtent(node.firstChild, 0, node.firstChild, 1)"
    )
    press_keys(page, "$", "Enter")
    expect(page.locator(".occurrence")).to_have_text(["打"] * 4)

    open_tagging_page(page, project_url)
    for _ in range(3):
        expect(page.locator("#sentence mark")).to_have_text("打")
        press_keys(page, "Enter")
        expect(page.locator("#sentence.whole mark")).to_have_text("打")
        assert page.locator("#sentence").text_content() == text
        press_keys(page, "1")
    expect(page.get_by_text("Nothing more to tag")).to_be_visible()
