"""Write a two-column dictionary as a Word document (ECMA-376), formatted only by named styles.

The XML is written directly: python-docx builds an object per run, which takes minutes for a large
dictionary.
"""

import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import IO

from annotation.core.i18n import make_message as _
from annotation.formats.dictionary.docx_parts import (
    DOCUMENT_END,
    DOCUMENT_START,
    TITLE_SECTION,
    build_static_parts,
)
from annotation.formats.dictionary.html import format_share
from annotation.formats.markup import escape_text
from annotation.text.dictionary import (
    EntryCollocation,
    EntrySense,
    Example,
    HeadwordEntry,
    PublishedDictionary,
    Translation,
)
from annotation.text.readings import get_index_heading

_DAGGER = '<w:r><w:rPr><w:rStyle w:val="Provenance"/></w:rPr><w:t>†</w:t></w:r>'
_MAX_KEPT_PARAGRAPHS = 20
"""A longer entry may continue in the next column."""

type _Paragraph = tuple[str, str]
"""A paragraph's style and the XML of its runs."""


def write_dictionary(dictionary: PublishedDictionary, file: IO[bytes]) -> None:
    legend = _("Version {version}. † model-labelled.", version=dictionary.version)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as package:
        for name, content in build_static_parts(dictionary.language).items():
            package.writestr(name, content)
        with package.open("word/document.xml", "w") as document:
            title = _format_paragraph("Title", _format_run(dictionary.title))
            subtitle = _format_paragraph("Subtitle", _format_run(str(legend)), TITLE_SECTION)
            document.write(f"{DOCUMENT_START}{title}{subtitle}".encode())
            for heading, entries in groupby(
                dictionary.entries, lambda entry: get_index_heading(entry.lemma, entry.reading)
            ):
                document.write(_format_paragraph("Heading1", _format_run(heading)).encode())
                for entry in entries:
                    document.write(_format_entry(entry).encode())
            document.write(DOCUMENT_END.encode())


def _format_entry(entry: HeadwordEntry) -> str:
    paragraphs = list(_iter_entry_paragraphs(entry))
    kept_count = len(paragraphs) - 1 if len(paragraphs) <= _MAX_KEPT_PARAGRAPHS else 1
    return "".join(
        _format_paragraph(style, runs, "<w:keepNext/>" * (index < kept_count))
        for index, (style, runs) in enumerate(paragraphs)
    )


def _iter_entry_paragraphs(entry: HeadwordEntry) -> Iterator[_Paragraph]:
    yield (
        "Entry",
        _format_run(entry.headword, "Headword")
        + _format_reading(entry.reading * (entry.reading != entry.lemma), entry)
        + _format_spaced_run((entry.variants and f"({', '.join(entry.variants)})") or "")
        + _format_spaced_run(entry.part_of_speech, "Label"),
    )
    for number, sense, parent in entry.iter_senses():
        yield "Subsense" if parent else "Sense", _format_sense_runs(entry, number, sense)
        yield from _iter_examples([*map(Example, sense.inventory_examples), *sense.examples])
        for relation, collocations in sense.iter_printed_groups():
            runs, separator = _format_run(f"▪ {relation}", "Relation"), "  "
            for collocation in collocations:
                runs += _format_run(separator) + _format_collocation_runs(collocation)
                separator = " · "
                if collocation.examples:
                    yield "Collocations", runs
                    yield from _iter_examples(collocation.examples)
                    runs, separator = "", ""
            if runs:
                yield "Collocations", runs
    yield from _iter_examples(entry.examples)


def _format_sense_runs(entry: HeadwordEntry, number: str, sense: EntrySense) -> str:
    return (
        _format_run(number, "SenseNumber")
        + _format_reading(sense.reading, entry)
        + _format_spaced_run((sense.labels and f"[{', '.join(sense.labels)}]") or "", "Label")
        + _format_spaced_run(sense.summary)
        + _format_translations(sense.translations)
        + _format_spaced_run(format_share(sense.share), "Source")
    )


def _format_collocation_runs(collocation: EntryCollocation) -> str:
    return (
        _format_run(collocation.written_form, "Strong")
        + _DAGGER * collocation.model_labelled
        + _format_translations(collocation.translations)
        + _format_spaced_run(collocation.note and f"({collocation.note})")
    )


def _iter_examples(examples: list[Example]) -> Iterator[_Paragraph]:
    for example in examples:
        quote = "".join(
            _format_run(text, "Strong" * is_highlighted)
            for text, is_highlighted in example.iter_segments()
        )
        yield (
            "Example",
            _format_run("◇ ")
            + quote
            + _DAGGER * example.model_labelled
            + _format_translations(example.translations)
            + _format_spaced_run(example.source and f"— {example.source}", "Source"),
        )


def _format_reading(reading: str, entry: HeadwordEntry) -> str:
    return reading and _format_spaced_run(reading, "Reading") + _DAGGER * entry.reading_is_drafted


def _format_translations(translations: list[Translation]) -> str:
    return "".join(_format_spaced_run(item.text, "Translation") for item in translations)


def _format_spaced_run(text: str, style: str = "") -> str:
    return text and _format_run(f" {text}", style)


def _format_run(text: str, style: str = "") -> str:
    properties = style and f'<w:rPr><w:rStyle w:val="{style}"/></w:rPr>'
    content = escape_text(text.replace("\n", " "))
    return text and f'<w:r>{properties}<w:t xml:space="preserve">{content}</w:t></w:r>'


def _format_paragraph(style: str, runs: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'
