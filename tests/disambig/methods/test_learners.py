"""The `features`, `encoder`, `gloss` and `auto` methods."""

import json
from dataclasses import replace

import pytest

from annotation.errors import Refusal
from annotation.stats.entries import DictionaryEntry
from annotation.text.model import Sense, Word
from disambig.encoders.context import MethodContext
from disambig.learning import learner
from disambig.methods import method_named
from disambig.methods.contract import Example, Fallback, Resources
from tests.support.texts import build_corpus, make_instance

BANK = Word("bank")
SENSES = [
    Sense("money", "a financial institution that keeps deposits and lends money"),
    Sense("river", "sloping land beside a body of water", ("shore",)),
]
TRAINING = {
    "money": ("the [bank] lent cash", "a [bank] loan was refused", "my [bank] account is empty"),
    "river": ("the muddy [bank] flooded", "ducks left the river [bank]", "a steep grassy [bank]"),
}
EXAMPLES = [Example(make_instance(t), (sense,)) for sense, texts in TRAINING.items() for t in texts]
UNSEEN_WORDS = [
    make_instance("her [bank] charges high interest"),
    make_instance("trout swam by the [bank] of the stream"),
]


@pytest.fixture
def method_factory(tmp_path):
    def fit_method(
        name, examples=EXAMPLES, senses=SENSES, text=(), method_context=None, entries=(), **settings
    ):
        method = method_named(name)(**settings)
        method.context = method_context or MethodContext()
        background = build_corpus(tmp_path, text) if text else build_corpus(tmp_path)
        return method.fit(examples, Resources({BANK: senses}, background, {BANK: entries}))

    return fit_method


def predict_senses(method, *texts):
    return [p.sense for p in method.predict([make_instance(text) for text in texts])]


def test_features_evidence_includes_the_nearest_example(method_factory):
    [prediction] = method_factory("features").predict([make_instance("that [bank] loan")])
    assert prediction.sense == "money"
    assert prediction.confidence == prediction.scores["money"] > 0.5
    assert sum(prediction.scores.values()) == pytest.approx(1)
    nearest = prediction.evidence["examples"][0]
    assert (nearest["right"], nearest["senses"]) == (" loan was refused", ["money"])
    assert "right clause character: loan" in dict(prediction.evidence["features"])


def test_a_nearest_example_has_all_its_gold_senses(method_factory):
    both = Example(make_instance("a punning [bank] joke"), ("money", "river"))
    [prediction] = method_factory("features", [*EXAMPLES, both]).predict(
        [make_instance("a punning [bank] joke")]
    )
    assert prediction.evidence["examples"][0]["senses"] == ["money", "river"]


def test_features_distinguishes_left_and_right_context(method_factory):
    examples = [
        Example(make_instance("river [bank]"), ("river",)),
        Example(make_instance("[bank] river"), ("money",)),
    ]
    assert (
        predict_senses(method_factory("features", examples), "river [bank] x", "x [bank] river")
        == list(TRAINING)[::-1]
    )


PAIR = [
    Example(make_instance("[bank] loan"), ("money",)),
    Example(make_instance("[bank] mud"), ("river",)),
]


def test_features_generalises_by_thesaurus_class(method_factory):
    classes = {"loan": ["A"], "credit": ["A"], "mud": ["B"], "silt": ["B"]}
    method = method_factory(
        "features", PAIR, method_context=MethodContext(thesaurus_classes=classes)
    )
    assert predict_senses(method, "[bank] credit", "[bank] silt") == ["money", "river"]


def test_features_generalises_by_the_background(method_factory):
    text = [f"repay the {w} soon" for w in ("loan", "credit")]
    text += [f"wet brown {w} sticks" for w in ("mud", "silt")]
    method = method_factory("features", PAIR, text=text * 3)
    assert predict_senses(method, "[bank] credit", "[bank] silt") == ["money", "river"]


def test_single_label_predicts_its_sense_with_smoothed_probability(method_factory):
    [prediction] = method_factory("features", EXAMPLES[:1]).predict([make_instance("muddy [bank]")])
    # One label, beside a uniform prior that is worth 1 + 20 labels.
    assert prediction.sense == "money"
    assert prediction.scores == pytest.approx({"money": 11.5 / 22, "river": 10.5 / 22})


def test_labels_from_one_document_give_lower_confidence(method_factory):
    def compute_confidence(make_document_key):
        instances = [make_instance(f"[bank] loan {n}") for n in range(9)]
        examples = [
            Example(
                replace(item, document=replace(item.document, key=make_document_key(n))), ("money",)
            )
            for n, item in enumerate(instances)
        ]
        return method_factory("features", examples).predict(instances[:1])[0].confidence

    # The labels count as n = 9 and n = 3, beside a uniform prior that is worth 1 + 20 / n.
    assert (compute_confidence(str), compute_confidence(lambda _: "one")) == pytest.approx(
        (191 / 220, 41 / 64)
    )


@pytest.mark.parametrize("name", ["features", "auto"])
def test_only_labelled_sense_of_an_open_inventory_is_uncertain(method_factory, name):
    def predict_with_labels(label_count, listed=False):
        examples = [
            Example(make_instance(f"[bank] loan {n}"), ("money",)) for n in range(label_count)
        ]
        for index, (instance, senses) in enumerate(examples):
            document = replace(instance.document, key=str(index))
            examples[index] = Example(replace(instance, document=document), senses)
        method = method_factory(name, examples, [Sense("money", listed=listed)])
        return method.predict(UNSEEN_WORDS[:1])[0]

    predictions = [predict_with_labels(count) for count in (1, 5, 20)]
    # n + 1 for the sense, and 1.5 + 20 / n shared among the 2.5 senses that are expected.
    assert [prediction.confidence for prediction in predictions] == pytest.approx(
        [10.6 / 23.5, 8.2 / 11.5, 22 / 23.5]
    )
    assert {(p.sense, p.fallback) for p in predictions} == {("money", Fallback.LABELS_ONLY)}
    monosemous = predict_with_labels(5, listed=True)
    assert (monosemous.confidence, monosemous.fallback) == (1, None)


@pytest.mark.parametrize("name", ["features", "auto"])
def test_open_inventory_reserves_probability_and_preserves_the_answer(method_factory, name):
    open_senses = [replace(sense, listed=False) for sense in SENSES]
    closed, opened = (
        method_factory(name, senses=senses).predict([make_instance("that [bank] loan")])[0]
        for senses in (SENSES, open_senses)
    )
    assert (closed.sense, opened.sense, opened.fallback) == ("money", "money", None)
    assert opened.confidence == opened.scores["money"] < closed.confidence
    assert 0.98 < sum(opened.scores.values()) < 0.995


def test_dictionary_entry_raises_confidence_in_an_open_inventory(method_factory):
    method = method_factory(
        "auto",
        EXAMPLES[:1],
        [Sense("money", listed=False)],
        entries=[DictionaryEntry("loan", "right", "money")],
    )
    [prediction] = method.predict([make_instance("a [bank] loan")])
    assert prediction.confidence == pytest.approx(19 * 10.6 / (19 * 10.6 + 12.9))
    assert prediction.fallback is None


@pytest.mark.parametrize(
    ("name", "examples", "text", "expected"),
    [
        ("random", [], "shore by the [bank]", Fallback.RANDOM),
        ("first-sense", [], "shore by the [bank]", Fallback.FIRST_SENSE),
        ("mfs", [], "a [bank]", Fallback.FIRST_SENSE),
        ("mfs", EXAMPLES, "a [bank]", Fallback.TIE),
        ("mfs", EXAMPLES[1:], "a [bank]", Fallback.LABELS_ONLY),
        ("lesk", [], "a [bank]", Fallback.TIE),
        ("lesk", [], "shore by the [bank]", None),
        ("orig-disam", [], "a [bank]", Fallback.TIE),
        ("svm", EXAMPLES[1:], "some [bank]", Fallback.LABELS_ONLY),
        ("svm", EXAMPLES[:3], "a [bank] loan", Fallback.LABELS_ONLY),
        ("svm", EXAMPLES, "a [bank] loan", None),
        ("features", [], "a [bank] loan", None),
        ("features", EXAMPLES, "a [bank] loan", None),
        ("auto", [], "a [bank]", Fallback.FIRST_SENSE),
        ("auto", [], "shore by the [bank]", None),
        ("auto", [], "money shore [bank]", Fallback.FIRST_SENSE),
        ("auto", EXAMPLES[:3], "shore by the [bank]", Fallback.LABELS_ONLY),
        ("auto", EXAMPLES, "a [bank] loan", None),
    ],
)
def test_answer_without_context_evidence_is_a_fallback(
    method_factory, name, examples, text, expected
):
    [prediction] = method_factory(name, examples).predict([make_instance(text)])
    assert prediction.fallback == expected


def test_auto_marks_a_tie_between_supported_senses(method_factory):
    method = method_factory("auto", [], [Sense("tilt", "to turn"), *SENSES])
    [prediction] = method.predict([make_instance("money shore [bank]")])
    assert (prediction.sense, prediction.fallback) == ("money", Fallback.TIE)


def test_wordnet_order_alone_is_a_fallback(method_factory):
    senses = [replace(sense, id=f"bank%1:1{n}:00::") for n, sense in enumerate(SENSES)]
    predictions = method_factory("auto", [], senses).predict(
        [make_instance(text) for text in ("a [bank]", "shore [bank]", "money [bank]")]
    )
    assert {prediction.sense for prediction in predictions} == {senses[0].id}
    assert [p.fallback for p in predictions] == [Fallback.FIRST_SENSE, Fallback.FIRST_SENSE, None]


def test_auto_without_labels_counts_shared_characters(method_factory):
    senses = [Sense("a", "金融机构"), Sense("b", "河的岸边")]
    assert predict_senses(method_factory("auto", [], senses), "河水 [bank]", "的 [bank]") == [
        "b",
        "a",
    ]
    [prediction] = method_factory("auto", [], senses).predict([make_instance("河水 [bank]")])
    assert prediction.evidence["overlap"] == {"b": ["河"]}


def test_example_limit_retains_rare_senses_and_adds_a_note(method_factory, monkeypatch):
    monkeypatch.setattr(learner, "MAX_EXAMPLES_PER_WORD", 4)
    common = [Example(make_instance(f"[bank] loan {n}"), ("money",)) for n in range(20)]
    method = method_factory("features", [*common, PAIR[1]])
    assert (method.count_labels(BANK), predict_senses(method, "[bank] mud")) == (4, ["river"])
    assert "more labels than the 4" in method.notes[0]


def test_without_labels_features_abstains_and_auto_backs_off(method_factory):
    assert predict_senses(method_factory("features", []), "the [bank]") == [None]
    assert predict_senses(method_factory("auto", []), "the [bank]", "shore by the [bank]") == [
        "money",
        "river",
    ]


def test_auto_follows_the_dictionary_with_lower_confidence_when_labels_disagree(method_factory):
    entries = [DictionaryEntry("loan", "right", "river"), DictionaryEntry("muddy", "left", "river")]
    conflicting, agreeing = method_factory("auto", entries=entries).predict(
        [make_instance("a [bank] loan was refused"), make_instance("the muddy [bank] flooded")]
    )
    assert (conflicting.sense, conflicting.evidence["by"], agreeing.sense) == (
        "river",
        "dictionary",
        "river",
    )
    assert 0.5 < conflicting.confidence < 0.95 < agreeing.confidence


@pytest.mark.parametrize("name", ["encoder", "gloss"])
def test_a_missing_encoder_is_refused(method_factory, name):
    with pytest.raises(Refusal, match="Add one"):
        method_factory(name, method_context=MethodContext(no_encoder_reason="Add one."))


@pytest.mark.parametrize(
    ("name", "examples"), [("encoder", EXAMPLES), ("auto", EXAMPLES), ("gloss", []), ("auto", [])]
)
def test_encoder_generalises_to_unseen_context_words(method_factory, encoder, name, examples):
    method = method_factory(name, examples, method_context=MethodContext(encoder))
    unknown = replace(UNSEEN_WORDS[0], word=Word("absent"))
    predictions = method.predict([*UNSEEN_WORDS, unknown])
    assert [prediction.sense for prediction in predictions] == ["money", "river", None]
    refitted = method_factory(name, examples[::-1], method_context=MethodContext(encoder))
    assert refitted.predict(UNSEEN_WORDS[1:])[0].scores == pytest.approx(
        predictions[1].scores, abs=1e-4
    )
    assert method.predict([]) == []
    json.dumps([prediction.evidence for prediction in predictions], allow_nan=False)


def test_gloss_uses_a_sense_order_prior_only_for_wordnet_by_default(method_factory, encoder):
    def get_first_sense_probability(ids, **settings):
        senses = [Sense(name, "the same gloss") for name in ids]
        method = method_factory(
            "gloss", [], senses, method_context=MethodContext(encoder), **settings
        )
        return method.predict(UNSEEN_WORDS[:1])[0].scores[ids[0]]

    keys, zipf = ("bank%1:17:01::", "bank%1:14:00::"), pytest.approx(1 / (1 + 2**-1.2))
    assert (
        get_first_sense_probability("ab")
        == get_first_sense_probability(keys, order="ignore")
        == pytest.approx(0.5)
    )
    assert get_first_sense_probability("ab", order="use") == zipf
    assert get_first_sense_probability(keys) == zipf


@pytest.mark.parametrize("name", ["gloss", "auto"])
def test_identical_glosses_make_the_first_sense_a_fallback(method_factory, encoder, name):
    def get_fallback(senses):
        method = method_factory(name, [], senses, method_context=MethodContext(encoder))
        return method.predict(UNSEEN_WORDS[:1])[0].fallback

    identical = [Sense(f"bank%1:1{n}:00::", "the same gloss") for n in range(2)]
    assert (get_fallback(identical), get_fallback(SENSES)) == (Fallback.FIRST_SENSE, None)


def test_gloss_uses_sense_examples_and_abstains_without_any_text(method_factory, encoder):
    by_example = [
        Sense("money", examples=("the bank pays interest",)),
        Sense("river", examples=("the boat reached the banks",)),
    ]
    method = method_factory("gloss", [], by_example, method_context=MethodContext(encoder))
    assert [p.sense for p in method.predict(UNSEEN_WORDS)] == ["money", "river"]
    method_without_glosses = method_factory(
        "gloss", [], [Sense("a"), Sense("b")], method_context=MethodContext(encoder)
    )
    assert predict_senses(method_without_glosses, "the [bank]") == [None]


def test_gloss_pools_sentences_from_the_same_and_related_articles(method_factory, encoder):
    context_sentence = "the river flooded its muddy bank"

    def get_river_score(target, neighbours=2, **settings):
        settings |= {"neighbours": neighbours, "method_context": MethodContext(encoder)}
        method = method_factory("gloss", [], text=[context_sentence], **settings)
        return method.predict([target])[0].scores["river"]

    in_article = make_instance(context_sentence, "I saw the [bank]")
    isolated = make_instance("I saw the [bank]")
    assert (
        get_river_score(in_article, neighbours=0)
        == get_river_score(isolated)
        < get_river_score(in_article)
    )
    assert get_river_score(isolated, pool="related") == pytest.approx(get_river_score(in_article))
