"""Block boundaries do not affect the result of reading a file."""

import pytest

from annotation import formats
from annotation.errors import Refusal
from annotation.formats import source as source_module
from annotation.formats.source import Source
from tests.support.files import write_file

ASCII = "text,id\r\n" + "plain line,0\r\n" * 6
TABLE = (
    ASCII + '"工地缺少建筑材料，\r\n他们正在整理这次会议的全部材料，准备明天上午交给领导。",1\r\n'
)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(source_module, "_BLOCK_SIZE", 16)


def read_file(path, kind, **options):
    source = Source(path, "zh", **options)
    return formats.read_source(source, kind)[1], source.notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encoding_is_detected_after_an_ascii_first_block(tmp_path, encoding):
    passages, _ = read_file(write_file(tmp_path / "a.csv", TABLE, encoding), "articles")
    assert [passage.id for passage in passages] == list("0000001")
    assert passages[-1].text == TABLE.split('"')[1]


@pytest.mark.parametrize(("invalid_bytes", "cause"), [(b"\xff", "not utf-8 text"), (b"\0", "NUL")])
def test_error_in_a_later_block_reports_its_line(tmp_path, invalid_bytes, cause):
    (tmp_path / "a.csv").write_bytes(ASCII.encode() + invalid_bytes + b",1\n")
    with pytest.raises(Refusal, match=f"line 8: .*{cause}"):
        read_file(tmp_path / "a.csv", "articles", encoding="utf-8")


def test_long_background_text_is_chunked_at_line_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "_BACKGROUND_CHUNK_LENGTH", 40)
    path = write_file(tmp_path / "a.txt", text := "工地缺少材料。\n" * 30)
    chunks = [passage.text for passage in read_file(path, "background")[0]]
    assert len(chunks) > 3
    assert ("".join(chunks), {chunk[-1] for chunk in chunks}) == (text, {"\n"})
    assert [passage.text for passage in read_file(path, "articles")[0]] == [text]


@pytest.mark.parametrize(
    ("ending", "lemmas"),
    [
        ("Total,2,", ["打", "打"]),
        ("合计,,2", ["打", "打"]),
        ("total,1,the whole", ["打", "打", "total"]),
        ("total,1,\ntotal,2,", ["打", "打", "total", "total"]),
    ],
)
def test_final_total_row_is_skipped(tmp_path, ending, lemmas):
    path = write_file(tmp_path / "a.csv", f"lemma,sense,gloss\n打,1,hit\n打,2,play\n{ending}\n")
    entries, notes = read_file(path, "inventory")
    assert [entry.word.lemma for entry in entries] == lemmas
    assert bool(notes) == (len(lemmas) == 2)
