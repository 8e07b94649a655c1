"""The baseline of Sasaki, Komiya and Shinnou: a linear SVM per word."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import ClassVar, Self

from annotation.core.i18n import make_message as _
from annotation.text.model import Instance, Word
from annotation.text.tags import NOUNS_AND_VERBS
from disambig.methods.contract import Example, Fallback, Method, Prediction, Resources
from disambig.methods.parameters import Parameter
from disambig.methods.sharing import shelf

_MAX_EVIDENCE_FEATURES = 5


class Svm(Method):
    """A linear SVM per word, on the counts of the nouns and verbs in the sentence."""

    name = "svm"
    uses_corpus = False
    title = "SVM"
    summary = _(
        "Sasaki et al.'s baseline: a linear SVM per word on the sentence's nouns and verbs."
    )
    score_description = _(
        "Scores are the SVM's margins, not probabilities. The highest wins: near 0 or below is "
        "weak, and 1 or more is as clear as a training example."
    )
    parameters: ClassVar[tuple[Parameter, ...]] = (
        Parameter("c", 1.0, _("The SVM's penalty for errors."), number=float, minimum=0.000001),
    )
    learns = True
    counted_evidence = {"unseen": _("had no training labels and got no answer")}

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        self._examples: dict[Word, list[Example]] = defaultdict(list)
        # Sort, because the solver's result depends on the order, and source files are sorted by
        # sense.
        for example in sorted(examples, key=lambda example: example.instance.key):
            self._examples[example.instance.word].append(example)
        # Models are fitted on first use, because a fold needs only some of the words.
        self._models: dict[Word, WordSvm] = {}
        self._shared_models: dict[tuple[Example, ...], WordSvm] = shelf("svm", self.settings["c"])
        return super().fit(examples, resources)

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        return [self.classify_instance(instance) for instance in instances]

    def classify_instance(self, instance: Instance) -> Prediction:
        """Predict the sense of `instance`, or abstain if its word has no training examples."""
        word = instance.word
        if word not in self._examples:
            return Prediction(evidence={"unseen": True})
        if word not in self._models:
            examples = tuple(self._examples[word])
            if examples not in self._shared_models:
                self._shared_models[examples] = WordSvm(
                    examples, self.settings["c"], self.resources.seed
                )
            self._models[word] = self._shared_models[examples]
        model, counts = self._models[word], _count_features(instance)
        prediction = self.choose_top_sense(model.compute_scores(counts), instance.key)
        prediction.evidence["features"] = model.find_top_features(counts, str(prediction.sense))
        if not prediction.fallback and model.weights.keys().isdisjoint(counts):
            # Only the biases contribute to the scores.
            self.mark_fallback(prediction, word, Fallback.LABELS_ONLY)
        return prediction


def _count_features(instance: Instance) -> Counter[str]:
    return Counter(instance.get_context_lemmas(NOUNS_AND_VERBS))


class WordSvm:
    """The one-versus-rest SVM weights of one word, fitted on construction."""

    def __init__(self, examples: Sequence[Example], c: float, seed: int) -> None:
        rows = [
            (_count_features(instance), sense) for instance, senses in examples for sense in senses
        ]
        self.senses = sorted({sense for _, sense in rows})
        self.weights: dict[str, list[float]] = {}
        """Maps each feature to its weight for each of `senses`."""
        self.biases = [1.0]
        if len(self.senses) > 1:
            self._fit_weights(rows, c, seed)

    def _fit_weights(self, rows: list[tuple[Counter[str], str]], c: float, seed: int) -> None:
        import numpy as np
        from scipy import sparse
        from sklearn import config_context
        from sklearn.svm import LinearSVC

        columns: dict[str, int] = {}
        column_indices = [
            columns.setdefault(lemma, len(columns)) for counts, _ in rows for lemma in counts
        ]
        values = [float(count) for counts, _ in rows for count in counts.values()]
        row_offsets = np.cumsum([0, *(len(counts) for counts, _ in rows)], dtype=np.int32)
        # Add one unused column, because the solver rejects a matrix with no columns.
        shape = (len(rows), len(columns) + 1)
        matrix = sparse.csr_array(
            (values, np.array(column_indices, np.int32), row_offsets), shape=shape
        )
        labels = np.array([self.senses.index(sense) for _, sense in rows])
        with (
            config_context(assume_finite=True, skip_parameter_validation=True),
            # scikit-learn warns about many classes with few examples, which is normal here.
            warnings.catch_warnings(action="ignore", category=UserWarning),
        ):
            svm = LinearSVC(C=c, random_state=seed).fit(matrix, labels)
        weights, biases = svm.coef_, svm.intercept_
        if len(self.senses) == 2:
            weights, biases = np.vstack([-weights, weights]), np.hstack([-biases, biases])
        self.weights = dict(zip(columns, weights.T.tolist(), strict=False))
        self.biases = biases.tolist()

    def compute_scores(self, counts: Counter[str]) -> dict[str, float]:
        weighted_counts = [
            (self.weights[lemma], count) for lemma, count in counts.items() if lemma in self.weights
        ]
        return {
            sense: self.biases[index]
            + sum(weights[index] * count for weights, count in weighted_counts)
            for index, sense in enumerate(self.senses)
        }

    def find_top_features(self, counts: Counter[str], sense: str) -> list[tuple[str, float]]:
        """Return the features in `counts` with the largest absolute contribution to `sense`."""
        index = self.senses.index(sense)
        contributions = [
            (lemma, round(self.weights[lemma][index] * count, 4))
            for lemma, count in counts.items()
            if lemma in self.weights
        ]
        return sorted(contributions, key=lambda contribution: -abs(contribution[1]))[
            :_MAX_EVIDENCE_FEATURES
        ]
