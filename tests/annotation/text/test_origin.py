"""Sentences and shards record what made their tokens."""

import pytest

from annotation.stats.shard import TextShard, write_columns
from annotation.text.bulk_analysis import analyse_passages
from annotation.text.languages import get_analyser
from annotation.text.model import Tokens, Word
from annotation.text.origin import Origin, has_context_tags
from annotation.text.packing import get_packed_origin
from annotation.text.passage import Passage, Target


def test_packed_tokens_and_shards_keep_the_origin_of_each_sentence(tmp_path):
    passages = [
        Passage("他打电话。", targets=[Target(Word("打"), 1, 2, 1)]),
        Passage("研究", tokens=Tokens([0], [2], [""], ["n"])),
        Passage("下雨了。"),
    ]
    columns, _ = analyse_passages(passages, get_analyser("zh"))
    write_columns(tmp_path, columns)
    expected = [Origin.ANALYSER, Origin.FILE, Origin.ANALYSER]
    assert list(map(get_packed_origin, columns.pack_sentences())) == expected
    assert TextShard(tmp_path).origins.tolist() == expected


@pytest.mark.parametrize("origin", Origin)
def test_editing_tokens_keeps_their_origin(origin):
    tokens = Tokens([0, 1], [1, 2], ["a", "b"], ["X", "X"], origin=origin)
    merged = tokens.replace_tokens([(range(2), Tokens([0], [2], ["ab"], ["X"]))])
    assert Tokens.from_bytes(merged.slice_tokens(0, 1).to_bytes()).origin == origin


def test_only_jieba_tags_ignore_context():
    assert [origin for origin in Origin if not has_context_tags(origin, "zh")] == [
        Origin.UNKNOWN,
        Origin.ANALYSER,
    ]
    assert has_context_tags(Origin.ANALYSER, "en")
