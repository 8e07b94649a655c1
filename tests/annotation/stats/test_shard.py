"""The stored format of shards: versions, optional token columns and document boundaries."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.core.array_file import load_arrays, save_arrays
from annotation.errors import Refusal
from annotation.formats.records import PairCounts
from annotation.stats.corpus import Corpus
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.shard import (
    SHARD_FILE,
    PairShard,
    TextShard,
    write_columns,
    write_pair_shard,
    write_text_shard,
)
from annotation.stats.shard_content import DocumentColumns
from annotation.text.columns import TokenColumns
from annotation.text.model import Word
from annotation.text.optional_columns import HEAD, NORM, RELATION
from tests.support.stored import extract_release_data, query_release_database
from tests.support.texts import build_corpus, make_sentence


@pytest.fixture
def format_1_directory(tmp_path):
    """The background shard of release 0.1.0."""
    extract_release_data(tmp_path)
    sql = "SELECT * FROM annotation_shard WHERE key = '5f6e3a0c8032c0672ac64508'"
    [(_, _, _, _, name, *_)] = query_release_database(tmp_path, sql)
    return tmp_path / "corpus" / name


def test_format_1_shard_has_no_documents_or_optional_columns(format_1_directory):
    shard = TextShard(format_1_directory)
    assert shard.format_version == 1
    assert (shard.documents, shard.get_optional_column(HEAD)) == (None, None)
    key = "48eab106960a21341970c5c5"
    assert shard.filter_background_keys(["0" * 24, key]) == [key]


def test_corpus_searches_shards_of_both_formats(format_1_directory, tmp_path):
    write_text_shard(tmp_path / "new", [make_sentence("新 材料")])
    corpus = Corpus("zh", [format_1_directory, tmp_path / "new"])
    assert [shard.format_version for shard in corpus.texts] == [1, 2]
    left_contexts = [
        shard.get_concordance_line(position, position).left
        for shard, positions, _ in corpus.iter_occurrences(Word("材料"))
        for position in positions
    ]
    assert left_contexts == ["工地缺少建筑", "建筑", "学生提交申请", "新 "]


def test_instance_contexts_read_tokens_of_both_formats(tmp_path):
    parsed = make_sentence("red bank").tokens
    parsed.optional_columns = {NORM: ["RED\0", None]}
    format_1 = make_sentence("old bank").tokens.to_bytes()[4:]
    corpus = build_corpus(tmp_path, ["new old red bank"])
    sentences = [parsed.to_bytes(), format_1, make_sentence("new bank").tokens.to_bytes()]
    spans = np.array([(index, 4, 8) for index in range(3)])
    contexts = InstanceContexts(corpus, Word("bank"), sentences, spans)
    assert contexts.get_column(-1).lemmas.tolist() == [2, 1, 0]


@pytest.mark.parametrize("shard_class", [TextShard, PairShard])
def test_newer_format_is_refused(tmp_path, shard_class):
    if shard_class is TextShard:
        write_text_shard(tmp_path, [make_sentence("a")])
    else:
        write_pair_shard(tmp_path, PairCounts(["a"], ["b"], [1]))
    assert shard_class(tmp_path).format_version == 2
    path = tmp_path / SHARD_FILE
    save_arrays(path, load_arrays(path) | {"version": np.array([3], np.uint32)})
    with pytest.raises(Refusal, match=f"{tmp_path.name} .* format 3, which needs a newer"):
        shard_class(tmp_path).read_vocabulary()


def test_optional_columns_are_stored_by_name(tmp_path):
    plain, parsed = make_sentence("yes"), make_sentence("we ran " + "far " * 300)
    heads = [1, 0, *range(-1, -301, -1)]
    parsed.tokens.optional_columns = {HEAD: heads, "读音": ["wiː", *[None] * 301]}
    write_text_shard(tmp_path, [plain, parsed])
    shard = TextShard(tmp_path)
    assert shard.get_optional_column(HEAD).to_list() == [None, *heads]
    assert shard.get_optional_column("读音").to_list()[:3] == [None, "wiː", None]
    assert shard.get_optional_column(RELATION) is None


def test_sentences_map_to_their_documents(tmp_path):
    columns = TokenColumns.from_sentences([make_sentence(text) for text in "abcdef"])
    metadata = [{"id": "1", "title": "工地"}, {}, {"id": "3"}]
    keys = ["x", "y", "z"]
    write_columns(tmp_path, columns, DocumentColumns.from_documents(keys, metadata, [2, 1, 3], 7))
    documents = TextShard(tmp_path).documents
    assert documents.find_documents(np.arange(6)).tolist() == [0, 0, 1, 2, 2, 2]
    assert [documents.get_key(index) for index in range(3)] == keys
    assert [documents.get_metadata(index) for index in range(3)] == metadata
    assert documents.first_position == 7


metadata_mappings = st.dictionaries(st.sampled_from(["id", "title", "作者"]), st.text(max_size=2))


@given(st.lists(st.tuples(metadata_mappings, st.integers(1, 4)), min_size=1), st.data())
def test_documents_that_span_parts_are_joined(documents, data):
    sentences = [
        (index, position) for index, (_, count) in enumerate(documents) for position in range(count)
    ]
    edges = sorted(data.draw(st.sets(st.integers(0, len(sentences)))) | {0, len(sentences)})
    parts = []
    for first, stop in pairwise(edges):
        groups = groupby(index for index, _ in sentences[first:stop])
        counts = {index: len(list(group)) for index, group in groups}
        metadata = [documents[index][0] for index in counts]
        parts.append(
            DocumentColumns.from_documents(
                list(map(str, counts)), metadata, list(counts.values()), sentences[first][1]
            )
        )
    joined = DocumentColumns.from_parts(parts)
    assert joined.sentence_edges[-1] == len(sentences)
    assert joined.find_documents(np.arange(len(sentences))).tolist() == [i for i, _ in sentences]
    assert [(joined.get_key(i), joined.get_metadata(i)) for i in range(len(joined))] == [
        (str(index), metadata) for index, (metadata, _) in enumerate(documents)
    ]
