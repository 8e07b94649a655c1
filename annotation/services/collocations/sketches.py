"""Build word sketches for pages, the API and the command."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from annotation import models
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Instance, Member, Project, Sense, Suggestion
from annotation.services.collocations.extraction import serialise_candidate
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.parsing import schedule_word_parsing
from annotation.services.corpus.word_queries import get_words_by_lemma, resolve_lemma
from annotation.stats.entries import Collocation
from annotation.stats.sketch_options import SketchOptions
from annotation.text.model import Word, fold_lemma

if TYPE_CHECKING:
    from annotation.stats.sketch import WordSketch

MIN_CONFIDENCE = 0.8
"""A prediction counts towards the sketch of a sense from this confidence on."""


class SenseSketch(NamedTuple):
    """A sketch, and for one that is limited to a sense, what its instances rest on."""

    sketch: WordSketch
    sense: Sense | None = None
    gold_count: int = 0
    predicted_count: int = 0


def load_sketch(
    project: Project, word: Word, options: SketchOptions, excluded: Collection[Collocation] = ()
) -> WordSketch:
    """Return the sketch of any `word` of the text, and have the worker parse what remains."""
    from annotation.stats.sketch import build_sketch

    sketch = build_sketch(load_corpus(project), word, options, excluded)
    if not sketch.is_parsing_complete:
        schedule_word_parsing(project, word)
    return sketch


def load_sense_sketch(
    member: Member | None,
    sense: Sense,
    options: SketchOptions,
    excluded: Collection[Collocation] = (),
) -> SenseSketch:
    """Return the sketch of `sense`, from the training gold and predictions that `member` may see.

    The test split never counts, or its gold would reach a method through the entries that a curator
    makes from the sketch. `member` is None for the operator, who sees all training gold.
    """
    import numpy as np

    from annotation.services.collocations.matching import CollocationMatcher, load_training_gold
    from annotation.stats.sketch import SenseSample, build_sense_sketch

    gold, predictions = load_training_gold(member, sense.word), _load_predictions(member, sense)
    gold_ids = [pk for pk, answer in gold.items() if sense.pk in answer.senses]
    predicted_ids = [pk for pk, sense_id in predictions.items() if sense_id == sense.pk]
    ids, contexts = CollocationMatcher(sense.word).instances
    sample = SenseSample(
        contexts, np.isin(ids, gold_ids + predicted_ids), len(gold) + len(predictions)
    )
    sketch = build_sense_sketch(sample, options, excluded)
    return SenseSketch(sketch, sense, len(gold_ids), len(predicted_ids))


def _load_predictions(member: Member | None, sense: Sense) -> dict[int, int]:
    """Return the confidently predicted sense id of the word's open instances, by instance id.

    A method is trained on gold, so its prediction for a labelled instance would reveal that gold.
    """
    suggestions = Suggestion.objects.filter_visible(member) if member else Suggestion.objects.all()
    rows = suggestions.filter(
        sense__word=sense.word_id,
        sense__retired=False,
        confidence__gte=MIN_CONFIDENCE,
        instance__state=Instance.State.OPEN,
    ).exclude(instance__split="test")
    # The dictionary's suggestion comes last, and so overrides a method's.
    return dict(rows.order_by("-source").values_list("instance", "sense"))


def load_lemma_sketches(
    project: Project, member: Member | None, lemma: str, sense_name: str, options: SketchOptions
) -> list[SenseSketch]:
    """Return a sketch for each word with `lemma`, or for its sense with the id `sense_name`."""
    if not sense_name:
        words = resolve_lemma(project, lemma)
        return [SenseSketch(load_sketch(project, word, options)) for word in words]
    senses = Sense.objects.filter(
        word__in=get_words_by_lemma(project, [lemma]), source_id=sense_name, retired=False
    )
    if not senses:
        raise Refusal(_('{lemma} has no sense "{sense}".', lemma=lemma, sense=sense_name))
    return [load_sense_sketch(member, sense, options) for sense in senses.order_by("pk")]


def find_inventory_words(project: Project, word: Word) -> list[models.Word]:
    """Return the words of the inventory whose occurrences the sketch of `word` counts."""
    words = project.words.filter(key=fold_lemma(word.lemma)).order_by("pos")
    return list(words.filter(pos__in=(word.pos, "")) if word.pos else words)


def describe_parsing(sketch: WordSketch) -> str:
    """Return a sentence that says what the relations of `sketch` rest on."""
    if not sketch.parsed_share:
        return sketch.parser_problem or _("Relations come from tag patterns.")
    if sketch.parsed_share == 1:
        return _("Relations come from parses of 100% of the sentences.")
    percent = min(max(round(100 * sketch.parsed_share), 1), 99)
    if sketch.is_parsing_complete:
        return _(
            "Relations come from parses of {percent}% of the sentences, and otherwise from tag "
            "patterns.",
            percent=percent,
        )
    return _(
        "Relations come from parses of {percent}% of the sentences so far, and otherwise from tag "
        "patterns.",
        percent=percent,
    )


def serialise_sketch(result: SenseSketch) -> dict[str, Any]:
    """Return `result` with the keys that the API and the command give."""
    sketch = result.sketch
    return {
        **sketch.word._asdict(),
        "sense": result.sense and result.sense.source_id,
        "occurrences": sketch.occurrence_count,
        "gold_instances": result.gold_count,
        "predicted_instances": result.predicted_count,
        "min_count": sketch.min_count,
        "parsed_share": sketch.parsed_share,
        "basis": str(describe_parsing(sketch)),
        "relations": [
            {
                "pattern": table.pattern,
                "side": table.side,
                "title": str(table.title),
                "total": table.collocate_count,
                "collocations": [
                    serialise_candidate(sketch.word, row.candidate) | {"written": row.written}
                    for row in table.rows
                ],
            }
            for table in sketch.tables
        ],
    }


def list_sketch_rows(sketches: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the collocations of all tables of `sketches`, which are serialised."""
    return [
        row for sketch in sketches for table in sketch["relations"] for row in table["collocations"]
    ]
