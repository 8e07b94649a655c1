"""Evaluate many configurations of a method on one dataset, reusing their common work."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.text.model import Word
from disambig.evaluation.comparison import PairedComparison
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.evaluate import evaluate_method
from disambig.evaluation.metrics import ScoredPrediction
from disambig.evaluation.parallel import score_tasks
from disambig.evaluation.signature import build_signature
from disambig.evaluation.splits import Protocol, plan_rounds
from disambig.methods.contract import Method

MAX_CONFIGURATIONS = 500

ParameterGrid = Mapping[str, Sequence[object]]
"""Maps each parameter name to the values to evaluate."""


@dataclass(frozen=True)
class Trial:
    """The scores of one method configuration in a sweep."""

    method: Method
    macro: float
    micro: float
    coverage: float
    credits: list[float]
    """The credit of each instance, in the order of `Sweep.words`."""
    evidence_counts: dict[str, int]
    notes: list[str]
    signature: str

    def to_json(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in ("macro", "micro", "coverage", "signature")}
        return {"method": self.method.name, "parameters": self.method.settings} | scores


def parse_values(text: str) -> list[str]:
    """Parse a list of parameter values such as "1, 2, 5" or a range such as "1..6"."""
    values: list[str] = []
    for part in re.split(r"[\s,;，、]+", re.sub(r"\s*\.\.\s*", "..", text)):
        if range_match := re.fullmatch(r"(-?\d{1,9})\.\.(-?\d{1,9})", part):
            if (
                not 0
                < len(numbers := range(int(range_match[1]), int(range_match[2]) + 1))
                <= MAX_CONFIGURATIONS
            ):
                raise Refusal(
                    _(
                        '"{part}" must count upwards, over at most {most_settings} values.',
                        part=part,
                        most_settings=MAX_CONFIGURATIONS,
                    )
                )
            values += map(str, numbers)
        elif part:
            values.append(part)
    return values or [""]


def expand_grid(method_class: type[Method], grid: ParameterGrid) -> list[Method]:
    """Return a validated instance of `method_class` for each distinct combination in `grid`.

    The first parameter varies slowest.
    """
    if (count := math.prod(map(len, grid.values()))) > MAX_CONFIGURATIONS:
        raise Refusal(
            _(
                "That is {count:,} settings, and a sweep takes at most {most_settings}.",
                count=count,
                most_settings=MAX_CONFIGURATIONS,
            )
        )
    methods = (
        method_class(**dict(zip(grid, values, strict=True))) for values in product(*grid.values())
    )
    return list({_make_configuration_key(method): method for method in methods}.values())


class Sweep:
    """Evaluates `methods` on construction. Index it by any method with equal name and settings."""

    def __init__(
        self,
        methods: Iterable[Method],
        dataset: Dataset,
        protocol: Protocol,
        progress: Progress = ignore_progress,
    ) -> None:
        self.scores_test_split = "test" in dataset.splits
        methods_by_key = {_make_configuration_key(method): method for method in methods}
        keys = sorted(methods_by_key)
        self.plan = plan_rounds(dataset, protocol, methods_by_key[keys[-1]].learns)
        scored = (example.instance for round_ in self.plan.rounds for example in round_.scored)
        self.words: list[Word] = [instance.word for instance in sorted(scored, key=lambda i: i.key)]
        tasks = [(methods_by_key[key], protocol) for key in keys]
        results = score_tasks(partial(_evaluate_trial, dataset), tasks, progress)
        self._trials = {
            key: Trial(methods_by_key[key], *trial_fields)
            for key, trial_fields in zip(keys, results, strict=True)
        }
        self.trials = [self._trials[key] for key in methods_by_key]

    def __getitem__(self, method: Method) -> Trial:
        return self._trials[_make_configuration_key(method)]

    def compare_methods(self, first: Method, second: Method) -> PairedComparison[Word]:
        """Return the per-instance gains of `second` over `first`."""
        pairs = zip(self[first].credits, self[second].credits, strict=True)
        return PairedComparison(self.words, [after - before for before, after in pairs])


def sort_outcomes(outcomes: Iterable[ScoredPrediction]) -> list[ScoredPrediction]:
    """Sort `outcomes` by instance key, so that the order is independent of the folds."""
    return sorted(outcomes, key=lambda outcome: outcome.example.instance.key)


def _evaluate_trial(
    dataset: Dataset, method: Method, protocol: Protocol, progress: Progress
) -> tuple[float, float, float, list[float], dict[str, int], list[str], str]:
    """Evaluate `method`, and return the fields of `Trial` that follow `method`."""
    evaluation = evaluate_method(method, dataset, protocol, progress)
    scores = evaluation.scores
    return (
        scores.macro,
        scores.micro,
        scores.coverage,
        [outcome.credit for outcome in sort_outcomes(evaluation.outcomes)],
        evaluation.evidence_counts,
        evaluation.notes,
        build_signature(method, dataset, protocol, evaluation.plan),
    )


def _make_configuration_key(method: Method) -> tuple[str, ...]:
    """Return a key that identifies the name and settings of `method`.

    In key order the first parameter varies fastest, so the later ones, on which the `sharing.shelf`
    caches depend, change rarely.
    """
    return method.name, *map(repr, reversed(method.settings.values()))
