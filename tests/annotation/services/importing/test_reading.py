"""Tests for reading import files, binding keys and resolving words and senses."""

import lzma
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import wn
from django.core.management import CommandError, call_command
from openpyxl import Workbook

from annotation.errors import Refusal
from annotation.models import Document, Gold, Instance, Label, Sense, Sentence, Word
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.text.model import Tokens
from tests.support.files import make_instance_row, write_file
from tests.support.wordnets import LMF

XML = """<lexelt item="材料">
<instance id="1"><context>{}<head>材料</head></context></instance>
</lexelt>"""


def get_sense_source_id(label_or_gold):
    return Sense.objects.get(pk=label_or_gold.senses[0]).source_id


def test_zip_keys_are_paired_by_name_and_readme_is_skipped(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("README", "About the data")
        for name, left in (("a", "建筑"), ("b", "申请")):
            archive.writestr(f"{name}.data.xml", XML.format(left))
            archive.writestr(f"{name}.gold.key.txt", f"1 {name}")
    report = import_files("test", ImportRequest("instances", [tmp_path / "all.zip"]))
    gold = {
        gold_row.instance.sentence.text: get_sense_source_id(gold_row)
        for gold_row in Gold.objects.all()
    }
    assert gold == {"建筑材料": "a", "申请材料": "b"}
    assert "Passed over: README." in report.notes


def test_files_are_grouped_with_keys_by_directory(project, tmp_path):
    paths = [write_file(tmp_path / "a" / "Thumbs.db", "\0")]
    for name, left in (("a", "建筑"), ("b", "申请")):
        paths += [write_file(tmp_path / name / "x.xml", XML.format(left))]
        paths += [write_file(tmp_path / name / "x.key", f"1 {name}")]
    report = import_files("test", ImportRequest("instances", paths))
    gold = {
        gold_row.instance.sentence.text: get_sense_source_id(gold_row)
        for gold_row in Gold.objects.all()
    }
    assert gold == {"建筑材料": "a", "申请材料": "b"}
    assert "Passed over: Thumbs.db." in report.notes


def test_weighted_key_is_imported_as_annotator_labels(importer):
    importer("instances", XML.format("建筑"), key="材料 1 a/0.2 b/0.8", annotator="system")
    assert (Label.objects.get().member.name, get_sense_source_id(Label.objects.get())) == (
        "system",
        "b",
    )


def test_traditional_lemma_matches_simplified_inventory_word(importer):
    importer("inventory", [{"lemma": "发展", "sense": "grow"}])
    importer("instances", [make_instance_row("經濟[發展]很快", "grow")])
    assert (Word.objects.get().lemma, Instance.objects.get().line.target) == ("发展", "發展")


@pytest.mark.parametrize(("guide", "is_single_token"), [(True, True), (False, False)])
def test_guide_option_adds_inventory_to_user_dictionary(importer, guide, is_single_token):
    importer("inventory", [{"lemma": "义项标注", "sense": "1"}], guide=guide)
    importer("articles", "我们做义项标注工作。")
    assert (
        "义项标注" in Tokens.from_bytes(Sentence.objects.get().tokens).lemmas
    ) == is_single_token


def test_merged_sense_is_resolved_and_retired_sense_is_refused(importer):
    importer("inventory", [{"lemma": "材料", "sense": name} for name in "abc"])
    Sense.objects.filter(source_id="b").update(retired=True, merged_into=Sense.objects.first())
    Sense.objects.filter(source_id="c").update(retired=True)
    importer("instances", [make_instance_row("建筑[材料]", "b")])
    assert get_sense_source_id(Gold.objects.get()) == "a"
    with pytest.raises(Refusal, match=r'line 1: the sense "c" .* is retired'):
        importer("instances", [make_instance_row("申请[材料]", "c")])


def test_possibly_rounded_sense_id_is_refused(importer, tmp_path):
    importer("inventory", "lemma,sense\n打,1.1\n打,1.10\n", name="senses.csv")
    workbook = Workbook()
    workbook.active.append(["lemma", "text", "sense"])
    workbook.active.append(["打", "他打电话", 1.1])
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(Refusal, match=r"line 2: .* turns 1.10 into 1.1"):
        import_files("test", ImportRequest("instances", [tmp_path / "t.xlsx"]))


def test_cancelled_import_leaves_no_rows_or_shards(project, tmp_path, settings):
    def cancel_when_saving(fraction, step):
        if step == "Saving":
            raise KeyboardInterrupt

    settings.CORPUS_ROOT = tmp_path / "corpus"
    (tmp_path / "a.txt").write_text("工地缺少材料。", "utf-8")
    with pytest.raises(KeyboardInterrupt):
        import_files(
            "test", ImportRequest("articles", [tmp_path / "a.txt"]), progress=cancel_when_saving
        )
    assert (Document.objects.count(), list(settings.CORPUS_ROOT.iterdir())) == (0, [])


def test_a_wordnet_is_fetched_by_name(db, tmp_path, monkeypatch):
    (tmp_path / "tiny.xml.xz").write_bytes(lzma.compress(LMF.encode()))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(wn.config, "_data_directory", tmp_path / "wn")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        wn.config.add_project("tiny")
        for version, name in (("1", "tiny.xml.xz"), ("2", "gone")):
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            wn.config.add_project_version("tiny", version, url=url)
        try:
            call_command("fetch_wordnet", "en", "tiny:1", "--lang", "en")
            with pytest.raises(CommandError, match="could not be fetched"):
                call_command("fetch_wordnet", "en", "tiny:2")
        finally:
            server.shutdown()
    assert Sense.objects.filter(word__lemma="bank").count() == 2


def test_float_and_full_width_sense_ids_match_inventory(importer):
    importer("inventory", [{"lemma": "材料", "sense": "2"}])
    importer(
        "instances", [make_instance_row("建筑[材料]", "2.0"), make_instance_row("申请[材料]", "２")]
    )
    assert [get_sense_source_id(gold) for gold in Gold.objects.all()] == ["2", "2"]


def test_key_lexelt_may_match_instance_id_prefix(importer):
    xml = XML.format("建筑").replace('id="1"', 'id="料.1"')
    assert importer("instances", xml, key="料 料.1 a").added["gold label"] == 1


def test_report_names_detected_encoding(project, tmp_path):
    (tmp_path / "a.txt").write_text("工地缺少材料。", "gbk")
    report = import_files("test", ImportRequest("articles", [tmp_path / "a.txt"]))
    assert report.notes == ["Read a.txt as gb18030. If that is wrong, name the encoding."]
