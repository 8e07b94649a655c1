"""List a word's sketch for the curation page. Importing this loads numpy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from annotation.core import count_messages
from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.collocations import sketches
from annotation.services.collocations.candidates import (
    CandidateItem,
    CandidateList,
    build_item,
    explain_missing_text,
    list_judged_collocations,
)
from annotation.services.collocations.matching import CollocationMatcher
from annotation.services.collocations.sketches import SenseSketch
from annotation.stats.sketch_options import SKETCH, SketchOptions


class SketchView(NamedTuple):
    """What the page shows of a sketch."""

    show: str = "all"
    senses: tuple[int, ...] = ()
    """The ids of the senses to show side by side, or none for the whole word."""


def list_sketch(
    member: Member, matcher: CollocationMatcher, options: SketchOptions, view: SketchView
) -> CandidateList:
    """Return the rows of all tables of the sketch, or of the sketch of each sense in `view`."""
    word = matcher.word
    excluded = set(list_judged_collocations(member, word, view.show))
    senses = word.senses.filter(retired=False).in_bulk(view.senses)
    if len(senses) < len(view.senses):
        raise Refusal(_("That sense is retired, or belongs to another word."))
    results = [
        sketches.load_sense_sketch(member, senses[pk], options, excluded) for pk in view.senses
    ] or [SenseSketch(sketches.load_sketch(word.project, word.to_text_model(), options, excluded))]
    items = [item for result in results for item in _iter_items(result, word.project.language)]
    total = sum(table.collocate_count for result in results for table in result.sketch.tables)
    if items:
        empty_reason = ""
    elif excluded or options.search:
        empty_reason = "filtered"
    elif any(result.sketch.occurrence_count for result in results):
        empty_reason = "no relation"
    else:
        empty_reason = "no sense lines" if senses else explain_missing_text(matcher)
    return CandidateList(items, total, SKETCH, empty_reason, list(map(_describe_basis, results)))


def _iter_items(result: SenseSketch, language: str) -> Iterator[CandidateItem]:
    for table in result.sketch.tables:
        for row in table.rows:
            item = build_item(row.candidate.collocation, row.candidate, row.form, language)
            yield item | {"group": str(table.title), "ofSense": result.sense and result.sense.pk}


def _describe_basis(result: SenseSketch) -> dict[str, Any]:
    sketch = result.sketch
    if result.sense:
        counts = _(
            "{instances}: {gold_count:,} from training gold and {predicted_count:,} predicted.",
            instances=count_messages.format_instance_count(sketch.occurrence_count),
            gold_count=result.gold_count,
            predicted_count=result.predicted_count,
        )
    else:
        counts = _("Occurrences: {count:,}.", count=sketch.occurrence_count)
    return {
        "sense": result.sense and result.sense.pk,
        "text": str(join_sentences(counts, sketches.describe_parsing(sketch))),
        "minCount": sketch.min_count,
    }
