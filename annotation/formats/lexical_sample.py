"""Senseval lexical-sample XML: raw contexts, <wf> tokens, or a separate <postagging> list."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

import orjson

from annotation.core.i18n import make_message as _
from annotation.formats import markup
from annotation.formats.exported import TaggedDocument
from annotation.formats.markup import escape_text, format_attributes
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.source import Source
from annotation.text.model import Tokens, Word
from annotation.text.passage import Passage, Target
from annotation.text.tags import parse_pos

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_LEXELT = re.compile(r"(.+)[.-]([nvajr])")

ParsedContext = tuple[str, int, int, Tokens | None]
"""The text, the start and end of the head in it, and the file's tokens."""


def can_read(source: Source) -> bool:
    return markup.has_element(source, "lexelt")


def parse_lexelt(lexelt: str) -> Word:
    match = _LEXELT.fullmatch(lexelt)
    return Word(match[1], parse_pos(match[2]) or "") if match else Word(lexelt)


def format_lexelt(word: Word) -> str:
    suffix = {"NOUN": ".n", "VERB": ".v", "ADJ": ".a", "ADV": ".r"}.get(word.pos, "")
    return "_".join(word.lemma.split()) + suffix


def read_passages(source: Source) -> Iterator[Passage]:
    for element in markup.parse_xml(source).iter("lexelt"):
        lexelt = markup.get_required_attribute(source, element, "item")
        word = parse_lexelt(lexelt)
        if lemma := element.get("lemma", "").strip():
            word = Word(lemma, parse_pos(element.get("pos", "")) or "")
        for instance in element.iter("instance"):
            text, start, end, tokens = _parse_context(source, instance)
            answers = (answer.get("senseid", "").strip() for answer in instance.iter("answer"))
            target = Target(
                word,
                start,
                end,
                markup.get_line_number(instance),
                id=markup.get_required_attribute(source, instance, "id"),
                senses=tuple(dict.fromkeys(filter(None, answers))),
                lexelt=lexelt,
                **markup.parse_extra_fields(instance),
            )
            yield Passage(text, targets=[target], tokens=tokens, is_excerpt=True)


def _parse_context(source: Source, instance: Element) -> ParsedContext:
    context = instance.find("context")
    # Of several heads, the first is the target.
    head = None if context is None else context.find(".//head")
    if context is None or head is None or not markup.get_text(head).strip():
        raise source.make_error(
            markup.get_line_number(instance), _("<instance> has no word in a <head>.")
        )
    if head.find(".//wf") is not None:
        return _parse_tokenised_context(source, context, head)
    context_text, head_text = markup.get_text(context), markup.get_text(head)
    preceding_text = _get_preceding_text(head, context)
    start = len((preceding_text + head_text).lstrip()) - len(head_text.lstrip())
    text = context_text.strip()
    return text, start, start + len(head_text.strip()), _align_tokens(source, instance, text)


def _get_preceding_text(element: Element, context: Element) -> str:
    parent = element.getparent()
    if element is context or parent is None:
        return ""
    sibling_texts = (
        markup.get_text(node) + (node.tail or "") for node in list(parent)[: parent.index(element)]
    )
    return _get_preceding_text(parent, context) + (parent.text or "") + "".join(sibling_texts)


def _parse_tokenised_context(source: Source, context: Element, head: Element) -> ParsedContext:
    builder = RunningTextBuilder(source.language)
    head_tokens, spans = list(head.iter("wf")), []
    for token in context.iter("wf"):
        if surface := markup.get_text(token).strip():
            span = builder.add_token(surface, token.get("lemma", ""), token.get("pos", ""))
            if token in head_tokens:
                spans.append(span)
    if not spans:
        raise source.make_error(markup.get_line_number(head), _("<head> holds only empty tokens."))
    return builder.text, spans[0][0], spans[-1][1], builder.tokens


def _align_tokens(source: Source, instance: Element, text: str) -> Tokens | None:
    tokens, end = Tokens(), 0
    for word in instance.iter("word", "subword"):
        # A compound repeats its parts, and the target may be one of them: keep the parts.
        is_compound = word.find("word") is not None or word.find("subword") is not None
        if is_compound or not (surface := (word.findtext("token") or "").strip()):
            continue
        start = text.find(surface, end)
        if start < 0:
            raise source.make_error(
                markup.get_line_number(word),
                _('"{surface}" is not in its <context>.', surface=surface),
            )
        end = start + len(surface)
        tokens.add_token(start, end, "", word.get("pos", ""))
    return tokens or None


def write_documents(
    language: str, documents: Iterable[TaggedDocument], file: IO[bytes]
) -> Iterator[Target]:
    """Write `documents` to `file` lazily, yielding each target for the key file.

    Instances are spooled to a temporary file so that they can be grouped by word.
    """
    offsets: dict[tuple[str, Word], array[int]] = defaultdict(lambda: array("q"))
    with TemporaryFile() as spool_file:
        for document in documents:
            for text, shift, target in document.iter_contexts():
                offsets[target.lexelt, target.word].append(spool_file.tell())
                instance = (target.id, target.senses, _render_instance(text, shift, target))
                spool_file.write(orjson.dumps(instance, option=orjson.OPT_APPEND_NEWLINE))
        file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<corpus lang="{language}">\n'.encode())
        for (lexelt, word), word_offsets in offsets.items():
            word_attributes = (
                ""
                if parse_lexelt(lexelt) == word
                else format_attributes(lemma=word.lemma, pos=word.pos)
            )
            file.write(f"<lexelt{format_attributes(item=lexelt)}{word_attributes}>\n".encode())
            for offset in word_offsets:
                spool_file.seek(offset)
                instance_id, senses, xml = orjson.loads(spool_file.readline())
                file.write(xml.encode())
                yield Target(word, 0, 0, 0, instance_id, tuple(senses), lexelt=lexelt)
            file.write(b"</lexelt>\n")
    file.write(b"</corpus>\n")


def _render_instance(text: str, shift: int, target: Target) -> str:
    start, end = target.start + shift, target.end + shift
    left, head, right = map(escape_text, (text[:start], text[start:end], text[end:]))
    answers = (
        f"<answer{format_attributes(instance=target.id, senseid=s)}/>" for s in target.senses
    )
    lines = (
        f"<instance{format_attributes(id=target.id)}{markup.format_extra_fields(target)}>",
        *answers,
        f"<context>\n{left}<head>{head}</head>{right}\n</context>\n</instance>\n",
    )
    return "\n".join(lines)
