"""Plan an evaluation: the training and scored examples of each round."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from annotation.core.hashing import compute_shuffle_key
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from disambig.evaluation.dataset import Dataset
from disambig.methods.contract import Example

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Protocol:
    """Evaluation options. The field names are stored as keys in `Run.protocol`."""

    folds: int | None = None
    """If set, cross-validate over all gold, even if a test split exists."""
    seed: int = 0
    include_monosemous: bool = False

    def __post_init__(self) -> None:
        if self.folds is not None and self.folds < 2:
            raise Refusal(_("Cross-validation needs at least 2 folds."))
        if not 0 <= self.seed < 2**31:
            raise Refusal(_("The seed must be from 0 to {most}.", most=2**31 - 1))


class EvaluationRound(NamedTuple):
    """The training examples and the scored examples of one fit."""

    training: list[Example]
    scored: list[Example]


@dataclass(frozen=True)
class EvaluationPlan:
    """The rounds of an evaluation: one per fold, or a single round without cross-validation."""

    rounds: list[EvaluationRound]
    held_out: bool
    """Whether only the test split is scored, rather than all gold."""
    monosemous: list[Example]
    """Examples that are excluded because their word has one sense."""

    @property
    def description(self) -> str:
        if self.held_out:
            return _("test split")
        if len(self.rounds) > 1:
            return _("{count}-fold cross-validation", count=len(self.rounds))
        return _("all gold")


def plan_rounds(dataset: Dataset, protocol: Protocol, learns: bool) -> EvaluationPlan:
    """Return the plan for evaluating on `dataset` under `protocol`.

    `learns` is whether the method uses training labels. Raises `Refusal` if nothing can be scored,
    or if there are fewer documents than folds.
    """
    held_out = "test" in dataset.splits and protocol.folds is None
    candidates = dataset.splits["test"] if held_out else dataset.examples
    if not candidates:
        raise Refusal(
            _("The test split has no gold labels to score. Tag some instances, or import a key.")
            if held_out
            else _("There are no gold labels to score. Tag some instances, or import a key.")
        )
    scored: list[Example] = []
    monosemous: list[Example] = []
    for example in candidates:
        is_ambiguous = len(dataset.inventory[example.instance.word]) > 1
        (scored if is_ambiguous or protocol.include_monosemous else monosemous).append(example)
    if not scored:
        raise Refusal(
            _(
                "Every word with gold labels has only one sense, and such words are left out. "
                "Import an inventory, or include words with one sense."
            )
        )
    if held_out:
        rounds = [EvaluationRound(list(dataset.splits.get("train", ())), scored)]
    else:
        rounds = _plan_cross_validation(dataset, scored, protocol, learns)
    return EvaluationPlan(rounds, held_out, monosemous)


def _plan_cross_validation(
    dataset: Dataset, scored: list[Example], protocol: Protocol, learns: bool
) -> list[EvaluationRound]:
    documents: dict[str, list[Example]] = defaultdict(list)
    for example in scored:
        documents[example.instance.document.key].append(example)
    fold_count = protocol.folds or DEFAULT_FOLDS
    if not learns:
        # Folds are still needed for a word with no listed senses: its senses come from other folds'
        # labels.
        words = {example.instance.word for example in scored}
        if all(any(sense.listed for sense in dataset.inventory[word]) for word in words):
            return [EvaluationRound([], scored)]
        fold_count = min(fold_count, len(documents))
    if len(documents) < fold_count:
        raise Refusal(
            _(
                "{count}-fold cross-validation keeps documents whole, so it needs gold labels in "
                "{count} documents, and this project has them in {found}. Tag more articles, ask "
                "for fewer folds, or import a test split.",
                count=fold_count,
                found=len(documents),
            )
        )
    folds = _assign_folds(documents, fold_count, protocol.seed)
    return [
        EvaluationRound(
            [example for other in folds if other is not fold for example in other], fold
        )
        for fold in folds
    ]


def _assign_folds(
    documents: dict[str, list[Example]], fold_count: int, seed: int
) -> list[list[Example]]:
    """Shuffle `documents` by `seed`, and assign each to the currently smallest fold."""
    folds: list[list[Example]] = [[] for _ in range(fold_count)]
    sizes = [(0, index) for index in range(fold_count)]
    for key in sorted(documents, key=lambda key: compute_shuffle_key(seed, key)):
        smallest_index = sizes[0][1]
        folds[smallest_index] += documents[key]
        heapq.heapreplace(sizes, (len(folds[smallest_index]), smallest_index))
    return folds
