"""Documents as input to the Disambiguate page and the `disambiguate` command."""

import csv
import io
import textwrap

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from disambig.services.inference import uploads
from tests.support.assistance import run_queued_tasks
from tests.support.documents import build_docx, format_paragraph
from tests.support.files import write_file
from tests.support.prose import PARAGRAPHS

TEXT = PARAGRAPHS["zh"][1]
DOCUMENT = build_docx(format_paragraph(TEXT))


@pytest.fixture
def page_url(project, importer):
    importer("inventory", [{"lemma": "材料", "sense": name} for name in "ab"])
    return reverse("disambig:disambiguate", args=[project.pk])


def upload_documents(client, url):
    files = [SimpleUploadedFile("a.docx", DOCUMENT), SimpleUploadedFile("b.docx", b"PK")]
    job_url = client.post(url, {"sources": files, "method": "first-sense"}).url
    run_queued_tasks()
    return client.get(job_url, follow=True)


def test_a_short_document_is_shown_on_the_page(page_url, owner_client):
    page = upload_documents(owner_client, page_url)
    assert [answer["surface"] for answer in page.context["answers"]] == ["材料"]
    assert page.context["paste"].text == TEXT
    assert "Skipped b.docx" in page.text


def test_a_long_document_gives_a_table(page_url, owner_client, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_PASTE_LENGTH", 10)
    job = upload_documents(owner_client, page_url).context["tagged_job"]
    table = owner_client.get(f"{page_url}{job.pk}/").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["lemma"], row["document"], row["sense"]) == ("材料", "a", "a")


def test_pasted_text_is_unwrapped_unless_its_breaks_are_kept(page_url, owner_client):
    form = {"text": textwrap.fill(TEXT, 16), "method": "first-sense"}
    assert len(owner_client.post(page_url, form, follow=True).context["answers"]) == 1
    form["keep_line_breaks"] = "on"
    assert owner_client.post(page_url, form, follow=True).context["answers"] == []


def test_the_command_tags_the_readable_files_of_a_directory(page_url, tmp_path):
    write_file(tmp_path / "in/wrapped.txt", textwrap.fill(TEXT, 16))
    write_file(tmp_path / "in/broken.epub", "PK")
    (tmp_path / "in/a.docx").write_bytes(DOCUMENT)
    arguments = [str(tmp_path / "in"), "--method", "first-sense", "--out", str(tmp_path / "o.csv")]
    call_command("disambiguate", "test", *arguments, stdout=(output := io.StringIO()))
    rows = csv.DictReader(io.StringIO((tmp_path / "o.csv").read_text("utf-8-sig")))
    sentence = TEXT[: TEXT.index("。") + 1]
    assert {row["document"]: row["text"] for row in rows} == {"a": sentence, "wrapped": sentence}
    assert "Skipped broken.epub" in output.getvalue()
