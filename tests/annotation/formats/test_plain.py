"""The plain text reader."""

import pytest

from annotation import formats
from annotation.errors import Refusal
from annotation.formats.source import Source
from tests.support.files import write_file

CHINESE = "这批建筑材料已经运到工地，工人们正在清点数量。\r\n明天开始施工。\r\n"
JAPANESE = "彼は手を引いて、その計画から離れることにした。\n明日は雨が降るでしょう。\n"


@pytest.mark.parametrize(
    ("language", "text", "encoding"),
    [
        *(("zh", CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("zh", "這批建築材料已經運到工地，工人們正在清點數量。", "big5"),
        *(("ja", JAPANESE, name) for name in ("shift_jis", "euc_jp")),
        ("en", "The café’s bank is closed.", "cp1252"),
    ],
)
def test_only_line_endings_are_normalised_in_any_encoding(record_reader, language, text, encoding):
    (passage,) = record_reader(text, "articles", language, encoding=encoding)
    assert passage.text == text.replace("\r\n", "\n")


def test_a_slash_does_not_make_text_tagged(record_reader):
    (passage,) = record_reader("风速达到每秒十米，约合36km/h\n", "articles")
    assert passage.tokens is None


def test_directory_expands_to_non_hidden_files(tmp_path):
    for name in ("b.txt", "news/a.txt", ".DS_Store"):
        write_file(tmp_path / name, "正文")
    assert [file.name for file in formats.list_files(Source(tmp_path, "zh"))] == [
        "b.txt",
        "news/a.txt",
    ]


def test_a_binary_file_is_refused(record_reader):
    with pytest.raises(Refusal, match=r"file\.txt"):
        record_reader("abc\n\0\0\0\1\2", "articles")
