"""Encoding detection gives the right text or a refusal, never mojibake."""

import pytest

from annotation.errors import Refusal
from annotation.formats.encoding import decode_text
from tests.support.prose import PARAGRAPHS


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ("銀行,1,金融\n銀行,2,土手", "euc_jp", "ja"),
        ("詳細,1,説明", "euc_jp", "ja"),
        ("詳細,1,説明", "cp932", "ja"),
        ("駅でﾊﾞｽを待っている。", "cp932", "ja"),
        ("银行,1,机构", "gbk", "zh"),
        ("這批建築材料已經運到工地。", "gbk", "zh"),
        ("“Café”—naïve, £5, 20°C", "cp1252", "en"),
    ],
)
def test_short_text_in_an_encoding_of_the_language_is_decoded(text, encoding, language):
    assert decode_text(text.encode(encoding), language)[0] == text


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ("bank,1,银行", "gbk", "en"),
        ("bank,1,銀行", "big5", "en"),
        ("bank,1,土手", "cp932", "en"),
        (PARAGRAPHS["ja"][0], "cp932", "zh"),
        (PARAGRAPHS["ja"][0], "euc_jp", "zh"),
        (PARAGRAPHS["zh"][0], "gbk", "ja"),
    ],
)
def test_an_encoding_of_another_language_is_refused(text, encoding, language):
    with pytest.raises(Refusal, match=r"[Nn]ame"):
        decode_text(text.encode(encoding), language)


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        *((PARAGRAPHS["zh"][0], name, "zh") for name in ("gbk", "utf-8")),
        *((PARAGRAPHS["ja"][0], name, "ja") for name in ("euc_jp", "utf-8")),
        ("“It’s the bank’s café,” she said. “It’s shut.”", "utf-8", "en"),
    ],
)
def test_a_truncated_character_is_refused_instead_of_changing_the_encoding(
    text, encoding, language
):
    data = text.encode(encoding)
    with pytest.raises(Refusal, match="damaged byte"):
        decode_text(data[:-1] + b"\n" + data, language)
