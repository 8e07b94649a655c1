"""The PDF reader."""

import io
import textwrap
from itertools import batched

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from annotation.errors import Refusal
from annotation.formats.documents import pdf
from annotation.formats.source import Source
from tests.support.documents import build_pdf, lay_out_lines
from tests.support.prose import PARAGRAPHS


def list_paragraphs(passage):
    return list(filter(None, passage.text.split("\n")))


@pytest.mark.parametrize(("language", "width"), [("zh", 25), ("ja", 22), ("en", 60)])
def test_paragraphs_continue_across_pages_without_furniture(document_reader, language, width):
    lines = [line for text in PARAGRAPHS[language] for line in textwrap.wrap(text, width)]
    pages = [
        [(72, 70, 11, "Report"), *lay_out_lines(page_lines), (290, 790, 11, f"- {number} -")]
        for number, page_lines in enumerate(batched(lines, 3, strict=False), 1)
    ]
    passage = document_reader("a.pdf", build_pdf(pages, language, "Notes"), language)
    assert list_paragraphs(passage) == PARAGRAPHS[language]
    assert passage.metadata == {"id": "a", "title": "Notes", "date": "2000-01-01"}


def test_columns_headings_and_footnotes(document_reader):
    lines = textwrap.wrap(PARAGRAPHS["zh"][0], 16)
    first_page = [
        (72, 70, 16, "工地"),
        *lay_out_lines(lines[:2]),
        *lay_out_lines(lines[2:4], x=320),
        (72, 740, 8, "这是一条脚注。"),
    ]
    passage = document_reader("a.pdf", build_pdf([first_page, lay_out_lines(lines[4:])], "zh"))
    assert list_paragraphs(passage) == ["工地", PARAGRAPHS["zh"][0], "这是一条脚注。"]


def test_a_head_that_names_each_section_is_known_by_its_page_number(document_reader):
    pages = [
        [(72, 70, 11, f"{title} {number}"), *lay_out_lines([f"The {title} shut.", "We left."])]
        for number, title in enumerate(["Bank", "School", "Mill"], 17)
    ]
    passage = document_reader("a.pdf", build_pdf(pages), "en")
    assert list_paragraphs(passage)[::2] == ["The Bank shut.", "The School shut.", "The Mill shut."]


def test_a_head_without_a_gap_is_removed_but_a_repeated_body_is_kept(document_reader):
    pages = [lay_out_lines(["Annual Report", text]) for text in ("It shut.", "We left.")]
    assert document_reader("a.pdf", build_pdf(pages), "en").text == "It shut.\n\nWe left.\n"
    assert document_reader("a.pdf", build_pdf(pages[:1] * 3), "en").text.count("Annual") == 3


def test_verse_keeps_its_lines_and_ruby_is_removed(document_reader):
    verse = ["古い池のほとりで", "蛙が一匹鳴いている", "春の夕暮れ"]
    page = [(72, 89, 5, "ふる"), *lay_out_lines(verse)]
    assert list_paragraphs(document_reader("a.pdf", build_pdf([page], "ja"), "ja")) == verse


def test_hyphenation_and_note_markers_are_removed(document_reader):
    page = [(72, 100, 11, "The bank"), (113, 96, 7, "2"), (120, 100, 11, "paid inter-")]
    passage = document_reader("a.pdf", build_pdf([[*page, (72, 115, 11, "est.")]]), "en")
    assert passage.text == "The bank paid interest.\n"


def test_batches_of_pages_keep_their_order_and_report_progress(tmp_path):
    pages = [lay_out_lines([f"Day {number} ended."], y=400) for number in range(120)]
    (tmp_path / "a.pdf").write_bytes(build_pdf(pages))
    source, fractions = Source(tmp_path / "a.pdf", "en"), []
    source.on_progress = fractions.append
    (passage,) = pdf.read_passages(source)
    assert list_paragraphs(passage) == [f"Day {number} ended." for number in range(120)]
    assert fractions == [50 / 120, 100 / 120, 1]


def build_scan():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
    canvas.drawString(200, 400, "Scanned by a phone")
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (build_scan, "scanned"),
        (lambda: build_pdf([lay_out_lines(["Secret."])], encrypt="password"), "encrypted"),
        (lambda: b"%PDF-1.7\nnothing", "damaged"),
        (lambda: build_pdf([[]] * 4), "over 3 pages"),
    ],
)
def test_unreadable_files_are_refused_with_the_cause(document_reader, monkeypatch, content, cause):
    monkeypatch.setattr(pdf, "MAX_PAGE_COUNT", 3)
    with pytest.raises(Refusal, match=rf"a\.pdf.*{cause}"):
        document_reader("a.pdf", content(), "en")


def test_a_file_over_the_memory_limit_is_refused_and_the_next_is_read(document_reader, monkeypatch):
    content = build_pdf([lay_out_lines(["The bank shut."] * 400, size=1)] * 15)
    with monkeypatch.context() as patch:
        patch.setattr(pdf, "MAX_MEMORY_BYTES", 1 << 20)
        with pytest.raises(Refusal, match="over 1 MiB"):
            document_reader("a.pdf", content)
    passage = document_reader("b.pdf", build_pdf([lay_out_lines(["The bank shut."])]), "en")
    assert passage.text == "The bank shut.\n"
