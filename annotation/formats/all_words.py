"""Reader and writer of the unified all-words XML (Raganato, Camacho-Collados and Navigli).

`head_words` reads the documents of Senseval's own files.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats import head_words, markup
from annotation.formats.exported import TaggedDocument, TaggedSentence
from annotation.formats.markup import escape_text, format_attributes
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.source import Source
from annotation.text.model import Word
from annotation.text.passage import Passage, Target
from annotation.text.tags import TAGS, parse_pos

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_HEAD_WITH_ID = re.compile(r"<head\s(?:[^<>]*\s)?id\s*=")


def can_read(source: Source) -> bool:
    return markup.has_element(source, "text") and (
        markup.has_element(source, "sentence") or _HEAD_WITH_ID.search(source.head) is not None
    )


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield one passage per `<text>`, with that element's attributes as metadata."""
    for text in markup.iter_elements(source, "text"):
        if text.find(".//wf") is None and _has_unmarked_words(text):
            passage = head_words.build_passage(source, text)
        elif text.find(".//sentence") is not None:
            passage = _build_passage(source, text)
        else:
            continue
        if passage.text:
            yield passage.add_metadata(
                (str(name), str(value)) for name, value in text.items() if name != "id"
            )


def _has_unmarked_words(text: Element) -> bool:
    """Return whether `text` has words outside of `<instance>`, as Senseval's own files do."""
    return any(
        (element.tag != "instance" and (element.text or "").strip())
        or (element is not text and (element.tail or "").strip())
        for element in text.iter()
    )


def _build_passage(source: Source, text: Element) -> Passage:
    builder, targets = RunningTextBuilder(source.language), []
    for sentence in text.iter("sentence"):
        for token in sentence.iter("wf", "instance"):
            surface, tag = markup.get_text(token).strip(), token.get("pos", "")
            if token.tag == "instance":
                line = markup.get_line_number(token)
                if not surface:
                    raise source.make_error(line, _("<{tag}> holds no text.", tag=token.tag))
                word = Word(
                    markup.get_required_attribute(source, token, "lemma"), parse_pos(tag) or ""
                )
                start, end = builder.add_token(surface, word.lemma, tag)
                instance_id = markup.get_required_attribute(source, token, "id")
                extras = markup.parse_extra_fields(token)
                targets.append(Target(word, start, end, line, instance_id, **extras))
            elif surface:
                builder.add_token(surface, token.get("lemma", ""), tag)
        builder.end_sentence()
        builder.end_line()
    passage = builder.build_passage(
        markup.get_required_attribute(source, text, "id") if builder.tokens else ""
    )
    passage.targets = targets
    # The unified format's own tags, such as "." and PRT, are coarse.
    if set(builder.tokens.tags) <= {*TAGS, ".", "CONJ", "PRT", ""}:
        builder.tokens.optional_columns.clear()
    return passage


def write_documents(
    language: str, documents: Iterable[TaggedDocument], file: IO[bytes]
) -> Iterator[Target]:
    """Write `documents` to `file` lazily, yielding each target for the key file."""
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<corpus lang="{language}">\n'.encode())
    for document in documents:
        lines = [f"<text{format_attributes(id=document.name, **document.metadata)}>"]
        for position, tagged_sentence in enumerate(document.sentences):
            sentence_id = f"{document.name}.s{position:03}"
            lines += [
                f"<sentence{format_attributes(id=sentence_id)}>",
                *_render_tokens(tagged_sentence),
                "</sentence>",
            ]
            yield from tagged_sentence.targets
        file.write("\n".join([*lines, "</text>\n"]).encode())
    file.write(b"</corpus>\n")


def _render_tokens(tagged_sentence: TaggedSentence) -> Iterator[str]:
    text, tokens = tagged_sentence.sentence.text, tagged_sentence.build_tokens()
    pending_targets = sorted(tagged_sentence.targets, key=lambda target: -target.start)
    next_offset = 0
    for index, (start, end) in enumerate(zip(tokens.starts, tokens.ends, strict=True)):
        if pending_targets and pending_targets[-1].start == start:
            target = pending_targets.pop()
            if pending_targets and pending_targets[-1].start < target.end:
                raise Refusal(
                    _(
                        "The instances {id} and {other_id} overlap, which all-words XML cannot "
                        "hold. Choose CoNLL-U, Senseval XML or a table.",
                        id=target.id,
                        other_id=pending_targets[-1].id,
                    )
                )
            attribute_text = format_attributes(
                id=target.id, lemma=target.word.lemma, pos=target.word.pos
            )
            surface, next_offset = escape_text(text[start : target.end]), target.end
            attribute_text += markup.format_extra_fields(target)
            yield f"<instance{attribute_text}>{surface}</instance>"
        elif start >= next_offset:
            attribute_text = format_attributes(lemma=tokens.lemmas[index], pos=tokens.tags[index])
            yield f"<wf{attribute_text}>{escape_text(text[start:end])}</wf>"
