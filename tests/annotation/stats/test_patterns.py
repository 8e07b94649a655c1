"""Collocation patterns and parsing, on the output of the real analysers."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.stats.collocation_parser import parse_collocation
from annotation.stats.collocations import CandidateSelection
from annotation.stats.cooccurrence import get_contexts
from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation, ExtractionOptions
from annotation.stats.instance_contexts import InstanceContexts
from annotation.stats.patterns import match_collocations
from annotation.text.model import Word
from tests.support.texts import build_analysed_corpus, build_corpus, make_sentence


def count_collocations(text_corpus, word, kind="grammar"):
    extraction = ExtractionOptions(kind, min_pmi=-math.inf, pos="all")
    return {
        c.collocation: c.frequency
        for c in CandidateSelection(text_corpus, word, extraction).rank_candidates("pmi")
    }


def test_japanese_patterns_skip_and_distinguish_particles(tmp_path):
    texts = [
        "手を打った。",
        "手をすぐ打ちます。",
        "手で打つ。",
        "手が出ない。",
        "手を使用する。",
        "きれいな手。",
    ]
    text_corpus = build_analysed_corpus(tmp_path, "ja", *texts)
    assert count_collocations(text_corpus, Word("手", "NOUN")) == {
        ("打つ", "right", "object"): 2,
        ("使用", "right", "object"): 1,
        ("打つ", "right", "particle-de"): 1,
        ("出る", "right", "subject"): 1,
        ("きれい", "left", "modifier"): 1,
    }
    assert count_collocations(text_corpus, Word("打つ", "VERB"))[("手", "left", "object")] == 2
    assert Collocation("打つ", "right", "object").format_with_lemma("手", "ja") == "手 を 打つ"


def test_an_english_object_is_the_head_of_its_noun_phrase(tmp_path):
    texts = ["She took a long phone call.", "They are taking calls.", "We take to drink."]
    text_corpus = build_analysed_corpus(tmp_path, "en", *texts)
    assert count_collocations(text_corpus, Word("take", "VERB")) == {
        ("call", "right", "object"): 2,
        ("drink", "right", "complement"): 1,
    }


def test_a_chinese_verb_before_de_has_no_object(tmp_path):
    texts = ["打/VERB 了/PART 一/NUM 个/PART 电话", "打/VERB 的/PART 人", "打/VERB ，/PUNCT 球"]
    text_corpus = build_corpus(tmp_path, texts, language="zh")
    assert count_collocations(text_corpus, Word("打")) == {("电话", "right", "object"): 1}


WORDS = ["w", "w/VERB", "n", "v/VERB", "a/ADJ", "the/DET", ",/PUNCT"]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=25), min_size=1, max_size=4),
    st.sampled_from(["adjacent", "window", "grammar", "phrase"]),
)
def test_instance_matches_equal_corpus_matches(tmp_path_factory, sentences, kind):
    texts = [" ".join(words) for words in sentences] * 2
    text_corpus, word = build_corpus(tmp_path_factory.mktemp("both"), texts), Word("w")
    counts = count_collocations(text_corpus, word, kind)
    spans = [
        (tokens, tokens.starts[index], tokens.ends[index])
        for tokens in (make_sentence(sentence_text).tokens for sentence_text in texts)
        for index, lemma in enumerate(tokens.lemmas)
        if lemma == "w"
    ]
    # An empty corpus, so that lemma ids cannot coincide by accident.
    instance_matches = match_collocations(
        InstanceContexts.from_spans(Corpus("en"), word, spans), list(counts)
    )
    corpus_matches = match_collocations(get_contexts(text_corpus, word), list(counts))
    assert [part.tolist() for part in instance_matches] == [
        part.tolist() for part in corpus_matches
    ]
    assert set(instance_matches.collocations.tolist()) == set(range(len(counts)))


@pytest.mark.parametrize(
    ("language", "lemma", "user_input", "pattern", "expected"),
    [
        ("en", "take", "took Places", "adjacent", ("place", "right", "adjacent")),
        ("en", "place", "in ~ of", "adjacent", ("in ~ of", "left", "phrase")),
        ("en", "call", "making a call", "object", ("make", "left", "object")),
        ("ja", "手", "手を打っ", "adjacent", ("~ を 打つ", "right", "phrase")),
        ("ja", "手", "～を打つ", "object", ("打つ", "right", "object")),
        ("zh", "打", "打电话", "window-3", ("电话", "right", "window-3")),
    ],
)
def test_parsed_collocations_are_lemmatised(language, lemma, user_input, pattern, expected):
    assert parse_collocation(Corpus(language), Word(lemma), user_input, pattern) == expected


def test_collocate_is_not_segmented_if_it_is_a_corpus_token(tmp_path):
    text_corpus = build_corpus(tmp_path, ["打 长途国际电话"], language="zh")
    assert parse_collocation(text_corpus, Word("打"), "打长途国际电话") == (
        "长途国际电话",
        "right",
        "adjacent",
    )


@pytest.mark.parametrize(
    "user_input", ["", "bank", "river", "~ of ~", "bank, river", "embankment wall"]
)
def test_invalid_collocation_input_is_refused(user_input):
    with pytest.raises(Refusal):
        parse_collocation(Corpus("en"), Word("bank"), user_input)


def test_long_lemmas_with_a_common_prefix_are_distinguished():
    lemmas = ["internationalisation" * 2 + ending for ending in ("a", "b")]
    spans = [(make_sentence(f"bank {lemma}").tokens, 0, 4) for lemma in lemmas]
    contexts = InstanceContexts.from_spans(Corpus("en"), Word("bank"), spans)
    assert match_collocations(contexts, [Collocation(lemmas[1], "right")]).rows.tolist() == [1]
