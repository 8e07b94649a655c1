"""Tests of exporting the dictionary, and of importing it and its table again."""

import io
import json
from uuid import uuid4

import docx
import jsonschema
import pytest
from django.core.management import call_command
from lxml import etree, html
from openpyxl import load_workbook

from annotation.errors import Refusal
from annotation.models import Headword, Member, Project, SenseDetail
from annotation.services.archive.reading import read_archive
from annotation.services.collocations.judgements import CurationSession
from annotation.services.dictionary.loading import load_headword_entry, load_published_dictionary
from annotation.services.exporting.registry import Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.services.importing.undo import undo_import
from annotation.stats.entries import Collocation
from tests.support.curation import import_curation_data
from tests.support.dictionary import edit_entry, fill_entry, get_schema_path

PHONE = Collocation("电话", "right", "object")


@pytest.fixture
def word(importer, project, member):
    import_curation_data(importer)
    word = project.words.get()
    edit_entry(member, word, fill_entry)
    rows = [
        {"lemma": "行", "pos": "NOUN", "collocate": "两", "side": "left", "sense": "row"},
        {"lemma": "行", "pos": "NOUN", "collocate": "不", "side": "left", "sense": "ok"},
    ]
    importer("collocations", rows, model_labelled=True)
    return word


def export_file(directory, name, *options, project="test", what="dictionary"):
    path = directory / name
    call_command(
        "export_data", project, "--what", what, "--out", path, *options, stdout=io.StringIO()
    )
    return path


def import_dictionary(project_name, path, **options):
    return import_files(project_name, ImportRequest("collocations", [path], **options), "zh")


@pytest.mark.parametrize("name", ["dictionary.xml", "dictionary.json"])
def test_dictionary_imports_again_without_loss(word, tmp_path, name):
    path = export_file(tmp_path, name)
    preview = import_dictionary("copy", path, dry_run=True)
    report = import_dictionary("copy", path)
    assert preview.summary == report.summary == "Added 2 words, 5 senses, 5 collocations."
    original, copy = (
        load_published_dictionary(Project.objects.get(name=name)) for name in ("test", "copy")
    )
    assert (copy.entries, copy.version) == (original.entries, original.version)
    repeat = import_dictionary("copy", path)
    assert (repeat.summary, repeat.notes) == ("Nothing new was added.", [])


def test_import_of_a_corrected_dictionary_can_be_undone(word, tmp_path):
    before, path = load_published_dictionary(word.project), export_file(tmp_path, "a.xml")
    row_counts = Headword.objects.count(), SenseDetail.objects.count()
    text = path.read_text().replace("informal", "rare").replace("to phone", "to ring")
    path.write_text(text.replace(">draft<", ">published<"))
    assert "Updated the entries of: 打." in import_dictionary("test", path).notes
    call = load_headword_entry(word).senses[0]
    assert (call.labels[0], call.collocations[0].translations[0].text) == ("rare", "to ring")
    undo_import(word.project.imports.latest("pk"))
    assert load_published_dictionary(word.project) == before
    assert (Headword.objects.count(), SenseDetail.objects.count()) == row_counts


def test_archive_keeps_entries(word, tmp_path):
    copy = read_archive(export_file(tmp_path, "a.zip", what="project"), "copy")
    assert (
        load_published_dictionary(copy).entries == load_published_dictionary(word.project).entries
    )


@pytest.mark.parametrize(("options", "lemmas"), [((), ["打", "行"]), (("--status=in-review",), [])])
def test_tei_lex0_structure(word, tmp_path, options, lemmas):
    tree = etree.parse(export_file(tmp_path, "a.xml", *options))
    assert [node.text for node in tree.iterfind(".//{*}body/{*}entry/{*}form[1]/{*}orth")] == lemmas
    if schema_path := get_schema_path("TEILex0.rng"):
        etree.RelaxNG(etree.parse(schema_path)).assertValid(tree)


def test_dmlex_structure(word, tmp_path):
    resource = json.loads(export_file(tmp_path, "a.json", "--status=Published").read_text())
    headwords = [entry["headword"] for entry in resource["entries"]]
    assert headwords == ["打", "打(个)电话", "他打篮球", "打篮球"]
    assert resource["translationLanguages"] == ["en", "ja"]
    assert [relation["type"] for relation in resource["relations"]] == ["subsense"] + [
        "collocation"
    ] * 3
    if schema_path := get_schema_path("dmlex.schema.json"):
        jsonschema.validate(resource, json.loads(schema_path.read_text()))


def test_html_is_self_contained_and_indexed(word, tmp_path):
    page = html.parse(export_file(tmp_path, "a.html")).getroot()
    links = {link for _, _, link, _ in page.iterlinks()}
    assert links <= {f"#{node.get('id')}" for node in page.iterfind(".//*[@id]")}
    readings, collocates = (
        [item.text_content() for item in page.get_element_by_id(name).iter("li")]
        for name in ("readings", "collocates")
    )
    assert readings == ["dá 打", "dǎ 打", "háng 行", "xíng 行"]
    assert collocates[:3] == ["不 不行", "电话 打(个)电话", "篮球 他打篮球 · 打篮球"]
    assert "𠮷田打了<电话>。" in page.text_content()


def test_docx_has_styled_paragraphs_in_two_columns(word, tmp_path):
    document = docx.Document(export_file(tmp_path, "a.docx", "--status=published"))
    paragraphs = [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs]
    assert paragraphs[2:4] == [("Heading 1", "D"), ("Entry", "打 dǎ, dá (扌丁) v. <tr>")]
    assert ("Example", "◇ 𠮷田打了<电话>。† Yoshida called. — A & B · 1998") in paragraphs
    assert ("Subsense", "2a ball games 0%") in paragraphs
    assert document.element.xpath("w:body/w:sectPr/w:cols/@w:num") == ["2"]


@pytest.mark.parametrize("format", ["html", "tei-lex0", "dmlex"])
def test_export_for_an_annotator_reveals_no_gold(word, member, client_factory, format):
    texts = []
    for reader in (member, client_factory(Member.Role.ANNOTATOR).member):
        Export(word.project, "dictionary", format, reader).write(file := io.BytesIO())
        texts.append(file.getvalue().decode())
    for marker in ("电话来", ">50%<" if format == "html" else "0.5"):
        assert [marker in text for text in texts] == [True, False]


def test_dictionary_of_another_tool_is_read(importer, project):
    report = importer(
        "collocations",
        """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
        <entry xml:id="a"><form type="lemma"><orth>长</orth><pron>cháng</pron></form><etym/>
          <sense xml:id="a1"><def>long</def>
            <cit type="example"><quote>路很
               <hi>长</hi></quote></cit></sense></entry>
        <entry xml:id="b"><form type="lemma"><orth>长</orth><pron>zhǎng</pron></form>
          <sense xml:id="b1"><def>to grow</def></sense></entry></body></text></TEI>""",
        name="other.xml",
    )
    assert report.notes == ["other.xml: these parts of entries were not used: <etym> ×1."]
    long, grow = load_headword_entry(project.words.get()).senses
    assert list(long.examples[0].iter_segments()) == [("路很 ", False), ("长", True)]
    assert (grow.definition, grow.reading) == ("to grow", "zhǎng")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [('[{"id": "a"}]}', "schema"), ('[{"headword": 7}]}', "schema"), ('[{"headword"', "broken")],
)
def test_invalid_dmlex_is_refused(importer, entries, cause):
    with pytest.raises(Refusal, match=cause):
        importer("collocations", f'{{"langCode": "zh", "entries": {entries}', name="a.json")


def correct_workbook(path, **cells):
    """Set `cells` in the row of 电话, and return the sheet."""
    workbook = load_workbook(path)
    headings = [cell.value for cell in workbook.active[1]]
    row = next(row for row in workbook.active if row[2].value == "电话")
    for heading, value in cells.items():
        row[headings.index(heading)].value = value
    workbook.save(path)
    return workbook.active


def test_corrections_in_the_workbook_replace_the_stored_texts(word, tmp_path):
    path = export_file(tmp_path, "a.xlsx", what="collocations")
    sheet = correct_workbook(path, note=None, examples="𠮷田打了电话。", written_form="打个电话")
    assert (sheet["M1"].value, sheet.column_dimensions["J"].width) == ("written_form", 64)
    report = import_dictionary("test", path)
    assert report.notes[1] == "Replaced the note, examples or written form of: 电话."
    phone = load_headword_entry(word).senses[0].collocations[0]
    (example,) = phone.examples
    assert (phone.note, phone.written_form) == ("", "打个电话")
    assert (example.text, example.source) == ("𠮷田打了电话。", "A & B · 1998")
    assert not word.entries.get(collocate="篮球").written_form


def test_workbook_does_not_overwrite_a_later_edit(word, member, tmp_path):
    path = export_file(tmp_path, "a.xlsx", what="collocations")
    CurationSession(member, word.pk).update_entry_details(uuid4(), PHONE, note="newer")
    correct_workbook(path, examples="快打电话。")
    assert "changed here after" in import_dictionary("test", path).notes[-1]
    entry = word.entries.get(collocate="电话")
    assert (entry.note, entry.examples) == ("newer", ["快打电话。"])


def test_table_without_a_checksum_replaces_only_its_filled_cells(word, importer):
    row = {"lemma": "打", **PHONE._asdict(), "sense": "call", "note": "corrected", "examples": ""}
    importer("collocations", [row])
    entry = word.entries.get(collocate="电话")
    assert (entry.note, len(entry.examples), entry.written_form) == ("corrected", 1, "打(个)电话")
