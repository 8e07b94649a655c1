"""Similar words, and the comparison of two sketches."""

import math

import pytest

from annotation.stats import similar_words
from annotation.stats.corpus import Corpus
from annotation.stats.similar_words import find_similar_words
from annotation.stats.sketch_comparison import compare_sketches
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import Word
from disambig import notebook
from tests.support.texts import build_corpus

OBJECTS = {
    "grasp": "idea chance rope",
    "seize": "idea chance rope power",
    "miss": "idea chance bus train",
    "drive": "bus train",
    "eat": "soup",
}
SENTENCES = [f"{verb}/VERB {noun}" for verb, nouns in OBJECTS.items() for noun in nouns.split()]


def list_lemmas(corpus, lemma, limit=10):
    return [item.lemma for item in find_similar_words(corpus, Word(lemma), limit)]


def test_words_are_ranked_by_shared_collocations_across_shards(tmp_path):
    corpus = build_corpus(tmp_path, SENTENCES[::2], SENTENCES[1::2])
    assert list_lemmas(corpus, "grasp") == ["seize", "miss"]
    assert list_lemmas(corpus, "grasp", limit=1) == ["seize"]
    assert list_lemmas(corpus, "bus") == ["train"]
    assert list_lemmas(corpus, "eat") == list_lemmas(corpus, "absent") == []
    assert list_lemmas(Corpus("en"), "grasp") == []


def test_the_score_is_the_shared_part_of_both_words_weights(tmp_path):
    corpus = build_corpus(tmp_path, ["e/VERB x", "b/VERB x", "b/VERB y"])
    x_probability = 2**0.75 / (2**0.75 + 1)
    e_x, b_x, b_y = (
        math.log2(1 + 1 / expected) / 2
        for expected in (x_probability, 2 * x_probability, 2 * (1 - x_probability))
    )
    expected_score = pytest.approx((e_x + b_x) / (e_x + b_x + b_y))
    assert find_similar_words(corpus, Word("e"), 5) == [("b", expected_score, 2, 1)]
    assert find_similar_words(corpus, Word("b"), 5) == [("e", expected_score, 1, 1)]


def test_a_large_corpus_is_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(similar_words, "MAX_SAMPLE_TOKENS", 4)
    corpus = build_corpus(tmp_path, ["e/VERB x", "b/VERB x", "c/VERB x", "d/VERB x"])
    assert list_lemmas(corpus, "b") == ["e", "c"]


def test_a_comparison_separates_shared_collocates_from_those_of_one_word(tmp_path):
    corpus = build_corpus(tmp_path, [*SENTENCES, "seize/VERB chance", "seize/VERB power"])

    def compare_words(min_count):
        options = SketchOptions(min_count)
        (table,) = compare_sketches(corpus, Word("seize"), Word("miss"), options)
        return (
            [row.written for row in table.first_only],
            [[(row.written, row.candidate.frequency) for row in pair] for pair in table.shared],
            [row.written for row in table.second_only],
        )

    chance = [("seize chance", 2), ("miss chance", 1)]
    idea = [("seize idea", 1), ("miss idea", 1)]
    assert compare_words(1) == (
        ["seize power", "seize rope"],
        [chance, idea],
        ["miss bus", "miss train"],
    )
    assert compare_words(2) == (["seize power"], [chance], [])


def test_a_notebook_finds_similar_words_and_sketches_in_raw_text(tmp_path):
    (path := tmp_path / "news.txt").write_text("我们把握了机遇。他们抓住了机遇。", "utf-8")
    corpus = notebook.read_corpus(path, "zh")
    assert [item.lemma for item in notebook.find_similar_words(corpus, "把握")] == ["抓住"]
    (table,) = notebook.sketch_word(corpus, "机遇", limit=1).tables
    assert ([row.written for row in table.rows], table.collocate_count) == (["把握机遇"], 2)
