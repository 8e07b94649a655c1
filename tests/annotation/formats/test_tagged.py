"""The word/tag text reader."""

import pytest

from annotation.errors import Refusal

NEWS = (
    "20300101-01-001-001/m  新年/t  讲话/n  \r\n"
    "20300101-01-001-002/m  [河湾/ns  电台/n]nt  播出/v  1/2/m  。/w\r\r\n"
    "20300101-01-002-001/m  天气/n  晴/a\r\n"
)


def test_paragraph_ids_group_articles_and_brackets_are_stripped(record_reader):
    first, second = record_reader(NEWS, "articles", encoding="gbk")
    assert (first.id, first.title) == ("20300101-01-001", "新年讲话")
    assert first.text == "新年讲话\n河湾电台播出1/2。\n"
    assert first.tokens.get_column("xpos") == ["t", "n", "ns", "n", "v", "m", "w"]
    assert second.text == "天气晴\n"


def test_english_tokens_keep_their_spaces(record_reader):
    (passage,) = record_reader("The/DT banks/NNS closed/VBD ./.", "background", "en")
    assert passage.text == "The banks closed .\n"
    assert passage.tokens.starts == [0, 4, 10, 17]


def test_a_token_without_a_tag_is_refused(record_reader):
    with pytest.raises(Refusal, match='line 2: "漏了"'):
        record_reader("新年/t 讲话/n 很/d 长/a\n漏了 标记/n", "articles")
