"""Matching lemmas to inflected forms and script variants."""

import pytest

from annotation.text.analysis import analyse_passage
from annotation.text.finder import WordFinder
from annotation.text.languages import get_analyser
from annotation.text.model import Word
from annotation.text.passage import Passage


def find_matches(language, words, text):
    analyser = get_analyser(language)
    (sentence,) = analyse_passage(Passage(text), analyser)
    assert sentence.text == text
    matches = WordFinder(words, analyser).find_words(sentence.tokens, text)
    return [(word.lemma, text[start:end]) for word, start, end in matches]


@pytest.mark.parametrize(
    ("language", "lemma", "text", "form"),
    [
        ("zh", "大+的", "他的房子又大又亮。", "大"),
        ("zh", "发展", "臺灣的經濟發展很快。", "發展"),
        ("zh", "發展", "这里的经济发展很快。", "发展"),
        ("zh", "卡拉OK", "我们去唱卡拉ＯＫ吧。", "卡拉ＯＫ"),
        ("zh", "ＷＴＯ", "中国加入WTO了。", "WTO"),
        ("ja", "書く", "手紙を書いた。", "書い"),
        ("ja", "勉強する", "昨日は勉強しました。", "勉強し"),
        ("ja", "手を打つ", "早めに手を打った。", "手を打っ"),
        ("ja", "CD", "新しいＣＤを買う。", "ＣＤ"),
        ("en", "take_place", "The vote took place today.", "took place"),
    ],
)
def test_lemma_matches_surface_form(language, lemma, text, form):
    assert find_matches(language, [Word(lemma)], text) == [(lemma, form)]


def test_traditional_words_with_one_simplified_form_are_distinguished():
    assert find_matches("zh", [Word("發"), Word("髮")], "她的髮 很長") == [("髮", "髮")]


def test_a_rare_character_in_simplified_text_keeps_its_lemma():
    assert "塚" in "".join(get_analyser("zh").tokenise_sentence("这个队来自平塚。").lemmas)


@pytest.mark.parametrize(
    ("language", "lemma", "text"),
    [
        ("zh", "义项标注", "我们做义项标注工作。"),
        ("ja", "手を打つ", "早めに手を打った。"),
        ("en", "take_place", "The vote took place today."),
    ],
)
def test_user_dictionary_words_become_single_tokens(language, lemma, text):
    assert lemma not in get_analyser(language).segment_sentence(text).lemmas
    assert lemma in get_analyser(language, (Word(lemma),)).segment_sentence(text).lemmas
