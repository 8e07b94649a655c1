"""Tests for undoing a finished import."""

from uuid import uuid4

import pytest

from annotation.errors import Refusal
from annotation.models import Gold, Import, Instance, Sense, Shard
from annotation.services.archive.schema import get_archived_models
from annotation.services.importing.undo import undo_import
from annotation.services.instances.extraction import find_instances
from annotation.services.labels.submission import save_label
from tests.support.files import make_instance_row

SENSES = [{"lemma": "材料", "sense": name, "gloss": name} for name in ("stuff", "papers")]
ROW = make_instance_row("工地缺少[材料]。", id="1")
ENTRY = {"lemma": "材料", "collocate": "缺少", "side": "left", "sense": "stuff"}


def dump_tables():
    """Return the rows of every archived model, without the values that an undo may change."""
    tables = {
        model.__name__: list(model.objects.order_by("pk").values())
        for model in get_archived_models()
    }
    tables["Event"] = [row for row in tables["Event"] if row["action"] != "undo import"]
    for row in tables["Suggestion"] + tables["Judgement"]:
        del row["id"]
    for row in tables["Gold"] + tables["Judgement"]:
        del row["updated_at"]
    return tables


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("articles", [{"text": "他在整理材料。"}]),
        ("articles", [{"text": "先是背景。"}]),
        ("background", [{"text": "他在整理材料。"}]),
        ("wordlist", [{"lemma": "义项标注"}]),
        (
            "inventory",
            [{"lemma": "材料", "sense": "stuff", "gloss": "new"}, SENSES[0] | {"lemma": "料"}],
        ),
        ("collocations", [ENTRY | {"sense": "papers"}, ENTRY | {"collocate": "建筑"}]),
        (
            "instances",
            [
                make_instance_row("他[打]电话", "call"),
                make_instance_row("写[材料]", "new", annotator="bo"),
            ],
        ),
        ("instances", [make_instance_row("工地缺少[材料]。", "papers", id="2", split="test")]),
        ("instances", [ROW | {"sense": "papers", "annotator": "ann", "split": "test"}]),
        ("instances", [ROW | {"sense": "papers"}]),
    ],
)
def test_undo_restores_previous_project_state(importer, kind, rows):
    importer("inventory", SENSES)
    importer("background", [{"text": "先是背景。"}])
    importer("collocations", [ENTRY])
    importer("instances", [ROW | {"sense": "stuff", "annotator": "ann"}])
    before = dump_tables()
    importer(kind, rows, name="second.jsonl")
    assert dump_tables() != before
    shard_directories = [
        shard.path for shard in Shard.objects.filter(source_import=Import.objects.last())
    ]
    undo_import(Import.objects.last())
    assert dump_tables() == before
    assert not any(directory.exists() for directory in shard_directories)


def test_undo_never_deletes_member_labels(importer, member, project):
    importer("articles", [{"text": "工地缺少材料。"}])
    importer("inventory", SENSES)
    find_instances(project)
    save_label(member, uuid4(), Instance.objects.get().pk, [Sense.objects.first().pk], "single")
    articles, inventory = Import.objects.order_by("pk")
    with pytest.raises(Refusal, match="People have worked on 1 instance"):
        undo_import(articles)
    assert "Kept 2 senses" in undo_import(inventory)
    assert Gold.objects.get().senses == (Sense.objects.first().pk,)


def test_undo_is_refused_until_dependent_import_is_undone(importer):
    importer("instances", [ROW])
    importer("instances", [ROW | {"sense": "stuff"}])
    first, second = Import.objects.order_by("pk")
    with pytest.raises(Refusal, match="Undo that one first"):
        undo_import(first)
    undo_import(second)
    undo_import(first)
    assert not Instance.objects.exists()
