"""Reader of saved web pages, through lxml and trafilatura."""

import email
import email.policy
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import orjson

from annotation.core.i18n import make_message as _
from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.documents import aozora
from annotation.formats.documents.assembly import (
    build_passages,
    check_markup_size,
    unwrap_paragraphs,
)
from annotation.formats.documents.html_text import (
    HEADING_TAGS,
    TextBlock,
    iter_blocks,
    parse_html,
    remove_element,
    remove_non_text,
)
from annotation.formats.encoding import decode_text
from annotation.formats.source import Source
from annotation.text.passage import Passage

_ARCHIVE_SUFFIXES = (".mht", ".mhtml")
_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", *_ARCHIVE_SUFFIXES)
_PROLOGUE = re.compile(r"\s*(?:<(?:\?xml|!--)[^<>]*>\s*)*<(?:!doctype\s+)?html[\s>]", re.I)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_BOILERPLATE_NAME = re.compile(
    r"(?:site|page|global|main|top|bottom|left|right)?[-_]?"
    r"(?:ads?|advert\w*|banner|breadcrumbs?|comments?|cookies?|copyright|foot(?:er)?|masthead|menu"
    r"|nav(?:bar|i|igation)?|pagination|related|share|sharing|sidebar|social|toolbar)"
    r"(?:[-_](?:area|banner|bar|box|consent|links|list|notice|wrap|wrapper))?",
    re.I,
)
_META_NAMES = {
    "title": ("og:title", "dc.title", "citation_title", "headline"),
    "author": ("author", "dc.creator", "citation_author", "article:author"),
    "date": (
        *("article:published_time", "datepublished", "date", "dc.date", "dcterms.issued"),
        *("citation_publication_date", "pubdate", "publishdate"),
    ),
    "source": ("source", "og:site_name", "dc.publisher", "publisher"),
    "url": ("og:url",),
}
_MAX_EXTRACTED_BLOCKS, _MAX_EXTRACTED_LENGTH = 3000, 500_000
"""A longer page is a book rather than an article, and trafilatura's time grows faster than it."""


def can_read(source: Source) -> bool:
    if source.suffix in _SUFFIXES:
        return True
    # The signature is checked first, because `head` refuses a binary file.
    starts_with_tag = source.read_signature().lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
    return starts_with_tag and _PROLOGUE.match(source.head, 0, 2000) is not None


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the main text of the page."""
    check_markup_size(source, source.size)
    markup = _read_web_archive(source) if source.suffix in _ARCHIVE_SUFFIXES else source.text
    root = parse_html(source, markup)
    properties = _read_properties(root, markup)
    if root.find_class("main_text") and root.find_class("bibliographical_information"):
        paragraphs = _extract_aozora_text(root, source.changes)
        colophon = root.find_class("bibliographical_information")[0].text_content()
        properties |= dict(aozora.parse_colophon(colophon))
    else:
        paragraphs = [block.text for block in _extract_main_blocks(root, source.changes)]
    yield from build_passages(source, unwrap_paragraphs(source, paragraphs), properties.items())


def _read_web_archive(source: Source) -> str:
    message = email.message_from_bytes(source.read_bytes(), policy=email.policy.compat32)
    for part in message.walk():
        content = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(content, bytes):
            with source.locate_errors(0):
                return decode_text(content, source.language, source.encoding)[0]
    raise source.make_error(None, _("this web archive holds no HTML page."))


def _read_properties(root: Any, markup: str) -> dict[str, str]:
    """Return the metadata that the page declares. Nothing is inferred from its text."""
    declared: dict[str, str] = {}
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop") or ""
        declared.setdefault(name.lower(), meta.get("content", ""))
    for script in root.iterfind('.//script[@type="application/ld+json"]'):
        with suppress(orjson.JSONDecodeError):
            if isinstance(item := orjson.loads(script.text or ""), dict):
                for name, value in item.items():
                    if isinstance(text := value.get("name") if type(value) is dict else value, str):
                        declared.setdefault(name.lower(), text)
    saved_from = _SAVED_FROM.search(markup, 0, 5000)
    defaults = {
        "title": root.findtext(".//title") or root.xpath("string(.//h1)"),
        "date": root.xpath("string(.//article//time/@datetime)"),
        "url": root.xpath('string(.//link[@rel="canonical"]/@href)')
        or (saved_from[1] if saved_from else ""),
    }
    properties = {
        field: next(filter(None, map(declared.get, names)), str(defaults.get(field, "")))
        for field, names in _META_NAMES.items()
    }
    return properties | {"source": properties["source"] or properties["url"]}


def _extract_aozora_text(root: Any, changes: ChangeCounts) -> list[str]:
    main_text = root.find_class("main_text")[0]
    for image in main_text.find_class("gaiji"):
        image.text = image.get("alt", "").replace("※(", "※［＃").removesuffix(")") + "］"
    remove_non_text(main_text, changes)
    text = "\n".join(block.text for block in iter_blocks(main_text, changes))
    return aozora.remove_notation(text, changes).split("\n")


def _extract_main_blocks(root: Any, changes: ChangeCounts) -> list[TextBlock]:
    """Return the blocks of the page's main content.

    trafilatura only locates that content. Its own output alters white space and omits short
    paragraphs, so a sibling of a block that it selects is kept too.
    """
    with warnings.catch_warnings(action="ignore"):  # about proxy support for its downloader
        from trafilatura import extract

    remove_non_text(root, changes)
    _remove_page_furniture(root, changes)
    blocks = list(iter_blocks(root, changes))
    text_length = sum(len(block.text) for block in blocks)
    if not 1 < len(blocks) <= _MAX_EXTRACTED_BLOCKS or text_length > _MAX_EXTRACTED_LENGTH:
        return blocks
    main_text = ""
    with suppress(RecursionError):
        main_text = extract(deepcopy(root), fast=True, include_comments=False) or ""
    main_text = "".join(main_text.split())
    selected_indexes = [
        index
        for index, block in enumerate(blocks)
        if "".join(block.text.split())[:40] in main_text
        or next(block.element.iterancestors("article", "main"), None) is not None
    ]
    if not selected_indexes:
        return blocks
    parents = {blocks[index].element.getparent() for index in selected_indexes}
    first, last = selected_indexes[0], selected_indexes[-1]
    while first and blocks[first - 1].element.tag in HEADING_TAGS:
        first -= 1
    main_blocks = [
        block
        for index, block in enumerate(blocks)
        if first <= index <= last
        or block.element.tag == "h1"
        or (block.element.tag != "div" and block.element.getparent() in parents)
    ]
    changes[Change.BOILERPLATE] += len(blocks) - len(main_blocks)
    return main_blocks


def _remove_page_furniture(root: Any, changes: ChangeCounts) -> None:
    """Remove the site's header, footer and sidebars, known by their tags, ids or classes."""
    from lxml import etree

    page_length, removed_elements = len(root.text_content()), []
    # Without other structure, the header may be that of the text, and hold its only headline.
    may_hold_headline = root.xpath("count(//h1) = 1 and not(//article | //main)")
    walker = etree.iterwalk(root, events=("start",))
    for __, element in walker:
        names = [element.get("id", ""), *element.get("class", "").split()]
        if element.tag in ("header", "footer", "aside") or "header" in names:
            is_in_article = any(True for __ in element.iterancestors("article", "main", "section"))
            is_furniture = element.tag in ("footer", "aside") or not is_in_article
            if may_hold_headline and element.xpath("self::header and .//h1 and not(.//a | .//div)"):
                is_furniture = False
        else:
            is_furniture = any(map(_BOILERPLATE_NAME.fullmatch, names)) and (
                # A layout class such as "sidebar" may be on an ancestor of the whole text.
                element.find(".//h1") is None and len(element.text_content()) < 0.7 * page_length
            )
        if is_furniture and element.xpath("not(descendant-or-self::main | .//article//h1)"):
            removed_elements.append(element)
            walker.skip_subtree()
    changes[Change.BOILERPLATE] += len(removed_elements)
    for element in removed_elements:
        remove_element(element)
