"""Reader of Senseval's own all-words XML, in which plain text surrounds `<head id>` elements."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from annotation.core.i18n import make_message as _
from annotation.formats import markup
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.source import Source
from annotation.text.languages import LANGUAGES, get_analyser
from annotation.text.model import Word
from annotation.text.passage import Passage, Target
from annotation.text.tags import parse_pos

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_TARGET_NAMES = ("head", "instance")
_SENTENCE_NAMES = ("s", "sentence")
_TREEBANK_TRACE = re.compile(r"\*(?:[A-Z?]+\*)?(?:-\d+)?")
_TREEBANK_BRACKETS = {
    "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]",
}  # fmt: skip
_ITEM = re.compile(r"\S+|\s+")

type _Piece = tuple[str, Element | None]
"""Text and the element that marks it, or "" and a sentence element at the end of that sentence."""


def build_passage(source: Source, text: Element) -> Passage:
    """Return the document `text`. If white space surrounds its targets, it separates tokens."""
    pieces = list(_iter_pieces(text))
    is_tokenised = _is_tokenised(pieces)
    builder = RunningTextBuilder(source.language)
    spans: dict[Element, tuple[int, int]] = {}
    for content, element in pieces:
        if element is None:
            _add_plain_text(builder, content, is_tokenised, source.language)
        elif element.tag in _SENTENCE_NAMES:
            builder.end_sentence()
            builder.end_line()
        elif surface := " ".join(content.split()):
            spans[element] = builder.add_token(surface, element.get("lemma", ""), "")
            if not is_tokenised:
                builder.set_separator("")
        elif element.tag in _TARGET_NAMES:
            cause = _("<{tag}> holds no text.", tag=element.tag)
            raise source.make_error(markup.get_line_number(element), cause)
    builder.end_line()
    passage = builder.build_passage(markup.get_required_attribute(source, text, "id"))
    if not is_tokenised:
        passage.tokens = None
    satellites = {
        element.get("id"): span for element, span in spans.items() if element.tag == "sat"
    }
    for element, span in spans.items():
        if element.tag in _TARGET_NAMES:
            names = element.get("sats", "").split()
            satellite_spans = sorted(satellites[name] for name in names if name in satellites)
            passage.targets.append(_build_target(source, passage, element, span, satellite_spans))
    return passage


def _iter_pieces(parent: Element) -> Iterator[_Piece]:
    yield parent.text or "", None
    for element in parent:
        if element.tag in ("sat", "wf") or (element.tag in _TARGET_NAMES and element.get("id")):
            yield markup.get_text(element), element
        else:
            yield from _iter_pieces(element)
            if element.tag in _SENTENCE_NAMES:
                yield "", element
        yield element.tail or "", None


def _is_tokenised(pieces: list[_Piece]) -> bool:
    """Return whether no marked word touches other text, as it would in unsegmented text."""
    return not any(
        element is not None
        and element.tag not in _SENTENCE_NAMES
        and (pieces[index - 1][0][-1:].strip() or pieces[index + 1][0][:1].strip())
        for index, (_, element) in enumerate(pieces)
    )


def _add_plain_text(
    builder: RunningTextBuilder, text: str, is_tokenised: bool, language: str
) -> None:
    if is_tokenised:
        for item in text.split():
            if not (language == "en" and _TREEBANK_TRACE.fullmatch(item)):
                builder.add_token(_TREEBANK_BRACKETS.get(item, item), "", "")
        return
    for item in _ITEM.findall(text):
        if not item.isspace():
            builder.add_token(item, "", "")
            builder.set_separator("")
        elif not builder.is_at_line_start:
            builder.set_separator(LANGUAGES[language].separator if "\n" in item else " ")


def _build_target(
    source: Source,
    passage: Passage,
    element: Element,
    span: tuple[int, int],
    satellite_spans: list[tuple[int, int]],
) -> Target:
    """Return the target `element`. Its satellites join its lemma and, if adjacent, its span."""
    text, (start, end) = passage.text, span
    if lemma := element.get("lemma", "").strip():
        word = Word(lemma, parse_pos(element.get("pos", "")) or "")
    else:
        word = _infer_word(source.language, text, span, satellite_spans)
    for satellite_start, satellite_end in satellite_spans:
        if satellite_start >= end and not text[end:satellite_start].strip():
            end = satellite_end
    for satellite_start, satellite_end in reversed(satellite_spans):
        if satellite_end <= start and not text[satellite_end:start].strip():
            start = satellite_start
    instance_id = markup.get_required_attribute(source, element, "id")
    line = markup.get_line_number(element)
    return Target(word, start, end, line, instance_id, is_word_inferred=not lemma)


def _infer_word(
    language: str, text: str, span: tuple[int, int], satellite_spans: list[tuple[int, int]]
) -> Word:
    analyser = get_analyser(language)
    parts = {part: text[slice(*part)].lower() for part in satellite_spans}
    parts[span] = analyser.infer_headword(text, *span)
    lemma = ("_" if analyser.separator else "").join(parts[part] for part in sorted(parts))
    # Only English tags depend on context reliably enough to choose a word.
    tags = analyser.tokenise_span(text, *span).tags if language == "en" else []
    return Word(lemma, {"PROPN": "NOUN", "AUX": "VERB"}.get(tags[-1], tags[-1]) if tags else "")
