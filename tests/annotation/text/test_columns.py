"""Batched analysis equals per-sentence analysis, and packed tokens round-trip."""

import random

import numpy as np
import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st

from annotation.text.analysis import analyse_passage
from annotation.text.bulk_analysis import analyse_passages
from annotation.text.columns import TokenColumns
from annotation.text.languages import get_analyser
from annotation.text.languages.chinese import Chinese
from annotation.text.model import Sentence, Tokens, Word
from annotation.text.passage import Passage, Target

PIECES = [
    "建筑材料",
    "打",
    "電話",
    "的",
    "。",
    " ",
    "\r",
    "\n",
    "\u3000",
    "a",
    "3.",
    "5%",
    "𠮷",
    "-",
]
sentence_lists = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=6)


def assert_columns_equal(first, second):
    for name in TokenColumns.__slots__:
        assert np.array_equal(getattr(first, name), getattr(second, name)), name


@given(sentence_lists, sentence_lists)
def test_batched_chinese_segmentation_equals_per_sentence(first_texts, second_texts):
    chinese = get_analyser("zh")
    expected = TokenColumns.from_sentences(
        [Sentence(text, chinese.segment_sentence(text)) for text in first_texts + second_texts]
    )
    assert_columns_equal(chinese.segment_sentences(first_texts + second_texts), expected)
    assert_columns_equal(
        TokenColumns.from_parts(
            [chinese.segment_sentences(first_texts), chinese.segment_sentences(second_texts)]
        ),
        expected,
    )


def test_out_of_vocabulary_word_is_tagged_in_context():
    generator = random.Random(0)
    texts = [
        "".join(generator.choices("王李小明在了山上河江泽市长桥杭研", k=12)) for _ in range(200)
    ]
    words = {word for text in texts for word in rjieba.cut(text)}
    assert any(len(rjieba.cut(word)) > 1 for word in words)
    chinese = Chinese()
    expected = TokenColumns.from_sentences(
        [Sentence(text, chinese.segment_sentence(text)) for text in texts]
    )
    assert_columns_equal(chinese.segment_sentences(texts), expected)


@pytest.mark.parametrize("alphabet_size", [3, 20_000])
def test_bulk_segmentation_on_threads_equals_segmentation_by_sentence(alphabet_size):
    generator = random.Random(0)
    alphabet = [*PIECES, "\0", *map(chr, range(0x4E00, 0x4E00 + alphabet_size))]
    texts = ["".join(generator.choices(alphabet, k=20)) for _ in range(1000)]
    chinese = Chinese()
    expected = TokenColumns.from_sentences(
        [Sentence(text, chinese.segment_sentence(text)) for text in texts]
    )
    assert_columns_equal(chinese.segment_sentences(texts), expected)


@st.composite
def passages(draw):
    text = "".join(draw(sentence_lists)) + draw(st.sampled_from(["建筑材料", " banks closed"]))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    targets = [Target(Word(""), *span, 0) for span in draw(st.lists(edges, max_size=4))]
    file_tokens = draw(st.sampled_from([None, None, Tokens([0], [len(text)], [""], ["n"])]))
    return Passage(text, targets=targets, tokens=file_tokens)


@given(st.lists(passages(), max_size=4), st.sampled_from(["zh", "zh", "ja", "en"]))
def test_batched_analysis_equals_per_passage(batch, language):
    documents = [analyse_passage(passage, get_analyser(language)) for passage in batch]
    expected_sentences = [sentence for document in documents for sentence in document]
    columns, counts = analyse_passages(batch, get_analyser(language))
    assert_columns_equal(columns, TokenColumns.from_sentences(expected_sentences))
    assert counts == list(map(len, documents))
    assert columns.pack_sentences() == [
        sentence.tokens.to_bytes() for sentence in expected_sentences
    ]


names = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=3)


@given(st.lists(st.tuples(st.integers(0, 2**31), st.integers(0, 2**31), names, names)))
def test_packed_tokens_round_trip(rows):
    tokens = Tokens()
    for row in rows:
        tokens.add_token(*row)
    assert Tokens.from_bytes(memoryview(tokens.to_bytes())) == tokens
