"""Write a collocation dictionary in the dictionaries module of TEI P5."""

import re
from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from annotation.text.model import Sense, Word

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TeiCollocation(NamedTuple):
    written_form: str
    collocate: str
    side: str
    pattern: str
    note: str
    examples: Sequence[str]
    model_labelled: bool


class TeiSense(NamedTuple):
    number: int
    sense: Sense
    collocations: Sequence[TeiCollocation]


class TeiEntry(NamedTuple):
    word: Word
    senses: Sequence[TeiSense]


def write_dictionary(
    title: str, language: str, version: str, entries: Iterable[TeiEntry], file: IO[bytes]
) -> None:
    root = Element("TEI", xmlns=NAMESPACE)
    description = _add_element(root, "teiHeader/fileDesc")
    _add_element(description, "titleStmt/title", f"{title}: sense-tagged collocations")
    _add_element(description, "editionStmt/edition", f"Dictionary version {version}", n=version)
    _add_element(description, "publicationStmt/p", "Exported from Senseloom.")
    _add_element(description, "sourceDesc/p", f"The collocations of the project {title}.")
    body = _add_element(root, "text/body", **{"xml:lang": language})
    for word, senses in entries:
        entry = _add_element(body, "entry")
        _add_element(_add_element(entry, "form", type="lemma"), "orth", word.lemma)
        if word.pos:
            _add_element(entry, "gramGrp/pos", word.pos)
        for tei_sense in senses:
            _add_sense(entry, tei_sense)
    if not len(body):
        # TEI allows no empty body.
        _add_element(body, "p")
    indent(root)
    ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _add_sense(entry: Element, tei_sense: TeiSense) -> None:
    sense = _add_element(entry, "sense", n=str(tei_sense.number))
    _add_element(sense, "note", tei_sense.sense.id, type="id")
    if tei_sense.sense.gloss:
        _add_element(sense, "def", tei_sense.sense.gloss)
    for collocation in tei_sense.collocations:
        related = _add_element(sense, "re", type="collocation")
        _add_element(related, "form/orth", collocation.written_form)
        grammar = _add_element(related, "gramGrp")
        _add_element(grammar, "colloc", collocation.collocate, type=collocation.side)
        _add_element(grammar, "gram", collocation.pattern, type="pattern")
        for example in collocation.examples:
            _add_element(_add_element(related, "cit", type="example"), "quote", example)
        if collocation.note:
            _add_element(related, "note", collocation.note)
        if collocation.model_labelled:
            _add_element(related, "note", "model-labelled", type="provenance")


def _add_element(parent: Element, path: str, text: str = "", **attributes: str) -> Element:
    """Create each element of the slash-separated `path` under `parent`. Return the last."""
    for name in path.split("/"):
        parent = SubElement(parent, name)
    parent.text = _INVALID_XML_CHARACTER.sub("\ufffd", text)
    parent.attrib.update(attributes)
    return parent
