"""Extract the paragraphs of an HTML tree, for web pages, EPUB chapters and Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.layout.characters import CJK_RANGES
from annotation.formats.layout.wrapping import ends_sentence
from annotation.formats.source import Source

MAX_NESTING_DEPTH = 2048
"""libxml2's limit for huge trees. Old pages nest deeply, because they leave tags unclosed."""
HEADING_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_BLOCK_TAGS = HEADING_TAGS | frozenset((
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr",
    "legend", "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr",
    "ul",
))  # fmt: skip
_NON_TEXT_TAGS = frozenset((
    "audio", "button", "canvas", "datalist", "dialog", "head", "iframe", "math", "menu", "nav",
    "noframes", "noscript", "object", "script", "select", "style", "svg", "template", "textarea",
    "title", "video",
))  # fmt: skip
_NON_TEXT_ROLES = frozenset((
    "alertdialog", "banner", "complementary", "contentinfo", "dialog", "landmarks", "menu",
    "menubar", "navigation", "page-list", "search", "toc", "toolbar",
))  # fmt: skip
_MARKER_ROLES = frozenset(("backlink", "noteref", "pagebreak"))
_MARKER_CLASSES = frozenset((
    "footnote-backref", "footnote-ref", "headerlink", "mw-editsection", "pageno", "pagenum",
))  # fmt: skip
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_NOTE_MARKER = re.compile(r"\W{0,3}(?:注|註|note)? ?[\d*†a-z]{0,3}\W{0,3}")
_XML_DECLARATION = re.compile(r"^\s*<\?xml[^<>]*>")
_SELF_CLOSING_TAG = re.compile(r"<(script|title|style|textarea|iframe)\b([^<>]*)/>", re.I)
_LINE_BREAK = "\u2028"
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_SEGMENT_BREAK = re.compile(
    rf"(?<=[{CJK_RANGES}])[ \t]*+[\r\n][ \t\r\n]*+|"
    rf"(?<![ \t\r\n])[ \t]*+[\r\n][ \t\r\n]*+(?=[{CJK_RANGES}])"
)
_MAX_LINK_FRACTION = 0.8


@dataclass(slots=True)
class TextBlock:
    """The text between two block boundaries, with the innermost block element around it."""

    text: str
    element: Any


def parse_html(source: Source, markup: str) -> Any:
    """Parse `markup` leniently, without network access, and return its root element."""
    from lxml import html

    # In XHTML these elements may be empty. An HTML parser would read the rest as their content.
    markup = _SELF_CLOSING_TAG.sub(r"<\1\2></\1>", _XML_DECLARATION.sub("", markup))
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # Text after a premature </html> is displayed by browsers, but dropped by the parser.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", markup)
    root = html.document_fromstring(f"{markup}<p></p>".encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        cause = _("its HTML elements are nested over {n:,} deep.", n=MAX_NESTING_DEPTH)
        raise source.make_error(None, cause)
    return root


def remove_non_text(root: Any, changes: ChangeCounts) -> None:
    """Remove scripts, navigation, hidden elements, code, ruby and note markers from `root`."""
    from lxml import etree

    removed_elements = []
    walker = etree.iterwalk(root, events=("start",))
    for __, element in walker:
        is_removed, change = _classify_element(element)
        if is_removed and element.tag not in ("html", "body"):
            removed_elements.append(element)
            walker.skip_subtree()
            if change:
                changes[change] += 1
    for element in removed_elements:
        remove_element(element)


def remove_element(element: Any) -> None:
    """Empty `element`. It stays in the tree, where a block still separates its neighbours."""
    if element.tag not in _BLOCK_TAGS:
        element.tag = "div" if element.tag == "nav" else "span"
    element.clear(keep_tail=True)


def _classify_element(element: Any) -> tuple[bool, Change | None]:
    """Return whether `element` is to be removed, and the change to report if any."""
    tag = element.tag
    if tag in ("head", "rp"):
        return True, None
    if tag in ("rt", "rtc"):
        return True, Change.RUBY
    if tag in _NON_TEXT_TAGS:
        return True, Change.BOILERPLATE
    if tag == "pre" and element.find("code") is not None:
        return True, Change.CODE_BLOCK
    if tag in ("del", "sup"):
        is_marker = element.find("a") is not None or element.getparent().tag == "a"
        if tag == "del" or (is_marker and _NOTE_MARKER.fullmatch(element.text_content())):
            return True, Change.TRACKED_CHANGE if tag == "del" else None
    if not element.attrib:
        return False, None
    roles = f"{element.get('role', '')} {element.get('epub:type', '')}".replace("doc-", "").split()
    classes = element.get("class", "").split()
    if not (_MARKER_ROLES.isdisjoint(roles) and _MARKER_CLASSES.isdisjoint(classes)):
        return True, None
    is_hidden = element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", ""))
    return bool(is_hidden) or not _NON_TEXT_ROLES.isdisjoint(roles), Change.BOILERPLATE


def iter_blocks(root: Any, changes: ChangeCounts) -> Iterator[TextBlock]:
    """Yield the text blocks of `root` as a browser lays them out, without lists of links."""
    from lxml import etree

    parts: list[str] = []
    open_blocks, link_length, link_depth, preformatted_depth = [root], 0, 0, 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, step = element.tag, 1 if event == "start" else -1
        if tag in _BLOCK_TAGS or element is root:
            block_element = open_blocks[-1]
            if text := _normalise_white_space("".join(parts), preformatted_depth > 0):
                is_link_list = link_length > _MAX_LINK_FRACTION * _count_letters(text)
                if is_link_list and block_element.tag not in HEADING_TAGS and not _is_prose(text):
                    changes[Change.BOILERPLATE] += 1
                else:
                    yield TextBlock(text, block_element)
            parts, link_length = [], 0
            if event == "start":
                open_blocks.append(element)
            else:
                open_blocks.pop()
            preformatted_depth += step * (tag == "pre")
        elif tag == "a" and element.get("href") is not None:
            link_depth += step
        elif tag == "br" and event == "start":
            parts.append(_LINE_BREAK)
        if text := element.text if event == "start" else element.tail:
            parts.append(text)
            link_length += _count_letters(text) if link_depth else 0


def _is_prose(text: str) -> bool:
    return ends_sentence(text) and text[-1] in "。."


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _normalise_white_space(text: str, is_preformatted: bool) -> str:
    if not text or text.isspace():
        return ""
    if is_preformatted:
        return text.replace("\r\n", "\n").replace(_LINE_BREAK, "\n").strip("\n").rstrip()
    # CSS Text removes a source line break next to a CJK character, and makes others a space.
    text = _WHITE_SPACE.sub(" ", _SEGMENT_BREAK.sub("", text)).replace("\xa0", " ")
    lines = (line.removeprefix(" ").rstrip() for line in text.split(_LINE_BREAK))
    return "\n".join(lines).strip()
