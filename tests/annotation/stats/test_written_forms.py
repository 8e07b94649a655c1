"""Written forms of collocations, on the output of the real analysers."""

import pytest

from annotation.stats.corpus import Corpus
from annotation.stats.entries import Collocation
from annotation.stats.written_forms import find_written_forms
from annotation.text.model import Word
from tests.support.texts import build_analysed_corpus


@pytest.mark.parametrize(
    ("language", "lemma", "texts", "collocation", "expected"),
    [
        ("en", "take", ["She took a look.", "Take a look.", "He took one look."],
         ("look", "right", "object"), ("", "take", " a look")),
        ("en", "step", ["Steps were few.", "We took steps."],
         ("take", "left", "object"), ("take ", "steps", "")),
        ("en", "call", ["She took a long phone call."],
         ("take", "left", "object"), ("take … ", "call", "")),
        ("en", "place", ["It stood in place of a door."],
         ("in ~ of", "left", "phrase"), ("in ", "place", " of")),
        ("ja", "手", ["手を振った。"], ("振る", "right", "object"), ("", "手", "を振る")),
        ("ja", "振る", ["手を振った。"], ("手", "left", "object"), ("手を", "振る", "")),
        ("ja", "手", ["手を使用した。"], ("使用", "right", "object"), ("", "手", "を使用する")),
        ("ja", "手", ["手をすぐ使用した。"],
         ("使用", "right", "object"), ("", "手", "を…使用する")),
        ("zh", "打", ["他打了一个电话。", "他打电话。"],
         ("电话", "right", "object"), ("", "打", "电话")),
        ("ja", "出る", ["負傷者がすぐ出た。"],
         ("負傷者", "left", "subject"), ("負傷者が…", "出る", "")),
        ("zh", "打", ["他们打行政官司。"], ("官司", "right", "object"), ("", "打", "官司")),
        ("zh", "官司", ["他们打行政官司。"], ("打", "left", "object"), ("打", "官司", "")),
        ("zh", "打", ["他们打了胜仗。"] * 3, ("胜仗", "right", "object"), ("", "打", "胜仗")),
        ("zh", "把握", ["我們把握機遇。"], ("机遇", "right", "object"), ("", "把握", "機遇")),
    ],
)  # fmt: skip
def test_the_commonest_form_is_chosen(tmp_path, language, lemma, texts, collocation, expected):
    corpus, collocation = (
        build_analysed_corpus(tmp_path, language, *texts),
        Collocation(*collocation),
    )
    assert find_written_forms(corpus, Word(lemma), [collocation]) == {collocation: expected}


@pytest.mark.parametrize(
    ("language", "lemma", "collocation", "expected"),
    [
        ("zh", "打", ("官司", "right", "object"), "打官司"),
        ("zh", "打", ("官司", "right", "window-3"), "打…官司"),
        ("ja", "手", ("振る", "right", "object"), "手を振る"),
        ("en", "look_up", ("word", "right", "object"), "look up word"),
    ],
)
def test_a_collocation_that_the_corpus_lacks_is_composed(language, lemma, collocation, expected):
    forms = find_written_forms(Corpus(language), Word(lemma), [Collocation(*collocation)])
    assert ["".join(form) for form in forms.values()] == [expected]
