"""Reader of SemCor's tag files: the original SGML, and the XML that NLTK distributes."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.formats import markup
from annotation.formats.running_text import RunningTextBuilder
from annotation.formats.sense_keys import parse_key_word
from annotation.formats.source import Source
from annotation.formats.tag_sets import PENN
from annotation.text.passage import Passage, Target

_ELEMENT = re.compile(
    r"<(?P<token>wf|punc)\b(?P<token_attributes>[^<>]*)(?<!/)>(?:(?P<text>[^<]*)</(?P=token)>)?"
    r"|<(?P<structure>context|/context|/s|/p)\b(?P<attributes>[^<>]*)>"
)
_ADJECTIVE_POSITION = re.compile(r"\((?:a|p|ip)\)")


def can_read(source: Source) -> bool:
    return markup.has_element(source, "contextfile") or (
        markup.has_element(source, "wf") and re.search(r"<s\s+snum=", source.head) is not None
    )


def read_documents(source: Source) -> Iterator[Passage]:
    """Yield one passage per `<context>`."""
    return _SemcorReader(source).iter_passages()


def read_instances(source: Source) -> Iterator[Passage]:
    """Yield one passage per `<context>`, and note the tags that yield no instance."""
    reader = _SemcorReader(source)
    yield from reader.iter_passages()
    if reader.skipped_count:
        source.notes.append(
            ngettext(
                "{n:,} tag of a name or of a sense that WordNet lacks is not an instance.",
                "{n:,} tags of names or of senses that WordNet lacks are not instances.",
                reader.skipped_count,
            )
        )


class _SemcorReader:
    def __init__(self, source: Source) -> None:
        self.skipped_count = 0
        self._source = source
        self._start_document("")

    def _start_document(self, document_id: str) -> None:
        self._document_id = document_id or PurePosixPath(self._source.name).stem
        self._builder = RunningTextBuilder(self._source.language)
        self._targets: list[Target] = []
        self._sentence_index = self._first_target_index = 0

    def iter_passages(self) -> Iterator[Passage]:
        line_number = 1
        for block in self._source.iter_blocks():
            offset = 0
            for element in _ELEMENT.finditer(block):
                line_number += block.count("\n", offset, offset := element.start())
                if element["token"]:
                    self._read_token(element, line_number)
                elif element["structure"] == "/s":
                    self._builder.end_sentence()
                    self._builder.end_line()
                    self._sentence_index += 1
                    self._first_target_index = len(self._targets)
                elif element["structure"] != "/p":
                    yield from self._emit_passage()
                    attributes = markup.parse_attributes(element["attributes"])
                    self._start_document(attributes.get("filename", ""))
            line_number += block.count("\n", offset)
        yield from self._emit_passage()

    def _read_token(self, element: re.Match[str], line_number: int) -> None:
        if element["text"] is None:
            raise self._source.make_error(
                line_number, _("<{tag}> never ends.", tag=element["token"])
            )
        text = markup.unescape_entities(element["text"]).strip()
        if not text:
            return
        attributes = markup.parse_attributes(element["token_attributes"])
        # The lemma of a name is its class, such as "person".
        lemma = "" if "pn" in attributes else attributes.get("lemma", "")
        surface = " ".join(text.replace("_", " ").split()) or text
        start, end = self._builder.add_token(surface, lemma, attributes.get("pos", ""))
        if "lexsn" not in attributes:
            return
        suffixes = _ADJECTIVE_POSITION.sub("", attributes["lexsn"]).split(";")
        numbers = attributes.get("wnsn", "").split(";")
        # The sense number 0 marks a sense that was removed from WordNet.
        senses = tuple(
            f"{lemma.lower()}%{suffix}"
            for index, suffix in enumerate(suffixes)
            if numbers[index : index + 1] != ["0"]
        )
        if not (word := parse_key_word(senses[0]) if senses else None):
            self.skipped_count += 1
            return
        target_index = len(self._targets) - self._first_target_index
        instance_id = f"{self._document_id}.s{self._sentence_index:03}.t{target_index:03}"
        self._targets.append(Target(word, start, end, line_number, instance_id, senses))

    def _emit_passage(self) -> Iterator[Passage]:
        if tokens := self._builder.tokens:
            passage = self._builder.build_passage(self._document_id)
            passage.targets, tokens.tags = self._targets, list(map(PENN.map_tag, tokens.tags))
            yield passage
