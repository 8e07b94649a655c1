"""The WordNet database reader."""

import pytest

from annotation import formats
from annotation.errors import Refusal
from annotation.formats.source import Source
from annotation.text.model import Word
from tests.support.files import write_file

NOUNS = """  1 This line stands for the licence.
00000010 14 n 02 bank 0 Lender 0 002 @ 00000030 n 0000 ! 00000020 n 0101 | a firm; "it shut"
00000020 17 n 01 bank 1 000 | land beside a river
00000030 14 n 02 firm 0 business_house 0 000 | a company
"""
INDEX = "bank%1:14:00:: 00000010 2 5\nbank%1:17:01:: 00000020 1 9\nwild%5:00:00:x:00 00000010 1 0\n"


@pytest.fixture
def wordnet_source(tmp_path):
    write_file(tmp_path / "data.noun", NOUNS)
    write_file(tmp_path / "data.adj", "00000010 00 s 02 wild(a) 0 feral(p) 0 000 | untamed\n")
    write_file(tmp_path / "index.sense", INDEX)
    return Source(tmp_path, "en")


def test_senses_are_identified_by_key_and_ordered_by_number(wordnet_source):
    river, money, wild = formats.read_source(wordnet_source, "inventory")[1]
    assert (river.word, river.sense.id) == (Word("bank", "NOUN"), "bank%1:17:01::")
    assert (money.sense.gloss, money.sense.examples) == ("a firm", ("it shut",))
    assert (money.sense.synonyms, money.sense.related) == (("lender",), ("firm", "business_house"))
    assert (wild.word, wild.sense.synonyms) == (Word("wild", "ADJ"), ("feral",))


def test_an_index_of_another_build_is_refused(wordnet_source):
    write_file(wordnet_source.path / "index.sense", INDEX + "firm%1:14:00:: 00000031 1 0\n")
    with pytest.raises(Refusal, match=r"index\.sense, line 4: data\.noun has no synset"):
        formats.read_source(wordnet_source, "inventory")
