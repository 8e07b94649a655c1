"""Compare two stored runs instance by instance."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.models import Sense
from disambig.evaluation.report import Cell, Table
from disambig.models import Prediction, Run
from disambig.services.runs.predictions import (
    attach_gold_senses,
    get_predicted_sense_id,
    query_predictions_with_sentences,
)
from disambig.services.runs.summaries import format_run_name


class CreditChange(NamedTuple):
    """The difference between two runs' credit for one instance."""

    instance_id: int
    word_id: int
    gain: float


class RunPair:
    """A comparison of two runs on the same data. Differences are `second` minus `first`."""

    def __init__(self, first: Run, second: Run) -> None:
        from disambig.evaluation.comparison import PairedComparison

        if first.comparison_key != second.comparison_key:
            raise Refusal(
                _("These runs were scored on different data, so they cannot be compared.")
            )
        self.first, self.second = first, second
        before = dict(first.predictions.values_list("instance", "credit"))
        after = second.predictions.values_list("instance", "instance__word", "credit")
        if {pk for pk, _, _ in after} != before.keys():
            raise Refusal(_("Instances have been replaced between these runs. Run both again."))
        all_changes = [CreditChange(pk, word, credit - before[pk]) for pk, word, credit in after]
        self.comparison = PairedComparison(
            [c.word_id for c in all_changes], [c.gain for c in all_changes]
        )
        self.macro = self.comparison.compute_macro_difference()
        self.micro = self.comparison.compute_micro_difference()
        self.changes = sorted(
            (c for c in all_changes if c.gain), key=lambda c: (c.word_id, c.instance_id)
        )

    def build_summary_table(self) -> Table:
        rows: list[list[Cell]] = [
            [_("Macro-average precision"), self.first.macro, self.second.macro],
            [_("Recall (right / all)"), self.first.micro, self.second.micro],
        ]
        rows[0] += self.macro
        rows[1] += self.micro
        columns = [
            _("Measure"),
            *self._names,
            _("Difference"),
            _("95% low"),
            _("95% high"),
            "p",
        ]
        note = _("Paired bootstrap interval, and two-sided paired randomisation test.")
        return Table("difference", _("The difference"), columns, rows, note)

    @cached_property
    def words(self) -> list[dict[str, Any]]:
        """The per-word rows with their "before" precision and "gain", highest gain first."""
        gains = self.comparison.sum_gains_by_word()
        before = {word["id"]: word["precision"] for word in self.first.per_word}
        rows = [
            word | {"before": before[word["id"]], "gain": gains[word["id"]] / word["instances"]}
            for word in self.second.per_word
        ]
        return sorted(rows, key=lambda word: (-word["gain"], -word["instances"]))

    def group_words_by_direction(self) -> dict[str, list[dict[str, Any]]]:
        """Group `words` under a title for the sign of their gain, largest change first."""
        return {
            _("Rose"): [word for word in self.words if word["gain"] > 0],
            _("Stayed"): [word for word in self.words if word["gain"] == 0],
            _("Fell"): [word for word in reversed(self.words) if word["gain"] < 0],
        }

    def build_word_table(self) -> Table:
        fields = ("lemma", "pos", "instances", "before", "precision", "gain")
        rows = [[word[field] for field in fields] for word in self.words]
        columns = [
            _("Word"),
            _("Part of speech"),
            _("Instances"),
            *self._names,
            _("Difference"),
        ]
        return Table("words", _("Precision by word"), columns, rows)

    def load_prediction_pairs(
        self, changes: Sequence[CreditChange]
    ) -> list[tuple[Prediction, Prediction, list[Sense]]]:
        """Return (first run's prediction, second run's prediction, gold) for each of `changes`."""
        pairs = []
        for ids in iter_chunks(change.instance_id for change in changes):
            predictions = query_predictions_with_sentences().filter(instance__in=ids)
            before, after = (
                {prediction.instance_id: prediction for prediction in predictions.filter(run=run)}
                for run in (self.first, self.second)
            )
            second_predictions = attach_gold_senses(after[pk] for pk in ids)
            pairs += [
                (before[second.instance_id], second, gold) for second, gold in second_predictions
            ]
        return pairs

    def build_change_table(self, changes: Sequence[CreditChange]) -> Table:
        rows: list[list[Cell]] = [
            [
                str(first.instance),
                *first.instance.line,
                get_predicted_sense_id(first),
                get_predicted_sense_id(second),
                "|".join(map(str, gold)),
                second.credit - first.credit,
            ]
            for first, second, gold in self.load_prediction_pairs(changes)
        ]
        columns = ["id", "left", "target", "right", *self._names, "gold", "gain"]
        return Table("flipped", _("Instances that flipped"), columns, rows)

    @property
    def _names(self) -> tuple[str, str]:
        return format_run_name(self.first), format_run_name(self.second)


def get_run_pair(first: Run, second: Run) -> RunPair:
    """Return the comparison of `first` and `second`, cached for pagination.

    The cache key includes the prediction counts, because only an import rollback alters a stored
    run.
    """
    return _build_run_pair(
        first, second, tuple((r.created_at, r.predictions.count()) for r in (first, second))
    )


@lru_cache(maxsize=2)
@disable_gc()
def _build_run_pair(first: Run, second: Run, cache_key: object) -> RunPair:
    return RunPair(first, second)
