"""Time `svm` and `colla-disam` against the reference implementations in reference_methods.py.

python benchmarks/method_speed.py DATA_DIRECTORY

"The method alone" is fitting and predicting, with the libraries loaded and the same tokenised text
and glosses in memory. It includes the PMI table, and is the fastest of three runs.

"The whole command" is a new process. The reference script reads those inputs from one JSON file and
prints its predictions. `evaluate` reads the database, and also computes intervals and stores every
prediction with its evidence. Its first run on a data set also tags the glosses, which the reference
script receives already tagged, and scores the four baselines.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
import reference_methods
from in_process import configure_django
from installation import BenchmarkInstallation, create_temporary_installation
from public_data import load_data_set

TASKS = {"svm": "zh/semeval2007", "colla-disam": "en/all-words"}


def time_best_of_three(function: Callable[[], Any]) -> tuple[Any, float]:
    durations = []
    for _ in range(3):
        start_time = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start_time)
    return result, min(durations)


def build_reference_inputs(dataset: Any, round_: Any, with_counts: bool) -> dict[str, Any]:
    document_indexes: dict[Any, int] = {}

    def serialise_instance(instance: Any) -> dict[str, Any]:
        span = instance.sentence.tokens.find_overlapping(instance.start, instance.end)
        document = document_indexes.setdefault(instance.document, len(document_indexes))
        location = {"document": document, "sentence": instance.position}
        return location | {"word": str(instance.word), "first": span.start, "stop": span.stop}

    training = sorted(round_.training, key=lambda example: example.instance.key)
    inputs = {
        "training": [
            serialise_instance(instance) | {"senses": senses} for instance, senses in training
        ],
        "scored": [serialise_instance(instance) for instance, _ in round_.scored],
        "documents": [
            [
                list(zip(sentence.tokens.lemmas, sentence.tokens.tags, strict=True))
                for sentence in document.sentences
            ]
            for document in document_indexes
        ],
    }
    return inputs | (build_background_and_senses(dataset, round_) if with_counts else {})


def build_background_and_senses(dataset: Any, round_: Any) -> dict[str, Any]:
    from itertools import pairwise

    from annotation.text.tags import TAGS, get_matching_tags
    from disambig.methods.sense_words import build_sense_signature, extract_content_lemmas

    corpus, background = dataset.corpus, []
    for shard in corpus.texts:
        ids = zip(corpus.get_id_map(shard)[shard.lemmas].tolist(), shard.tags.tolist(), strict=True)
        tokens = [(corpus.lemmas[lemma], TAGS[tag]) for lemma, tag in ids]
        background += [tokens[first:stop] for first, stop in pairwise(shard.token_edges.tolist())]
    inventory = dataset.resources([], 0).inventory
    senses = {instance.word: inventory[instance.word] for instance, _ in round_.scored}
    glosses = extract_content_lemmas(
        (sense.gloss for word_senses in senses.values() for sense in word_senses), corpus
    )
    words = {
        str(word): {
            "lemma": corpus.analyser.normalise_lemma(word.lemma),
            "tags": sorted(get_matching_tags(word.pos)),
            "senses": {
                sense.id: build_sense_signature(sense, word, glosses, corpus)
                for sense in word_senses
            },
        }
        for word, word_senses in senses.items()
    }
    return {"background": background, "words": words}


def measure_method(
    installation: BenchmarkInstallation, method_name: str, project: str
) -> list[str]:
    from annotation.core.garbage_collection import disable_gc
    from annotation.models import Project
    from annotation.stats.corpus import Corpus
    from disambig.evaluation.evaluate import evaluate_method
    from disambig.evaluation.splits import Protocol, plan_rounds
    from disambig.methods import method_named
    from disambig.services.runs.snapshot import create_snapshot

    first_run_seconds, *later_run_seconds = (
        installation.run_command("evaluate", project, "--method", method_name)[1] for _ in range(4)
    )
    method = method_named(method_name)()
    dataset = create_snapshot(Project.objects.get(name=project)).dataset
    (round_,) = plan_rounds(dataset, Protocol(), method.learns).rounds
    file = Path(installation.environment["SENSELOOM_HOME"], "inputs.json")
    file.write_bytes(
        orjson.dumps(build_reference_inputs(dataset, round_, with_counts=not method.learns))
    )
    inputs = orjson.loads(file.read_bytes())

    def run_senseloom_method() -> Any:
        # Reopen the corpus, so that it has no cached counts.
        original_corpus = dataset.corpus
        corpus = Corpus(
            original_corpus.language,
            [shard.directory for shard in original_corpus.texts],
            (),
            original_corpus.cache_directory,
        )
        return evaluate_method(method, replace(dataset, corpus=corpus), Protocol()).outcomes

    with disable_gc():
        outcomes, method_seconds = time_best_of_three(run_senseloom_method)
        reference_predictions, reference_method_seconds = time_best_of_three(
            lambda: reference_methods.METHODS[method_name](inputs)
        )
    command = [sys.executable, reference_methods.__file__, method_name, str(file)]
    _, reference_command_seconds = time_best_of_three(
        lambda: subprocess.run(command, check=True, capture_output=True)
    )
    agreements = [
        outcome.prediction.sense == reference_prediction
        for outcome, reference_prediction in zip(outcomes, reference_predictions, strict=True)
        if not outcome.prediction.evidence.get("tie")
    ]
    timings = {
        "the method alone": (reference_method_seconds, method_seconds),
        "the whole command": (reference_command_seconds, min(later_run_seconds)),
        "its first run": (reference_command_seconds, first_run_seconds),
    }
    return [
        f"| `{method_name}`, {project} | {title} | {reference_seconds:.2f} "
        f"| {senseloom_seconds:.2f} | {reference_seconds / senseloom_seconds:.1f} "
        f"| {sum(agreements):,} of {len(agreements):,} |"
        for title, (reference_seconds, senseloom_seconds) in timings.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    data_directory = parser.parse_args().data
    print("| Method | Timed | Plain, s | Senseloom, s | Ratio | Same answers, ties aside |")
    print("|---|---|--:|--:|--:|--:|")
    with create_temporary_installation() as installation:
        configure_django(installation)
        for method_name, project in TASKS.items():
            load_data_set(installation, project, data_directory)
            print(*measure_method(installation, method_name, project), sep="\n", flush=True)


if __name__ == "__main__":
    main()
