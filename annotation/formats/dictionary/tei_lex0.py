"""Write TEI Lex-0. A collocation is a related entry inside its sense."""

from collections.abc import Iterator
from itertools import count
from typing import IO

from annotation.formats.markup import escape_text, format_attributes
from annotation.formats.tei import NAMESPACE
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    PublishedDictionary,
    Translation,
)

MODEL_RESPONSIBILITY = "#model-labelled"
_NOTATIONS = {"zh": ' notation="pinyin"', "ja": ' notation="kana"'}


def write_dictionary(dictionary: PublishedDictionary, file: IO[bytes]) -> None:
    file.write(_format_header(dictionary).encode())
    for number, entry in enumerate(dictionary.entries, 1):
        writer = _EntryWriter(entry, f"e{number}", dictionary.language)
        file.write("\n".join(writer.iter_lines()).encode())
    if not dictionary.entries:
        # TEI allows no empty body.
        file.write(b"<p/>")
    file.write(b"</body></text>\n</TEI>\n")


def _format_header(dictionary: PublishedDictionary) -> str:
    target_languages = "".join(
        f'<language role="targetLanguage"{format_attributes(ident=language)}/>'
        for language in dictionary.list_translation_languages()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{NAMESPACE}" type="lex-0">
<teiHeader>
  <fileDesc>
    <titleStmt>
      <title>{escape_text(dictionary.title)}</title>
      <respStmt xml:id="{MODEL_RESPONSIBILITY[1:]}"><resp>Automatic drafts that nobody has \
accepted yet</resp><name>Senseloom</name></respStmt>
    </titleStmt>
    <editionStmt><edition n="{dictionary.version}">{dictionary.version}</edition></editionStmt>
    <publicationStmt>
      <publisher>{escape_text(dictionary.title)}</publisher>
      <availability status="unknown"><p>Exported from Senseloom.</p></availability>
    </publicationStmt>
  </fileDesc>
  <profileDesc><langUsage>
    <language role="objectLanguage" ident="{dictionary.language}"/>{target_languages}
  </langUsage></profileDesc>
</teiHeader>
<text><body>
"""


class _EntryWriter:
    """Formats `entry` as the element `xml_id`."""

    def __init__(self, entry: HeadwordEntry, xml_id: str, language: str) -> None:
        self._entry, self._xml_id, self._language = entry, xml_id, language
        self._numbers = {sense.id: number for number, sense, __ in entry.iter_senses()}
        self._collocation_numbers = count(1)

    def iter_lines(self) -> Iterator[str]:
        entry = self._entry
        yield f'<entry xml:id="{self._xml_id}" xml:lang="{self._language}" type="mainEntry">'
        headword = _format_element("orth", entry.lemma) + self._format_reading(entry.reading)
        yield f'  <form type="lemma">{headword}</form>'
        for variant in entry.variants:
            yield f'  <form type="variant">{_format_element("orth", variant)}</form>'
        if label := entry.pos_label or entry.pos:
            attributes = format_attributes(type="pos", norm=entry.pos or None)
            yield f"  <gramGrp>{_format_element('gram', label, attributes)}</gramGrp>"
        yield f'  <note type="status">{entry.status}</note>'
        yield from (f"  {_format_example(example)}" for example in entry.examples)
        for sense in entry.senses:
            yield from self._iter_sense_lines(sense, "  ")
        yield "</entry>\n"

    def _format_reading(self, reading: str) -> str:
        notation = _NOTATIONS.get(self._language, "")
        provenance = _format_provenance(self._entry.reading_is_drafted)
        return _format_element("pron", reading, notation + provenance)

    def _iter_sense_lines(self, sense: EntrySense, indent: str) -> Iterator[str]:
        number, inner = self._numbers[sense.id], f"{indent}  "
        yield f'{indent}<sense xml:id="{self._xml_id}.s{number}" n="{number}">'
        elements = (
            _format_element("note", sense.id, ' type="id"'),
            sense.reading and f"<form>{self._format_reading(sense.reading)}</form>",
            *(_format_element("usg", label, ' type="hint"') for label in sense.labels),
            _format_element("def", sense.definition),
            *map(_format_equivalent, sense.translations),
            _format_references("synonymy", sense.synonyms),
            _format_references("related", sense.related),
            "" if sense.share is None else f'<note type="share">{sense.share}</note>',
            *(
                f'<cit type="example" subtype="inventory">{_format_element("quote", text)}</cit>'
                for text in sense.inventory_examples
            ),
            *map(_format_example, sense.examples),
        )
        yield from (inner + element for element in elements if element)
        for collocation in sense.collocations:
            yield inner + f"\n{inner}  ".join(self._iter_collocation_elements(collocation))
            yield f"{inner}</entry>"
        for subsense in sense.subsenses:
            yield from self._iter_sense_lines(subsense, inner)
        yield f"{indent}</sense>"

    def _iter_collocation_elements(self, collocation: EntryCollocation) -> Iterator[str]:
        xml_id = f"{self._xml_id}.c{next(self._collocation_numbers)}"
        collocate_attributes = f' type="collocate" subtype="{collocation.side}"'
        elements = (
            f'<entry xml:id="{xml_id}" xml:lang="{self._language}" type="relatedEntry"'
            f"{_format_provenance(collocation.model_labelled)}>",
            f'<form type="phrase">{_format_element("orth", collocation.written_form)}</form>',
            f"<gramGrp>{_format_element('gram', collocation.collocate, collocate_attributes)}"
            f'<gram type="pattern">{collocation.pattern}</gram></gramGrp>',
            *map(_format_equivalent, collocation.translations),
            _format_element("note", collocation.note),
            *map(_format_example, collocation.examples),
            _format_element("note", " ".join(collocation.seen), ' type="seen"'),
        )
        return filter(None, elements)


def _format_element(name: str, text: str, attributes: str = "") -> str:
    """Return the element `name` with `text`, or "" if `text` is empty."""
    return text and f"<{name}{attributes}>{escape_text(text)}</{name}>"


def _format_provenance(is_model_labelled: bool) -> str:
    return f' resp="{MODEL_RESPONSIBILITY}"' if is_model_labelled else ""


def _format_equivalent(translation: Translation) -> str:
    attributes = format_attributes(type="translationEquivalent", xml__lang=translation.language)
    return f"<cit{attributes}><form>{_format_element('orth', translation.text)}</form></cit>"


def _format_references(relation: str, words: list[str]) -> str:
    references = "".join(_format_element("ref", word, ' type="entry"') for word in words)
    return references and f'<xr type="{relation}">{references}</xr>'


def _format_example(example: Example) -> str:
    quote = "".join(
        _format_element("hi", text) if is_highlighted else escape_text(text)
        for text, is_highlighted in example.iter_segments()
    )
    translations = "".join(
        f"<cit{format_attributes(type='translation', xml__lang=translation.language)}>"
        f"{_format_element('quote', translation.text)}</cit>"
        for translation in example.translations
    )
    attributes = ' subtype="gold"' * example.reveals_gold
    return (
        f'<cit type="example"{attributes}{_format_provenance(example.model_labelled)}>'
        f"<quote>{quote}</quote>{translations}{_format_element('bibl', example.source)}</cit>"
    )
