"""Learning curves: precision as a function of the number of training labels per word."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import format_list, prefix_message
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.text.model import Word
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.evaluate import execute_plan
from disambig.evaluation.parallel import score_tasks
from disambig.evaluation.report import Cell, Report, Table
from disambig.evaluation.signature import build_signature
from disambig.evaluation.splits import EvaluationPlan, EvaluationRound, Protocol, plan_rounds
from disambig.methods.baselines import MostFrequentSense
from disambig.methods.contract import Example, Method

SAMPLE_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, 500)
DRAWS_PER_SIZE = 3


def compute_learning_curves(
    methods: Sequence[Method],
    dataset: Dataset,
    protocol: Protocol,
    progress: Progress = ignore_progress,
) -> Report:
    """Report the learning curves of `methods` and of the most-frequent-sense baseline."""
    if unsupervised_names := [method.name for method in methods if not method.learns]:
        raise Refusal(
            _(
                "{method} does not learn from labels, so it has no learning curve.",
                method=unsupervised_names[0],
            )
        )
    methods = list({method.name: method for method in (*methods, MostFrequentSense())}.values())
    plan = plan_rounds(dataset, protocol, learns=True)
    max_label_count = max(_get_max_label_count(round_.training) for round_ in plan.rounds)
    if not max_label_count:
        raise Refusal(_("The split “train” has no gold labels to learn from."))
    sizes = [*(size for size in SAMPLE_SIZES if size < max_label_count), max_label_count]
    draws = {size: range(DRAWS_PER_SIZE) if size < max_label_count else [None] for size in sizes}
    tasks = [(m, (size, draw)) for m in methods for size in sizes for draw in draws[size]]
    points = score_tasks(partial(_evaluate_sample, dataset, plan, protocol.seed), tasks, progress)
    macros: dict[tuple[str, int], list[float]] = defaultdict(list)
    notes: dict[str, None] = {}
    for (method, (size, __)), (macro, point_notes) in zip(tasks, points, strict=True):
        macros[method.name, size].append(macro)
        if size == max_label_count:
            notes |= dict.fromkeys(prefix_message(method.name, note) for note in point_notes)
    rows: list[list[Cell]] = [
        [size if size < max_label_count else "all", *(fmean(macros[m.name, size]) for m in methods)]
        for size in sizes
    ]
    table = Table(
        "learning-curve",
        _("Macro-average precision by training labels for each word"),
        [_("Labels per word, at most"), *(method.name for method in methods)],
        rows,
        _(
            "The mean of {draws} random draws. Scored on {description}. The word with the most "
            "labels has {most:,}.",
            draws=DRAWS_PER_SIZE,
            description=plan.description,
            most=max_label_count,
        ),
        plots=_("Macro-average precision"),
    )
    trials = [
        {"method": method.name, "parameters": method.settings, "macro": macro}
        | {"signature": build_signature(method, dataset, protocol, plan)}
        for method, macro in zip(methods, rows[-1][1:], strict=True)
    ]
    title = _("Learning curves of {names}", names=format_list(method.name for method in methods))
    return Report(title, [], [table], list(notes), trials)


def _evaluate_sample(
    dataset: Dataset,
    plan: EvaluationPlan,
    seed: int,
    method: Method,
    sample: tuple[int, int | None],
    progress: Progress,
) -> tuple[float, list[str]]:
    """Return the macro precision and notes for `sample`, a (size, draw) pair.

    A draw of None uses all training labels.
    """
    size, draw = sample
    plan = plan if draw is None else sample_training_labels(plan, size, (seed, draw))
    evaluation = execute_plan(method, dataset, plan, seed, progress)
    return evaluation.scores.macro, evaluation.notes


def sample_training_labels(plan: EvaluationPlan, size: int, draw: object) -> EvaluationPlan:
    """Return `plan` with at most `size` training labels per word.

    `draw` seeds the shuffle, so for the same `draw` smaller samples are subsets of larger ones.
    """
    rounds = []
    for training, scored in plan.rounds:
        label_counts: Counter[Word] = Counter()
        sampled_examples = []
        for example in sorted(
            training, key=lambda example: compute_shuffle_key(draw, example.instance.key)
        ):
            label_counts[example.instance.word] += 1
            if label_counts[example.instance.word] <= size:
                sampled_examples.append(example)
        rounds.append(EvaluationRound(sampled_examples, scored))
    return replace(plan, rounds=rounds)


def _get_max_label_count(training: Sequence[Example]) -> int:
    return max(Counter(example.instance.word for example in training).values(), default=0)
