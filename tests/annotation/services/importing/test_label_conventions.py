"""Importing Senseval's special tags, names of splits, and gold that a curator decided."""

import pytest

from annotation.models import Gold, Instance, Sense
from annotation.services.importing.undo import undo_import
from annotation.services.labels.gold import recompute_gold
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.services.runs.execution import run_method
from disambig.services.runs.snapshot import create_snapshot
from tests.support.files import make_instance_row

LEXICAL_SAMPLE = '<lexelt item="打">{}</lexelt>'.format(
    "".join(
        f'<instance id="{n}"><context>他<head>打</head>了{n}次</context></instance>' for n in "1234"
    )
)
KEY = "打 1 hit\n打 2 U\n打 3 P\n打 4 U hit\n"


def list_gold():
    names = dict(Sense.objects.values_list("pk", "source_id"))
    rows = Gold.objects.order_by("instance__source_id")
    return [gold.special or "|".join(names[pk] for pk in gold.senses) for gold in rows]


def test_senseval_u_and_p_are_special_tags(importer):
    importer("instances", LEXICAL_SAMPLE, "train.xml", key=KEY)
    assert (list_gold(), Sense.objects.count()) == (["hit", "no-sense", "name", "hit"], 1)


def test_p_stays_a_sense_in_a_table_and_for_a_word_that_has_it(importer):
    importer("instances", [make_instance_row("他[打]球", "P", id="0")])
    importer("instances", LEXICAL_SAMPLE, "train.xml", key=KEY)
    assert list_gold() == ["P", "hit", "no-sense", "P", "hit"]


@pytest.mark.parametrize(
    ("train", "test"), [("训练", "测试集"), ("訓練集", "テスト"), ("Training set", "評価用データ")]
)
def test_split_names_are_understood_in_three_languages(importer, train, test):
    importer("instances", [make_instance_row("他[打]球", "a", split=train)])
    report = importer("instances", [make_instance_row("他[打]架", "a")], split=test)
    assert list(Instance.objects.order_by("pk").values_list("split", flat=True)) == [
        "train",
        "test",
    ]
    assert report.notes == []


def test_unused_split_is_reported_by_the_import_and_by_a_run(importer, project):
    splits = {"球": "fit", "架": "fit", "鼓": "test"}
    rows = [make_instance_row(f"他[打]{noun}", noun, split=split) for noun, split in splits.items()]
    expected = 'Only cross-validation uses: "fit" (2 instances).'
    assert any(expected in note for note in importer("instances", rows).notes)
    run = run_method(create_snapshot(project), method_named("mfs")(), Protocol())
    assert any(expected in note for note in run.notes)


@pytest.mark.parametrize("is_one_import", [True, False])
def test_curated_gold_settles_the_imported_labels(importer, project, is_one_import):
    labels = [make_instance_row("他[打]球", name, id="1", annotator=name) for name in "ab"]
    curated = [make_instance_row("他[打]球", "a", id="1", provenance="curated")]
    for rows in [labels + curated] if is_one_import else [labels, curated]:
        importer("instances", rows)
    recompute_gold([Instance.objects.get().pk])
    assert Instance.objects.get().state == "gold"
    undo_import(project.imports.latest("pk"))
    expected_states = [] if is_one_import else ["conflict"]
    assert list(Instance.objects.values_list("state", flat=True)) == expected_states
