"""The CoNLL-U, doccano and Label Studio readers."""

import json

import pytest

from annotation import formats
from annotation.errors import Refusal
from annotation.formats.source import Source
from tests.support.files import write_file

CONLLU = """# newdoc id = news
1	He	he	PRON	_	_	_	_	_	_
2-3	didn't	_	_	_	_	_	_	_	_
2	did	do	AUX	_	_	_	_	_	_
3	n't	not	PART	_	_	_	_	_	_
4	run	run	VERB	_	_	_	_	_	Sense=run.1,run.2|SpaceAfter=No
4.1	run	run	VERB	_	_	_	_	_	_
5	.	.	PUNCT	_	_	_	_	_	_
"""


def summarise_targets(passages):
    return [
        (p.text[t.start : t.end], t.word.lemma, t.senses, t.annotator)
        for p in passages
        for t in p.targets
    ]


def test_conllu_preserves_tokens_and_reads_senses_from_misc(record_reader):
    (passage,) = record_reader(CONLLU, "instances", "en")
    assert (passage.id, passage.text) == ("news", "He didn't run.\n")
    assert passage.tokens.lemmas == ["he", "do", "not", "run", "."]
    assert summarise_targets([passage]) == [("run", "run", ("run.1", "run.2"), "")]
    with pytest.raises(Refusal, match="line 8: a CoNLL-U token"):
        record_reader(CONLLU.replace("\tPUNCT", ""), "instances", "en", "a.conllu")


@pytest.mark.parametrize(
    "labels",
    [
        {"label": [[4, 9, "money"]]},
        {"entities": [{"id": 1, "label": "money", "start_offset": 4, "end_offset": 10}]},
    ],
)
def test_doccano_annotator_is_taken_from_file_name(record_reader, labels):
    rows = [{"id": 1, "text": "Two banks shut.", "Comments": []} | labels]
    assert summarise_targets(record_reader(rows, "instances", "en", "ann.jsonl")) == [
        ("banks", "bank", ("money",), "ann")
    ]
    assert summarise_targets(record_reader(rows, "instances", "en", "all.jsonl"))[0][3] == ""


def test_doccano_classes_become_senses_of_the_marked_word(record_reader):
    rows = [{"id": 1, "text": "他【打】电话", "word": "打", "label": ["call"], "Comments": []}]
    csv = "id,text,word,label,Comments\n1,他【打】电话,打,call#dial,\n"
    assert summarise_targets(record_reader(rows, "instances", name="ann.jsonl")) == [
        ("打", "打", ("call",), "ann")
    ]
    assert summarise_targets(record_reader(csv, "instances", name="ann.csv")) == [
        ("打", "打", ("call", "dial"), "ann")
    ]


@pytest.mark.parametrize("start", [5, 6])
def test_code_point_and_utf16_offsets_resolve_to_the_same_token(record_reader, start):
    rows = [{"id": 1, "text": "😀工地缺少材料和工人", "label": [[start, start + 2, "stuff"]]}]
    assert summarise_targets(record_reader(rows, "instances", name="all.jsonl"))[0][0] == "材料"


def make_annotation(annotator, value, **extra_fields):
    return {
        "completed_by": annotator,
        "result": [{"from_name": "sense", "value": value}],
    } | extra_fields


def test_label_studio_spans_preserve_annotators(record_reader):
    span = {"start": 3, "end": 6, "text": "書いた", "labels": ["write"]}
    task = {
        "id": 1,
        "data": {"text": "手紙を書いた。"},
        "annotations": [
            make_annotation(7, span, ground_truth=True),
            make_annotation({"id": 8, "email": "b@example.org"}, span | {"labels": ["draw"]}),
            make_annotation(9, span, was_cancelled=True),
        ],
        "predictions": [make_annotation(None, span)],
    }
    assert summarise_targets(
        record_reader(json.dumps([task], indent=2), "instances", "ja", "p.json")
    ) == [
        ("書いた", "書く", ("write",), "Label Studio user 7"),
        ("書いた", "書く", ("write",), ""),
        ("書いた", "書く", ("draw",), "b@example.org"),
    ]
    span["start"] = 2
    with pytest.raises(Refusal, match='does not mark "書いた"'):
        record_reader(json.dumps([task]), "instances", "ja", "p.json")


def test_label_studio_nested_and_flat_exports_are_equivalent(record_reader):
    data = {"word": "打", "html": "<p>他<mark>打</mark>电话</p>"}
    nested_tasks = [
        {"id": 1, "data": data, "annotations": [make_annotation(1, {"choices": ["call"]})]}
    ]
    flat_tasks = [data | {"id": 1, "sense": "call", "annotator": 1, "annotation_id": 5}]
    csv = (
        "annotation_id,annotator,id,label,lead_time,text\n"
        '5,1,1,"[{""start"": 1, ""end"": 2, '
        '""text"": ""打"", ""labels"": [""call""]}]",2.5,他打电话\n'
    )
    for content, name in (
        (json.dumps(nested_tasks), "p.json"),
        (json.dumps(flat_tasks), "p.json"),
        (csv, "p.csv"),
    ):
        passages = record_reader(content, "instances", name=name)
        assert summarise_targets(passages) == [("打", "打", ("call",), "Label Studio user 1")]
        assert passages[0].text == "他打电话"


def read_with_notes(tmp_path, rows, language="en", name="all.jsonl"):
    source = Source(write_file(tmp_path / name, rows), language)
    return summarise_targets(formats.read_source(source, "instances")[1]), source.notes


@pytest.mark.parametrize(
    ("language", "text", "start", "end", "expected"),
    [
        ("en", "Hello,\r\nlook:\r\nOne seal left.", 17, 21, "seal"),
        ("en", "Hello,\r\nlook:\r\nOne seal left.", 19, 23, "seal"),
        ("en", "😀😀\r\n\r\n\r\nOne seal left.", 11, 15, "seal"),
        ("zh", "通知\r\n工地缺少材料和工人", 7, 9, "材料"),
        ("en", "One (seal), two.", 4, 11, "seal"),
        ("en", "It is a seal.", 8, 13, "seal"),
    ],
)
def test_span_resolves_to_its_whole_word(tmp_path, language, text, start, end, expected):
    rows = [{"id": 1, "text": text, "label": [[start, end, "x"]]}]
    assert read_with_notes(tmp_path, rows, language) == ([(expected, expected, ("x",), "")], [])


def test_span_inside_a_word_is_refused_or_reported(tmp_path):
    with pytest.raises(Refusal, match='marks "e se", which cuts through a word'):
        read_with_notes(tmp_path, [{"text": "One seal left.", "label": [[2, 6, "x"]]}])
    targets, notes = read_with_notes(tmp_path, [{"text": "Two seals.", "label": [[4, 8, "x"]]}])
    assert (targets[0][:2], "inside a word" in notes[0]) == (("seals", "seal"), True)
    __, notes = read_with_notes(
        tmp_path, [{"text": "缺少材料和工人", "label": [[3, 5, "x"]]}], "zh"
    )
    assert "缺少材[料和]工人" in notes[0]


def test_blank_spans_are_skipped_with_a_note(tmp_path):
    rows = [{"text": "One seal left.", "label": [[4, 8, "x"], [8, 9, "x"], [3, 3, "x"]]}]
    assert read_with_notes(tmp_path, rows) == (
        [("seal", "seal", ("x",), "")],
        ["passed over 2 blank spans, from line 1: they mark no word."],
    )


def test_doccano_before_1_3_names_a_user_in_each_annotation(record_reader):
    span = {"label": 3, "start_offset": 4, "end_offset": 8, "user": 5}
    rows = [
        {"id": 1, "text": "No label.", "annotations": []},
        {"id": 2, "text": "One seal left.", "annotations": [span, span | {"user": 6, "label": 4}]},
        {"id": 3, "text": "A [[seal]].", "annotations": [{"label": 3, "user": 5}]},
    ]
    rows = [row | {"meta": {}, "annotation_approver": None} for row in rows]
    assert [row[2:] for row in summarise_targets(record_reader(rows, "instances", "en"))] == [
        (("3",), "doccano user 5"),
        (("4",), "doccano user 6"),
        (("3",), "doccano user 5"),
    ]


@pytest.mark.parametrize("kind", ["instances", "articles"])
@pytest.mark.parametrize(
    "address", ["/data/upload/1/ab-my notes.txt", "s3://texts/a.txt", "gs://texts/my notes.txt"]
)
def test_label_studio_task_with_a_file_address_is_refused(record_reader, kind, address):
    annotation = make_annotation(1, {"start": 1, "end": 5, "labels": ["x"]})
    task = {"id": 1, "data": {"text": address}, "annotations": [annotation]}
    with pytest.raises(Refusal, match="address of a file"):
        record_reader(json.dumps([task]), kind, "en", "p.json")


REGION = {"start": 2, "end": 6, "text": "seal"}


@pytest.mark.parametrize(
    "values_by_control",
    [
        {"label": REGION | {"labels": ["Target"]}, "pick": REGION | {"choices": ["animal"]}},
        {"label": REGION | {"labels": ["seal"]}, "sense": {"choices": ["animal"]}},
        {"label": REGION | {"labels": ["animal"]}, "confidence": REGION | {"choices": ["low"]}},
        {"label": REGION | {"labels": ["animal"]}, "topic": {"choices": ["nature"]}},
        {"tree": REGION | {"taxonomy": [["seal", "animal"]]}},
        {"label": REGION | {"labels": ["Word"]}, "wsd": REGION | {"text": ["animal"]}},
    ],
)
def test_label_studio_sense_comes_from_the_right_control(record_reader, values_by_control):
    results = [{"from_name": name, "value": value} for name, value in values_by_control.items()]
    annotations = [{"completed_by": 1, "result": results}]
    task = {"id": 1, "data": {"passage": "A seal swam."}, "annotations": annotations}
    passages = record_reader(json.dumps([task]), "instances", "en", "p.json")
    assert summarise_targets(passages) == [("seal", "seal", ("animal",), "Label Studio user 1")]


def test_label_studio_flat_export_pairs_choices_with_regions_and_keeps_the_later_one(record_reader):
    regions = [REGION, {"start": 11, "end": 15, "text": "seal"}]
    task = {"id": 1, "text": "A seal and seal.", "annotator": 1}
    task["label"] = [region | {"labels": ["Target"]} for region in regions]
    rows = [
        task | {"annotation_id": 10, "sense": ["animal", "stamp"]},
        task | {"annotation_id": 9, "updated_at": "May 1", "sense": ["stamp", "stamp"]},
    ]
    passages = record_reader(json.dumps(rows), "instances", "en", "p.json")
    assert [row[2] for row in summarise_targets(passages)] == [("animal",), ("stamp",)]
    rows[0]["sense"] = "animal"
    with pytest.raises(Refusal, match="cannot be matched to its spans"):
        record_reader(json.dumps(rows), "instances", "en", "p.json")
