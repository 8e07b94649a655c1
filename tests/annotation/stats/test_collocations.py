"""Collocation extraction and measures, checked against manual calculations and NLTK."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import (
    BigramCollocationFinder,
    QuadgramCollocationFinder,
    TrigramCollocationFinder,
)
from nltk.metrics import BigramAssocMeasures, QuadgramAssocMeasures, TrigramAssocMeasures

from annotation.errors import Refusal
from annotation.formats.records import PairCounts
from annotation.stats.collocations import CandidateSelection, Thresholds, measure_collocations
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation, ExtractionOptions
from annotation.stats.examples import find_examples
from annotation.stats.shard import write_pair_shard
from annotation.text.model import Word
from tests.support.texts import build_corpus

BANK = Word("bank")


def extract_all_candidates(text_corpus, word, kind, **options):
    extraction = ExtractionOptions(kind, **{"min_pmi": -math.inf, "pos": "all"} | options)
    return {
        c.collocation: c
        for c in CandidateSelection(text_corpus, word, extraction).rank_candidates("pmi")
    }


def extract_adjacent_candidates(text_corpus, word):
    return list(extract_all_candidates(text_corpus, word, "adjacent").values())


@pytest.fixture
def bank_corpus(tmp_path):
    """16 tokens in two shards: bank 4, river 2, the 4."""
    return build_corpus(
        tmp_path,
        ["the/DET river bank ./PUNCT", "the/DET bank lends/VERB money"],
        ["river bank", "bank ,/PUNCT the/DET money the/DET end"],
    )


def test_adjacent_pmi_equals_manual_calculation(bank_corpus):
    candidates = [
        (c.collocate, c.side, c.frequency, c.pmi)
        for c in extract_adjacent_candidates(bank_corpus, BANK)
    ]
    assert candidates == [
        ("river", "left", 2, 2.0),  # log2(16·2 / (4·2))
        ("lends", "right", 1, 2.0),  # log2(16·1 / (4·1))
        ("the", "left", 1, 0.0),  # log2(16·1 / (4·4))
    ]


def test_other_measures_equal_manual_calculation(bank_corpus):
    river = extract_adjacent_candidates(bank_corpus, BANK)[0]
    assert river.log_dice == pytest.approx(14 + math.log2(2 * 2 / (4 + 2)))
    assert river.t_score == pytest.approx((2 - 4 * 2 / 16) / math.sqrt(2))
    cells = ((2, 0.5), (2, 3.5), (12, 10.5))
    assert river.log_likelihood == pytest.approx(2 * sum(o * math.log(o / e) for o, e in cells))


@pytest.mark.parametrize(
    ("thresholds", "expected"),
    [
        ({}, ["river"]),
        ({"pos": "all"}, ["river", "lends"]),
        ({"pos": "all", "min_pmi": 2}, ["river", "lends"]),
        ({"pos": "all", "min_pmi": 2.001}, []),
        ({"pos": "all", "min_pmi": 0, "min_count": 2}, ["river"]),
    ],
)
def test_thresholds_are_inclusive(bank_corpus, thresholds, expected):
    passed = Thresholds(**thresholds).filter_candidates(
        extract_adjacent_candidates(bank_corpus, BANK)
    )
    assert [c.collocate for c in passed] == expected
    assert (
        CandidateSelection(bank_corpus, BANK, ExtractionOptions(**thresholds)).rank_candidates(
            "pmi"
        )
        == passed
    )


def test_selected_measure_ranks_filters_and_limits(bank_corpus):
    options = ExtractionOptions(min_pmi=0, pos="all", measure="t_score", min_score=0.5)
    selection = CandidateSelection(bank_corpus, BANK, options)
    assert [c.collocate for c in selection.rank_candidates("t_score")] == ["river", "lends"]
    assert [c.collocate for c in selection.rank_candidates("t_score", limit=1)] == ["river"]


@pytest.mark.parametrize("kind", ["adjacent", "window", "grammar", "phrase", "imported"])
def test_an_absent_word_and_an_empty_corpus_have_no_candidates(bank_corpus, kind):
    assert extract_all_candidates(bank_corpus, Word("shore"), kind) == {}
    assert extract_all_candidates(Corpus("en"), BANK, kind) == {}


@pytest.mark.parametrize(
    "options",
    [{"kind": "x"}, {"window": 11}, {"min_count": 0}, {"min_pmi": math.nan}, {"measure": ""}],
)
def test_invalid_extraction_options_are_refused(options):
    with pytest.raises(Refusal):
        ExtractionOptions(**options)


# A vocabulary so small that words repeat in every window and co-occur with themselves.
SENTENCES = st.lists(
    st.lists(st.sampled_from("aabcd"), min_size=1, max_size=14), min_size=1, max_size=6
)
# Keeps every cell of the two-by-two tables above zero, where NLTK's logarithm is defined.
FILLER = [["z"] * 200]


def make_nltk_finder(finder_class, sentences, size):
    padded = finder_class._build_new_documents(sentences, size, pad_right=True)
    return finder_class.from_words(padded, window_size=size)


@given(SENTENCES, st.integers(1, 10))
def test_pairs_and_windows_agree_with_nltk(tmp_path_factory, sentences, width):
    sentences = sentences + FILLER
    texts = [" ".join(words) for words in sentences]
    text_corpus = build_corpus(tmp_path_factory.mktemp("nltk"), texts[:1], texts[1:])
    actual = extract_all_candidates(
        text_corpus, Word("a"), *(["adjacent"] if width == 1 else ["window"]), window=max(width, 2)
    )
    finder = make_nltk_finder(BigramCollocationFinder, sentences, width + 1)
    pairs = {(x, "left"): (x, y) for x, y in finder.ngram_fd if y == "a"}
    pairs |= {(y, "right"): (x, y) for x, y in finder.ngram_fd if x == "a"}
    assert {key[:2] for key in actual} == pairs.keys()
    for key, c in actual.items():
        pair = pairs[key[:2]]
        pmi, t_score, log_likelihood, dice = (
            finder.score_ngram(getattr(BigramAssocMeasures, name), *pair)
            for name in ("pmi", "student_t", "likelihood_ratio", "dice")
        )
        assert c.frequency == finder.ngram_fd[pair]
        expected = (pmi, t_score, log_likelihood, 14 + math.log2(dice))
        assert (c.pmi, c.t_score, c.log_likelihood, c.log_dice) == pytest.approx(expected, abs=1e-8)


@given(SENTENCES)
def test_phrases_agree_with_nltk(tmp_path_factory, sentences):
    sentences = sentences + sentences[:2] + FILLER
    text_corpus = build_corpus(
        tmp_path_factory.mktemp("nltk"), [" ".join(words) for words in sentences]
    )
    actual = extract_all_candidates(text_corpus, Word("a"), "phrase")
    for size, kind, measures in (
        (3, TrigramCollocationFinder, TrigramAssocMeasures),
        (4, QuadgramCollocationFinder, QuadgramAssocMeasures),
    ):
        finder = make_nltk_finder(kind, sentences, size)
        expected = {
            Collocation.from_phrase(gram[:index], gram[index + 1 :]): gram
            for gram, count in finder.ngram_fd.items()
            for index in range(size)
            if gram[index] == "a" and count > 1
        }
        assert {key for key in actual if len(key.collocate.split()) == size} == expected.keys()
        for key, gram in expected.items():
            scores = [finder.score_ngram(m, *gram) for m in (measures.pmi, measures.student_t)]
            assert actual[key].frequency == finder.ngram_fd[gram]
            assert [actual[key].pmi, actual[key].t_score] == pytest.approx(scores)


def test_a_phrase_stops_at_punctuation_and_can_have_five_words(tmp_path):
    text_corpus = build_corpus(tmp_path, ["x ,/PUNCT a b bank c d"] * 2)
    phrases = {key.collocate for key in extract_all_candidates(text_corpus, BANK, "phrase")}
    assert phrases == {"a b ~", "b ~ c", "~ c d", "a b ~ c", "b ~ c d", "a b ~ c d"}


def test_collocates_of_a_multi_token_word_are_outside_its_span(tmp_path):
    text_corpus = build_corpus(tmp_path, ["they take place today"])
    candidates = extract_all_candidates(text_corpus, Word("take_place"), "adjacent")
    assert candidates.keys() == {Collocation("they", "left"), Collocation("today", "right")}


def test_imported_counts_have_no_side_and_take_their_margins_from_the_table(tmp_path):
    pairs = PairCounts(["打", "篮球", "打", "吃"], ["电话", "打", "篮球", "饭"], [6, 1, 1, 8])
    write_pair_shard(tmp_path / "pairs", pairs)
    text_corpus = Corpus("zh", pair_tables=[tmp_path / "pairs"])
    candidates = CandidateSelection(text_corpus, Word("打"), ExtractionOptions()).rank_candidates(
        "pmi"
    )
    # Both orders make a table of 32, in which 打 has 8, 电话 6 and 篮球 2.
    assert [(*c.collocation, c.frequency, c.pmi) for c in candidates] == [
        ("电话", "either", "window-5", 6, 2.0),
        ("篮球", "either", "window-5", 2, 2.0),
    ]
    assert measure_collocations(text_corpus, Word("打"), [candidates[0].collocation]) == {
        candidates[0].collocation: candidates[0]
    }
    assert find_examples(text_corpus, Word("打"), candidates[0].collocation, 5) == ([], 0)


def test_examples_are_distinct_and_rank_complete_sentences_first(tmp_path):
    plain_sentence = (
        "we/PRON sat/VERB on/ADP the/DET river bank all/DET day and/CCONJ sang/VERB ./PUNCT"
    )
    name_sentence = (
        "Al/PROPN Bo/PROPN 7/NUM 8/NUM river bank Cy/PROPN 9/NUM Di/PROPN Ed/PROPN ./PUNCT"
    )
    text_corpus = build_corpus(
        tmp_path, ["river bank", name_sentence], [plain_sentence, plain_sentence, "bank river"]
    )
    lines, occurrence_count = find_examples(text_corpus, BANK, Collocation("river", "left"), 5)
    assert occurrence_count == 4
    assert [line.left for line in lines] == ["we sat on the ", "Al Bo 7 8 ", ""]
    assert {line.target for line in lines} == {"river bank"}
