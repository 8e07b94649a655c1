"""Sentence splitting, segmentation and tagging."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.text.analysis import (
    MAX_SENTENCE_LENGTH,
    analyse_passage,
    compute_sentence_starts,
    find_sentence_index,
)
from annotation.text.languages import LANGUAGES, get_analyser
from annotation.text.model import Word
from annotation.text.passage import Passage, Target

PIECES = [
    *"他打电话给我手を引く。！？「」“”，.'-",
    *("\n", "\r\n", "\r", " ", "\u3000", "\t", "\xa0", "\u2028", "😀", "𠮷", "e\u0301", "İ"),
    *("Dr. ", "It ", "isn't ", "banks", "3.5", "帰った", ". The "),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join).filter(str.strip)


def analyse_text(text, language, targets=()):
    return analyse_passage(Passage(text, targets=list(targets)), get_analyser(language))


def tag_text(text, language):
    tokens = get_analyser(language).tokenise_sentence(text)
    return list(zip(tokens.lemmas, tokens.tags, strict=True))


@pytest.mark.parametrize("language", LANGUAGES)
@given(text=texts)
def test_sentences_cover_text_and_tokens_cover_non_whitespace(language, text):
    sentences = analyse_text(text, language)
    assert "".join(sentence.text for sentence in sentences) == text
    for sentence in sentences:
        spans = zip(sentence.tokens.starts, sentence.tokens.ends, strict=True)
        surfaces = "".join(sentence.text[start:end] for start, end in spans)
        assert "".join(surfaces.split()) == "".join(sentence.text.split())


@pytest.mark.parametrize("language", LANGUAGES)
@given(left=texts, target=texts.map(str.strip), right=texts)
def test_target_is_within_one_sentence_and_token_aligned(language, left, target, right):
    start, end = len(left), len(left + target)
    sentences = analyse_text(left + target + right, language, [Target(Word("x"), start, end, 1)])
    starts = compute_sentence_starts(sentence.text for sentence in sentences)
    position = find_sentence_index(starts, start)
    sentence, shift = sentences[position], starts[position]
    assert sentence.text[start - shift : end - shift] == target
    assert not sentence.tokens.find_overlapping(start - shift, start - shift)
    assert not sentence.tokens.find_overlapping(end - shift, end - shift)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("zh", ["标题\r\n", "他说：“好。”", "真的吗？！ ", "是的"]),
        ("ja", ["「行く。帰る。」と言った。", "３．５倍だ。\n", "次"]),
        ("en", ["A title\n", "Dr. Lee paid $3.50 and\nleft. ", "Why?\n\n", "no idea"]),
    ],
)
def test_text_is_split_at_sentence_boundaries(language, expected):
    assert [sentence.text for sentence in analyse_text("".join(expected), language)] == expected


def test_text_without_sentence_boundaries_is_split_at_max_length():
    sentences = analyse_text("很长的话，" * 2000, "zh")
    assert max(len(sentence.text) for sentence in sentences) <= MAX_SENTENCE_LENGTH
    assert all(sentence.text.endswith("，") for sentence in sentences)


def test_chinese_is_segmented_and_tagged():
    assert tag_text("我们购买材料。", "zh") == [
        ("我们", "PRON"),
        ("购买", "VERB"),
        ("材料", "NOUN"),
        ("。", "PUNCT"),
    ]


def test_japanese_keeps_the_written_headword():
    assert tag_text("家に 帰った", "ja") == [
        ("家", "NOUN"),
        ("に", "ADP"),
        ("帰る", "VERB"),
        ("た", "AUX"),
    ]


def test_english_is_lemmatised():
    result = tag_text("The children didn’t take the banks' money.", "en")
    assert {("child", "NOUN"), ("do", "VERB"), ("take", "VERB"), ("bank", "NOUN")} <= set(result)


def test_token_is_split_at_target_boundary():
    (sentence,) = analyse_text("他打电话", "zh", [Target(Word("打"), 1, 2, 1)])
    assert sentence.tokens.lemmas == ["他", "打", "电话"]


def test_chinese_compounds_are_split_except_names_and_idioms():
    lemmas = [lemma for lemma, _ in tag_text("北京大学的建筑材料，画蛇添足", "zh")]
    assert lemmas == ["北京大学", "的", "建筑", "材料", "，", "画蛇添足"]
