"""Create suggestions for the instances that dictionary entries match."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef

from annotation.core.hashing import compute_digest
from annotation.db.pagination import fetch_in_order, list_ids
from annotation.models import Instance, Project, Suggestion, Word
from annotation.models.counters import CachedWordStatistics
from annotation.services.corpus.word_queries import (
    get_word_instances_version,
    get_words_with_entries,
)
from annotation.services.labels.suggestions import replace_suggestions

if TYPE_CHECKING:
    from annotation.services.collocations.matching import CollocationMatcher

_CACHE_NAME = "suggested"


def refresh_dictionary_suggestions(project: Project, word_ids: Iterable[int] | None = None) -> None:
    """Refresh the dictionary suggestions of `word_ids`, or of all words in `project`.

    Call it after adding instances, entries, or the corpus counts that rank entries.
    """
    cached_rows = CachedWordStatistics.objects.filter(project=project, name=_CACHE_NAME)
    ids = {*list_ids(get_words_with_entries(project)), *cached_rows.values_list("word", flat=True)}
    words_with_instances = Word.objects.filter(Exists(Instance.objects.filter(word=OuterRef("pk"))))
    for word in fetch_in_order(
        words_with_instances, sorted(ids if word_ids is None else ids & set(word_ids))
    ):
        word.project = project
        refresh_word_suggestions(word)


def refresh_word_suggestions(word: Word) -> None:
    """Rebuild the dictionary suggestions of `word` if its instances or rules have changed.

    Call it outside a transaction.
    """
    from annotation.services.collocations.matching import CollocationMatcher

    cache_lookup: dict[str, Any] = {
        "project_id": word.project_id,
        "name": _CACHE_NAME,
        "word": word,
    }
    # Check the cache key again after writing, since another writer may have changed the entries.
    while True:
        matcher = CollocationMatcher(word)
        sense_ids = dict(word.senses.values_list("source_id", "pk"))
        rules = [(rule.collocation, sense_ids[rule.sense]) for rule in matcher.rules]
        cache_key = compute_digest(rules, rules and get_word_instances_version(word))
        if CachedWordStatistics.objects.filter(**cache_lookup, cache_key=cache_key).exists():
            return
        CachedWordStatistics.objects.filter(**cache_lookup).delete()
        replace_suggestions(
            word.pk, Suggestion.Source.DICTIONARY, _iter_suggestion_rows(matcher, sense_ids)
        )
        CachedWordStatistics.objects.update_or_create(
            **cache_lookup, defaults={"cache_key": cache_key, "statistics": []}
        )


def _iter_suggestion_rows(
    matcher: CollocationMatcher, sense_ids: dict[str, int]
) -> Iterator[tuple[int, int, float, str]]:
    """Yield (instance id, sense id, confidence, reason) for each matched instance.

    The confidence is the fraction of matching entries that have the suggested sense.
    """
    word = matcher.word
    language = word.project.language
    reasons = {
        rule: rule.collocation.format_with_lemma(word.lemma, language) for rule in matcher.rules
    }
    for instance, rules in matcher.rules_by_instance.items() if reasons else ():
        top_rule = rules[0]
        confidence = sum(rule.sense == top_rule.sense for rule in rules) / len(rules)
        yield instance, sense_ids[top_rule.sense], confidence, reasons[top_rule]
