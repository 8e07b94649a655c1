"""Every message has Chinese and Japanese translations. Update with scripts/catalogues.py."""

import gettext
import io
import re
from collections import Counter
from functools import cache

import pytest
from django.conf import settings
from django.template.base import Lexer, TokenType
from lxml import html

from scripts.catalogues import (
    CATALOGUES,
    LANGUAGES,
    find_untranslated,
    get_messages,
    get_plural_forms,
)

PLACEHOLDER_PATTERN = re.compile(r"%\(\w+\)s|%|{[^{}]*}|<[^<>]+>")
PROPER_NAME_PATTERN = re.compile(r"logDice|date=\d+|\b(Senseloom|API|CSV|SVG|LaTeX|PMI)\b")
WORD_PATTERN = re.compile(r"[A-Za-z]{2}")
SCRIPT_TOKEN_PATTERN = re.compile(
    r'''//.*|/\*[\s\S]*?\*/|ngettext\(\s*".*?",\s*".*?"'''
    r"""|((?P<callee>\w+)\(\s*)?(?P<string>".*?"|`.*?`)"""
)
VISIBLE_ATTRIBUTES = ("title", "aria-label", "placeholder", "alt", "data-help", "data-confirm")

parametrize_catalogues = pytest.mark.parametrize("name", CATALOGUES)
parametrize_languages = pytest.mark.parametrize("language", LANGUAGES)


@cache
def extract_messages(name):
    return CATALOGUES[name].extract_messages()


def load_translations(name, language):
    return CATALOGUES[name].merge_translations(extract_messages(name), language)


def test_every_configured_language_has_catalogues():
    assert [code for code, _ in settings.LANGUAGES] == ["en", *LANGUAGES]


@parametrize_catalogues
@parametrize_languages
def test_every_message_is_translated(name, language):
    assert len(extract_messages(name)) > 100
    assert [message.id for message in find_untranslated(load_translations(name, language))] == []


@parametrize_catalogues
@parametrize_languages
def test_translations_preserve_placeholders_and_markup(name, language):
    for message in get_messages(load_translations(name, language)):
        source = get_plural_forms(message.id)[-1]
        for text in filter(None, get_plural_forms(message.string)):
            assert set(PLACEHOLDER_PATTERN.findall(text)) == set(
                PLACEHOLDER_PATTERN.findall(source)
            ), source
            # A template does not escape a translation, not even in an attribute.
            if name == "templates":
                translation_counts, source_counts = (
                    Counter(re.findall('["<>&]', string)) for string in (text, source)
                )
                assert translation_counts == source_counts, source


@parametrize_catalogues
@parametrize_languages
def test_the_compiled_file_is_current(name, language):
    def parse_compiled(compiled):
        if name == "scripts":
            return compiled.splitlines()
        return gettext.GNUTranslations(io.BytesIO(compiled))._catalog | {"": "Babel's version"}

    stored = CATALOGUES[name].get_compiled_path(language).read_bytes()
    assert parse_compiled(stored) == parse_compiled(
        CATALOGUES[name].compile_catalog(load_translations(name, language))
    )


def find_unmarked_in_template(source):
    source = re.sub(
        r"(?s){% block(translate|\slayout).*?{% endblock(translate| layout)? %}", "", source
    )
    tokens = Lexer(source).tokenize()
    markup = " ".join(token.contents for token in tokens if token.token_type == TokenType.TEXT)
    tree = html.fromstring(f"<div>{markup}</div>")
    verbatim = "ancestor::code or ancestor::kbd or ancestor::style or ancestor::datalist"
    texts = tree.xpath(
        f"//text()[not({verbatim})] | " + " | ".join(f"//@{a}" for a in VISIBLE_ATTRIBUTES)
    )
    for token in tokens:
        if token.token_type in (TokenType.VAR, TokenType.BLOCK):
            # As in |default:"Never" and {% include "…" with hint="Search" %}.
            texts += re.findall(r'(?:default:|yesno:)"(.*?)"', token.contents)
            texts += re.findall(r'\w="([A-Z][a-z].*?)"', token.contents)
    return [
        text.strip() for text in texts if WORD_PATTERN.search(PROPER_NAME_PATTERN.sub("", text))
    ]


def find_unmarked_in_script(source):
    """Return the sentence-like and label-like strings outside `_()` and `ngettext()`."""
    key_or_header = re.compile(
        r"Arrow\w*|Enter|Escape|Esc|Backspace|Delete|Del|Space|Process|Unidentified|Dead|CapsLock"
        r"|(Shift|Ctrl|Alt)\+.*|Content-Type|Digit.*|Key[A-Z]"
    )
    unmarked_texts = []
    for match in SCRIPT_TOKEN_PATTERN.finditer(source):
        if not match["string"]:
            continue
        text, callee = re.sub(r"\${.*?}", "", match["string"][1:-1]), match["callee"]
        if callee in ("_", "RangeError") or key_or_header.fullmatch(text):
            continue
        is_label = re.match(r"\s*[A-Z][a-z]", text) or (
            callee == "badge" and WORD_PATTERN.search(text)
        )
        if is_label or re.search(r"[a-z]{2} [a-z]+ [a-z]+.*[.…]$|\b(of|the|and|in)\b ", text):
            unmarked_texts.append(text)
    return unmarked_texts


def test_scanners_detect_unmarked_text():
    template = (
        """<p title="Hint">{% translate "Marked" %} bare <kbd>Esc</kbd>{{ a|default:"none" }}"""
    )
    assert sorted(find_unmarked_in_template(template)) == ["Hint", "bare", "none"]
    script = """f(_("Marked"), "Bare", `${a} of ${b}`, badge("gold"), "Enter", { class: "a b" })"""
    assert find_unmarked_in_script(script) == ["Bare", " of ", "gold"]


@pytest.mark.parametrize(
    ("name", "scan"),
    [("templates", find_unmarked_in_template), ("scripts", find_unmarked_in_script)],
)
def test_no_text_is_unmarked(name, scan):
    texts_by_file = {
        path.name: scan(path.read_text("utf-8")) for path in CATALOGUES[name].list_source_files()
    }
    assert {path: texts for path, texts in texts_by_file.items() if texts} == {}
