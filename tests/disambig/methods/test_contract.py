"""The contract of every registered method, checked on the Chinese and Japanese demos."""

import json
from dataclasses import replace
from random import Random

import pytest

from annotation.errors import Refusal
from annotation.text.model import Word
from disambig.evaluation.evaluate import evaluate_method
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.methods.contract import Example
from disambig.services.runs.snapshot import create_snapshot
from wsdsite.demo import create_demo

parametrize_methods = pytest.mark.parametrize(
    "method",
    [method for method in METHODS.values() if not method.needs_encoder],
    ids=lambda method: method.name,
)


@pytest.fixture(scope="module", params=["zh", "ja"])
def dataset(request, django_db_setup, django_db_blocker):
    from django.db import transaction

    with django_db_blocker.unblock(), transaction.atomic():
        full_dataset = create_snapshot(create_demo(request.param)).dataset
        transaction.set_rollback(True)
    return replace(
        full_dataset,
        splits={"train": full_dataset.examples[::2], "test": full_dataset.examples[1::2]},
    )


def fit_method(method, dataset):
    training = dataset.splits["train"]
    return method().fit(training, dataset.resources(training, seed=0))


def get_test_instances(dataset):
    return [example.instance for example in dataset.splits["test"]]


@parametrize_methods
def test_predictions_use_inventory_senses_and_json_serialisable_evidence(method, dataset):
    instances = get_test_instances(dataset)
    predictions = fit_method(method, dataset).predict(instances)
    for instance, prediction in zip(instances, predictions, strict=True):
        assert prediction.sense in {sense.id for sense in dataset.inventory[instance.word]}
        assert prediction.scores[prediction.sense] == pytest.approx(max(prediction.scores.values()))
        json.dumps(prediction.evidence, allow_nan=False)


@parametrize_methods
def test_predictions_are_independent_of_training_order_and_batching(method, dataset):
    instances = get_test_instances(dataset)
    batch_senses = [
        prediction.sense for prediction in fit_method(method, dataset).predict(instances)
    ]
    reversed_dataset = replace(dataset, splits={"train": dataset.splits["train"][::-1]})
    refitted = fit_method(method, reversed_dataset)
    assert [refitted.predict([instance])[0].sense for instance in instances] == batch_senses


@parametrize_methods
def test_method_abstains_on_an_unknown_word(method, dataset):
    unknown = replace(get_test_instances(dataset)[0], word=Word("无此词"))
    assert [p.sense for p in fit_method(method, dataset).predict([unknown])] == [None]
    assert fit_method(method, dataset).predict([]) == []


@parametrize_methods
def test_scrambling_test_labels_changes_no_prediction(method, dataset):
    random = Random(0)
    scrambled = [
        Example(instance, (random.choice(dataset.inventory[instance.word]).id,))
        for instance in get_test_instances(dataset)
    ]
    assert scrambled != dataset.splits["test"]
    settings = {"dictionary": "training"} if method.name == "dictionary-svm" else {}
    first, second = (
        [
            outcome.prediction
            for outcome in evaluate_method(method(**settings), data, Protocol()).outcomes
        ]
        for data in (dataset, replace(dataset, splits=dataset.splits | {"test": scrambled}))
    )
    assert first == second


@parametrize_methods
def test_invalid_parameter_error_names_the_parameter(method):
    for name in (
        "no_such",
        *(parameter.name for parameter in method.parameters if not parameter.is_text),
    ):
        with pytest.raises(Refusal, match=name):
            method(**{name: "nan"})
