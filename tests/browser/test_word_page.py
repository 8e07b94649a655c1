"""From the page Words to a word's page, and on to including a compound."""

from playwright.sync_api import expect

from tests.browser.steps import open_section


def open_corpus_word(page, lemma):
    open_section(page, "Words")
    page.get_by_label("Search the inventory and the text").fill(lemma)
    page.keyboard.press("Enter")
    page.locator("#corpus-words").get_by_role("link", name=lemma, exact=True).click()
    expect(page.locator("#word-lines mark").first).to_have_text(lemma)


def test_word_pages_show_the_corpus_and_lead_to_compounds(page):
    open_corpus_word(page, "打")
    page.get_by_role("link", name="Compounds").click()
    page.get_by_label("打开", exact=True).check()
    page.get_by_role("button", name="Include the checked words").click()
    expect(page.get_by_text("Saved. Collocations now count")).to_be_visible()
    expect(page.get_by_label("打开", exact=True)).to_be_checked()

    # The page of an inventory word loads these sections afterwards.
    open_corpus_word(page, "材料")
    expect(page.locator("#word-sketch table").first).to_be_visible()
    expect(page.locator("#word-scores")).to_contain_text("mfs")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("l")
    expect(page.locator("#match-count")).to_be_visible()
