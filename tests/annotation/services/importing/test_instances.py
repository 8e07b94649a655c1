"""Tests for importing instances with their gold and labels."""

from uuid import uuid4

import pytest

from annotation.errors import Refusal
from annotation.models import Document, Gold, Instance, Label, Sense, Word
from annotation.services.instances.extraction import find_instances
from annotation.services.labels.submission import save_label
from tests.support.files import make_instance_row


def get_gold_source_ids(instance):
    senses = Sense.objects.filter(pk__in=Gold.objects.get(pk=instance.pk).senses)
    return {sense.source_id for sense in senses}


def test_offsets_count_code_points_within_target_sentence(importer):
    importer("instances", [make_instance_row("先说一句。😀𠮷先生[打]电话。再说。", "call|phone")])
    instance = Instance.objects.get()
    assert instance.line == ("😀𠮷先生", "打", "电话。")
    assert (instance.start, instance.split, instance.state) == (4, "train", "gold")
    assert get_gold_source_ids(instance) == {"call", "phone"}


def test_unlisted_senses_are_added_and_reported(importer):
    importer("inventory", [{"lemma": "打", "sense": "hit"}])
    report = importer(
        "instances", [make_instance_row("他[打]人", "hit"), make_instance_row("他[打]球", "play")]
    )
    assert dict(Sense.objects.values_list("source_id", "listed")) == {"hit": True, "play": False}
    assert "打 play" in report.notes[0]


def test_repeated_id_creates_instance_unless_text_and_span_match(importer):
    importer("instances", [make_instance_row("他[打]人", "hit", id="1")])
    importer("instances", [make_instance_row("他[打]球", "play", id="1")], split="Test")
    importer("instances", [make_instance_row("他[打]人", "hit", id="1")])
    assert {
        instance.split: get_gold_source_ids(instance) for instance in Instance.objects.all()
    } == {
        "train": {"hit"},
        "test": {"play"},
    }


def test_key_sets_gold_and_unmatched_lines_are_reported(importer):
    report = importer(
        "instances", [make_instance_row("他[打]人", id="打.1")], key="打 打.01 hit\n打 打.02 play\n"
    )
    assert get_gold_source_ids(Instance.objects.get()) == {"hit"}
    assert report.unmatched_keys == [{"file": "gold.key", "line": 2, "text": "打 打.02 play"}]
    assert any("matched no instance" in note for note in report.notes)


def test_file_contradicting_stored_gold_opens_conflict(importer):
    importer("instances", [make_instance_row("他[打]人", "hit", id="1")])
    importer("instances", [make_instance_row("他[打]人", "play", id="1")])
    instance = Instance.objects.get()
    assert (get_gold_source_ids(instance), instance.state) == ({"hit"}, "conflict")


def test_rows_with_an_annotator_are_labels_of_one_instance(importer):
    for name, sense in (("A", "hit"), ("B", "play")):
        importer("instances", [make_instance_row("他[打]人", sense, id="1", annotator=name)])
    assert sorted(Label.objects.values_list("member__name", flat=True)) == ["A", "B"]
    assert (Instance.objects.get().state, Gold.objects.count()) == ("conflict", 0)


def test_rows_with_same_document_id_form_one_article(importer):
    rows = [
        make_instance_row("他[打]人也打球。", document="d"),
        make_instance_row("他打人也[打]球。", document="d"),
    ]
    importer("instances", [*rows, make_instance_row("她[打]水。", document="d")])
    assert [sentence.text for sentence in Document.objects.get().sentences.all()] == [
        "他打人也打球。\n",
        "她打水。",
    ]
    assert Instance.objects.count() == 3


def test_row_is_matched_to_stored_article_and_extracted_instance(project, importer):
    importer("articles", [{"id": "d", "text": "天气很好。工地缺少材料。"}])
    importer("inventory", [{"lemma": "材料", "sense": name} for name in "ab"])
    find_instances(project)
    importer("instances", [make_instance_row("工地缺少[材料]。", "a", id="7", document="d")])
    instance = Instance.objects.get()
    assert (instance.source_id, instance.sentence.position, get_gold_source_ids(instance)) == (
        "7",
        1,
        {"a"},
    )


def test_row_without_pos_resolves_to_word_with_its_sense(importer):
    importer("inventory", [{"lemma": "花", "pos": pos, "sense": pos} for pos in ("NOUN", "VERB")])
    importer("instances", [make_instance_row("他[花]钱", "VERB")])
    assert (Instance.objects.get().word.pos, Word.objects.count()) == ("VERB", 2)


def test_an_instance_cannot_be_in_two_splits(importer):
    with pytest.raises(Refusal, match="line 2: this instance is in both"):
        importer(
            "instances", [make_instance_row("他[打]人", split=split) for split in ("train", "test")]
        )


def test_outdated_export_keeps_corrections_and_duplicates_no_member(member, importer):
    importer("inventory", [{"lemma": "打", "sense": name} for name in ("hit", "play")])
    importer("instances", [make_instance_row("他[打]人", id="1")])
    instance = Instance.objects.get()
    for sense in Sense.objects.all():
        save_label(member, uuid4(), instance.pk, [sense.pk], "single")

    gold_report = importer(
        "instances", [make_instance_row("他[打]人", "hit", id="1", provenance="labels")]
    )
    label_report = importer(
        "instances", [make_instance_row("他[打]人", "hit", id="1", annotator=member.name)]
    )

    assert (get_gold_source_ids(instance), Instance.objects.get().state) == ({"play"}, "gold")
    assert (Label.objects.count(), member.project.members.count()) == (1, 1)
    assert "Passed over 1 gold label" in " ".join(gold_report.notes)
    assert "Kept 1 label" in " ".join(label_report.notes)
