"""Queries for a project's words."""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from django.db.models import Count, Exists, Max, OuterRef, Prefetch, QuerySet

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.db.pagination import fetch_in_order, list_ids
from annotation.errors import Refusal
from annotation.models import Entry, Event, EventAction, Instance, Project, Sense, Word
from annotation.models.querysets import filter_with_exists
from annotation.services.counters import count_instances, get_instances_version
from annotation.text import model as text
from annotation.text.languages import get_analyser
from annotation.text.model import fold_lemma


def parse_lemma_list(user_input: str) -> list[str]:
    """Split `user_input` into lemmas at newlines, commas and semicolons."""
    return [lemma for part in re.split(r"[\r\n,;，、；]", user_input) if (lemma := part.strip())]


def get_words_by_lemma(project: Project, lemmas: Sequence[str]) -> list[Word]:
    """Return the words for `lemmas`, with any part of speech.

    Raises `Refusal` if one is unknown.
    """
    words = list(project.words.filter(key__in=map(fold_lemma, lemmas)).order_by("key", "pos"))
    matched_keys = {word.key for word in words}
    variants = {
        lemma: find_words_by_lemma(project, lemma)
        for lemma in lemmas
        if fold_lemma(lemma) not in matched_keys
    }
    if missing := [lemma for lemma, matches in variants.items() if not matches]:
        raise Refusal(
            _("The inventory has no senses for: {missing}.", missing=format_list(missing))
        )
    return list(dict.fromkeys(chain(words, *variants.values())))


def find_words_by_lemma(project: Project, lemma: str) -> list[Word]:
    """Return the words for `lemma` or, if there are none, for the same word in another script."""
    words = project.words.order_by("key", "pos")
    if matches := list(words.filter(key=fold_lemma(lemma))):
        return matches
    forms = get_analyser(project.language).list_written_forms(lemma.strip())
    keys = set(map(fold_lemma, forms)) - {fold_lemma(lemma)}
    return list(words.filter(key__in=keys))


def get_ambiguous_words(project: Project) -> QuerySet[Word]:
    """Return the words that have at least two unretired senses."""
    active_senses = Sense.objects.filter(word=OuterRef("pk"), retired=False).order_by()
    return project.words.filter(Exists(active_senses[1:]))


def get_word_ids_with_instances(project: Project, in_plan: bool = False) -> Sequence[int]:
    """Return the ids of the words that have instances (planned ones if `in_plan`), by lemma."""
    filters = {"planned": True} if in_plan else {}
    return _load_word_ids_with_instances(
        project, in_plan, get_instances_version(project, **filters)
    )


@lru_cache(maxsize=8)
def _load_word_ids_with_instances(
    project: Project, in_plan: bool, version: object
) -> Sequence[int]:
    instances = Instance.objects.filter(word=OuterRef("pk"))
    if in_plan:
        # Listing every state lets the query use the index of planned instances to find the word.
        instances = instances.filter(project=project, state__in=Instance.State, planned=True)
    return array("q", list_ids(project.words.filter(Exists(instances)).order_by("key", "pos")))


def get_active_words(project: Project) -> QuerySet[Word]:
    """Return the words that have instances or, if there are none, all ambiguous words."""
    if not count_instances(project):
        return get_ambiguous_words(project)
    return project.words.filter(Exists(Instance.objects.filter(word=OuterRef("pk"))))


def get_words_with_entries(project: Project) -> QuerySet[Word]:
    """Return the words that have a dictionary entry, by lemma."""
    words = filter_with_exists(project.words.all(), pk__in=Entry.objects.values("word"))
    return words.order_by("key", "pos")


def get_word_instances_version(word: Word) -> tuple[object, ...]:
    """Return a cache key that changes when an instance of `word` is added, deleted or edited.

    It also changes when the text is analysed again.
    """
    aggregates = word.instances.aggregate(Count("pk"), Max("pk"))
    span_updates = Event.objects.filter(project=word.project_id, action=EventAction.EDIT_INSTANCE)
    return (
        word.project.created_at,
        word.project.analysis_version,
        *aggregates.values(),
        *span_updates.aggregate(Max("pk")).values(),
    )


def resolve_lemma(project: Project, lemma: str) -> list[text.Word]:
    """Return the inventory's words for `lemma` or, if none, one word without a part of speech."""
    stored = find_words_by_lemma(project, lemma)
    return [word.to_text_model() for word in stored] or [text.Word(lemma.strip())]


def search_word_ids(project: Project, search: str) -> Sequence[int]:
    """Return the ids of the words with the prefix `search`, by lemma.

    If `search` is empty, the active words come first, and then all others, newest first.
    """
    if search:
        words = project.words.filter(key__startswith=fold_lemma(search))
        return list_ids(words.order_by("key", "pos"))
    if not count_instances(project):
        return _append_other_words(
            project, list_ids(get_ambiguous_words(project).order_by("key", "pos"))
        )
    words_version = project.words.aggregate(Count("pk"), Max("pk")).values()
    return _load_all_word_ids(project, (get_instances_version(project), *words_version))


@lru_cache(maxsize=4)
def _load_all_word_ids(project: Project, version: object) -> Sequence[int]:
    return _append_other_words(project, get_word_ids_with_instances(project))


def _append_other_words(project: Project, word_ids: Sequence[int]) -> Sequence[int]:
    return array("q", dict.fromkeys(chain(word_ids, list_ids(project.words.order_by("-pk")))))


def get_words_with_senses(project: Project, lemma: str = "") -> QuerySet[Word]:
    """Return the words of `project`, or only those for `lemma`, with all their senses."""
    words = project.words.prefetch_related("senses").order_by("pk")
    return words.filter(key=fold_lemma(lemma)) if lemma else words


def load_words(ids: Iterable[int]) -> list[Word]:
    """Return the words with `ids`, in that order."""
    return fetch_in_order(Word.objects.all(), ids)


def load_words_with_active_senses(ids: Iterable[int]) -> list[Word]:
    """Return the words with `ids`, in that order, with only their unretired senses prefetched."""
    active_senses = Prefetch("senses", Sense.objects.filter(retired=False))
    return fetch_in_order(Word.objects.prefetch_related(active_senses), ids)
