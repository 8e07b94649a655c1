"""Reader of PDFs that have a text layer, through pypdfium2.

PDFium is not thread-safe and has no limit on what a page may decompress to, so it runs in
separate processes, under `MAX_MEMORY_BYTES` and `MAX_BATCH_SECONDS`.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.parallel.isolation import ResourceLimitError, call_isolated
from annotation.errors import Refusal
from annotation.formats.documents.assembly import build_passages, check_markup_size
from annotation.formats.documents.pdf_lines import PdfPage, extract_page
from annotation.formats.documents.pdf_paragraphs import build_paragraphs
from annotation.formats.source import Source
from annotation.text.passage import Passage

MAX_PAGE_COUNT = 5000
MAX_MEMORY_BYTES = 512 << 20
MAX_BATCH_SECONDS = 60
_PAGES_PER_BATCH = 50
_PROCESS_COUNT = 2
_MAX_STAMP_LENGTH = 40
"""A page with an image and at most this much text is a scan with a stamp or a page number."""
_UNMAPPED_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_PLACEHOLDER_PROPERTY = re.compile(
    r"\(?(?:untitled|anonymous|unspecified|unknown)\)?|about:blank|.*\.(?:docx?|dvi|indd|pdf)", re.I
)
_PROPERTY_KEYS = {
    "title": "Title",
    "author": "Author",
    "date": "CreationDate",
    "subject": "Subject",
    "keywords": "Keywords",
}


@dataclass(slots=True)
class _Batch:
    pages: list[PdfPage]
    page_count: int
    """Of the whole document."""
    properties: list[tuple[str, str]]


def can_read(source: Source) -> bool:
    return source.suffix == ".pdf" or source.read_signature().startswith(b"%PDF-")


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the text of all pages as one passage."""
    extract_batch = partial(_extract_batch_isolated, source)
    first_batch = extract_batch(0)
    first_pages = range(_PAGES_PER_BATCH, first_batch.page_count, _PAGES_PER_BATCH)
    pages, character_count = [], 0
    with ThreadPoolExecutor(_PROCESS_COUNT) as executor:
        later_batches = executor.map(extract_batch, first_pages, buffersize=_PROCESS_COUNT)
        for batch in chain([first_batch], later_batches):
            pages += batch.pages
            character_count += sum(map(_count_characters, batch.pages))
            check_markup_size(source, character_count)
            source.report_progress(len(pages) / max(1, batch.page_count))
    paragraphs = build_paragraphs([page.lines for page in pages], source.changes)
    _check_text_layer(source, pages, "".join(paragraphs))
    yield from build_passages(source, paragraphs, first_batch.properties)


def _count_characters(page: PdfPage) -> int:
    return sum(len(line.text) for line in page.lines)


def _check_text_layer(source: Source, pages: list[PdfPage], text: str) -> None:
    """Raise `Refusal` if `text` is missing or unreadable. Add a note if some pages are scans."""
    scan_numbers = [
        str(number)
        for number, page in enumerate(pages, 1)
        if page.has_images and _count_characters(page) <= _MAX_STAMP_LENGTH
    ]
    is_stamp_only = len(scan_numbers) == len(pages) and not re.search(r"[。.!?！？]$", text)
    if not text or is_stamp_only:
        cause = _("this PDF has no text, so it is probably scanned. Run OCR on it first.")
        raise source.make_error(None, cause)
    if len(_UNMAPPED_CHARACTER.findall(text)) > len(text) / 5:
        cause = _("the fonts of this PDF do not map its glyphs to characters. Run OCR on it first.")
        raise source.make_error(None, cause)
    if scan_numbers:
        note = ngettext(
            "{n:,} page is a scanned image, whose text was not read: {pages}.",
            "{n:,} pages are scanned images, whose text was not read: {pages}.",
            len(scan_numbers),
            pages=format_truncated_list(scan_numbers),
        )
        source.notes.append(note)


def _extract_batch_isolated(source: Source, first_page: int) -> _Batch:
    with source.open_file():  # reports a missing or unreadable file
        pass
    try:
        with source.locate_errors(0):
            arguments = (source.path.absolute(), first_page, MAX_PAGE_COUNT)
            return call_isolated(_extract_batch, arguments, MAX_MEMORY_BYTES, MAX_BATCH_SECONDS)
    except ResourceLimitError:
        cause = _(
            "this PDF is damaged, or {pages} of its pages take over {memory:,} MiB or {seconds} "
            "seconds to read.",
            pages=_PAGES_PER_BATCH,
            memory=MAX_MEMORY_BYTES >> 20,
            seconds=MAX_BATCH_SECONDS,
        )
        raise source.make_error(None, cause) from None


def _extract_batch(path: Path, first_page: int, max_page_count: int) -> _Batch:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        with PdfDocument(path) as document:
            if len(document) > max_page_count:
                raise Refusal(_("it has over {n:,} pages. Split it.", n=max_page_count))
            pages = []
            for index in range(first_page, min(first_page + _PAGES_PER_BATCH, len(document))):
                pages.append(extract_page(page := document[index]))
                page.close()
            properties = [
                (name, value)
                for name, key in _PROPERTY_KEYS.items()
                if not _PLACEHOLDER_PROPERTY.fullmatch(value := _read_property(document, key))
            ]
            return _Batch(pages, len(document), properties)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal(_("this PDF is encrypted. Save a copy with no password.")) from None
        raise Refusal(_("this is not a PDF, or it is damaged.")) from None


def _read_property(document: Any, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))[:2000]
    except UnicodeError:
        return ""
