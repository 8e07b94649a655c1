"""Pasted-text disambiguation, sense induction and suggestions, with the real worker."""

import re
import time

from playwright.sync_api import expect

from tests.browser.steps import open_section, wait_until_saved


def test_pasted_words_are_tagged_and_explained(page, server):
    page.goto(f"{page.url}disambiguate/")
    expect(page.get_by_label("Text", exact=True)).to_be_focused()
    page.keyboard.insert_text("这种材料耐高温，强度也高。请把申请的材料交给办公室审核。")
    page.keyboard.press("Control+Enter")
    words = page.locator(".tagged-text .answer", has_text="材料")
    expect(words).to_have_count(2)
    assert len(set(words.all_inner_texts())) == 2
    words.first.click()
    page.keyboard.press("ArrowRight")
    explanation = page.locator(".explanations > :visible")
    expect(explanation).to_have_id(page.locator(".answer:focus").get_attribute("aria-controls"))
    expect(explanation.locator(".nearest tr")).to_have_count(3)


def test_clusters_with_the_same_gloss_become_one_sense(page, server):
    project = int(re.findall(r"\d+", page.url)[-1])
    query = "SELECT id FROM annotation_word WHERE lemma = '材料' AND project_id = ?"
    [(word,)] = server.execute_sql(query, project)
    page.goto(f"{page.url}words/{word}/discover/")
    page.keyboard.press("c")
    expect(page.get_by_label("Gloss of cluster 2")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("1")
    page.keyboard.insert_text("新义")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("新义")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Added 1 sense and tagged")).to_be_visible()
    assert server.execute_sql("SELECT word_id FROM annotation_sense WHERE gloss = '新义'") == [
        (word,)
    ]


def test_worker_refreshes_suggestions_after_a_new_label(page, server):
    open_section(page, "Tag")
    instance_id = page.locator("#item[data-instance]").get_attribute("data-instance")
    page.keyboard.press("1")
    wait_until_saved(page)
    instances_sql = (
        "SELECT id FROM annotation_instance WHERE split != 'test' "
        "AND word_id = (SELECT word_id FROM annotation_instance WHERE id = ?)"
    )
    [(gold_count,)] = server.execute_sql(
        f"SELECT count(*) FROM annotation_gold WHERE instance_id IN ({instances_sql})", instance_id
    )
    reasons_sql = (
        "SELECT DISTINCT reason FROM annotation_suggestion "
        f"WHERE source = 'method' AND instance_id IN ({instances_sql})"
    )
    deadline = time.monotonic() + 60
    expected_reason = f"Learnt from {gold_count} tagged lines"
    while [
        expected_reason in reason for (reason,) in server.execute_sql(reasons_sql, instance_id)
    ] != [True]:
        assert time.monotonic() < deadline, server.execute_sql(reasons_sql, instance_id)
        time.sleep(0.2)


def test_fallback_is_marked_and_explained(page, server):
    page.goto(f"{page.url}disambiguate/")
    page.get_by_label("Text", exact=True).fill(
        "施工队坚持使用传统材料，石灰、桐油和杉木都从附近采办。材料。"
    )
    page.get_by_label("Method").select_option("svm")
    page.get_by_role("button", name="Tag the text").click()
    supported, fallback = (page.locator(".answer", has_text="材料").nth(n) for n in range(2))
    expect(fallback).to_have_text(re.compile(r"材料\d\?"))
    expect(fallback).to_have_css("border-bottom-style", "dashed")
    expect(supported).to_have_text(re.compile(r"材料\d$"))
    expect(page.locator("#fallback-count")).to_be_visible()
    fallback.click()
    explanation = page.locator(".explanations > :visible")
    expect(explanation).to_contain_text("The word's labels alone chose it.")
    expect(explanation).to_contain_text("margins, not probabilities")
