"""The CiLin reader."""

import pytest

from annotation.errors import Refusal

CILIN = "A 人\nAa01A01= 人 人物 人\u3000\nAa01A02# 男人 女人\nAa01A03@ 人手\nAa01B01@ 众人\n"


def test_code_suffix_selects_synonyms_or_related_words(record_reader):
    senses = {
        entry.word.lemma: entry.sense for entry in record_reader(CILIN, "inventory", encoding="gbk")
    }
    assert (senses["人"].id, senses["人"].synonyms) == ("Aa01A01=", ("人物",))
    assert (senses["男人"].synonyms, senses["男人"].related) == ((), ("女人",))
    assert senses["人手"].related == ("人", "人物", "男人", "女人")
    assert senses["众人"].related == ("人", "人物", "男人", "女人", "人手")


def test_line_without_a_code_is_refused(record_reader):
    with pytest.raises(Refusal, match="line 6"):
        record_reader(CILIN + "没有编码", "inventory")


def test_classes_are_named_by_headings_or_else_by_their_words(record_reader):
    body = "Ka01A01= 很 挺\nKa01B01= 最 顶\nKa02A01= 都 全 皆 均 俱\n"
    headings = "K 助语\nka 助语-疏状\nKa01 程度\n" + "".join(f"Kb{n:02} 从\n" for n in range(30))
    assert record_reader(headings + body, "inventory")[0].sense.classes == (
        "Ka 助语 › 疏状",
        "程度",
    )
    assert record_reader(body, "inventory")[0].sense.classes == ("Ka 都、很", "很、最")
