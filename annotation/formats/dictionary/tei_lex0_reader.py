"""Read TEI Lex-0: everything that `tei_lex0` writes, and the same parts of other dictionaries."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from annotation.formats.dictionary.reading import make_record, parse_share, report_skipped_parts
from annotation.formats.dictionary.tei_lex0 import MODEL_RESPONSIBILITY
from annotation.formats.markup import get_line_number, get_text, has_element, parse_xml
from annotation.formats.records import HeadwordRecord
from annotation.formats.source import Source
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    Translation,
)
from annotation.text.tags import parse_pos

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_LEX0_MARKER = re.compile(r"""<TEI\s[^>]*type=["']lex-0|<entry\s[^>]*xml:id=""")
_HIGHLIGHT_ELEMENTS = ("hi", "ref", "seg")


def can_read(source: Source) -> bool:
    return has_element(source, "TEI") and _LEX0_MARKER.search(source.head) is not None


def read_entries(source: Source) -> Iterator[HeadwordRecord]:
    reader = _EntryReader()
    for element in parse_xml(source).iter("{*}entry"):
        # An entry that only groups homographs has no form, so its children are read instead.
        if element.find("{*}form") is None or any(
            ancestor.find("{*}form") is not None for ancestor in element.iterancestors("{*}entry")
        ):
            continue
        with source.locate_errors(line := get_line_number(element)):
            entry = reader.read_entry(element)
        yield make_record(source, entry, line)
    report_skipped_parts(source, reader.skipped_parts)


class _EntryReader:
    def __init__(self) -> None:
        self.skipped_parts: Counter[str] = Counter()

    def read_entry(self, element: Element) -> HeadwordEntry:
        entry = HeadwordEntry("", status="")
        for name, kind, child in _iter_children(element):
            if name == "form" and kind in ("lemma", "") and not entry.lemma:
                entry.lemma, *variants = _list_texts(child, ".//{*}orth") or [""]
                entry.variants += variants
                entry.reading = ", ".join(_list_texts(child, "{*}pron"))
                entry.reading_is_drafted = any(map(_is_model_labelled, child.iterfind("{*}pron")))
            elif name == "form" and kind in ("lemma", "variant"):
                entry.variants += _list_texts(child, "{*}orth")
            elif (name, kind) == ("note", "status"):
                entry.status = get_text(child)
            elif (name, kind) == ("cit", "example"):
                entry.examples.append(_read_example(child))
            elif name == "sense":
                entry.senses.append(self._read_sense(child))
            elif name != "gramGrp":
                self.skipped_parts[f"<{name}>"] += 1
        for path in ("{*}gramGrp/{*}gram[@type='pos']", "{*}form//{*}gram[@type='pos']"):
            if (gram := element.find(path)) is not None and not (entry.pos or entry.pos_label):
                label = get_text(gram).strip()
                entry.pos = parse_pos(gram.get("norm", "")) or ""
                entry.pos_label = "" if label == entry.pos else label
        return entry

    def _read_sense(self, element: Element) -> EntrySense:
        sense, definitions = EntrySense(""), []
        for name, kind, child in _iter_children(element):
            match name, kind:
                case "note", "id":
                    sense.id = get_text(child)
                case "note", "share":
                    sense.share = parse_share(get_text(child))
                case "form", _:
                    sense.reading = ", ".join(_list_texts(child, "{*}pron"))
                case "usg", _:
                    sense.labels.append(get_text(child))
                case "def", _:
                    definitions.append(get_text(child).strip())
                case "xr", "synonymy":
                    sense.synonyms += _list_texts(child, "{*}ref")
                case "xr", _:
                    sense.related += _list_texts(child, "{*}ref")
                case "cit", "translationEquivalent" | "translation":
                    sense.translations += _read_translations(child)
                case "cit", "example" if child.get("subtype") == "inventory":
                    sense.inventory_examples += _list_texts(child, "{*}quote")
                case "cit", "example":
                    sense.examples.append(_read_example(child))
                case "entry", _ if collocation := _read_collocation(child):
                    sense.collocations.append(collocation)
                case "sense", _:
                    sense.subsenses.append(self._read_sense(child))
                case _:
                    self.skipped_parts[f"<{name}>"] += 1
        sense.definition = "; ".join(definitions)
        return sense


def _read_collocation(element: Element) -> EntryCollocation | None:
    """Return the related entry `element` as a collocation, or None if it names no collocate."""
    if (collocate := element.find("{*}gramGrp/{*}gram[@type='collocate'][@subtype]")) is None:
        return None
    collocation = EntryCollocation(
        get_text(collocate),
        collocate.get("subtype", ""),
        model_labelled=_is_model_labelled(element),
    )
    for name, kind, child in _iter_children(element):
        match name, kind:
            case "form", _:
                collocation.written_form = "".join(_list_texts(child, "{*}orth")[:1])
            case "gramGrp", _ if patterns := _list_texts(child, "{*}gram[@type='pattern']"):
                collocation.pattern = patterns[0]
            case "note", "seen":
                collocation.seen = get_text(child).split()
            case "note", _:
                collocation.note = get_text(child)
            case "cit", "example":
                collocation.examples.append(_read_example(child))
            case "cit", _:
                collocation.translations += _read_translations(child)
    return collocation


def _read_example(element: Element) -> Example:
    example = Example(
        "",
        model_labelled=_is_model_labelled(element),
        reveals_gold=element.get("subtype") == "gold",
    )
    for name, __, child in _iter_children(element):
        if name == "quote" and not example.text:
            example.text = child.text or ""
            for part_name, __, part in _iter_children(child):
                start = len(example.text)
                example.text += get_text(part)
                if part_name in _HIGHLIGHT_ELEMENTS:
                    example.highlights.append((start, len(example.text)))
                example.text += part.tail or ""
        elif name == "bibl":
            example.source = get_text(child)
        elif name == "cit":
            example.translations += _read_translations(child)
    return example


def _read_translations(element: Element) -> list[Translation]:
    return [
        Translation(child.get(_XML_LANGUAGE) or element.get(_XML_LANGUAGE, "und"), get_text(child))
        for child in element.iter("{*}orth", "{*}quote")
    ]


def _iter_children(element: Element) -> Iterator[tuple[str, str, Element]]:
    """Yield the local name, the `type` attribute and the element of each child."""
    return ((child.tag.rpartition("}")[2], child.get("type", ""), child) for child in element)


def _list_texts(element: Element, path: str) -> list[str]:
    return [get_text(child).strip() for child in element.iterfind(path)]


def _is_model_labelled(element: Element) -> bool:
    return element.get("resp") == MODEL_RESPONSIBILITY
