"""Reading and writing WebAnno TSV 3, and the project exports of INCEpTION."""

import io
import zipfile

import pytest
from django.core.management import call_command

from annotation.errors import Refusal
from annotation.formats import read_source
from annotation.formats.source import Source
from annotation.models import Gold, Label
from annotation.services.exporting.registry import Export
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.text.optional_columns import XPOS
from tests.fuzzing.samples import build_zip
from tests.support.files import make_instance_row, write_file

TSV = r"""#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value
#T_SP=webanno.custom.WordSense|comment|label
#T_RL=webanno.custom.Link|kind|BT_webanno.custom.WordSense


#Text=😊 Ann took
#Text=off a\\b
1-1→0-2→😊→SYM→_→_→_→_→_→
1-2→3-6→Ann→NNP→PER→_→_→_→_→
1-3→7-11→took→VBD→_→*[1]|odd[2]→go\_up[1]|a\|b\[3\][2]→_→_→
1-4→12-15→off→RP→_→*[1]→go\_up[1]→x→1-3→
1-5→16-19→a\\b→NN→_→_→_→_→_→

#Sentence.id=second
#Text=River-banks fell
2-1→21-32→River-banks→NNS→_→_→_→_→_→
2-1.1→27-32→banks→_→_→*[3]|*[4]→shore[3]|slope[4]→_→_→
2-2→33-37→fell→VBD→_→*→*→_→_→
""".replace("→", "\t")


def build_tsv(sense, layer="webanno.custom.Sense|value"):
    return (
        f"#FORMAT=WebAnno TSV 3.3\n#T_SP={layer}\n\n\n#Text=工地缺少材料。\n"
        f"1-1\t0-6\t工地缺少材料\t_\t_\n1-1.1\t4-6\t材料\t{sense}\n1-2\t6-7\t。\t_\t_\n"
    )


def test_offsets_escapes_sub_tokens_and_stacked_spans(record_reader):
    (passage,) = record_reader(TSV, "instances", "en", "story.tsv")
    assert (passage.id, passage.text) == ("story", "😊 Ann took\noff a\\b\n\nRiver-banks fell")
    assert passage.tokens.get_column(XPOS) == ["SYM", "NNP", "VBD", "RP", "NN", "NNS", "VBD"]
    assert [(passage.text[t.start : t.end], t.word.lemma, t.senses) for t in passage.targets] == [
        ("took\noff", "take_off", ("go_up",)),
        ("took", "take", ("a|b[3]",)),
        ("banks", "banks", ("shore", "slope")),
        ("fell", "fall", ()),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3-6\tAnn", "4-7\tAnn", 'line 11: the offsets do not mark "Ann"'),
        ("\tPER\t_\t_\t_\t_\t", "", "line 11: the header declares 6 columns"),
        ("1-2\t3-6", "1-2 3-6", "line 11: a WebAnno token is"),
    ],
)
def test_damaged_lines_are_refused(record_reader, old, new, message):
    with pytest.raises(Refusal, match=message):
        record_reader(TSV.replace(old, new), "instances", "en", "a.tsv")


def test_ambiguous_feature_must_be_named(tmp_path):
    path = write_file(tmp_path / "a.tsv", build_tsv("x\ty", "webanno.custom.Word|first|second"))
    with pytest.raises(Refusal, match=r"Word\.first, Word\.second"):
        read_source(Source(path, "zh"), "instances")
    (passage,) = read_source(Source(path, "zh", columns={"sense": "second"}), "instances")[1]
    assert [target.senses for target in passage.targets] == [("y",)]


def test_entity_types_are_not_senses(record_reader):
    (passage,) = record_reader(build_tsv("ORG", "a.type.NamedEntity|value"), "instances")
    assert passage.targets == []


def test_project_export_gives_labels_and_gold(project, tmp_path):
    files = {
        "annotation/news.txt/lin.tsv": build_tsv("stuff"),
        "annotation/news.txt/wu.tsv": build_tsv("papers"),
        "annotation/news.txt/INITIAL_CAS.tsv": build_tsv("guess"),
        "curation/news.txt/CURATION_USER.tsv": build_tsv("stuff"),
        "annotation_ser/news.txt/lin.ser": b"\xac\xed\0",
        "source/news.txt": "工地缺少材料。",
        "exportedproject.json": "{}",
    }
    (path := tmp_path / "project.zip").write_bytes(build_zip(files))
    added = import_files(project.name, ImportRequest("instances", [path])).added
    # The runs of characters that INCEpTION takes for tokens are segmented.
    assert (added["article"], added["instance"], added["token"], added["sense"]) == (1, 1, 4, 2)
    senses = {sense.pk: sense.source_id for sense in project.words.get().senses.all()}
    labels = {label.member.name: senses[label.senses[0]] for label in Label.objects.all()}
    assert (labels, senses[Gold.objects.get().senses[0]]) == (
        {"lin": "stuff", "wu": "papers"},
        "stuff",
    )
    path.write_bytes(build_zip({name: files[name] for name in list(files)[4:]}))
    with pytest.raises(Refusal, match="secondary format"):
        import_files(project.name, ImportRequest("instances", [path]))


def test_export_has_utf16_offsets_escapes_and_ids(project, importer, tmp_path):
    row = make_instance_row("😊[材料]", ["a_1", "b"], id="i", document="d/1", pos="NOUN")
    importer("instances", [row])
    arguments = ["--what", "instances", "--format", "webanno", "--out", str(tmp_path / "a.tsv")]
    call_command("export_data", project.name, *arguments)
    assert (tmp_path / "a.tsv").read_text().split("\n")[4:] == [
        "",
        "",
        "#Sentence.id=d/1~s1",
        "#Text=😊材料",
        "1-1\t0-2\t😊\tPUNCT\tPUNCT\t😊" + "\t_" * 8,
        "1-2\t2-4\t材料\tNOUN\tNOUN\t材料\ti[1]|i[2]\t材料[1]|材料[2]\tNOUN[1]|NOUN[2]"
        "\timported[1]|imported[2]\t*[1]|*[2]\ttrain[1]|train[2]\t*[1]|*[2]\ta\\_1[1]|b[2]",
        "",
    ]


def test_spans_added_elsewhere_join_the_stored_article(project, importer):
    importer("articles", [{"id": "d/1", "text": " 他来了。  工地缺少材料。\n"}])
    Export(project, "articles", "webanno").write(file := io.BytesIO())
    content = zipfile.ZipFile(file).read("d%2F1.tsv").decode()
    annotated = content.replace("\t材料" + "\t_" * 8, "\t材料" + "\t*" * 7 + "\tstuff")
    added = importer("instances", annotated, "back.tsv").added
    assert (added["article"], added["gold label"]) == (0, 1)
    assert project.instances.get().line == ("工地缺少", "材料", "。")
