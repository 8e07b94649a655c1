"""No key, undo, dialog or navigation on a tagging page changes an answer unasked."""

import pytest
from playwright.sync_api import expect

from annotation.models import Member
from tests.browser.steps import compose_text, log_in, wait_until_saved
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


@pytest.fixture
def page(page_factory):
    return page_factory()


@pytest.fixture
def project_url(server, page):
    articles = [{"text": "他 打 了人。"}]
    return create_tagging_project(server, page, make_numbered_texts(7), articles)


@pytest.fixture
def ids(server, project_url):
    return get_shuffled_instance_ids(server)


@pytest.fixture
def concordance_url(server, project_url, ids):
    return f"{project_url}concordance/{get_word_id(server, ids[0])}/"


def assert_labels(server, page, expected):
    wait_until_saved(page)
    assert get_stored_labels(server) == expected


def test_keys_of_dialogs_and_compositions_never_reach_the_page(
    server, page, project_url, concordance_url, ids
):
    create_suggestions(server, dict.fromkeys(ids, 1))
    page.goto(f"{concordance_url}?order=suggestion")
    page.keyboard.type("#Odd\n")
    expect(page.locator("#notice")).to_contain_text("Your comment")
    press_keys(page, "?")
    page.evaluate("document.activeElement.blur()")
    press_keys(page, "1", "Enter", "^", "Escape")
    press_keys(page, "/")
    compose_text(page, "ren2", "人")
    expect(page.get_by_label("Collocate")).to_have_value("人")
    expect(page.get_by_label("Collocate")).to_be_focused()
    assert_labels(server, page, {})

    page.goto(f"{project_url}articles/")
    page.locator("tbody a").click()
    page.get_by_role("button", name="Find ambiguous words").click()
    expect(page.locator(".occurrence")).to_have_count(1)
    for url in (page.url, f"{project_url}tag/", f"{concordance_url}?order=suggestion"):
        page.goto(url)
        press_keys(page, "#")
        compose_text(page, "nan2", "难")
        expect(page.get_by_label("Your comment")).to_be_visible()
        press_keys(page, "Enter")
        expect(page.locator("#notice")).to_contain_text("Your comment")
        expect(page.locator("#sentence.whole")).to_have_count(0)
        assert_labels(server, page, {})
    sql = "SELECT detail ->> 'text' FROM annotation_event WHERE action = 'comment' ORDER BY id"
    assert server.execute_sql(sql) == [("Odd",), ("难",), ("难",), ("难",)]


def test_undo_shows_its_lines_stays_on_its_page_and_can_be_redone(
    server, page, project_url, concordance_url, ids
):
    page.goto(f"{concordance_url}?state=todo")
    press_keys(page, "Control+a", "2")
    assert_labels(server, page, dict.fromkeys(ids, "2"))
    page.goto(f"{project_url}concordance/{create_other_word(server, ids[0])}/")
    press_keys(page, "Backspace")
    expect(page.locator("#notice")).to_have_text("Nothing to undo on this page.")

    page.goto(f"{concordance_url}?state=todo")
    expect(page.locator(".line")).to_have_count(0)
    press_keys(page, "Backspace")
    expect(page.locator(".line.reverted")).to_have_count(7)
    expect(page.locator("#notice")).to_have_text("Undid 7 answers. 2义2")
    assert_labels(server, page, {})
    page.reload()
    press_keys(page, "Control+y")
    expect(page.locator("#notice")).to_have_text("Redid 7 answers. 2义2")
    assert_labels(server, page, dict.fromkeys(ids, "2"))
    press_keys(page, "Control+z", "3", "Control+Shift+Z")
    expect(page.locator("#notice")).to_have_text("Nothing to redo on this page.")
    assert_labels(server, page, {ids[0]: "3"})


def create_other_word(server, instance_id):
    """Create a second word in the project of the instance, and return the word's id."""
    script = f"""
from annotation.models import Instance
print(Instance.objects.get(pk={instance_id}).project.words.create(lemma="花", key="花").pk)"""
    return int(server.run_command("shell", "-c", script).stdout.split()[-1])


def test_undo_keeps_a_later_answer_of_another_tab_or_browser(
    server, page, page_factory, project_url, concordance_url, ids
):
    open_tagging_page(page, project_url)
    page.keyboard.type("111")
    wait_until_saved(page)
    log_in(other_browser := page_factory(), server, "owner")
    for other_page, instance_id in ((other_browser, ids[1]), (page.context.new_page(), ids[2])):
        other_page.goto(concordance_url)
        other_page.locator(f'[data-instance="{instance_id}"]').click()
        press_keys(other_page, "4")
        wait_until_saved(other_page)

    press_keys(page, "Backspace")
    expect(page.locator("#notice")).to_have_text("Kept 1 answer that has changed since.")
    press_keys(page, "Backspace")
    expect(page.locator("#saving")).to_contain_text("has changed since")
    expect(page.locator("#notice")).to_be_empty()
    expect(page.locator('.sense[aria-pressed="true"]')).to_contain_text("义4")
    press_keys(page, "_", "Backspace")
    assert get_current_instance_id(page) == ids[0]
    assert_labels(server, page, {ids[1]: "4", ids[2]: "4"})


def test_added_instance_can_be_removed_and_a_cancelled_one_is_not_saved(server, page, project_url):
    def count_rows():
        tables = ("annotation_instance", "annotation_word")
        return [server.execute_sql(f"SELECT count(*) FROM {table}") for table in tables]

    page.goto(f"{project_url}articles/")
    page.locator("tbody a").click()
    page.get_by_role("button", name="Find ambiguous words").click()
    expect(page.locator("#count")).to_have_text("0 of 1 tagged")
    expect(page.get_by_role("button", name="Remove this instance")).to_be_hidden()
    original_counts = count_rows()
    page.context.set_offline(True)
    press_keys(page, "1", "@", "ArrowLeft", "ArrowLeft", "Enter")
    expect(page.locator("#span-error")).to_contain_text("Waiting")
    press_keys(page, "Escape")
    page.context.set_offline(False)
    wait_until_saved(page)

    held_routes = []
    page.route("**/span/", lambda route: held_routes.append(route), times=1)
    with page.expect_request("**/span/"):
        press_keys(page, "@", "ArrowLeft", "ArrowLeft", "Enter")
    press_keys(page, "Escape")
    with page.expect_response("**/remove/"):
        held_routes[0].continue_()
    assert count_rows() == original_counts

    press_keys(page, "@", "ArrowLeft", "ArrowLeft", "Enter")
    expect(page.locator(".occurrence[aria-current]")).to_have_text("他")
    press_keys(page, "/")
    expect(page.locator("#removal mark")).to_have_text("他")
    press_keys(page, "Enter")
    expect(page.locator(".occurrence")).to_have_text(["打"])
    assert count_rows() == original_counts


def test_back_shows_saved_answers_and_logout_warns_of_unsent_ones(
    server, page, project_url, concordance_url, ids
):
    open_tagging_page(page, project_url)
    press_keys(page, "1")
    wait_until_saved(page)
    page.goto(concordance_url)
    press_keys(page, "ArrowDown", "2")
    wait_until_saved(page)
    page.goto(project_url)
    page.go_back()
    expect(page.locator(".line .chips:not(.guess) .chip")).to_have_text(["1义1", "2义2"])
    page.go_back()
    expect(page.locator("#item")).to_have_attribute("data-instance", str(ids[2]))

    page.route("**/labels/", lambda route: route.abort())
    page.keyboard.type("3")
    expect(page.locator("#item")).to_have_attribute("data-instance", str(ids[3]))
    page.keyboard.type("4")
    expect(page.locator(f'#item[data-instance="{ids[3]}"]:visible')).to_have_count(0)
    page.locator(".account summary", has_text="owner").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.locator("#unsent")).to_contain_text("2 answers are not saved yet")
    page.get_by_role("button", name="Log out anyway").click()
    expect(page.get_by_label("Password")).to_be_visible()
    page.unroute_all()
    log_in(page, server, "owner")
    open_tagging_page(page, project_url)
    assert_labels(server, page, dict(zip(ids, "1234", strict=False)))


def test_permanent_refusal_is_shown_without_retries_and_keeps_the_answers(
    server, page, project_url, ids
):
    page.clock.install()
    open_tagging_page(page, project_url)
    requests = []
    page.on(
        "request", lambda request: request.url.endswith("/labels/") and requests.append(request)
    )

    def set_role(role):
        server.execute_sql("UPDATE annotation_member SET role = ?", int(role))

    set_role(Member.Role.VIEWER)
    press_keys(page, "1")
    expect(page.locator("#saving")).to_contain_text(
        "1 not saved yet, and kept in this browser. Your role in this project no longer"
    )
    expect(page.get_by_role("link", name="Log in again")).to_have_count(0)
    page.clock.run_for(10_000)
    assert len(requests) == 1
    set_role(Member.Role.OWNER)
    page.reload()
    assert_labels(server, page, {ids[0]: "1"})

    set_role(Member.Role.VIEWER)
    press_keys(page, "2")
    expect(page.get_by_role("button", name="Discard them")).to_be_visible()
    set_role(Member.Role.OWNER)
    page.get_by_role("button", name="Discard them").click()
    assert_labels(server, page, {ids[0]: "1"})
