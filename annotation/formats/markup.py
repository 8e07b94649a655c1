"""Lenient parsing, and escaping, of the often malformed XML of sense-tagged corpora."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from annotation.core.i18n import make_message as _
from annotation.formats.source import Source
from annotation.text.passage import EXTRA_FIELDS, Target

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_PROLOGUE = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^<>\[]*(?:\[[^\[\]]*\]\s*)?>")
_CDATA_OR_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(?:\w+;)?",
    re.DOTALL,
)
_INVALID_XML_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ATTRIBUTE = re.compile(r"""(?<![^\s"'])([^\s="']++)\s*=\s*(?:"([^"]*)"|'([^']*)'(?!\w)|(\S*))""")
_ENTITY = re.compile(r"&#?\w{1,31};")
_FEED_LENGTH = 1 << 16


def has_element(source: Source, name: str) -> bool:
    head = source.head[:100_000].lstrip()
    return head.startswith("<") and re.search(rf"<{name}[\s>]", head) is not None


def parse_xml(source: Source, text: str = "") -> Element:
    """Parse `source`, allowing a missing root, bare ampersands and undefined entities.

    Invalid nesting raises `Refusal`. The DOCTYPE is removed first, so no entity can expand or
    reference an external resource. `text` is the text of `source`, if a reader has repaired it.
    """
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with _convert_syntax_errors(source):
        return etree.fromstring(f"<file>{_repair_xml(text or source.text)}</file>".encode(), parser)


def iter_elements(source: Source, name: str) -> Iterator[Element]:
    """Parse `source` as `parse_xml` does, but as a stream, and yield each element `name`.

    An element is cleared when the next one is requested.
    """
    from lxml import etree

    parser = etree.XMLPullParser(
        ["end"], tag=name, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    with _convert_syntax_errors(source):
        for text in _iter_repaired_xml(source):
            for start in range(0, len(text), _FEED_LENGTH):
                parser.feed(text[start : start + _FEED_LENGTH].encode())
                for __, element in parser.read_events():
                    assert isinstance(element, etree._Element)
                    yield element
                    element.clear()
        parser.close()


def _iter_repaired_xml(source: Source) -> Iterator[str]:
    yield "<file>"
    blocks: list[str] = []
    is_in_cdata = False
    for block in source.iter_blocks():
        blocks.append(block)
        if (start := block.rfind("<![CDATA[")) != (end := block.rfind("]]>")):
            is_in_cdata = start > end
        if not is_in_cdata:
            yield _repair_xml("".join(blocks))
            blocks.clear()
    yield _repair_xml("".join(blocks)) + "</file>"


def _repair_xml(text: str) -> str:
    text = _PROLOGUE.sub(
        lambda match: "\n" * match[0].count("\n"), _replace_invalid_characters(text)
    )
    return _CDATA_OR_AMPERSAND.sub(
        lambda match: match[1] or html.escape(html.unescape(match[0])), text
    )


@contextmanager
def _convert_syntax_errors(source: Source) -> Iterator[None]:
    from lxml import etree

    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg)
        cause = re.sub(
            r"Opening and .*: (\S+) line (\d+) and file", r"<\1> of line \2 never ends", cause
        )
        raise source.make_error(
            error.lineno, _("the XML is broken: {cause}.", cause=cause)
        ) from None


def parse_attributes(text: str) -> dict[str, str]:
    """Parse the attributes of an SGML tag, whose values may lack quotes."""
    return {name: unescape_entities("".join(values)) for name, *values in _ATTRIBUTE.findall(text)}


def unescape_entities(text: str) -> str:
    """Decode the entities in `text` that end in a semicolon, so that `R&D` and `&para` stay."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def get_line_number(element: Element) -> int:
    line: object = element.sourceline
    return line if isinstance(line, int) else 0


def get_text(element: Element) -> str:
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def get_required_attribute(source: Source, element: Element, name: str) -> str:
    if value := element.get(name, "").strip():
        return value
    raise source.make_error(
        get_line_number(element), _('<{tag}> has no "{name}".', tag=element.tag, name=name)
    )


def _replace_invalid_characters(text: str) -> str:
    """Replace the control characters that XML forbids, one for one to preserve offsets."""
    return _INVALID_XML_CHARACTER.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def escape_text(text: str) -> str:
    return html.escape(_replace_invalid_characters(text), quote=False).replace("\r", "&#13;")


def format_attributes(**values: str | None) -> str:
    """Format `values` as XML attributes. None is omitted, and `dc__type` becomes `dc:type`."""
    escape_table = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
    return "".join(
        f' {name.replace("__", ":")}="{escape_text(value).translate(escape_table)}"'
        for name, value in values.items()
        if value is not None
    )


def parse_extra_fields(element: Element) -> dict[str, Any]:
    """Return the non-standard attributes that Senseloom's exports add to an instance."""
    return {name: element.get(name, "") for name in EXTRA_FIELDS}


def format_extra_fields(target: Target) -> str:
    return format_attributes(**{name: getattr(target, name) or None for name in EXTRA_FIELDS})
