"""Time imports of DOCX files and of a long PDF, beside the library alone and the same plain text.

python benchmarks/documents.py DATA_DIRECTORY FONT_FILE [--count N] [--only docx|pdf]

FONT_FILE is a Chinese TrueType font. PDFium is many times slower with a font that is not embedded.
"""

import argparse
import subprocess
import sys
import tempfile
import textwrap
import time
from itertools import batched, chain, cycle, islice
from pathlib import Path

from docx import Document
from installation import create_temporary_installation
from news_text import iter_paragraphs
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from transfer import measure_command

PARAGRAPHS_PER_FILE, LINES_PER_PAGE, CHARACTERS_PER_LINE = 15, 40, 40
FONT_NAME = "Chinese"
LIBRARY_SCRIPTS = {
    "docx": "import docx, pathlib, sys\n"
    "for path in pathlib.Path(sys.argv[1]).iterdir():\n"
    "    [paragraph.text for paragraph in docx.Document(path).paragraphs]",
    "pdf": "import pypdfium2, sys\n"
    "[page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(sys.argv[1])]",
}


def write_word_files(paragraphs: list[str], directory: Path, count: int) -> tuple[Path, Path]:
    """Write `count` DOCX files and as many text files, and return their two directories."""
    word_directory, text_directory = directory / "docx", directory / "text"
    word_directory.mkdir(parents=True)
    text_directory.mkdir()
    document = Document()
    slots = [document.add_paragraph() for _ in range(PARAGRAPHS_PER_FILE)]
    groups = batched(cycle(paragraphs), PARAGRAPHS_PER_FILE, strict=True)
    for number, group in enumerate(islice(groups, count)):
        for slot, text in zip(slots, group, strict=True):
            slot.text = text
        document.save(str(word_directory / f"{number}.docx"))
        (text_directory / f"{number}.txt").write_text("\n".join(group), "utf-8")
    return word_directory, text_directory


def write_pdf(paragraphs: list[str], directory: Path, page_count: int) -> tuple[Path, Path]:
    """Write a PDF with running heads and page numbers, and its text. Return the two paths."""
    canvas, page_texts = Canvas(str(directory / "book.pdf")), []
    wrapped = (textwrap.wrap(f"　　{text}", CHARACTERS_PER_LINE) for text in cycle(paragraphs))
    pages = batched(chain.from_iterable(wrapped), LINES_PER_PAGE, strict=True)
    for number, lines in enumerate(islice(pages, page_count), 1):
        canvas.setFont(FONT_NAME, 11)
        canvas.drawString(72, 790, "人民日报")
        for index, line in enumerate(lines):
            canvas.drawString(72 + 22 * line.startswith("　"), 750 - 16 * index, line.lstrip())
        canvas.drawString(290, 60, str(number))
        canvas.showPage()
        page_texts.append("".join(lines).replace("　　", "\n"))
    canvas.save()
    (directory / "book.txt").write_text("".join(page_texts), "utf-8")
    return directory / "book.pdf", directory / "book.txt"


def measure_import(path: Path) -> str:
    """Return the table cells for importing `path` into an installation that is already set up."""
    with create_temporary_installation() as installation, tempfile.TemporaryDirectory() as name:
        (inventory := Path(name, "senses.csv")).write_text("lemma,sense\n材料,1\n", "utf-8")
        installation.run_command("import_data", "p", inventory, "--as", "inventory", "--lang", "zh")
        return measure_command(installation, ("import_data", "p", path, "--as", "articles"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("font_file", type=Path)
    parser.add_argument("--only", choices=LIBRARY_SCRIPTS)
    parser.add_argument("--count", type=int, default=1000, help="of files, and of pages")
    options = parser.parse_args()
    pdfmetrics.registerFont(TTFont(FONT_NAME, str(options.font_file)))
    paragraphs = [
        "".join(word for word, _ in words) for words in iter_paragraphs(options.data_directory)
    ]
    print("| Input | Seconds | CPU seconds | Peak MiB |")
    for name, write_files in (("docx", write_word_files), ("pdf", write_pdf)):
        if options.only not in (None, name):
            continue
        with tempfile.TemporaryDirectory() as directory:
            path, text_path = write_files(paragraphs, Path(directory), options.count)
            start_time = time.perf_counter()
            subprocess.run([sys.executable, "-c", LIBRARY_SCRIPTS[name], path], check=True)
            print(f"| {name}, library alone | {time.perf_counter() - start_time:.1f} | | |")
            print(f"| {name}, as plain text | {measure_import(text_path)} |")
            print(f"| {name} | {measure_import(path)} |", flush=True)


if __name__ == "__main__":
    main()
