"""Load what the labelling pages display: instances, senses, answers, suggestions and gold."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import orjson
from django.db.models import FETCH_RAISE

from annotation.db import statements
from annotation.models import Gold, Member, Sense, Word
from annotation.models.fields import SenseIds, TranslatableTextField, unpack_senses
from annotation.models.querysets import filter_with_exists
from annotation.services.corpus.metadata import describe_document
from annotation.text.model import ConcordanceLine

_CONTEXT_SENTENCE_COUNT = 100
_REASON_FIELD = TranslatableTextField()


class DisplayInstance(NamedTuple):
    """An instance with its concordance line.

    A plain tuple, because building three model objects per row takes as long as all the queries.
    """

    pk: int
    word_id: int
    state: str
    article: int
    """The id of its document, which may be a snippet."""
    line: ConcordanceLine


class DisplayLabel(NamedTuple):
    senses: SenseIds
    special: str
    unsure: bool


class DisplaySuggestion(NamedTuple):
    sense: int
    confidence: float
    reason: str


def load_display_instances(member: Member, ids: Sequence[int]) -> list[DisplayInstance]:
    """Return the instances in `ids` that belong to the project of `member`, in that order."""
    rows = statements.select_instance_sentences(list(ids))
    by_id = {
        pk: DisplayInstance(pk, word, state, document, ConcordanceLine.from_span(text, start, end))
        for project, pk, word, state, document, text, start, end in rows
        if project == member.project_id
    }
    return [by_id[pk] for pk in ids if pk in by_id]


def load_article_titles(member: Member, instances: Sequence[DisplayInstance]) -> dict[int, str]:
    """Return the non-empty citations of the articles that contain `instances`, by document id."""
    rows = statements.select_articles([instance.article for instance in instances])
    citations = {
        pk: describe_document(member, {"id": source_id, "title": title} | orjson.loads(fields))
        for pk, source_id, title, fields in rows
    }
    return {pk: citation for pk, citation in citations.items() if citation}


def load_article_context(member: Member, instance_id: int) -> ConcordanceLine | None:
    """Return the text around an instance, or None if it is not in the project of `member`."""
    instance = member.project.instances.filter(pk=instance_id).select_related("sentence").first()
    if instance is None:
        return None
    position = instance.sentence.position
    texts = instance.sentence.document.sentences.values_list("text", flat=True)
    preceding_text = "".join(
        texts.filter(position__range=(position - _CONTEXT_SENTENCE_COUNT, position - 1))
    )
    remaining_text = "".join(
        texts.filter(position__range=(position, position + _CONTEXT_SENTENCE_COUNT))
    )
    return ConcordanceLine.from_span(
        preceding_text + remaining_text,
        len(preceding_text) + instance.start,
        len(preceding_text) + instance.end,
    )


def load_offered_senses(word_ids: Iterable[int]) -> dict[Word, list[Sense]]:
    """Map each word in `word_ids` to its unretired senses, in order."""
    if not (ids := list(set(word_ids))):
        return {}
    words = Word.objects.fetch_mode(FETCH_RAISE).in_bulk(ids)
    senses_by_word: dict[Word, list[Sense]] = {word: [] for word in words.values()}
    for sense in Sense.objects.filter(word__in=words, retired=False).fetch_mode(FETCH_RAISE):
        senses_by_word[words[sense.word_id]].append(sense)
    return senses_by_word


def load_skipped_ids(member: Member, instance_ids: list[int]) -> list[int]:
    """Return the `instance_ids` that `member` has skipped."""
    return statements.select_skipped_instances(member.pk, instance_ids)


def load_own_labels(member: Member, instance_ids: list[int]) -> dict[int, DisplayLabel]:
    """Return the labels of `member` on `instance_ids`, by instance id."""
    rows = statements.select_member_labels(member.pk, instance_ids)
    return {
        pk: DisplayLabel(unpack_senses(senses), special, unsure)
        for pk, senses, special, unsure in rows
    }


def load_suggestions(member: Member, instance_ids: list[int]) -> dict[int, DisplaySuggestion]:
    """Return the first suggestion that `member` may see for each of `instance_ids`, by id."""
    rows = statements.select_visible_suggestions(member, instance_ids)
    return {
        pk: DisplaySuggestion(sense_id, confidence, str(_REASON_FIELD.from_db_value(reason)))
        for pk, sense_id, confidence, reason in reversed(rows)
    }


def load_gold(member: Member, instance_ids: list[int], answered_ids: set[int]) -> list[Gold]:
    """Return the gold of `instance_ids` to display to `member`.

    Omits gold that derives from labels on `answered_ids`, the instances that the member has
    answered, because it would be stale as soon as they change the answer.
    """
    visible = filter_with_exists(Gold.objects.filter_visible(member), instance__in=instance_ids)
    return [
        gold for gold in visible if gold.source != Gold.Source.LABELS or gold.pk not in answered_ids
    ]
