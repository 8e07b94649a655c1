"""The bag-of-words SVM."""

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from annotation.stats.corpus import Corpus
from disambig.methods.contract import Example, Resources
from disambig.methods.svm import Svm
from tests.support.texts import make_instance

TRAINING = {
    "river fish fish": "land",
    "river mud": "land",
    "loan money": "firm",
    "money money river": "firm",
    "plane turn": "tilt",
}


def fit_svm(training):
    examples = [
        Example(make_instance(f"{text} [bank]"), (sense,)) for text, sense in training.items()
    ]
    return Svm().fit(examples, Resources({}, Corpus("en")))


@pytest.mark.parametrize("size", [4, 5], ids=["two senses", "three senses"])
def test_scores_match_a_linear_svm_on_noun_and_verb_counts(size):
    training = dict(list(TRAINING.items())[:size])
    reference = make_pipeline(CountVectorizer(), LinearSVC(random_state=0))
    reference.fit(list(training), list(training.values()))
    margins = reference.decision_function(["money money fish turn"])[0]

    target = make_instance("money money fish river/ADJ [bank] turn/VERB unseen")
    (prediction,) = fit_svm(training).predict([target])

    expected = [-margins, margins] if size == 4 else list(margins)
    assert [prediction.scores[s] for s in reference.classes_] == pytest.approx(expected, abs=1e-3)


def test_single_training_sense_is_predicted_and_unseen_word_abstains():
    predictions = fit_svm({"river": "land"}).predict(
        [make_instance("loan [bank]"), make_instance("[bass]")]
    )
    assert [prediction.sense for prediction in predictions] == ["land", None]


def test_sentences_without_features_still_train():
    model = fit_svm({"a/DET": "land", "the/DET": "land", "this/DET": "firm"})
    assert model.predict([make_instance("[bank]")])[0].sense == "land"
