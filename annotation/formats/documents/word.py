"""Reader of Word documents, through python-docx.

Its `Paragraph.text` omits tracked insertions, content controls, fields and the base text of ruby,
so this module collects the text from the parsed tree.
"""

import zipfile
from collections.abc import Iterator
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.formats.changes import Change, ChangeCounts
from annotation.formats.documents.assembly import build_passages, check_package, unwrap_paragraphs
from annotation.formats.source import OLE_SIGNATURE, Source
from annotation.text.passage import Passage

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_TEXT, _BREAK, _PARAGRAPH = f"{_W}t", f"{_W}br", f"{_W}p"
_FALSE_VALUES = ("0", "false", "off")


def can_read(source: Source) -> bool:
    return source.suffix == ".docx"


def read_passages(source: Source) -> Iterator[Passage]:
    """Yield the body, tables, text boxes and notes, as they read with all changes accepted."""
    if source.read_signature().startswith(OLE_SIGNATURE):
        cause = _("it has a password, or is an old Word file. Save it as .docx with no password.")
        raise source.make_error(None, cause)
    try:
        body, notes, properties = _load_document(source)
    except Refusal, MemoryError:
        raise
    except Exception:  # python-docx propagates the exceptions of zipfile and lxml
        cause = _(
            "this is not a Word document, or it is damaged or nested over 256 elements deep. "
            "Open it in Word and save it as .docx."
        )
        raise source.make_error(None, cause) from None
    source.changes[Change.FOOTNOTE] += len(notes)
    paragraphs = (
        text for root in (body, *notes) for text in _iter_paragraphs(root, source.changes)
    )
    yield from build_passages(source, unwrap_paragraphs(source, paragraphs), properties)


def _load_document(source: Source) -> tuple[Any, list[Any], list[tuple[str, str]]]:
    """Return the body element, the footnote and endnote elements, and the core properties."""
    from docx import Document
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import parse_xml

    with source.open_file() as file:
        check_package(source, zipfile.ZipFile(file))
        document = Document(file)
    notes = []
    for relationship in document.part.rels.values():
        if relationship.is_external:
            continue
        if relationship.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
            elements = parse_xml(relationship.target_part.blob)
            notes += [note for note in elements if note.get(f"{_W}type", "normal") == "normal"]
        elif relationship.reltype in (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER):
            source.changes[Change.PAGE_FURNITURE] += b"</w:t>" in relationship.target_part.blob
    properties = []
    # For a document with no properties, python-docx would invent a title and a date.
    package_types = {relationship.reltype for relationship in document.part.package.rels.values()}
    if RELATIONSHIP_TYPE.CORE_PROPERTIES in package_types:
        core = document.core_properties
        date = core.created.date().isoformat() if core.created else ""
        properties = [("title", core.title), ("author", core.author), ("date", date)]
        properties += [(name, getattr(core, name)) for name in ("subject", "keywords", "category")]
    body = document.element.body
    # A note is deleted with its reference.
    deleted_notes = {
        (reference.tag.removesuffix("Reference"), reference.get(f"{_W}id"))
        for reference in body.xpath(".//w:del//w:footnoteReference|.//w:del//w:endnoteReference")
    }
    notes = [note for note in notes if (note.tag, note.get(f"{_W}id")) not in deleted_notes]
    return body, notes, properties


def _iter_paragraphs(root: Any, changes: ChangeCounts) -> Iterator[str]:
    """Yield the text of each paragraph below `root`. A text box follows its anchor paragraph."""
    _remove_non_text(root, changes)
    text_boxes: dict[Any, list[Any]] = {}
    for text_box in list(root.iter(f"{_W}txbxContent")):
        anchor = next(text_box.iterancestors(_PARAGRAPH), None)
        text_boxes.setdefault(anchor, []).append(text_box)
        text_box.getparent().remove(text_box)
    yield from _iter_texts(root, text_boxes)


def _iter_texts(root: Any, text_boxes: dict[Any, list[Any]]) -> Iterator[str]:
    parts: list[str] = []
    for paragraph in root.iter(_PARAGRAPH):
        for element in paragraph.iter(_TEXT, _BREAK, *_CHARACTERS):
            if element.tag == _TEXT:
                parts.append(element.text or "")
            elif element.tag == _BREAK:
                parts.append("\n")
            elif element.getparent().tag == f"{_W}r":  # w:tab also defines a tab stop
                parts.append(_CHARACTERS[element.tag])
        if paragraph.get("is-merged") is None:
            yield "".join(parts)
            parts.clear()
        for text_box in text_boxes.get(paragraph, ()):
            yield from _iter_texts(text_box, text_boxes)
    yield "".join(parts)


def _remove_non_text(root: Any, changes: ChangeCounts) -> None:
    """Remove deletions, ruby, hidden runs, tables of contents and duplicate drawings."""
    names = ("ins", "del", "moveFrom", "rt", "vanish", "pStyle", "docPartGallery")
    for element in list(root.iter(_FALLBACK, *(_W + name for name in names))):
        name, value = element.tag.removeprefix(_W), element.get(f"{_W}val", "")
        parent = element.getparent()
        removed = element
        if name == "ins":
            changes[Change.TRACKED_CHANGE] += len(element) > 0
            continue
        if name in ("del", "moveFrom"):
            changes[Change.TRACKED_CHANGE] += len(element) > 0
            if parent.tag == f"{_W}trPr":
                removed = parent.getparent()
            elif parent.tag == f"{_W}rPr":  # the paragraph mark is deleted
                next(element.iterancestors(_PARAGRAPH), element).set("is-merged", "")
        elif name == "rt":
            changes[Change.RUBY] += 1
        elif name == "vanish":
            removed = parent.getparent()
            if value in _FALSE_VALUES or removed is None or removed.tag != f"{_W}r":
                continue
        elif name in ("pStyle", "docPartGallery"):
            if not value.lower().startswith(("toc", "table of contents")):
                continue
            container = _PARAGRAPH if name == "pStyle" else f"{_W}sdt"
            removed = next(element.iterancestors(container), None)
            if removed is not None and root in removed.iterancestors():
                changes[Change.FRONT_OR_BACK_MATTER] += len(list(removed.iter(_PARAGRAPH)))
        if removed is not None and removed is not root and removed.getparent() is not None:
            removed.getparent().remove(removed)
