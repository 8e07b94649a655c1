"""Every page is accessible in both colour schemes, and fully translated."""

import re

import pytest

from disambig.methods import METHODS
from scripts.catalogues import CATALOGUES, get_messages, get_plural_forms
from tests.browser.pages import (
    API_REFERENCE_URL,
    find_accessibility_violations,
    install_axe,
    populate_installation,
    visit_all_pages,
)
from tests.support.server import Installation

LATIN_WORD = re.compile(r"(?<![\w./-])[A-Za-z][a-z]{2,}(?![\w/-]|\.\w)", re.ASCII)
# Names used by tests/access/sample_project.py, with its file names and metadata fields.
SAMPLE_DATA_WORDS = {
    "news", "call", "play", "owner", "colleague", "train", "test", "background", "title",
}  # fmt: skip
PROPER_NAMES = {"Senseloom", "English", "Alt", "Ctrl"}

OPEN_PANELS_SCRIPT = """() => {
  for (const node of document.querySelectorAll("main details")) node.open = true;
  for (const node of document.querySelectorAll(".method > label input")) node.checked = true;
}"""
# Hidden text counts too, since another state of the page shows it.
COLLECT_TEXTS_SCRIPT = """() => {
  const texts = [];
  for (const node of document.querySelectorAll("*")) {
    if (node.closest("script, style, code, kbd, datalist, [translate=no]")) continue;
    for (const child of node.childNodes) if (child instanceof Text) texts.push(child.data);
    for (const name of ["title", "aria-label", "placeholder", "data-help", "data-confirm"]) {
      texts.push(node.getAttribute(name) ?? "");
    }
  }
  return texts;
}"""


def get_allowed_latin_words(language):
    """Return method and parameter names, and Latin words kept in `language`, such as Excel."""
    allowed_words = {*SAMPLE_DATA_WORDS, *PROPER_NAMES, *METHODS}
    for method in METHODS.values():
        for parameter in method.parameters:
            allowed_words.update((parameter.name, *parameter.choices))
    for catalogue in CATALOGUES.values():
        for message in get_messages(catalogue.read_po_file(language)):
            text = re.sub(
                r"<code>.*?</code>|<.*?>|%\(\w+\)s|{.*?}", " ", get_plural_forms(message.string)[0]
            )
            allowed_words.update(LATIN_WORD.findall(text))
    return allowed_words


def find_untranslated_texts(page, allowed_words):
    return {
        text.strip()
        for text in page.evaluate(COLLECT_TEXTS_SCRIPT)
        if set(LATIN_WORD.findall(text)) - allowed_words
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("pages"))
    ids = populate_installation(installation)
    yield installation.start(), ids
    installation.stop()


def find_violations_in_both_schemes(page):
    page.emulate_media(color_scheme="dark")
    # Only the rules about colour can differ.
    dark_violations = find_accessibility_violations(
        page, runOnly=["color-contrast", "link-in-text-block"]
    )
    page.emulate_media(color_scheme="light")
    return dark_violations | find_accessibility_violations(page)


# Markup and colours are the same in every language, so axe-core audits only one.
@pytest.mark.parametrize(
    ("locale", "language", "should_audit"), [("zh-CN", "zh-hans", True), ("ja-JP", "ja", False)]
)
def test_every_page_is_translated_and_accessible(
    site, page_factory, locale, language, should_audit
):
    page = page_factory(locale=locale)
    allowed_words = get_allowed_latin_words(language)
    problems = {}
    install_axe(page)
    for name in visit_all_pages(page, *site):
        page.evaluate(OPEN_PANELS_SCRIPT)
        if should_audit:
            page_problems = find_violations_in_both_schemes(page)
        else:
            page_problems = find_accessibility_violations(
                page, runOnly=["label-content-name-mismatch"]
            )
        if name != API_REFERENCE_URL:
            assert page.get_attribute("html", "lang") == language, name
            page_problems |= find_untranslated_texts(page, allowed_words)
        for problem in page_problems:
            problems.setdefault(problem, name)
    assert not problems, "\n".join(f"{name}: {problem}" for problem, name in problems.items())
