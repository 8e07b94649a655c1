"""Reader of Markdown, through markdown-it-py."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from annotation.core.i18n import make_message as _
from annotation.formats.changes import Change
from annotation.formats.documents.assembly import (
    build_passages,
    check_markup_size,
    unwrap_paragraphs,
)
from annotation.formats.documents.html_text import iter_blocks, parse_html, remove_non_text
from annotation.formats.layout.characters import CJK_CHARACTER
from annotation.formats.source import LINE_END, Source
from annotation.text.passage import Passage

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_NESTING_DEPTH = 100

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\n(?=\w[\w -]*[:=])(.*?)\n(?:\1|\.\.\.) *$", re.S | re.M
)
# CommonMark does not close emphasis between CJK punctuation and a letter, as in **注意：**此处.
_UNPARSED_EMPHASIS = re.compile(r"\*\*([^*\n]{1,500})\*\*")


def can_read(source: Source) -> bool:
    return source.suffix in (".md", ".markdown", ".mdown", ".mkd")


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the rendered text, without code blocks. The front matter becomes metadata."""
    check_markup_size(source, 4 * source.size)  # tokens take more memory than an HTML tree
    text, properties = LINE_END.sub("\n", source.text), {}
    if front_matter := _FRONT_MATTER.match(text):
        text, properties = text[front_matter.end() :], _parse_front_matter(*front_matter.groups())
        source.changes[Change.FRONT_OR_BACK_MATTER] += front_matter[2].count("\n") + 1
    # A line break in CJK text may be wrapping or verse, which `unwrap_paragraphs` distinguishes.
    keeps_breaks = source.keep_line_breaks or bool(CJK_CHARACTER.search(text))
    root = parse_html(source, _render_html(source, text, keeps_breaks))
    remove_non_text(root, source.changes)
    blocks = list(iter_blocks(root, source.changes))
    if blocks and blocks[0].element.tag == "h1":
        properties.setdefault("title", blocks[0].text)
    paragraphs = (_UNPARSED_EMPHASIS.sub(r"\1", block.text) for block in blocks)
    yield from build_passages(source, unwrap_paragraphs(source, paragraphs), properties.items())


def _render_html(source: Source, text: str, keeps_breaks: bool) -> str:
    parser, environment = _create_parser(keeps_breaks), dict[str, object]()
    tokens = parser.parse(text, environment)
    # The parser silently drops the content of blocks below its limit.
    if any(token.level >= MAX_NESTING_DEPTH - 1 for token in tokens):
        cause = _("its lists or quotations are nested {n:,} or more deep.", n=MAX_NESTING_DEPTH)
        raise source.make_error(None, cause)
    return str(parser.renderer.render(tokens, parser.options, environment))


@cache
def _create_parser(keeps_breaks: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"breaks": keeps_breaks, "maxNesting": MAX_NESTING_DEPTH})
    return parser.enable(["table", "strikethrough"]).use(footnote_plugin)


def _parse_front_matter(delimiter: str, content: str) -> dict[str, str]:
    """Return the scalar and list fields of YAML or TOML `content`, or none if it is invalid."""
    import tomllib

    import yaml

    try:
        # BaseLoader constructs only strings, lists and dictionaries.
        fields = (
            tomllib.loads(content) if delimiter == "+++" else yaml.load(content, yaml.BaseLoader)
        )
    except ValueError, RecursionError, yaml.YAMLError:
        return {}
    properties = {}
    for name, value in fields.items() if isinstance(fields, dict) else ():
        values = value if isinstance(value, list) else [value]
        scalars = (str(item) for item in values[:100] if not isinstance(item, (list, dict)))
        properties[str(name).lower()] = ", ".join(scalars)
    return properties
