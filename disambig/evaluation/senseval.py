"""Score an answer file against a key, by Melamed and Resnik's rules, fine- and coarse-grained."""

from collections.abc import Container, Iterable
from functools import cache
from math import fsum
from typing import NamedTuple

from annotation.core.i18n import make_message as _
from annotation.formats.sense_map import read_coarse_senses
from annotation.formats.source import Source
from annotation.text.sense_tree import find_coarse_id
from disambig.evaluation.answer_files import (
    AnswerItem,
    SenseWeights,
    iter_line_fields,
    read_answers,
)
from disambig.evaluation.metrics import ScoredPrediction

KeyRows = list[tuple[int, list[str]]]


class SensevalScore(NamedTuple):
    """The counts and metrics of an answer file scored against a key."""

    correct: float
    attempted: int
    total: int
    notes: list[str]
    coarse_correct: float | None = None
    """The credit with each sense replaced by its coarse-grained one. None without a hierarchy."""

    def to_coarse_grain(self) -> SensevalScore | None:
        return None if self.coarse_correct is None else self._replace(correct=self.coarse_correct)

    @property
    def precision(self) -> float:
        return self.correct / self.attempted if self.attempted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.total

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.attempted + self.total)

    @property
    def coverage(self) -> float:
        return self.attempted / self.total


def compute_credit(weights: SenseWeights, gold: Iterable[str]) -> float:
    """Return the total of `weights` over the `gold` senses, at most 1."""
    return min(1.0, fsum(weights.get(sense, 0.0) for sense in gold))


def compute_coarse_credit(weights: Iterable[tuple[str, float]], gold: Container[str]) -> float:
    """Return the total over `gold` of the (coarse-grained sense, weight) pairs `weights`."""
    return min(1.0, fsum(weight for sense, weight in weights if sense in gold))


class WeightedScoredPrediction(ScoredPrediction):
    """A line of an answer file, with partial credit: the prediction's scores are sense weights."""

    @property
    def credit(self) -> float:
        return compute_credit(self.prediction.scores, self.example.senses)


def score_against_key(
    answer_file: Source, key_file: Source, sense_map_file: Source | None = None
) -> SensevalScore:
    """Score `answer_file` against `key_file`. Raise `Refusal` if a file is malformed.

    The hierarchy for the coarse grain is that of `sense_map_file`, and CiLin's classes.
    """
    coarse_senses = read_coarse_senses(sense_map_file) if sense_map_file else ()
    sense_map = {item.sense_id: item.coarse_id for item in coarse_senses}
    key = _read_key(key_file, answer_file)
    gold = list(key.values())
    answers = read_answers(
        answer_file.name, answer_file.iter_lines(), list(key), set().union(*gold)
    )
    coarsen = cache(lambda sense: find_coarse_id(sense, sense_map))
    coarse_credits = (
        compute_coarse_credit(
            zip(map(coarsen, weights), weights.values(), strict=True),
            set(map(coarsen, gold[index])),
        )
        for index, weights in answers.weights.items()
    )
    has_hierarchy = sense_map_file or any(coarsen(sense) != sense for sense in set().union(*gold))
    return SensevalScore(
        fsum(compute_credit(weights, gold[index]) for index, weights in answers.weights.items()),
        sum(bool(weights) for weights in answers.weights.values()),
        len(key),
        answers.notes,
        fsum(coarse_credits) if has_hierarchy else None,
    )


def _read_key(file: Source, answer_file: Source) -> dict[AnswerItem, set[str]]:
    if not (rows := list(iter_line_fields(file.iter_lines()))):
        raise file.make_error(None, _("the key is empty."))
    id_column = int(_has_lexelts(rows, answer_file))
    key: dict[AnswerItem, set[str]] = {}
    for line_number, fields in rows:
        if not (senses := set(fields[id_column + 1 :])):
            raise file.make_error(
                line_number,
                _("expected a lexelt, an id and a sense, with spaces between them.")
                if id_column
                else _("expected an id and a sense, with spaces between them."),
            )
        item = AnswerItem(fields[id_column], tuple(fields[:id_column]))
        if key.setdefault(item, senses) != senses:
            raise file.make_error(
                line_number, _('an earlier line gives "{id}" other senses.', id=item.id)
            )
    return key


def _has_lexelts(rows: KeyRows, answer_file: Source) -> bool:
    """Infer whether the key's `rows` start with a lexelt.

    Three fields can be either "lexelt id sense" or "id sense sense".
    """
    if 2 * sum(len(fields) < 3 for _, fields in rows) > len(rows):
        return False
    pairs = {(fields[0], fields[1]) for _, fields in rows if len(fields) > 1}
    first_fields, second_fields = {first for first, _ in pairs}, {second for _, second in pairs}
    if len(first_fields) < len(pairs):
        return True
    if any(len(fields) < 3 for _, fields in rows):
        return False
    # The first fields are unique, so only the answer file can show which field is the id.
    answers = [fields for _, fields in iter_line_fields(answer_file.iter_lines())]
    if not (matching_rows := [fields for fields in answers if fields[0] in first_fields]):
        return not any(first_fields.intersection(fields[1:2]) for fields in answers)
    if any(tuple(f[:2]) not in pairs for f in matching_rows) or all(
        len(f) < 3 for f in matching_rows
    ):
        return False
    if len(second_fields) < len(pairs):
        raise answer_file.make_error(
            None,
            _(
                "these lines and the key's could be “lexelt id sense” or “id sense sense”. Give "
                "each a lexelt and an id that no other line has."
            ),
        )
    return True
