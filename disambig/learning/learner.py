"""Train one classifier per word on demand, and return predictions with their evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from annotation.stats.corpus import Corpus
from annotation.text.model import ConcordanceLine, Instance, Word
from disambig.encoders.context import MethodContext
from disambig.encoders.encoder import EncoderSpan
from disambig.learning.classifier import Classifier, estimate_effective_label_count
from disambig.learning.context import FeatureExtractor
from disambig.learning.feature_space import FeatureMatrix, Floats

MAX_EXAMPLES_PER_WORD = 4000
"""Fitting needs memory quadratic, and time cubic, in the number of examples."""
_BATCH_SIZE = 4000
_MIN_CONTRIBUTION = 0.02
_MAX_EVIDENCE_EXAMPLES, _MAX_EVIDENCE_FEATURES, _MAX_EVIDENCE_CONTEXT_LENGTH = 3, 5, 60

LabelledInstance = tuple[Instance, tuple[str, ...]]


class ClassifierOutput(NamedTuple):
    """The sense probabilities of one instance, with the nearest examples and top features."""

    probabilities: dict[str, float]
    """Covers only the senses that have training examples."""
    evidence: dict[str, Any]


class Learner:
    """Holds the training `examples` by word, and fits each word's classifier on first use."""

    def __init__(
        self, examples: Sequence[LabelledInstance], corpus: Corpus, method_context: MethodContext
    ) -> None:
        self._method_context = method_context
        self._feature_extractor = FeatureExtractor(corpus, method_context.thesaurus_classes)
        by_word: dict[Word, list[LabelledInstance]] = defaultdict(list)
        # Sort, so that neither rounding nor subsampling depends on the order of the source file.
        for example in sorted(examples, key=lambda example: example[0].key):
            by_word[example[0].word].append(example)
        self.examples = {
            word: _sample_examples(word_examples) for word, word_examples in by_word.items()
        }
        self.effective_label_counts = {
            word: estimate_effective_label_count(
                [instance.document.key for instance, _ in word_examples]
            )
            for word, word_examples in self.examples.items()
        }
        self.subsampled_words = [
            word
            for word, word_examples in by_word.items()
            if len(word_examples) > MAX_EXAMPLES_PER_WORD
        ]
        self._classifiers: dict[Word, Classifier] = {}
        self._serialised_examples: dict[Word, list[dict[str, object]]] = {}

    def extract_features(self, instances: Sequence[Instance]) -> FeatureMatrix:
        """Return the features of `instances`, including encoder vectors if there is an encoder."""
        features = self._feature_extractor.extract_features(instances)
        if encoder := self._method_context.encoder:
            spans = list(map(EncoderSpan.from_instance, instances))
            return replace(
                features, vectors=encoder.get_vectors(spans, self._method_context.progress)
            )
        return features

    def get_classifiers(self, words: Sequence[Word]) -> dict[Word, Classifier]:
        """Return the classifier of each of `words`, fitting those that are not cached."""
        unfitted_words = [word for word in words if word not in self._classifiers]
        for word, features in self._iter_word_features(
            {w: [i for i, _ in self.examples[w]] for w in unfitted_words}
        ):
            instances, answers = zip(*self.examples[word], strict=True)
            documents = [instance.document.key for instance in instances]
            self._classifiers[word] = Classifier(features, answers, documents)
            self._serialised_examples[word] = [
                _serialise_example(*example) for example in self.examples[word]
            ]
        return {word: self._classifiers[word] for word in words}

    def classify_instances(self, instances: Sequence[Instance]) -> list[ClassifierOutput | None]:
        """Return an output for each of `instances`, or None if its word has no examples."""
        instances_by_word: dict[Word, list[Instance]] = defaultdict(list)
        for instance in instances:
            if instance.word in self.examples:
                instances_by_word[instance.word].append(instance)
        if encoder := self._method_context.encoder:
            # Encode in one call, so that the targets of a sentence share its forward pass.
            instances_to_encode = [
                instance
                for w, word_instances in instances_by_word.items()
                for instance in (*word_instances, *self._get_unfitted_instances(w))
            ]
            encoder.cache_vectors(
                list(map(EncoderSpan.from_instance, instances_to_encode)),
                self._method_context.progress,
            )
        self.get_classifiers(list(instances_by_word))
        outputs: dict[Instance, ClassifierOutput] = {}
        for offset in range(0, max(map(len, instances_by_word.values()), default=0), _BATCH_SIZE):
            batch = {
                w: word_instances[offset : offset + _BATCH_SIZE]
                for w, word_instances in instances_by_word.items()
                if len(word_instances) > offset
            }
            for word, features in self._iter_word_features(batch):
                outputs.update(
                    zip(batch[word], self._classify_features(word, features), strict=True)
                )
        return [outputs.get(instance) for instance in instances]

    def _get_unfitted_instances(self, word: Word) -> list[Instance]:
        return (
            [] if word in self._classifiers else [instance for instance, _ in self.examples[word]]
        )

    def _iter_word_features(
        self, instances: dict[Word, list[Instance]]
    ) -> Iterator[tuple[Word, FeatureMatrix]]:
        """Yield each word's features, extracted in batches to amortise the fixed cost per call."""
        batch: list[Instance] = []
        rows: dict[Word, slice] = {}
        for number, (word, word_instances) in enumerate(instances.items(), 1):
            rows[word] = slice(len(batch), len(batch) + len(word_instances))
            batch += word_instances
            if len(batch) >= _BATCH_SIZE or number == len(instances):
                features = self.extract_features(batch)
                yield from (
                    (batch_word, features[row_slice]) for batch_word, row_slice in rows.items()
                )
                batch, rows = [], {}

    def _classify_features(self, word: Word, features: FeatureMatrix) -> Iterator[ClassifierOutput]:
        classifier, serialised_examples = self._classifiers[word], self._serialised_examples[word]
        projected = classifier.space.transform_features(features)
        similarities = classifier.space.compute_similarities(projected)
        probabilities = classifier.predict_probabilities(similarities)
        nearest = _find_top_columns(similarities, _MAX_EVIDENCE_EXAMPLES)
        nearest_similarities = (
            np.take_along_axis(similarities, nearest, axis=1).astype(float).round(3)
        )
        top_features = self._find_top_features(classifier, projected, probabilities.argmax(axis=1))
        for row, rows, values, contributions in zip(
            probabilities.tolist(),
            nearest.tolist(),
            nearest_similarities.tolist(),
            top_features,
            strict=True,
        ):
            nearest_examples = [
                serialised_examples[index] | {"similarity": similarity}
                for index, similarity in zip(rows, values, strict=True)
            ]
            by_sense = dict(zip(classifier.senses, row, strict=True))
            yield ClassifierOutput(
                by_sense, {"examples": nearest_examples, "features": contributions}
            )

    def _find_top_features(
        self, classifier: Classifier, projected: FeatureMatrix, predicted_indices: np.ndarray
    ) -> list[list[tuple[str, float]]]:
        """Return, for each row, the sparse features that contribute most to its predicted sense."""
        sparse_features = projected.sparse_features
        rows = np.repeat(np.arange(len(projected)), np.diff(sparse_features.indptr))
        contributions = (
            sparse_features.data
            * classifier.weights[sparse_features.indices, predicted_indices[rows]]
        ).round(4)
        order = np.lexsort((-contributions, rows))
        selected = order[
            (np.arange(len(rows)) - sparse_features.indptr[rows] < _MAX_EVIDENCE_FEATURES)
        ]
        selected = selected[contributions[selected] >= _MIN_CONTRIBUTION]
        top_features: list[list[tuple[str, float]]] = [[] for _ in range(len(projected))]
        columns = classifier.space.columns[sparse_features.indices[selected]].tolist()
        names = {
            column: self._feature_extractor.get_feature_name(column) for column in set(columns)
        }
        for row, column, contribution in zip(
            rows[selected].tolist(), columns, contributions[selected].tolist(), strict=True
        ):
            top_features[row].append((names[column], contribution))
        return top_features


def _find_top_columns(values: Floats, count: int) -> np.ndarray:
    """Return the column indices of each row's `count` largest `values`, in descending order."""
    count = min(count, values.shape[1])
    top = np.argpartition(-values, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(values, top, axis=1), axis=1)
    return np.take_along_axis(top, order, axis=1)


def _serialise_example(instance: Instance, senses: tuple[str, ...]) -> dict[str, object]:
    left, target, right = ConcordanceLine.from_span(
        instance.sentence.text, instance.start, instance.end
    )
    truncated = ConcordanceLine(
        left[-_MAX_EVIDENCE_CONTEXT_LENGTH:], target, right[:_MAX_EVIDENCE_CONTEXT_LENGTH]
    )
    return truncated._asdict() | {"senses": list(senses)}


def _sample_examples(examples: list[LabelledInstance]) -> list[LabelledInstance]:
    """Return a stratified sample of at most `MAX_EXAMPLES_PER_WORD`, with every sense in it."""
    if len(examples) <= MAX_EXAMPLES_PER_WORD:
        return examples
    totals, running_counts = Counter(senses for _, senses in examples), Counter[tuple[str, ...]]()
    quantiles = []
    for _, senses in examples:
        quantiles.append(running_counts[senses] / totals[senses])
        running_counts[senses] += 1
    return [
        examples[index] for index in np.argsort(quantiles, kind="stable")[:MAX_EXAMPLES_PER_WORD]
    ]
