"""Tests of importing background text into shards."""

import numpy as np
import pytest

from annotation.errors import Refusal
from annotation.models import Document, Import, Shard
from annotation.services.collocations.extraction import extract_candidates
from annotation.services.corpus.loading import load_corpus
from annotation.services.importing import background_corpus
from annotation.services.importing.undo import undo_import
from annotation.stats.entries import ExtractionOptions
from annotation.text.languages.chinese import Chinese
from tests.support.files import FileImporter
from tests.support.texts import generate_chinese_documents

UNFILTERED_EXTRACTION = ExtractionOptions(min_pmi=-np.inf, pos="all")


@pytest.fixture
def tiny_shards(monkeypatch):
    """Use chunks of 150 characters, analysed in this process, and shards of 200 tokens."""
    monkeypatch.setattr(Chinese, "characters_per_second", 100)
    monkeypatch.setattr("annotation.stats.shard_builder._MIN_PARALLEL_BATCHES", None)
    monkeypatch.setattr(background_corpus, "TOKENS_PER_SHARD", 200)
    monkeypatch.setattr(background_corpus, "_CHARACTERS_PER_DUPLICATE_CHECK", 100)


def test_sharded_background_gives_same_counts_as_articles(project, importer, tmp_path, tiny_shards):
    rows = generate_chinese_documents(60)
    assert importer("background", rows).added["background document"] == 60
    assert (project.shards.count() > 3, Document.objects.count()) == (True, 0)
    FileImporter("articles", tmp_path, "zh")("articles", rows)
    article_project = Import.objects.latest("pk").project
    assert (
        extract_candidates(project, ["材料"], UNFILTERED_EXTRACTION)
        == extract_candidates(article_project, ["材料"], UNFILTERED_EXTRACTION)
        != []
    )


def test_reimporting_extended_file_counts_only_new_documents(project, importer, tiny_shards):
    importer("background", generate_chinese_documents(30))
    initial_count = load_corpus(project).sentence_count
    assert (
        importer("background", [*generate_chinese_documents(30), {"text": "完。"}]).added["token"]
        == 2
    )
    assert load_corpus(project).sentence_count == initial_count + 1


def test_invalid_last_line_leaves_no_shard(importer, settings, tmp_path, tiny_shards):
    settings.CORPUS_ROOT = tmp_path / "corpus"
    with pytest.raises(Refusal, match="line 61"):
        importer("background", [*generate_chinese_documents(60), {"title": "无"}])
    assert (Shard.objects.count(), list(settings.CORPUS_ROOT.rglob("*.npy"))) == (0, [])


@pytest.mark.parametrize(
    "corrupt_file",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace("材".encode(), "村".encode())),
        lambda path: path.write_bytes(path.read_bytes().replace(b"'tags'", b"'tagz'")),
        lambda path: np.save(path, np.array([{}]), allow_pickle=True),
    ],
    ids=["missing", "empty", "cut short", "changed", "changed header", "a pickle"],
)
def test_corrupt_shard_is_reported_and_can_be_reimported(project, importer, corrupt_file):
    importer("background", generate_chinese_documents(5))
    expected = extract_candidates(project, ["材料"], UNFILTERED_EXTRACTION)
    shard = project.shards.get()
    corrupt_file(shard.path / "shard.npy")
    with pytest.raises(Refusal, match=f"damaged or missing: .*{shard.directory}"):
        extract_candidates(project, ["材料"], UNFILTERED_EXTRACTION)
    undo_import(shard.source_import)
    importer("background", generate_chinese_documents(5))
    assert extract_candidates(project, ["材料"], UNFILTERED_EXTRACTION) == expected
