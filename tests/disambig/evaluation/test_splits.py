"""Train and test splits, and cross-validation folds."""

import pytest

from annotation.errors import Refusal
from annotation.stats.corpus import Corpus
from annotation.text.model import Sense, Word
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.splits import Protocol, plan_rounds
from disambig.methods.contract import Example
from tests.support.texts import make_instance

INVENTORY = {Word("bank"): [Sense("a"), Sense("b")], Word("oak"): [Sense("tree")]}


def make_examples(documents, sense="a", text="[bank]"):
    return [Example(make_instance(text, key=key), (sense,)) for key in documents]


def make_dataset(inventory=INVENTORY, **splits):
    return Dataset(splits, inventory, Corpus("en"))


def get_document_keys(subset):
    return {example.instance.document.key for example in subset}


def test_test_split_is_scored_and_only_train_split_is_fitted():
    data = make_dataset(train=make_examples("ab"), dev=make_examples("c"), test=make_examples("d"))
    ((training, scored),) = plan_rounds(data, Protocol(), learns=True).rounds
    assert (get_document_keys(training), get_document_keys(scored)) == ({"a", "b"}, {"d"})


def test_folds_score_each_example_once_and_group_by_document():
    data = make_dataset(train=make_examples("aaabbcdefggg"), test=make_examples("hh"))
    rounds = plan_rounds(data, Protocol(folds=3), learns=True).rounds
    assert sorted(id(e) for _, scored in rounds for e in scored) == sorted(map(id, data.examples))
    for training, scored in rounds:
        assert not get_document_keys(training) & get_document_keys(scored)
        assert len(training) + len(scored) == 14


def test_too_few_documents_are_refused_only_for_a_learner():
    data = make_dataset(train=make_examples("aaaab"))
    assert len(plan_rounds(data, Protocol(), learns=False).rounds) == 1
    with pytest.raises(Refusal, match="has them in 2"):
        plan_rounds(data, Protocol(), learns=True)


def test_monosemous_words_are_excluded_and_counted_by_default():
    data = make_dataset(test=make_examples("a") + make_examples("bc", "tree", "[oak]"))
    plan = plan_rounds(data, Protocol(), learns=False)
    assert (len(plan.rounds[0].scored), len(plan.monosemous)) == (1, 2)
    assert len(plan_rounds(data, Protocol(include_monosemous=True), False).rounds[0].scored) == 3


def test_sense_known_only_from_test_labels_is_hidden_from_methods():
    senses = [Sense(name, listed=False) for name in ("secret", "z", "y")]
    training = make_examples("a", "z") + make_examples("b", "y")
    data = make_dataset({Word("bank"): senses}, train=training, test=make_examples("c", "secret"))
    assert [sense.id for sense in data.resources(training, 0).senses(Word("bank"))] == ["y", "z"]
