"""Sasaki, Komiya and Shinnou's method: a decision list of collocations, with an SVM fallback."""

import math
from collections.abc import Sequence
from typing import Self

from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.stats.entries import Dictionary, DictionaryEntry
from annotation.text.model import Instance, Word
from disambig.methods.contract import Example, Prediction, Resources
from disambig.methods.entries import DecisionList
from disambig.methods.parameters import Parameter
from disambig.methods.svm import Svm


class DictionarySvm(Svm):
    """Applies a matching dictionary entry if there is one, and the SVM otherwise."""

    name = "dictionary-svm"
    uses_corpus = True
    title = _("Dictionary + SVM")
    summary = _(
        "Sasaki et al.: a sense-tagged collocation decides where one matches, else the SVM."
    )
    score_description = join_sentences(
        Svm.score_description, _("A matching dictionary entry gives its sense the score 1.")
    )
    parameters = (
        Parameter(
            "dictionary",
            "curated",
            _("People's entries, or each candidate whose training instances all agree."),
            choices=("curated", "training"),
        ),
        Parameter(
            "min_pmi",
            None,
            _("The least PMI of an entry. Default: 1 from training; no limit on curated entries."),
            number=float,
            minimum=-100,
            maximum=100,
        ),
        Parameter(
            "pos",
            None,
            _("Which collocates count. Default: noun from training; all curated entries."),
            choices=("noun", "all"),
        ),
        Parameter("min_count", 1, _("The least count of an entry in the corpus."), minimum=1),
        *Svm.parameters,
    )
    counted_evidence = {
        "entry": _("were decided by the dictionary"),
        "withheld": _("matched an entry that was made with their gold in view, which was left out"),
        **Svm.counted_evidence,
    }

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        from annotation.stats.collocations import Thresholds

        super().fit(examples, resources)
        is_curated = self.settings["dictionary"] == "curated"
        dictionary = resources.dictionary if is_curated else _build_unanimous_dictionary(examples)
        # Curated entries are already reviewed, so only explicitly set thresholds apply to them.
        unlimited = Thresholds(-math.inf, 1, "all")
        configured = {name: self.settings[name] for name in Thresholds._fields}
        thresholds = (unlimited if is_curated else Thresholds())._replace(
            **{name: value for name, value in configured.items() if value is not None}
        )
        self._decision_list = DecisionList(
            dictionary,
            resources.corpus,
            None if thresholds == unlimited else thresholds,
            by_token=not is_curated,
        )
        if self._decision_list.is_empty():
            tagging_advice = _("Tag collocations, or set “dictionary” to “training” to learn it.")
            advice = tagging_advice if is_curated else _("Import background text.")
            advice = _("Lower the thresholds.") if is_curated and dictionary else advice
            self.notes.append(
                join_sentences(_("The dictionary is empty, so the SVM alone answered."), advice)
            )
        return self

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        decisions = self._decision_list.match_instances(instances)
        undecided = [
            i for i, decision in zip(instances, decisions, strict=True) if not decision.rule
        ]
        svm_predictions = iter(super().predict(undecided))
        predictions = []
        for rule, withheld in decisions:
            if rule:
                prediction = Prediction(rule.sense, {rule.sense: 1.0}, {"entry": rule._asdict()})
            else:
                prediction = next(svm_predictions)
            if withheld:
                prediction.evidence["withheld"] = True
            predictions.append(prediction)
        return predictions


def _build_unanimous_dictionary(examples: Sequence[Example]) -> Dictionary:
    """Return an entry for each adjacent collocation whose `examples` all share a sense."""
    common_senses: dict[Word, dict[tuple[str, str], set[str]]] = {}
    for instance, senses in examples:
        for pair in instance.get_adjacent_lemmas():
            by_pair = common_senses.setdefault(instance.word, {})
            by_pair.setdefault(pair, set(senses)).intersection_update(senses)
    return {
        word: [DictionaryEntry(*pair, min(senses)) for pair, senses in by_pair.items() if senses]
        for word, by_pair in common_senses.items()
    }
