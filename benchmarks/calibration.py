"""Print how well `auto`'s confidence is calibrated with 1, 5 and 20 labels a word."""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

from in_process import configure_django
from installation import create_temporary_installation
from public_data import load_data_set

from annotation.text.model import Word
from disambig.evaluation.dataset import Dataset
from disambig.methods.auto import Auto
from disambig.methods.contract import Example

DATA_SET_NAMES = ("zh/semeval2007", "ja/idioms")
LABEL_COUNTS = (1, 5, 20)
_SAMPLE_COUNT = 5
_BIN_COUNT = 10
_HIGH_CONFIDENCE = 0.9

Answer = tuple[float, bool]
"""A prediction's confidence, and whether it is correct."""


def split_examples(
    examples: Sequence[Example], label_count: int, seed: int
) -> tuple[list[Example], list[Example]]:
    """Return a random sample of `label_count` of each word's `examples`, and the remainder."""
    examples_by_word: dict[Word, list[Example]] = defaultdict(list)
    ordered = sorted(examples, key=lambda example: example.instance.key)
    for example in Random(seed).sample(ordered, len(ordered)):
        examples_by_word[example.instance.word].append(example)
    groups = examples_by_word.values()
    return (
        [example for group in groups for example in group[:label_count]],
        [example for group in groups for example in group[label_count:]],
    )


def add_inventory(dataset: Dataset) -> Dataset:
    """Return `dataset` with an inventory that lists the senses of its whole training split."""
    inventory = dataset.resources(dataset.splits["train"], seed=0).inventory
    return replace(
        dataset,
        inventory={
            word: [replace(sense, listed=True) for sense in senses]
            for word, senses in inventory.items()
        },
    )


def iter_answers(dataset: Dataset, label_count: int, use_test_split: bool) -> Iterator[Answer]:
    """Fit `auto` on several samples of `label_count` labels a word, and yield its answers."""
    for seed in range(_SAMPLE_COUNT):
        training, remainder = split_examples(dataset.splits["train"], label_count, seed)
        scored = dataset.splits["test"] if use_test_split else remainder
        method = Auto().fit(training, dataset.resources(training, seed))
        predictions = method.predict([example.instance for example in scored])
        for example, prediction in zip(scored, predictions, strict=True):
            yield prediction.confidence or 0, prediction.sense in example.senses


def compute_calibration_error(answers: Sequence[Answer]) -> float:
    """Return the expected calibration error of `answers`, over bins of equal width."""
    errors = [0.0] * _BIN_COUNT
    for confidence, is_correct in answers:
        errors[min(int(confidence * _BIN_COUNT), _BIN_COUNT - 1)] += confidence - is_correct
    return sum(map(abs, errors)) / len(answers)


def format_statistics(answers: Sequence[Answer]) -> list[str]:
    """Return the table cells that summarise `answers`."""
    confident = [is_correct for confidence, is_correct in answers if confidence > _HIGH_CONFIDENCE]
    return [
        f"{fmean(confidence for confidence, _ in answers):.3f}",
        f"{fmean(is_correct for _, is_correct in answers):.3f}",
        f"{compute_calibration_error(answers):.3f}",
        f"{len(confident) / len(answers):.3f}, {fmean(confident):.3f}" if confident else "none",
    ]


def print_report(use_test_split: bool) -> None:
    from annotation.services.projects.creation import get_project_by_name
    from disambig.services.runs.snapshot import create_snapshot

    print(
        "| Set | Inventory | Labels a word | Mean confidence | Right | Calibration error "
        f"| Above {_HIGH_CONFIDENCE}: share, right |\n|---|---|--:|--:|--:|--:|--:|"
    )
    for name in DATA_SET_NAMES:
        dataset = create_snapshot(get_project_by_name(name)).dataset
        for inventory, variant in (("no", dataset), ("yes", add_inventory(dataset))):
            for label_count in LABEL_COUNTS:
                answers = list(iter_answers(variant, label_count, use_test_split))
                cells = (name, inventory, str(label_count), *format_statistics(answers))
                print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    parser.add_argument(
        "--training-only",
        action="store_true",
        help="score the rest of the training split instead of the test split, to choose settings",
    )
    options = parser.parse_args()
    with create_temporary_installation() as installation:
        for name in DATA_SET_NAMES:
            load_data_set(installation, name, options.data)
        configure_django(installation)
        print_report(use_test_split=not options.training_only)


if __name__ == "__main__":
    main()
