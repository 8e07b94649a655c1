"""Build small DOCX, PDF and EPUB files, without the libraries that read them."""

import io
import zipfile
from urllib.parse import quote

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

_OFFICE = "http://schemas.openxmlformats.org"
_WORD_NAMESPACES = (
    f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" xmlns:mc="{_OFFICE}/markup-compatibility/2006"'
)
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
FONTS = {"zh": "STSong-Light", "ja": "HeiseiMin-W3", "en": "Times-Roman"}


def build_zip(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def _format_relationships(*pairs):
    items = "".join(
        f'<Relationship Id="r{index}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
        for index, (kind, target) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{items}</Relationships>'


def format_run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_paragraph(text):
    return f"<w:p>{format_run(text)}</w:p>"


def build_docx(body, footnotes="", properties=""):
    """Return a document with the WordprocessingML `body` and `footnotes`, and core `properties`."""
    package_relationships = [("officeDocument/2006/relationships/officeDocument", "word/main.xml")]
    if properties:
        package_relationships += [
            ("package/2006/relationships/metadata/core-properties", "core.xml")
        ]
    return build_zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            '<Default Extension="xml" ContentType="application/xml"/>'
            f'<Override PartName="/word/main.xml" ContentType="{_WORD_TYPE}.document.main+xml"/>'
            '<Override PartName="/core.xml" '
            'ContentType="application/vnd.openxmlformats-package.core-properties+xml"/></Types>',
            "_rels/.rels": _format_relationships(*package_relationships),
            "word/_rels/main.xml.rels": _format_relationships(
                ("officeDocument/2006/relationships/footnotes", "notes.xml")
            ),
            "word/main.xml": f"<w:document {_WORD_NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/notes.xml": f"<w:footnotes {_WORD_NAMESPACES}>{footnotes}</w:footnotes>",
            "core.xml": f'<coreProperties xmlns="{_OFFICE}/package/2006/metadata/core-properties" '
            'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:t="http://purl.org/dc/terms/">'
            f"{properties}</coreProperties>",
        }
    )


def build_epub(chapters, extra_files=()):
    """Return a book whose spine has the XHTML bodies `chapters`, by file name, in that order."""
    items = "".join(
        f'<item id="c{index}" href="{quote(name)}" media-type="application/xhtml+xml"/>'
        for index, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="c{index}"/>' for index in range(len(chapters)))
    pages = {
        f"book/{name}": '<?xml version="1.0" encoding="UTF-8"?><html '
        f'xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'
        for name, body in sorted(chapters.items())
    }
    return build_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container version="1.0" '
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile '
            'full-path="book/book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
            "</container>",
            "book/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0">'
            '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Book</dc:title>'
            "<dc:creator>Lin</dc:creator>"
            f"<dc:date>2020-05</dc:date></metadata><manifest>{items}</manifest>"
            f"<spine>{spine}</spine></package>",
            **pages,
            **dict(extra_files),
        }
    )


def build_pdf(pages, language="en", title="", **options):
    """Return an A4 PDF. Each of `pages` lists (x, y, font size, text), with y from the top."""
    if language != "en":
        pdfmetrics.registerFont(UnicodeCIDFont(FONTS[language]))
    canvas = Canvas(file := io.BytesIO(), invariant=True, **options)
    if title:
        canvas.setTitle(title)
    for page in pages:
        for x, y, size, text in page:
            canvas.setFont(FONTS[language], size)
            canvas.drawString(x, 842 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lay_out_lines(lines, x=72, y=100, size=11):
    """Return `lines` as consecutive lines of a page for `build_pdf`."""
    return [(x, y + 1.4 * size * index, size, line) for index, line in enumerate(lines)]
