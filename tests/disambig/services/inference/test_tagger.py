"""Disambiguation of passages and files."""

import csv
import json

import pytest
from django.core.management import CommandError, call_command

from annotation.errors import Refusal
from annotation.models import Sense
from annotation.text.passage import Passage
from disambig.methods import METHODS
from disambig.services.inference import tagger
from disambig.services.inference.tagger import disambiguate_passages
from disambig.services.method_context import get_thesaurus_classes
from tests.support.assistance import INVENTORY, PHONE_SENTENCES, PLAY_SENTENCES, make_instance_rows
from tests.support.files import make_instance_row, write_file

TEXT = "𠮷先生来了。 他给客户打了电话。\n下午去操场打了篮球。"


@pytest.fixture(autouse=True)
def training_gold(importer, encoder_registry):
    importer("inventory", INVENTORY)
    importer(
        "instances",
        make_instance_rows(PHONE_SENTENCES, "phone") + make_instance_rows(PLAY_SENTENCES, "play"),
    )


@pytest.fixture
def file_tagger(tmp_path):
    def tag_content(name, content, *options, out="out.jsonl", encoding="utf-8"):
        path = write_file(tmp_path / name, content, encoding)
        call_command("disambiguate", "test", path, "--out", tmp_path / out, *options)
        lines = (tmp_path / out).read_text("utf-8-sig").splitlines()
        return list(csv.DictReader(lines) if out.endswith("csv") else map(json.loads, lines))

    return tag_content


def test_plain_text_is_tagged_with_correct_offsets(file_tagger):
    results = file_tagger("news.txt", TEXT, encoding="gb18030")
    assert [(r["text"][r["start"] : r["end"]], r["sense"]) for r in results] == [
        ("打", "phone"),
        ("打", "play"),
    ]
    assert results[0]["text"] == "他给客户打了电话。"
    assert 0.5 < results[0]["confidence"] <= 1


@pytest.mark.parametrize("out", ["out.jsonl", "out.csv"])
def test_rows_have_a_gloss_and_mark_fallbacks(file_tagger, importer, capsys, out):
    importer(
        "inventory",
        [
            {"lemma": "材料", "sense": "stuff", "synonyms": "原料|物料"},
            {"lemma": "材料", "sense": "papers", "gloss": "documents"},
        ],
    )
    results = file_tagger("news.txt", "他给客户打了电话。工地缺少材料。", out=out)
    assert [(row["sense"], row["gloss"], row["fallback"]) for row in results] == [
        ("phone", "拨号通话", ""),
        ("stuff", "原料 · 物料", "first-sense"),
    ]
    assert "1 answer is a fallback" in capsys.readouterr().out


def test_gloss_follows_an_edit_of_the_inventory(project):
    assert next(disambiguate_passages(project, [Passage(TEXT)])).gloss == "拨号通话"
    Sense.objects.filter(source_id="phone").update(gloss="致电")
    assert next(disambiguate_passages(project, [Passage(TEXT)])).gloss == "致电"


def test_csv_of_articles_is_tagged(file_tagger):
    results = file_tagger("news.csv", f'id,text\nn1,"{TEXT}"\n', out="out.csv")
    assert [(row["document"], row["sense"]) for row in results] == [("n1", "phone"), ("n1", "play")]


def test_instances_keep_their_id_and_text_and_an_unknown_word_gets_no_answer(file_tagger):
    input_rows = [
        make_instance_row("天晴了。去操场[打]篮球。", "phone", id="007"),
        make_instance_row("我[吃]饭。", id="b"),
    ]
    first, second = file_tagger("lines.jsonl", input_rows)
    assert [first[key] for key in ("id", "text", "start", "sense")] == [
        "007", "天晴了。去操场打篮球。", 7, "play",
    ]  # fmt: skip
    assert (second["lemma"], second["sense"], second["confidence"]) == ("吃", "", None)


def test_output_records_provenance_and_is_importable(file_tagger, importer):
    results = file_tagger("news.txt", TEXT)
    assert {row["provenance"] for row in results} == {"model-labelled"}
    assert importer("instances", results, name="again.jsonl").added["gold label"] == 2


def test_invalid_row_is_refused_and_existing_output_is_preserved(file_tagger, tmp_path):
    write_file(tmp_path / "out.jsonl", "old")
    with pytest.raises(CommandError, match="line 1"):
        file_tagger("bad.jsonl", [{"lemma": "打", "text": "打球", "start": 5, "end": 9}])
    assert (tmp_path / "out.jsonl").read_text() == "old"
    with pytest.raises(CommandError, match="overwrite the input"):
        file_tagger("out.jsonl", [{"text": TEXT}])


@pytest.mark.parametrize("name", [name for name in METHODS if not METHODS[name].needs_encoder])
def test_every_method_can_tag_text(project, name):
    senses = [
        result.prediction.sense for result in disambiguate_passages(project, [Passage(TEXT)], name)
    ]
    assert len(senses) == 2
    assert set(senses) <= {"phone", "play"}


def test_passages_are_consumed_lazily(project, monkeypatch):
    monkeypatch.setattr(tagger, "_BATCH_CHARACTERS", 1)
    passages = iter([Passage("没有。")] * 2 + [Passage(TEXT)] * 50)
    assert next(disambiguate_passages(project, passages)).prediction.sense == "phone"
    assert len(list(passages)) == 49


def test_a_request_never_runs_an_encoder(project, encoder_registry, encoder):
    encoder_registry.add_encoder(encoder.name, "zh")
    assert (
        next(disambiguate_passages(project, [Passage(TEXT)])).prediction.evidence["by"]
        == "features"
    )
    with pytest.raises(Refusal, match="only in a job or a command"):
        next(disambiguate_passages(project, [Passage(TEXT)], "encoder"))
    assert not encoder.cache.path.exists()


def test_classes_come_from_cilin_codes_and_wordnet_keys(project, importer):
    assert get_thesaurus_classes(project) == {}
    senses = {"篮球": "Bp27A03#", "art": "art%1:06:00::"}
    importer("inventory", [{"lemma": lemma, "sense": sense} for lemma, sense in senses.items()])
    assert get_thesaurus_classes(project) == {"篮球": ("Bp", "Bp27"), "art": ("1:06",)}
