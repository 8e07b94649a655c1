"""Query a run's stored predictions, and build their tables and confusion matrices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.db.pagination import fetch_in_order
from annotation.models import Sense, Word
from annotation.models.fields import SenseIds
from annotation.services.corpus.sense_queries import get_source_ids
from annotation.services.counters import get_instances_version
from disambig.evaluation.report import Cell, Table
from disambig.models import Prediction, Run


class ConfusionMatrix(NamedTuple):
    """One word's prediction counts, with a row per gold and a column per predicted sense."""

    answers: list[Sense | None]
    """The column senses. None represents an abstention or a sense that is not in the inventory."""
    rows: list[tuple[list[Sense], list[int]]]
    """Each distinct set of gold senses, with its instance count in each column."""


class PredictionRow(NamedTuple):
    """The columns of a stored prediction that are needed to filter and paginate a run."""

    pk: int
    word_id: int
    gold: SenseIds
    sense_id: int | None


def query_predictions_with_sentences() -> QuerySet[Prediction]:
    """Return all predictions joined with sentence and sense, deferring evidence and tokens."""
    predictions = Prediction.objects.select_related("instance__sentence", "sense")
    return predictions.defer("evidence", "instance__sentence__tokens")


def query_predictions_with_evidence(run: Run) -> QuerySet[Prediction]:
    """Return the predictions of `run` with all columns, joined with sentence, word and sense."""
    return run.predictions.select_related("instance__sentence", "instance__word", "sense")


def query_prediction_records(run: Run) -> QuerySet[Prediction, Any]:
    """Return the predictions of `run` in storage order, as dicts for `resolve_source_ids`."""
    columns = ("instance_id", "sense", "gold", "correct", "confidence")
    records: QuerySet[Prediction, Any] = run.predictions.order_by("pk").values(*columns)
    return records


def resolve_source_ids(records: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return `records` with source ids instead of primary keys in "sense" and "gold"."""
    sense_ids = {pk for record in records for pk in (record["sense"], *record["gold"])}
    source_ids = get_source_ids(sense_ids - {None})
    return [
        record
        | {
            "sense": source_ids.get(record["sense"]),
            "gold": [source_ids.get(pk, "") for pk in record["gold"]],
        }
        for record in records
    ]


def list_prediction_rows(run: Run) -> Sequence[PredictionRow]:
    """Return the predictions of `run`, incorrect ones first. Cached for pagination."""
    return _load_prediction_rows(
        run, (run.created_at, run.predictions.count(), get_instances_version(run.project))
    )


@lru_cache(maxsize=2)
def _load_prediction_rows(run: Run, cache_key: object) -> Sequence[PredictionRow]:
    ordered = run.predictions.order_by("credit", "instance__word", "instance__shuffle_key")
    return list(
        map(PredictionRow._make, ordered.values_list("pk", "instance__word", "gold", "sense"))
    )


def filter_by_word(rows: Sequence[PredictionRow], word: Word) -> list[PredictionRow]:
    """Return the `rows` for the instances of `word`."""
    return [row for row in rows if row.word_id == word.pk]


def filter_by_confusion_cell(
    rows: Sequence[PredictionRow], gold: SenseIds, sense_id: int | None
) -> list[PredictionRow]:
    """Return the `rows` with exactly this `gold` and the predicted sense `sense_id`."""
    return [row for row in rows if (row.gold, row.sense_id) == (gold, sense_id)]


def attach_gold_senses(predictions: Iterable[Prediction]) -> list[tuple[Prediction, list[Sense]]]:
    """Pair each of `predictions` with its gold `Sense` rows."""
    predictions = list(predictions)
    senses = Sense.objects.in_bulk({pk for prediction in predictions for pk in prediction.gold})
    return [(prediction, [senses[pk] for pk in prediction.gold]) for prediction in predictions]


def get_predicted_sense_id(prediction: Prediction) -> str:
    """Return the source id of the predicted sense, even if it is not in the inventory."""
    if prediction.sense:
        return prediction.sense.source_id
    return max(prediction.scores, key=prediction.scores.get, default="")


def build_confusion_matrix(prediction_rows: Iterable[PredictionRow]) -> ConfusionMatrix:
    counts = Counter((row.gold, row.sense_id) for row in prediction_rows)
    sense_ids = {pk for gold, answer in counts for pk in (*gold, answer)}
    senses = Sense.objects.in_bulk(sense_ids - {None})
    answers: list[Sense | None] = [*sorted(senses.values(), key=lambda sense: sense.number)]
    answers += [None] * (None in sense_ids)
    golds = sorted({gold for gold, _ in counts}, key=lambda g: [senses[pk].number for pk in g])
    rows = [
        ([senses[pk] for pk in gold], [counts.get((gold, a.pk if a else None), 0) for a in answers])
        for gold in golds
    ]
    return ConfusionMatrix(answers, rows)


def build_confusion_table(matrix: ConfusionMatrix, word: Word) -> Table:
    columns = [
        _("Gold"),
        *(sense.source_id if sense else _("no answer") for sense in matrix.answers),
    ]
    rows: list[list[Cell]] = [[_join_source_ids(gold), *counts] for gold, counts in matrix.rows]
    return Table("confusion", _("Answers for {word}, by gold sense", word=word), columns, rows)


def build_predictions_table(ids: Iterable[int]) -> Table:
    """Return a table of the predictions whose primary keys are `ids`, in that order."""
    predictions = (
        prediction
        for batch in iter_chunks(ids)
        for prediction in fetch_in_order(query_predictions_with_sentences(), batch)
    )
    rows: list[list[Cell]] = [
        [
            str(prediction.instance),
            *prediction.instance.line,
            get_predicted_sense_id(prediction),
            _join_source_ids(gold),
            prediction.credit,
            prediction.confidence,
        ]
        for prediction, gold in attach_gold_senses(predictions)
    ]
    columns = ["id", "left", "target", "right", "answer", "gold", "credit", "confidence"]
    return Table("lines", _("Answers"), columns, rows)


def _join_source_ids(senses: Sequence[Sense]) -> str:
    return "|".join(sense.source_id for sense in senses)
