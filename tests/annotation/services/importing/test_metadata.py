"""Tests of storing the metadata of articles and background documents."""

import pytest

from annotation.services.importing.metadata_limits import MetadataLimiter
from annotation.stats.shard import TextShard
from annotation.text.passage import Passage


def list_shard_metadata(project):
    tables = [TextShard(shard.path).documents for shard in project.shards.all()]
    return [table.get_metadata(index) for table in tables for index in range(len(table))]


@pytest.mark.parametrize("kind", ["articles", "background"])
def test_peoples_daily_id_gives_date_and_page(project, importer, kind):
    importer(kind, "19980102-03-004-001/m  新/a  材料/n  问世/v\n")
    expected = {
        "id": "19980102-03-004",
        "title": "新材料问世",
        "source": "人民日报",
        "date": "1998-01-02",
        "page": "03",
    }
    assert list_shard_metadata(project) == [expected]
    stored = [document.metadata for document in project.documents.all()]
    assert stored == ([expected] if kind == "articles" else [])


def test_limits_apply_across_passages_with_one_note_per_cause():
    notes = []
    limiter = MetadataLimiter(notes)
    passages = [
        Passage("text", fields={f"f{index}": "x", "long": "x" * 1001, "date": "01/02/2024"})
        for index in range(70)
    ]
    for passage in passages:
        limiter.limit_fields(passage)
    assert passages[59].fields == {"f59": "x", "date": "01/02/2024"}
    assert passages[60].fields == {"date": "01/02/2024"}
    assert len(notes) == 3
    assert ('"long"' in notes[0], "01/02/2024" in notes[1], '"f60"' in notes[2]) == (True,) * 3
