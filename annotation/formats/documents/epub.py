"""Reader of EPUB books, through fast-ebook."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from annotation.core.i18n import make_message as _
from annotation.formats.documents.assembly import (
    build_passages,
    check_markup_size,
    check_package,
    unwrap_paragraphs,
)
from annotation.formats.documents.html_text import iter_blocks, parse_html, remove_non_text
from annotation.formats.encoding import decode_text
from annotation.formats.source import Source
from annotation.formats.unpacking import ARCHIVE_ERRORS
from annotation.text.passage import Passage

_ENCRYPTION_MANIFEST = "META-INF/encryption.xml"
_MAX_PACKAGE_DEPTH = 5
_DUBLIN_CORE_NAMES = {"title": "title", "author": "creator", "date": "date", "source": "publisher"}


def can_read(source: Source) -> bool:
    return source.suffix == ".epub"


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the book's chapters, in reading order, as one passage."""
    try:
        chapters, properties = _load_book(source)
    except (*ARCHIVE_ERRORS, RuntimeError):
        raise source.make_error(None, _("this is not an EPUB book, or it is damaged.")) from None
    paragraphs = []
    for index, chapter in enumerate(chapters):
        source.report_progress(index / len(chapters))
        with source.locate_errors(0):
            markup = decode_text(chapter, source.language, source.encoding)[0]
        root = parse_html(source, markup)
        remove_non_text(root, source.changes)
        blocks = iter_blocks(root, source.changes)
        paragraphs += unwrap_paragraphs(source, (block.text for block in blocks))
    yield from build_passages(source, paragraphs, properties)


def _load_book(source: Source) -> tuple[list[bytes], list[tuple[str, str]]]:
    """Return the markup of each chapter, and the book's properties."""
    from fast_ebook import epub

    with source.open_file() as file, zipfile.ZipFile(file) as archive:
        check_package(source, archive)
        options = {"lazy": True, "ignore_ncx": True, "ignore_nav": True}
        book: Any = epub.read_epub(source.path, options)
        item_ids = dict.fromkeys(item_id for item_id, __ in book.get_spine())
        items = filter(None, map(book.get_item_with_id, item_ids))
        hrefs = [item.get_name() for item in items if "html" in item.get_media_type()]
        chapters = _read_chapters(source, archive, hrefs)
    properties = []
    for field, name in _DUBLIN_CORE_NAMES.items():
        values = [value for value, __ in book.get_metadata("DC", name)]
        properties.append((field, ", ".join(values if field == "author" else values[:1])))
    return chapters, properties


def _read_chapters(source: Source, archive: zipfile.ZipFile, hrefs: list[str]) -> list[bytes]:
    """Return the members that `hrefs` name. fast-ebook reads a percent-encoded one as empty."""
    # An href is relative to the package document, whose directory the library does not expose.
    names_by_suffix = {
        name.split("/", depth)[-1]: name
        for name in sorted(archive.namelist(), key=len, reverse=True)
        for depth in range(_MAX_PACKAGE_DEPTH)
    }
    # The manifest also lists obfuscated fonts, which do not prevent reading.
    has_manifest = _ENCRYPTION_MANIFEST in names_by_suffix
    manifest = archive.read(names_by_suffix[_ENCRYPTION_MANIFEST]) if has_manifest else b""
    encrypted_names = unquote(manifest.decode(errors="replace"))
    chapters, byte_count = [], 0
    for href in hrefs:
        path = posixpath.normpath(f"/{href}").lstrip("/")
        if not (name := names_by_suffix.get(unquote(path)) or names_by_suffix.get(path)):
            raise source.make_error(None, _('its chapter "{name}" is missing.', name=href[:100]))
        if name in encrypted_names:
            raise source.make_error(None, _("this book is encrypted (DRM), and cannot be read."))
        check_markup_size(source, byte_count := byte_count + archive.getinfo(name).file_size)
        chapters.append(archive.read(name))
    return chapters
