"""The `auto` method: the curated dictionary, then the best method available for each word."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.text.model import Instance, Sense
from disambig.methods.contract import (
    MODEL_PARAMETER,
    PROBABILITY_DESCRIPTION,
    Example,
    Fallback,
    Method,
    Prediction,
    Resources,
    find_top_senses,
)
from disambig.methods.entries import build_curated_decision_list
from disambig.methods.features import Features
from disambig.methods.gloss import Gloss
from disambig.methods.lesk import Lesk
from disambig.methods.probabilities import (
    SenseProbabilities,
    compute_prior_weight,
    compute_rank_log_odds,
    convert_log_odds,
    interpolate_distributions,
    is_inventory_open,
    is_ordered_by_frequency,
    make_uniform_distribution,
    smooth_for_unseen_senses,
)

if TYPE_CHECKING:
    from disambig.learning.learner import ClassifierOutput

_SUFFICIENT_LABEL_COUNT = 20
"""From this label count on, the inventory would rarely change a prediction, and is skipped."""
_INVENTORY_PSEUDO_COUNT = 2.0
"""The weight of the inventory-based prior, as an equivalent number of labels."""
_HAN_CHARACTER = re.compile("[\u4e00-\u9fff]")
_OVERLAP_LOG_ODDS = 0.35
"""The log odds for each word or Han character that a sense's entry shares with the sentence."""
_ENTRY_ODDS = 19
"""The prior odds that a curated dictionary entry is correct: 19 times in 20."""


class Auto(Method):
    """Combines the curated dictionary, a supervised classifier and a knowledge-based prior."""

    name = "auto"
    title = _("Auto")
    summary = _(
        "Per word: the curated dictionary, then the best method that its labels and this "
        "installation allow. Suggestions come from it."
    )
    score_description = PROBABILITY_DESCRIPTION
    parameters = (
        replace(
            MODEL_PARAMETER, help=join_sentences(MODEL_PARAMETER.help, _("“none” uses no encoder."))
        ),
    )
    learns = True
    uses_thesaurus_classes = True
    counted_evidence = {
        "entry": _("were decided by the dictionary"),
        "backed_off": _("had no training labels and were answered from the inventory"),
    }

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        self._supervised_method = Features()
        self._knowledge_method = Gloss() if self.context.encoder else Lesk()
        for component in (self._supervised_method, self._knowledge_method):
            component.context = self.context
            self.notes += component.fit(examples, resources).notes
        if not self.context.encoder and not self.settings[MODEL_PARAMETER.name]:
            self.notes.append(
                join_sentences(_("No encoder was used."), self.context.no_encoder_reason)
            )
        self._decision_list = build_curated_decision_list(resources.dictionary, resources.corpus)
        return super().fit(examples, resources)

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        get_senses = self.resources.senses
        ambiguous = [instance for instance in instances if len(get_senses(instance.word)) > 1]
        low_resource = [
            instance
            for instance in ambiguous
            if self._supervised_method.count_labels(instance.word) < _SUFFICIENT_LABEL_COUNT
        ]
        knowledge_predictions = dict(
            zip(low_resource, self._knowledge_method.predict(low_resource), strict=True)
        )
        classifier_outputs = dict(
            zip(
                ambiguous,
                self._supervised_method.learner.classify_instances(ambiguous),
                strict=True,
            )
        )
        predictions = []
        for instance, decision in zip(
            instances, self._decision_list.match_instances(instances), strict=True
        ):
            prediction = self._combine_predictions(
                instance, classifier_outputs.get(instance), knowledge_predictions.get(instance)
            )
            if (rule := decision.rule) and rule.sense in prediction.scores:
                probabilities = _apply_dictionary_entry(prediction.scores, rule.sense)
                evidence = prediction.evidence | {"by": "dictionary", "entry": rule._asdict()}
                prediction = Prediction(
                    rule.sense, probabilities, evidence, probabilities[rule.sense]
                )
            predictions.append(prediction)
        return predictions

    def _combine_predictions(
        self,
        instance: Instance,
        classifier_output: ClassifierOutput | None,
        knowledge_prediction: Prediction | None,
    ) -> Prediction:
        """Predict `instance` from its word's labels and inventory, without the dictionary."""
        senses = self.resources.senses(instance.word)
        if not senses:
            return Prediction()
        prior = _compute_inventory_prior(instance, senses, knowledge_prediction)
        probabilities = prior.probabilities or make_uniform_distribution(senses)
        pseudo_count = _INVENTORY_PSEUDO_COUNT if prior.probabilities else 1
        label_count = self._supervised_method.learner.effective_label_counts.get(instance.word, 0)
        # The classifier is skipped for a word with one sense, which all of its labels name.
        seen_sense_count = 1 if label_count else 0
        evidence: dict[str, Any]
        if classifier_output:
            seen_sense_count = len(classifier_output.probabilities)
            probabilities = interpolate_distributions(
                classifier_output.probabilities,
                probabilities,
                compute_prior_weight(label_count, pseudo_count),
            )
            evidence = classifier_output.evidence | {
                "by": "encoder" if self.context.encoder else "features"
            }
        elif prior.probabilities:
            evidence = prior.evidence | {"by": self._knowledge_method.name, "backed_off": True}
            evidence.pop("tie", None)
        else:
            evidence = {"by": "first-sense", "backed_off": len(senses) > 1}
        # On a tie `max` returns the first sense, in inventory order.
        sense = max(probabilities, key=probabilities.__getitem__)
        if is_inventory_open(senses) or (label_count and not prior.is_calibrated):
            probabilities = smooth_for_unseen_senses(
                probabilities, senses, seen_sense_count, label_count, pseudo_count
            )
        prediction = Prediction(sense, probabilities, evidence, probabilities[sense])
        if seen_sense_count < 2 and sense not in prior.supported_senses:
            fallback = Fallback.LABELS_ONLY if label_count else Fallback.FIRST_SENSE
            self.mark_fallback(prediction, instance.word, fallback)
        elif len(find_top_senses(probabilities)) > 1:
            prediction.fallback = Fallback.TIE
        return prediction


@dataclass(frozen=True)
class _InventoryPrior:
    """What the inventory says about one instance. The default is uninformative."""

    probabilities: SenseProbabilities = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)
    supported_senses: Collection[str] = ()
    """The senses that the context, and not merely their order, favours over another sense."""
    is_calibrated: bool = False
    """Whether `probabilities` come from an encoder or a frequency order, and not overlap alone."""


def _compute_inventory_prior(
    instance: Instance, senses: Sequence[Sense], knowledge_prediction: Prediction | None
) -> _InventoryPrior:
    """Return the prior from the entries and the order of `senses`."""
    if knowledge_prediction is None:
        return _InventoryPrior()
    scores, evidence = knowledge_prediction.scores, knowledge_prediction.evidence
    if knowledge_prediction.confidence is not None:
        is_order_only = knowledge_prediction.fallback is Fallback.FIRST_SENSE
        supported_senses = () if is_order_only else _omit_lowest(scores)
        return _InventoryPrior(scores, evidence, supported_senses, is_calibrated=True)
    context_characters = set(_HAN_CHARACTER.findall(instance.sentence.text)) - {
        *instance.word.lemma,
        "的",
    }
    shared_words = evidence.get("overlap", {})
    overlaps = {
        s.id: [*shared_words.get(s.id, ()), *sorted(context_characters.intersection(s.gloss))]
        for s in senses
    }
    overlap_counts = {sense: len(overlap) for sense, overlap in overlaps.items()}
    is_ordered = is_ordered_by_frequency(senses)
    if not is_ordered and not any(overlap_counts.values()):
        return _InventoryPrior()
    prior = compute_rank_log_odds(senses, is_ordered)
    probabilities = convert_log_odds(
        {sense: prior[sense] + _OVERLAP_LOG_ODDS * overlap_counts[sense] for sense in prior}
    )
    overlap = {sense: list(dict.fromkeys(items)) for sense, items in overlaps.items() if items}
    return _InventoryPrior(
        probabilities, evidence | {"overlap": overlap}, _omit_lowest(overlap_counts), is_ordered
    )


def _omit_lowest(scores: Mapping[str, float]) -> set[str]:
    """Return the senses whose value in `scores` exceeds the minimum."""
    min_score = min(scores.values())
    return {sense for sense, score in scores.items() if score > min_score}


def _apply_dictionary_entry(probabilities: SenseProbabilities, sense: str) -> SenseProbabilities:
    """Update `probabilities` for a dictionary entry that selects `sense`.

    `sense` always becomes the most probable, but contrary context lowers its probability.
    """
    others = {other: probability for other, probability in probabilities.items() if other != sense}
    # This includes the probability of the senses that an open inventory lacks.
    other_mass = 1 - probabilities[sense]
    support = probabilities[sense] * _ENTRY_ODDS * max(1, len(others))
    if other_mass <= 0:
        return probabilities
    remaining_mass = min(other_mass / (other_mass + support), 0.49)
    return {
        other: probability * remaining_mass / other_mass for other, probability in others.items()
    } | {sense: 1 - remaining_mass}
