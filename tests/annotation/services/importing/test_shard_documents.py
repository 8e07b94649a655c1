"""An import records the document of every sentence in its shards, and keeps optional columns."""

from collections import defaultdict

import numpy as np
import pytest

from annotation.formats.running_text import RunningTextBuilder
from annotation.models import Document, Sentence
from annotation.services.corpus.loading import load_corpus
from annotation.services.importing import analysis_pool, background_corpus
from annotation.stats.shard import TextShard
from annotation.text.languages.chinese import Chinese
from annotation.text.model import Tokens
from annotation.text.optional_columns import NORM
from tests.support.files import make_instance_row
from tests.support.texts import generate_chinese_documents


@pytest.fixture
def small_shards(monkeypatch):
    """Use batches of 30 characters, analysed in this process, and shards of 60 tokens."""
    monkeypatch.setattr(Chinese, "characters_per_second", 20)
    monkeypatch.setattr("annotation.stats.shard_builder._MIN_PARALLEL_BATCHES", None)
    monkeypatch.setattr("annotation.services.importing.planning._MIN_PARALLEL_SECONDS", np.inf)
    monkeypatch.setattr(background_corpus, "TOKENS_PER_SHARD", 60)
    monkeypatch.setattr(analysis_pool, "_TOKENS_PER_SHARD", 60)


def read_documents(project):
    """Return (text, metadata) by document key, from the shards of `project` alone."""
    texts, metadata = defaultdict(list), {}
    for row in project.shards.order_by("pk"):
        shard = TextShard(row.path)
        documents, edges = shard.documents, shard.text_edges
        assert documents.first_position == len(texts[documents.get_key(0)])
        for sentence, index in enumerate(documents.find_documents(np.arange(len(edges) - 1))):
            key, fields = documents.get_key(index), documents.get_metadata(index)
            texts[key].append(shard.text[edges[sentence] : edges[sentence + 1]].tobytes().decode())
            assert metadata.setdefault(key, fields) == fields
    return {key: ("".join(texts[key]), metadata[key]) for key in texts}


@pytest.mark.parametrize("kind", ["articles", "background"])
def test_sentences_map_to_their_documents_across_shards(project, importer, small_shards, kind):
    rows = [
        row | {"id": f"d{index}"} | ({"title": f"题{index}"} if index % 2 else {})
        for index, row in enumerate(generate_chinese_documents(20))
    ]
    rows[5]["text"] *= 12
    importer(kind, rows)
    assert project.shards.count() > 3
    assert list(read_documents(project).values()) == [(row.pop("text"), row) for row in rows]
    is_continued = [shard.documents.first_position > 0 for shard in load_corpus(project).texts]
    assert any(is_continued) == (kind == "background")


def test_shard_keys_are_those_of_the_stored_documents(project, importer):
    rows = [{"id": name, "text": f"{name}来了。{name}走了。"} for name in "甲乙丙"]
    importer("background", rows[1:2])
    importer("articles", rows)
    importer("instances", [make_instance_row("下雨了。这种[材料]很好。")])
    keys = dict(Document.objects.values_list("source_id", "key"))
    assert read_documents(project) == {
        keys[""]: ("下雨了。这种材料很好。", {}),
        **{keys[row["id"]]: (row["text"], {"id": row["id"]}) for row in rows},
    }


@pytest.mark.parametrize("kind", ["articles", "background"])
def test_tokenised_documents_keep_their_boundaries_and_columns(
    project, importer, monkeypatch, kind
):
    # No reader supplies an optional column yet, so the reader of tagged text is given one.
    end_line = RunningTextBuilder.end_line

    def end_line_with_norms(builder):
        builder.tokens.optional_columns[NORM] = [f"n{start}" for start in builder.tokens.starts]
        end_line(builder)

    monkeypatch.setattr(RunningTextBuilder, "end_line", end_line_with_norms)
    importer(
        kind,
        "19980101-01-001-001/m 新年/t 讲话/n\n"
        "19980101-01-001-002/m 好/a\n"
        "19980101-01-002-001/m 材料/n\n",
    )
    fields = {"source": "人民日报", "date": "1998-01-01", "page": "01"}
    assert list(read_documents(project).values()) == [
        ("新年讲话\n好\n", {"id": "19980101-01-001", "title": "新年讲话"} | fields),
        ("材料\n", {"id": "19980101-01-002", "title": "材料"} | fields),
    ]
    [shard] = load_corpus(project).texts
    assert shard.get_optional_column(NORM).to_list() == ["n0", "n2", "n5", "n0"]
    stored_norms = [
        Tokens.from_bytes(sentence.tokens).get_column(NORM)
        for sentence in Sentence.objects.order_by("pk")
    ]
    assert stored_norms == ([["n0", "n2"], ["n5"], ["n0"]] if kind == "articles" else [])
