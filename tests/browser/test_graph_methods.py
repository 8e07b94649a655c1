"""Tag an article and evaluate the graph methods on it, in the browser."""

from playwright.sync_api import expect

from tests.browser.steps import get_macro_score, open_section, run_methods, wait_until_saved


def test_graph_methods_are_scored_on_a_newly_tagged_article(page, server):
    initial_count = server.run_json_command("evaluate", "demo-zh", "--method", "random")[
        "instances"
    ]
    open_section(page, "Articles")
    page.locator("tbody a").first.click()
    expect(page.locator("#count")).to_contain_text("0 of")
    count = page.locator(".occurrence").count()
    page.keyboard.type(("12" * count)[:count])
    expect(page.locator("#count")).to_have_text(f"{count} of {count} tagged")
    wait_until_saved(page)

    run_methods(page, "orig-disam", "colla-disam")

    expect(page.get_by_text(f"{initial_count + count} instances of 8 words.")).to_be_visible()
    for method in ("orig-disam", "colla-disam", "random", "first-sense", "mfs", "lesk"):
        expected = server.run_json_command("evaluate", "demo-zh", "--method", method)["macro"]
        assert abs(get_macro_score(page, method) - expected) < 0.00051
