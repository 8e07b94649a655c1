"""Select the next instances for a member's labelling queue."""

from functools import partial
from operator import itemgetter

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.lookups import Exact

from annotation.db import statements
from annotation.models import Member, Sense, Suggestion, Word
from annotation.models.suggestions import HAS_LOW_CONFIDENCE, LOW_CONFIDENCE_THRESHOLD
from annotation.services.assignments.availability import (
    QueueFilter,
    build_queue_query,
    get_available_instances,
)


def select_next_instances(
    member: Member, queue_filter: QueueFilter, batch_size: int, excluded_ids: list[int]
) -> list[int]:
    """Return up to `batch_size` available instance ids, omitting `excluded_ids`.

    They are grouped by word, so that the annotator deals with one set of senses at a time. No query
    reads more rows than it returns.
    """
    query = build_queue_query(member, queue_filter)
    filtered_word_ids = None if queue_filter.word is None else [queue_filter.word]
    if queue_filter.order == "picks":
        rows = statements.select_representative_queue(
            query, filtered_word_ids, excluded_ids, batch_size
        )
        return [pk for _, pk in rows]
    select_least_certain = partial(
        _select_least_certain, member, queue_filter, batch_size, excluded_ids
    )
    if queue_filter.order == "uncertain":
        # Low-confidence instances of any word are more informative than this word's confident ones.
        for word_id in filtered_word_ids or _find_uncertain_word(
            member, queue_filter, excluded_ids
        ):
            if ids := select_least_certain(word_id, LOW_CONFIDENCE_THRESHOLD):
                return ids
    shuffled_rows = statements.select_shuffled_queue(query, excluded_ids, batch_size)
    word_ids = list(dict.fromkeys(word_id for word_id, _ in shuffled_rows))
    priority_rows = statements.select_representative_queue(
        query, word_ids, excluded_ids, batch_size
    )
    if queue_filter.order == "uncertain":
        priority_rows = [
            (word_id, pk) for word_id in word_ids for pk in select_least_certain(word_id, 1.0)
        ] + priority_rows
    rows = sorted(dict.fromkeys(priority_rows + shuffled_rows), key=itemgetter(0))
    return [pk for _, pk in rows[:batch_size]]


def _get_available_suggestions(
    member: Member, queue_filter: QueueFilter, excluded_ids: list[int]
) -> QuerySet[Suggestion]:
    """Return the suggestions that `member` would see on the instances available to them."""
    available = (
        get_available_instances(member, queue_filter)
        .exclude(pk__in=excluded_ids)
        .filter(pk=OuterRef("instance"))
    )
    visible = Suggestion.objects.filter_visible(member).filter(instance=OuterRef("instance"))
    # Use scalar subqueries: with EXISTS, PostgreSQL joins whole tables where a few rows suffice.
    return Suggestion.objects.filter(
        Exact(Subquery(available.values("pk")[:1]) - F("instance"), 0),
        Exact(Subquery(visible.values("pk")[:1]) - F("pk"), 0),
    )


def _find_uncertain_word(
    member: Member, queue_filter: QueueFilter, excluded_ids: list[int]
) -> list[int]:
    """Select the first word that has an available low-confidence suggestion.

    Searches per word, because the index of suggestions spans all projects.
    """
    suggestions = _get_available_suggestions(member, queue_filter, excluded_ids).filter(
        HAS_LOW_CONFIDENCE, sense__word=OuterRef("pk")
    )
    words = Word.objects.filter(pk__in=member.project.words.values("pk")).order_by("pk")
    uncertain_words = words.alias(suggestion_id=Subquery(suggestions.values("pk")[:1])).filter(
        suggestion_id__isnull=False
    )
    return list(uncertain_words.values_list("pk", flat=True)[:1])


def _select_least_certain(
    member: Member,
    queue_filter: QueueFilter,
    batch_size: int,
    excluded_ids: list[int],
    word_id: int,
    max_confidence: float,
) -> list[int]:
    """Return the ids of the word's instances with the lowest confidence, up to `max_confidence`."""
    suggestions = _get_available_suggestions(member, queue_filter, excluded_ids).filter(
        sense__in=Sense.objects.filter(word=word_id)
    )
    # Get a confidence bound from the index, then sort only the few instances within it.
    candidates = suggestions.filter(confidence__lte=max_confidence).order_by("confidence")
    if not (confidences := list(candidates.values_list("confidence", flat=True)[:batch_size])):
        return []
    ordered = suggestions.filter(confidence__lte=confidences[-1]).order_by(
        "confidence",
        F("instance__representative__rank").asc(nulls_last=True),
        "instance__shuffle_key",
        "instance_id",
    )
    return list(ordered.values_list("instance", flat=True)[:batch_size])
