"""Compute one word's suggestions and representative instances."""

from dataclasses import replace

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.models import Suggestion, Word
from annotation.services.labels.suggestions import (
    replace_representative_instances,
    replace_suggestions,
)
from annotation.text import model as text
from disambig.encoders.context import MethodContext
from disambig.encoders.encoder import EncoderSpan
from disambig.methods.auto import Auto
from disambig.methods.contract import Method, Prediction
from disambig.methods.probabilities import is_ordered_by_frequency
from disambig.services.method_context import attach_method_context
from disambig.services.training_data import TrainingData, load_instances, load_training_data

REPRESENTATIVE_COUNT = 8
"""A word has representative instances until it has this many gold labels."""
MAX_INSTANCES_PER_WORD = 3000
"""Limits a word's unlabelled instances per refresh, so that it takes seconds.

Later refreshes include others as these get gold.
"""
_MAX_REPRESENTATIVE_CANDIDATES = 300


def refresh_word_suggestions(word: Word, max_encoded: int | None = None) -> bool:
    """Replace the suggestions and representative instances of `word`.

    Encodes at most `max_encoded` uncached instances, and returns whether more remain. Until all are
    encoded, suggestions are computed without the encoder.
    """
    training_data = load_training_data(word.project, [word.pk])
    # Instances with gold get no suggestion: a method trained on that gold would reveal it.
    untagged = word.instances.filter(gold__isnull=True).order_by("shuffle_key", "pk")
    instances = load_instances(untagged[:MAX_INSTANCES_PER_WORD])
    if len(training_data.resources.senses(word.to_text_model())) < 2:
        instances = {}
    method, has_unencoded = attach_method_context(Auto(), word.project), False
    training_instances = [example.instance for example in training_data.examples.values()]
    if instances and (encoder := method.context.encoder):
        uncached_spans = encoder.find_uncached_spans(
            [
                EncoderSpan.from_instance(instance)
                for instance in (*training_instances, *instances.values())
            ]
        )
        encoder.cache_vectors(uncached_spans[:max_encoded])
        if has_unencoded := len(uncached_spans[:max_encoded]) < len(uncached_spans):
            method.context = replace(method.context, encoder=None)
    rows = _compute_suggestions(method, training_data, instances) if instances else []
    test_ids = set(word.instances.filter(split="test").values_list("pk", flat=True))
    eligible = {pk: instance for pk, instance in instances.items() if pk not in test_ids}
    representative_ids = _select_representative_ids(
        training_data, method.context, training_instances, eligible
    )
    replace_suggestions(word.pk, Suggestion.Source.METHOD, rows)
    replace_representative_instances(
        word.pk, representative_ids, first_rank=len(training_instances) + 1
    )
    return has_unencoded


def _compute_suggestions(
    method: Method, training_data: TrainingData, instances: dict[int, text.Instance]
) -> list[tuple[int, int, float, str]]:
    word, examples = next(iter(instances.values())).word, list(training_data.examples.values())
    # Word overlap alone is barely better than random, and would only bias annotators.
    if not (
        examples
        or method.context.encoder
        or is_ordered_by_frequency(training_data.resources.senses(word))
    ):
        return []
    predictions = method.fit(examples, training_data.resources).predict(list(instances.values()))
    return [
        (
            pk,
            training_data.sense_ids[word, prediction.sense],
            prediction.confidence or 0,
            _describe_suggestion(prediction, len(examples)),
        )
        for pk, prediction in zip(instances, predictions, strict=True)
        if prediction.sense and prediction.evidence["by"] != "first-sense"
    ]


def _describe_suggestion(prediction: Prediction, label_count: int) -> str:
    """Return the reason for a suggestion. It quotes no instance: annotators must not see gold."""
    if prediction.evidence.get("backed_off"):
        return _("From the inventory alone")
    return ngettext("Learnt from {n:,} tagged line", "Learnt from {n:,} tagged lines", label_count)


def _select_representative_ids(
    training_data: TrainingData,
    method_context: MethodContext,
    training_instances: list[text.Instance],
    instances: dict[int, text.Instance],
) -> list[int]:
    if not instances or len(training_instances) >= REPRESENTATIVE_COUNT:
        return []
    from disambig.learning.clusters import select_representatives
    from disambig.learning.learner import Learner

    ids = list(instances)[: _MAX_REPRESENTATIVE_CANDIDATES - len(training_instances)]
    features = Learner([], training_data.resources.corpus, method_context).extract_features(
        [instances[pk] for pk in ids] + training_instances
    )
    selected_indices = select_representatives(
        features, REPRESENTATIVE_COUNT - len(training_instances), range(len(ids), len(features))
    )
    return [ids[index] for index in selected_indices]
