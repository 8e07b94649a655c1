"""Tests of drafted readings and of the order of headwords."""

import pytest

from annotation.text.dictionary import EntryCollocation, EntrySense, HeadwordEntry
from annotation.text.model import Word
from annotation.text.readings import (
    draft_entry_readings,
    draft_reading,
    get_index_heading,
    get_sort_key,
)


@pytest.mark.parametrize(
    ("language", "lemma", "pos", "expected"),
    [
        ("zh", "把握", "", "bǎwò"), ("zh", "銀行", "", "yínháng"), ("zh", "西安", "", "xī'ān"),
        ("zh", "行", "NOUN", "háng"), ("zh", "行", "VERB", "xíng"), ("zh", "长", "ADJ", "cháng"),
        ("zh", "长", "VERB", "zhǎng"), ("zh", "大+的", "", "dà"), ("ja", "出る", "", "でる"),
        ("ja", "言う", "", "いう"), ("ja", "負傷者", "", "ふしょうしゃ"),
        ("ja", "コーヒー", "", "コーヒー"), ("en", "bank", "", ""),
    ],
)  # fmt: skip
def test_headword_reading(language, lemma, pos, expected):
    assert draft_reading(Word(lemma, pos), language) == expected


def make_sense(sense_id, definition="", *forms):
    collocations = [EntryCollocation("", "left", written_form=form) for form in forms]
    return EntrySense(sense_id, definition, collocations=collocations)


@pytest.mark.parametrize(
    ("lemma", "first", "second", "expected"),
    [
        ("行", ("1", "", "银行", "两行"), ("2", "", "不行"), ["háng", "xíng"]),
        ("行", ("1", "to walk"), ("2", "a row or line"), ["xíng", "háng"]),
        ("行", ("hang2.1", ""), ("xing2.1", ""), ["háng", "xíng"]),
        ("长", ("1", "", "很长", "长时间"), ("2", "", "长大"), ["cháng", "zhǎng"]),
        ("長", ("1", "兩端的距離大"), ("2", "", "校長"), ["cháng", "zhǎng"]),
        ("传", ("1", "", "传播"), ("2", "", "传记"), ["chuán", "zhuàn"]),
    ],
)
def test_senses_of_a_polyphone_get_their_own_readings(lemma, first, second, expected):
    entry = HeadwordEntry(lemma, senses=[make_sense(*first), make_sense(*second)])
    draft_entry_readings(entry, "zh")
    assert [sense.reading for sense in entry.senses] == expected
    assert set(entry.reading.split(", ")) == set(expected)


def test_senses_with_one_reading_do_not_repeat_it():
    entry = HeadwordEntry("行", senses=[make_sense("1", "", "银行"), make_sense("2", "a row")])
    draft_entry_readings(entry, "zh")
    assert (entry.reading, [sense.reading for sense in entry.senses]) == ("háng", ["", ""])


@pytest.mark.parametrize(
    "readings",
    [["bā", "bá", "bǎ", "bà", "ba", "bǎwò", "dǎ"], ["かき", "かぎ", "カメラ", "きって", "て"]],
)
def test_readings_sort_by_letter_then_by_tone_or_voicing(readings):
    keys = [get_sort_key("", reading) for reading in readings]
    assert keys == sorted(set(keys))


def test_index_headings():
    pairs = [("爱", "ài"), ("出る", "でる"), ("Bank", ""), ("3D", "")]
    assert [get_index_heading(*pair) for pair in pairs] == ["A", "た", "B", "#"]
