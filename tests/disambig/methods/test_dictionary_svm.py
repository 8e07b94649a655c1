"""The SVM with overriding collocation-dictionary entries."""

import pytest

from annotation.stats.decision_list import DecisionRule, explain_precedence, sort_rules
from annotation.stats.entries import DictionaryEntry
from annotation.text.model import Sense, Word
from disambig.methods.contract import Example, Resources
from disambig.methods.dictionary_svm import DictionarySvm
from disambig.methods.svm import Svm
from tests.support.texts import build_corpus, make_instance

BANK = Word("bank")
TRAINING = [
    Example(make_instance("money loan the/DET [bank]"), ("lender",)),
    Example(make_instance("money loan a/DET [bank] manager"), ("lender",)),
    Example(make_instance("water fish the/DET [bank]"), ("shore",)),
    Example(make_instance("water river [bank] slopes/VERB"), ("shore",)),
]


@pytest.fixture
def method_factory(tmp_path):
    """Fit a method on a 32-token corpus, 4 of them "bank".

    PMI: river 3, slopes 3, manager 2, the 1.
    """
    sentences = ["river bank", "bank manager", "manager", "the/DET bank", "bank slopes/VERB"]
    background = build_corpus(tmp_path, [*sentences, "the/DET " * 3 + "x " * 20])

    def fit_method(*entries, method=DictionarySvm, **settings):
        dictionary = {BANK: [DictionaryEntry(*entry) for entry in entries]} if entries else {}
        resources = Resources({BANK: [Sense("lender"), Sense("shore")]}, background, dictionary)
        return method(**settings).fit(TRAINING, resources)

    return fit_method


def predict_one(method, text, key=None):
    return method.predict([make_instance(text, key=key)])[0]


def test_an_entry_overrides_the_svm_only_where_it_matches(method_factory):
    texts = [
        "money loan river [bank]",
        "money loan [bank] river",
        "money loan river ,/PUNCT [bank]",
    ]
    instances = [make_instance(text) for text in texts]
    assert [p.sense for p in method_factory(method=Svm).predict(instances)] == ["lender"] * 3
    predictions = method_factory(("river", "left", "shore")).predict(instances)
    assert [p.sense for p in predictions] == ["shore", "lender", "lender"]
    assert predictions[0].evidence["entry"] == {
        "collocate": "river", "side": "left", "sense": "shore", "pmi": 3.0, "pattern": "adjacent",
    }  # fmt: skip


def test_of_two_entries_the_higher_pmi_wins(method_factory):
    method = method_factory(
        ("the", "left", "shore"), ("river", "left", "shore"), ("manager", "right", "lender")
    )
    assert predict_one(method, "river [bank] manager").sense == "shore"
    assert predict_one(method, "the/DET [bank] manager").sense == "lender"


@pytest.mark.parametrize(
    ("entry", "matching", "other"),
    [
        (("oar", "left", "shore", "window-3"), "oar money loan [bank]", "oar x money loan [bank]"),
        (("oar", "either", "shore", "window-5"), "money loan [bank] x oar", "money loan [bank]"),
        (
            ("climb", "left", "shore", "object"),
            "climb/VERB a/DET money [bank]",
            "climb money [bank]",
        ),
        (("on ~ of", "left", "shore", "phrase"), "money on [bank] of", "money on [bank] x of"),
    ],
)
def test_every_entry_pattern_applies_even_if_absent_from_the_corpus(
    method_factory, entry, matching, other
):
    assert predict_one(method_factory(entry), matching).sense == "shore"
    assert predict_one(method_factory(entry), other).sense == "lender"


def test_more_specific_rule_has_precedence_with_an_explanation():
    rules = [
        DecisionRule("a b ~ c", "left", "1", None, "phrase"),
        DecisionRule("b ~ c", "left", "1", 20, "phrase"),
        DecisionRule("c", "right", "1", 3, "object"),
        DecisionRule("b", "left", "1", 2),
        DecisionRule("d", "left", "1", None),
        DecisionRule("a", "left", "1", 9, "window-5"),
    ]
    assert sort_rules(reversed(rules)) == rules
    assert list(map(explain_precedence, rules, rules[1:], strict=False)) == [
        "the longer phrase wins",
        "a fixed phrase wins over a pair",
        "the higher PMI wins: 3.00 against 2.00",
        "an entry that the corpus holds wins over one that it lacks",
        "a close pair wins over a window",
    ]


def test_entry_is_withheld_for_its_source_instance(method_factory):
    method = method_factory(("river", "left", "shore", "adjacent", ("00000000002a",)))
    source_prediction = predict_one(method, "money loan river [bank]", key="00000000002a:bank")
    assert (source_prediction.sense, source_prediction.evidence["withheld"]) == ("lender", True)
    assert predict_one(method, "money loan river [bank]", key="00000000002b:bank").sense == "shore"


def test_thresholds_apply_to_curated_entries_only_when_set(method_factory):
    entry, text = ("the", "left", "shore"), "money loan the/DET [bank]"
    assert predict_one(method_factory(entry), text).sense == "shore"
    assert predict_one(method_factory(entry, min_pmi=1), text).sense == "shore"
    for limit in ({"min_pmi": 1.5}, {"pos": "noun"}, {"min_count": 2}):
        assert predict_one(method_factory(entry, **limit), text).sense == "lender"


def test_training_dictionary_keeps_unanimous_pairs_above_the_thresholds(method_factory):
    texts = [
        "river [bank]",
        "[bank] manager",
        "[bank] slopes/VERB",
        "the/DET [bank]",
        "a/DET [bank]",
    ]

    def get_entry_matches(**settings):
        method = method_factory(dictionary="training", **settings)
        return ["entry" in predict_one(method, text).evidence for text in texts]

    assert get_entry_matches() == [True, True, False, False, False]
    assert get_entry_matches(pos="all") == [True, True, True, False, False]
    assert get_entry_matches(min_pmi=3) == [True, False, False, False, False]


def test_empty_dictionary_is_reported_in_the_notes(method_factory):
    assert "Tag collocations" in method_factory().notes[0]
    assert "Lower the thresholds" in method_factory(("the", "left", "shore"), min_pmi=9).notes[0]
    assert method_factory(("the", "left", "shore")).notes == []
