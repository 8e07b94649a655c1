"""Summarise the curation state of a project's words. Importing this loads numpy."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Q

from annotation.db.pagination import list_ids
from annotation.models import Entry, Member, Project, Word
from annotation.models.collocations import Judgement
from annotation.services.collocations.entries import find_hidden_collocations
from annotation.services.collocations.evaluation import DictionaryEvaluator
from annotation.services.collocations.matching import can_see_training_gold
from annotation.services.collocations.statistics import (
    WordDictionaryStatistics,
    get_word_statistics,
)
from annotation.services.corpus.word_queries import (
    get_words_with_entries,
    load_words,
    search_word_ids,
)
from annotation.stats.entries import Collocation


class WordOverview(NamedTuple):
    """The state of one word's dictionary entries."""

    word: Word
    statistics: WordDictionaryStatistics | None
    """None if the word has no entries."""
    decided_count: int
    conflict_count: int


class DictionaryOverview(NamedTuple):
    """The overviews of some words, and whether their statistics include the gold counts."""

    words: list[WordOverview]
    is_gold_visible: bool


def search_curation_word_ids(project: Project, search: str) -> Sequence[int]:
    """Return the ids of the words with the prefix `search`.

    If `search` is empty, words with entries come first, whether or not they have instances.
    """
    ids = search_word_ids(project, search)
    if search:
        return ids
    return list(dict.fromkeys([*list_ids(get_words_with_entries(project)), *ids]))


def build_dictionary_overview(member: Member, word_ids: Iterable[int]) -> DictionaryOverview:
    """Return an overview of each of `word_ids`, with gold counts only if `member` may see them."""
    words = load_words(word_ids)
    rows = (
        Entry.objects.filter(word__in=words)
        .values_list("word")
        .annotate(
            decided=Count("pk", filter=~Q(status="")),
            conflicts=Count("pk", filter=Q(conflict=True)),
        )
    )
    entry_counts = {pk: (decided, conflicts) for pk, decided, conflicts in rows}
    statistics = get_word_statistics(member.project, list(entry_counts))
    if not (is_gold_visible := can_see_training_gold(member)):
        statistics = {pk: counts.drop_gold_counts() for pk, counts in statistics.items()}
    overviews = [
        WordOverview(word, statistics.get(word.pk), *entry_counts.get(word.pk, (0, 0)))
        for word in words
    ]
    return DictionaryOverview(overviews, is_gold_visible)


def list_word_entries(
    member: Member, word: Word, evaluator: DictionaryEvaluator
) -> list[dict[str, Any]]:
    """Return each entry of `word` with the judgement of `member` and its gold hits and misses."""
    judgements = Judgement.objects.filter(Q(member=member) | Q(member=None), entry__word=word)
    judgement_by_author: dict[tuple[int, int | None], Any] = {
        (row["entry"], row["member"]): row
        for row in judgements.values("entry", "member", "status", "sense", "ruling")
    }
    fields = ("pk", "status", "sense", "conflict", "model_labelled", "note", "examples")
    entries: list[Any] = list(word.entries.values(*Collocation._fields, *fields))
    hidden_collocations = find_hidden_collocations(member, word.pk)
    for entry in entries:
        collocation = Collocation(*(entry[name] for name in Collocation._fields))
        entry["imported"] = (entry["pk"], None) in judgement_by_author
        entry["mine"] = judgement_by_author.get((entry.pop("pk"), member.pk))
        if collocation in hidden_collocations:
            own = entry["mine"] or {"status": "", "sense": None}
            entry |= dict.fromkeys(("conflict", "model_labelled", "imported"), False)
            entry |= {"status": own["status"], "sense": own["sense"]}
        entry["hits"] = evaluator.hit_counts[collocation, True]
        entry["misses"] = evaluator.hit_counts[collocation, False]
    return entries
