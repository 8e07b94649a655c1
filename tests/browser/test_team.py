"""Concurrent assignment of instances on a real server."""

import json
import urllib.parse
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from playwright.sync_api import expect

from tests.browser.tagging import (
    create_tagging_project,
    get_shuffled_instance_ids,
    make_numbered_texts,
)
from tests.support.server import PASSWORD


def create_invitations(owner, project_url, count):
    owner.goto(f"{project_url}team/")
    for index in range(count):
        owner.get_by_role("button", name="Make a link").click()
        expect(owner.get_by_label("Invitation link")).to_have_count(index + 1)
    return [link.input_value() for link in owner.get_by_label("Invitation link").all()]


def create_plan(owner, sample_size):
    owner.get_by_label("Instances per word").fill(str(sample_size))
    owner.get_by_role("button", name="Hand out").click()
    expect(
        owner.get_by_text(f"Planned {sample_size} instances of 1 word, each for 3")
    ).to_be_visible()


def test_concurrent_queue_requests_assign_each_instance_exactly_three_times(server, page_factory):
    project = create_tagging_project(server, owner := page_factory(), make_numbered_texts(40))
    links = create_invitations(owner, project, 8)
    create_plan(owner, 20)
    barrier = Barrier(len(links))

    def join_and_fetch_queue(link):
        cookies = urllib.request.HTTPCookieProcessor()
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)

        def post_form(url, **fields):
            token = next(c.value for c in cookies.cookiejar if c.name == "senseloom_csrf")
            body = urllib.parse.urlencode(fields | {"csrfmiddlewaretoken": token}).encode()
            return client.open(url, body).read()

        client.open(link).close()
        post_form(link, username=f"user{links.index(link)}", password1=PASSWORD, password2=PASSWORD)
        barrier.wait(60)
        assigned_ids = []
        while items := json.loads(post_form(f"{project}tag/queue/", have=",".join(assigned_ids)))[
            "items"
        ]:
            assigned_ids += [str(item["id"]) for item in items]
        return assigned_ids

    with ThreadPoolExecutor(len(links)) as pool:
        assignment_counts = Counter(
            int(pk) for assigned_ids in pool.map(join_and_fetch_queue, links) for pk in assigned_ids
        )
    assert list(assignment_counts.values()) == [3] * 20
    sql = "SELECT instance_id, count(*) FROM annotation_assignment GROUP BY instance_id"
    assert dict(server.execute_sql(sql)) == dict.fromkeys(get_shuffled_instance_ids(server)[:20], 3)


def test_ending_a_plan_can_be_cancelled_confirmed_and_reversed(server, page_factory):
    project = create_tagging_project(server, owner := page_factory(), make_numbered_texts(8))
    create_invitations(owner, project, 2)
    create_plan(owner, 5)
    expect(owner.get_by_label("Instances per word")).to_have_value("5")
    for control_name, plan_count in (("Cancel", 1), ("Confirm", 0)):
        owner.get_by_role("button", name="End the plan").click()
        expect(owner.get_by_text("Preview: nothing has changed yet")).to_be_visible()
        owner.locator("main").get_by_text(control_name).click()
        expect(owner.get_by_role("heading", name="Plan the work")).to_be_visible()
        expect(owner.locator("#current-plan")).to_have_count(plan_count)
    owner.get_by_role("button", name="Resume the last plan").click()
    expect(owner.locator("#current-plan")).to_contain_text("current plan: 5, with 5 still open")
