"""Tests that an archive with a value of the wrong shape is refused as damaged."""

import json
import zipfile
from base64 import b64encode

import pytest

from annotation.errors import Refusal
from annotation.models import Project
from annotation.services.archive.reading import read_archive
from annotation.text.model import Tokens
from disambig.evaluation.signature import compute_inventory_hash, get_signature_hash
from disambig.services.runs.evidence_shapes import select_structured_evidence
from disambig.services.runs.snapshot import load_gold_inventory
from tests.support.server import ROOT

STORED_ARCHIVE = ROOT / "tests/stored/0.1.0/project.zip"


def write_changed_archive(path, field, value):
    """Copy the stored archive to `path`, with `field` set in every row.

    A callable `value` takes the row as a dict.
    """
    label, __, name = field.rpartition(".")
    with zipfile.ZipFile(STORED_ARCHIVE) as original, zipfile.ZipFile(path, "w") as copy:
        for member in original.namelist():
            content = original.read(member)
            if member == f"tables/{label}.jsonl":
                names, *rows = map(json.loads, content.splitlines())
                for row in rows:
                    fields = dict(zip(names, row, strict=True))
                    row[names.index(name)] = value(fields) if callable(value) else value
                content = "\n".join(map(json.dumps, [names, *rows]))
            copy.writestr(member, content)
    return path


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("annotation.Project.labels_required", -1),
        ("annotation.Word.lemma", ["材料"]),
        ("annotation.Word.pos", "THING"),
        ("annotation.Sense.synonyms", 5),
        ("annotation.Sense.examples", [{"text": "申请材料"}]),
        ("annotation.Sense.merged_into", lambda row: row["id"]),
        ("annotation.Import.files", [{}]),
        ("annotation.Sentence.tokens", "AQ=="),
        (
            "annotation.Sentence.tokens",
            b64encode(Tokens([0], [99], ["a"], ["X"]).to_bytes()).decode(),
        ),
        ("annotation.Sentence.position", lambda row: row["position"] + 1),
        ("annotation.Instance.end", 999),
        ("annotation.Shard.kind", "pairs"),
        ("annotation.Entry.sense", None),
        ("annotation.Event.detail", {"senses": "all"}),
        ("annotation.Event.detail", lambda row: row["detail"] | {"before": []}),
        ("disambig.Run.per_word", {"a": 1}),
        ("disambig.Run.intervals", {"macro": [1]}),
        ("disambig.Run.protocol", {"colour": "red"}),
        ("disambig.Run.coverage", -1),
        ("disambig.Prediction.scores", {"stuff": "high"}),
    ],
)
def test_value_of_wrong_shape_is_refused_by_field_name(db, tmp_path, field, value):
    with pytest.raises(Refusal, match=f"damaged: {field}"):
        read_archive(write_changed_archive(tmp_path / "a.zip", field, value), "copy")
    assert not Project.with_deleted.exists()


def test_stored_run_keeps_its_inventory_hash(db):
    project = read_archive(STORED_ARCHIVE, "copy")
    expected = get_signature_hash(project.runs.first().signature, "inventory")
    assert compute_inventory_hash(load_gold_inventory(project)) == expected


def test_malformed_evidence_has_no_dedicated_display():
    graph = {"senses": ["a"], "words": [], "ranks": [], "links": [[0, 1, 0.5]], "all_links": 1}
    evidence = {"graph": graph, "features": [["word", "heavy"]], "overlap": {"a": ["river"]}}
    assert select_structured_evidence(evidence, {"a"}) == {"overlap": {"a": ["river"]}}
