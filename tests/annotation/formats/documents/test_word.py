"""The Word reader."""

import io
import textwrap
import zipfile

import docx
import pytest

from annotation.errors import Refusal
from annotation.formats.source import OLE_SIGNATURE
from tests.support.documents import build_docx, build_zip, format_paragraph, format_run
from tests.support.prose import PARAGRAPHS


def test_body_and_tables_are_read_in_order_without_headers(document_reader):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "内部资料"
    document.add_heading("工地", 1)
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "材料"
    table.cell(1, 0).text, table.cell(1, 1).text = "水泥", "钢筋"
    document.add_paragraph("材").add_run("料到了。").bold = True
    document.save(file := io.BytesIO())
    assert document_reader("a.docx", file.getvalue()).text == "工地\n材料\n水泥\n钢筋\n材料到了。\n"


def test_tracked_changes_are_accepted(document_reader):
    body = (
        "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>"
        f"{format_run('这批')}<w:del><w:r><w:delText>木头</w:delText></w:r></w:del>"
        f"<w:ins>{format_run('材料')}</w:ins><w:moveFrom>{format_run('昨天')}</w:moveFrom></w:p>"
        f"<w:p><w:moveTo>{format_run('昨天')}</w:moveTo>{format_run('到了。')}</w:p>"
    )
    assert document_reader("a.docx", build_docx(body)).text == "这批材料昨天到了。\n"


def test_ruby_fields_hidden_text_and_contents_are_not_text(document_reader):
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="TOC1"/></w:pPr>{format_run("目次 1")}</w:p>'
        f"<w:p><w:r><w:ruby><w:rt>{format_run('も')}</w:rt><w:rubyBase>{format_run('持')}"
        "</w:rubyBase></w:ruby></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>秘密</w:t></w:r>"
        f"<w:sdt><w:sdtContent>{format_run('つ。')}</w:sdtContent></w:sdt></w:p>"
    )
    assert document_reader("a.docx", build_docx(body), "ja").text == "持つ。\n"


def test_text_boxes_and_footnotes_do_not_interrupt_a_sentence(document_reader):
    text_box = f"<w:txbxContent>{format_paragraph('A box.')}</w:txbxContent>"
    body = (
        f"<w:p>{format_run('The bank')}<w:r><w:footnoteReference w:id='2'/><mc:AlternateContent>"
        f"<mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback>"
        f"</mc:AlternateContent></w:r>{format_run(' shut.')}</w:p>"
    )
    footnotes = (
        f"<w:footnote w:type='separator' w:id='0'>{format_paragraph('__')}</w:footnote>"
        f"<w:footnote w:id='2'>{format_paragraph(' A note.')}</w:footnote>"
    )
    passage = document_reader("a.docx", build_docx(body, footnotes), "en")
    assert passage.text == "The bank shut.\n\nA box.\n\nA note.\n"


def test_a_paragraph_for_each_wrapped_line_is_joined(document_reader):
    lines = [line for text in PARAGRAPHS["zh"] for line in textwrap.wrap(text, 25)]
    passage = document_reader("a.docx", build_docx("".join(map(format_paragraph, lines))))
    assert passage.text.splitlines() == PARAGRAPHS["zh"]


def test_only_declared_properties_become_metadata(document_reader):
    properties = (
        "<dc:title>报告</dc:title><dc:creator>林</dc:creator>"
        "<t:created>2021-03-04T05:06:07Z</t:created>"
    )
    passage = document_reader("a.docx", build_docx(format_paragraph("好。"), "", properties))
    assert passage.metadata == {"id": "a", "title": "报告", "author": "林", "date": "2021-03-04"}
    assert document_reader("a.docx", build_docx(format_paragraph("好。"))).metadata == {"id": "a"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: OLE_SIGNATURE + bytes(100), "has a password"),
        (lambda: build_docx(format_paragraph("好"))[:-40], "damaged"),
        (lambda: build_docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested over 256"),
        (lambda: build_zip({"a.xml": bytes(65 << 20)}, zipfile.ZIP_DEFLATED), "over 64 MiB"),
    ],
)
def test_unreadable_documents_are_refused_with_the_cause(document_reader, content, cause):
    with pytest.raises(Refusal, match=rf"a\.docx.*{cause}"):
        document_reader("a.docx", content())
