"""Unoptimised reference implementations of `svm` and `colla-disam`, for method_speed.py.

python benchmarks/reference_methods.py METHOD INPUTS.json

Like Senseloom's methods, both receive tokenised and tagged text. A sentence is a list of [lemma,
tag], and an instance has `word`, `document`, `sentence`, and the token indexes `first` and `stop`.
"""

import json
import math
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

NOUNS_AND_VERBS = {"NOUN", "PROPN", "VERB"}
CONTENT_TAGS = NOUNS_AND_VERBS | {"ADJ", "ADV"}
WINDOW_SIZE, NEIGHBOUR_COUNT = 5, 2

Inputs = dict[str, Any]
Sentence = list[list[str]]


def split_context(sentence: Sentence, first: int, stop: int) -> tuple[list[str], list[str]]:
    before = [lemma for lemma, tag in sentence[:first] if tag in NOUNS_AND_VERBS]
    return before, [lemma for lemma, tag in sentence[stop:] if tag in NOUNS_AND_VERBS]


def predict_svm(inputs: Inputs) -> list[str]:
    """Predict the scored instances with one scikit-learn pipeline per word."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    def extract_features(instance: Inputs) -> list[str]:
        sentence = inputs["documents"][instance["document"]][instance["sentence"]]
        before, after = split_context(sentence, instance["first"], instance["stop"])
        return before + after

    training: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    indexes_by_word = defaultdict(list)
    predictions: dict[int, str] = {}
    for instance in inputs["training"]:
        training[instance["word"]] += [
            (extract_features(instance), sense) for sense in instance["senses"]
        ]
    for index, instance in enumerate(inputs["scored"]):
        indexes_by_word[instance["word"]].append(index)
    for word, indexes in indexes_by_word.items():
        rows, senses = zip(*training[word], strict=True)
        word_predictions = [senses[0]] * len(indexes)
        if len(set(senses)) > 1:
            model = make_pipeline(CountVectorizer(analyzer=list), LinearSVC(random_state=0))
            model.fit(rows, senses)
            word_predictions = model.predict(
                [extract_features(inputs["scored"][index]) for index in indexes]
            )
        predictions.update(zip(indexes, map(str, word_predictions), strict=True))
    return [predictions[index] for index in sorted(predictions)]


def compute_positive_pmi(background: list[Sentence]) -> dict[str, dict[str, float]]:
    cooccurrences: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in background:
        for index, (first, tag) in enumerate(sentence):
            if tag in CONTENT_TAGS:
                for second, other_tag in sentence[index + 1 : index + 1 + WINDOW_SIZE]:
                    if other_tag in CONTENT_TAGS:
                        cooccurrences[first][second] += 1
                        cooccurrences[second][first] += 1
    margins = {lemma: row.total() for lemma, row in cooccurrences.items()}
    total = sum(margins.values())
    pmi: dict[str, dict[str, float]] = defaultdict(dict)
    for first, row in cooccurrences.items():
        for second, count in row.items():
            if (value := math.log(total * count / (margins[first] * margins[second]))) > 0:
                pmi[first][second] = value
    return pmi


def predict_colla_disam(inputs: Inputs) -> list[str]:
    """Predict with dictionaries for the counts, and one networkx graph per instance."""
    import networkx  # type: ignore[import-untyped]

    background, documents = inputs["background"], inputs["documents"]
    pmi = compute_positive_pmi(background)
    sentence_frequencies = Counter(
        lemma for sentence in background for lemma in {token_lemma for token_lemma, _ in sentence}
    )

    @cache
    def build_vector(document: int, position: int) -> dict[str, float]:
        terms = Counter(
            lemma for lemma, tag in documents[document][position] if tag in CONTENT_TAGS
        )
        weights = {
            lemma: count * (1 + math.log(len(background) / max(sentence_frequencies[lemma], 1)))
            for lemma, count in terms.items()
        }
        length = math.hypot(*weights.values())
        return {lemma: weight / length for lemma, weight in weights.items()}

    @cache
    def find_first_occurrences(document: int, word: str) -> dict[int, int]:
        """Map each sentence of `document` that contains `word` to its first token index there."""
        lemma, tags = inputs["words"][word]["lemma"], inputs["words"][word]["tags"]
        token_indexes: dict[int, int] = {}
        for position, sentence in enumerate(documents[document]):
            for index, token in enumerate(sentence):
                if token[0] == lemma and token[1] in tags:
                    token_indexes.setdefault(position, index)
        return token_indexes

    def build_context(instance: Inputs) -> list[str]:
        document, target_position = instance["document"], instance["sentence"]
        occurrences = find_first_occurrences(document, instance["word"])
        similarity = {
            other: sum(
                a * b * pmi[x].get(y, 0)
                for x, a in build_vector(document, target_position).items()
                for y, b in build_vector(document, other).items()
            )
            for other in occurrences
            if other != target_position
        }
        nearest = sorted(
            (
                sentence_position
                for sentence_position in similarity
                if similarity[sentence_position] > 0
            ),
            key=lambda sentence_position: -similarity[sentence_position],
        )
        spans = [(target_position, instance["first"], instance["stop"])]
        spans += [
            (other, occurrences[other], occurrences[other] + 1)
            for other in nearest[:NEIGHBOUR_COUNT]
        ]
        words = []
        for position, first, stop in spans:
            before, after = split_context(documents[document][position], first, stop)
            words += before[-1:] + after[:1]
        return list(dict.fromkeys(words))

    predictions = []
    for instance in inputs["scored"]:
        signatures, context = inputs["words"][instance["word"]]["senses"], build_context(instance)
        graph = networkx.Graph()
        graph.add_nodes_from([*((sense,) for sense in signatures), *context])
        for index, word in enumerate(context):
            edges = {other: pmi[word].get(other, 0) for other in context[:index]}
            for sense, signature in signatures.items():
                total = sum(pmi[word].get(lemma, 0) for lemma in signature)
                edges[sense,] = total / max(len(signature), 1)  # type: ignore[index]
            graph.add_weighted_edges_from(
                (word, end, weight) for end, weight in edges.items() if weight
            )
        ranks = networkx.pagerank(graph, alpha=0.85, max_iter=1000)
        predictions.append(max(signatures, key=lambda sense: ranks[sense,]))
    return predictions


METHODS = {"svm": predict_svm, "colla-disam": predict_colla_disam}

if __name__ == "__main__":
    print(json.dumps(METHODS[sys.argv[1]](json.loads(Path(sys.argv[2]).read_bytes()))))
