"""Match a word's collocations against its instances and gold. Importing this loads numpy."""

from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from annotation.db.bulk import iter_chunks
from annotation.db.transactions import open_read_snapshot
from annotation.models import Gold, Instance, Member, Sentence, Word
from annotation.models.fields import SenseIds
from annotation.services.collocations.entries import get_active_entries
from annotation.services.corpus.loading import load_corpus
from annotation.services.corpus.word_queries import get_word_instances_version
from annotation.services.permissions import can_view_all_gold
from annotation.stats.collocations import measure_collocations
from annotation.stats.contexts import Mask
from annotation.stats.corpus import Corpus, cache_per_corpus
from annotation.stats.decision_list import DecisionRule, group_rules_by_row, sort_rules
from annotation.stats.entries import Collocation
from annotation.stats.instance_contexts import InstanceContexts, SentenceTexts
from annotation.stats.patterns import CollocationMatches, match_collocations
from annotation.stats.shard import Integers
from annotation.text import model as text

_MAX_NEW_PARSES = 300
"""About a second's work. Tag patterns match the instances whose sentences remain unparsed."""


class WordInstances(NamedTuple):
    """The ids and token contexts of all the instances of one word."""

    ids: Integers
    """Sorted. An instance's index here is its row in `contexts`."""
    contexts: InstanceContexts


@cache_per_corpus(16)
def _load_word_instances(
    corpus: Corpus, word: text.Word, word_id: int, version: object
) -> WordInstances:
    instances = Instance.objects.filter(word=word_id)
    with open_read_snapshot():
        rows = _fetch_raw_rows(
            instances.order_by("pk").values_list("pk", "sentence", "start", "end")
        )
        sentences = Sentence.objects.filter(pk__in=instances.values("sentence")).order_by("pk")
        packed_tokens = dict(_fetch_raw_rows(sentences.values_list("pk", "tokens")))
    table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)
    table[:, 1] = np.searchsorted(np.fromiter(packed_tokens, np.int64), table[:, 1])
    texts = SentenceTexts(partial(_load_sentence_texts, list(packed_tokens)), _MAX_NEW_PARSES)
    contexts = InstanceContexts(corpus, word, list(packed_tokens.values()), table[:, 1:], texts)
    return WordInstances(table[:, 0], contexts)


def _load_sentence_texts(ids: list[int]) -> list[str]:
    texts: dict[int, str] = {}
    for chunk in iter_chunks(ids):
        texts.update(Sentence.objects.filter(pk__in=chunk).values_list("pk", "text"))
    return [texts.get(pk, "") for pk in ids]


def _fetch_raw_rows(queryset: QuerySet[Any, Any]) -> list[Any]:
    """Fetch the rows of `queryset` with a plain cursor. The ORM's row handling doubles the time."""
    with connection.cursor() as cursor:
        cursor.execute(*queryset.query.sql_with_params())
        return list(cursor.fetchall())


class CollocationMatcher:
    """Matches one word's entries against its instances.

    It caches every query, so create one per request.
    """

    def __init__(self, word: Word) -> None:
        self.word = word
        self.corpus = load_corpus(word.project)

    @cached_property
    def instances(self) -> WordInstances:
        return _load_word_instances(
            self.corpus,
            self.word.to_text_model(),
            self.word.pk,
            get_word_instances_version(self.word),
        )

    @cached_property
    def is_open(self) -> Mask:
        """A mask over `instances`: whether each is in the OPEN state."""
        non_open_instances = Instance.objects.filter(
            project=self.word.project_id,
            state__in=set(Instance.State) - {Instance.State.OPEN},
            word=self.word,
        )
        return ~np.isin(
            self.instances.ids, np.array(non_open_instances.values_list("pk", flat=True), np.int64)
        )

    @cached_property
    def rules(self) -> list[DecisionRule]:
        """The word's decision list."""
        entries = get_active_entries(self.word.project).filter(word=self.word)
        rows = entries.values_list("collocate", "side", "pattern", "sense__source_id")
        senses = {Collocation(*row[:3]): row[3] for row in rows}
        measures = measure_collocations(self.corpus, self.word.to_text_model(), list(senses))
        return sort_rules(
            DecisionRule.from_collocation(collocation, sense, measures.get(collocation))
            for collocation, sense in senses.items()
        )

    @cached_property
    def rule_matches(self) -> CollocationMatches:
        """The matches of `rules` among `instances`."""
        return match_collocations(
            self.instances.contexts, [rule.collocation for rule in self.rules]
        )

    @property
    def is_decided(self) -> Mask:
        """A mask over `instances`: whether an entry matches each."""
        return np.bincount(self.rule_matches.rows, minlength=len(self.instances.ids)) > 0

    @cached_property
    def rules_by_instance(self) -> dict[int, list[DecisionRule]]:
        """The matching rules by instance id. The first rule determines the instance's sense."""
        ids = self.instances.ids.tolist()
        return {
            ids[row]: rules
            for row, rules in group_rules_by_row(self.rule_matches, self.rules).items()
        }

    def find_instance_ids(self, collocation: Collocation) -> list[int]:
        """Return the ids of the instances that `collocation` matches."""
        ids, contexts = self.instances
        return list(ids[match_collocations(contexts, [collocation]).rows].tolist())


def can_see_training_gold(member: Member) -> bool:
    """Return whether the curation pages may show gold to `member`.

    That requires a test split. Without one all gold is scored, and entries tuned on it would
    inflate the score.
    """
    return can_view_all_gold(member) and member.project.instances.filter(split="test").exists()


class GoldVisibility(NamedTuple):
    """Whether the curation page of a word shows its gold."""

    is_visible: bool
    needs_test_split: bool
    """Whether the word has gold that only the lack of a test split hides."""


def get_gold_visibility(member: Member, word: Word) -> GoldVisibility:
    """Return whether `member` may see the training gold of `word`, or could with a test split."""
    if can_see_training_gold(member):
        return GoldVisibility(is_visible=True, needs_test_split=False)
    has_gold = can_view_all_gold(member) and Gold.objects.filter(instance__word=word).exists()
    return GoldVisibility(is_visible=False, needs_test_split=has_gold)


class TrainingGold(NamedTuple):
    shuffle_key: int
    senses: SenseIds


def load_training_gold(member: Member | None, word: Word) -> dict[int, TrainingGold]:
    """Return the training gold of `word` that `member` may see, keyed by instance id.

    If `member` is None, return all of it.
    """
    if member and not can_see_training_gold(member):
        return {}
    rows = word.instances.filter(split="train", gold__special="").exclude(state=Instance.State.OPEN)
    return {
        pk: TrainingGold(shuffle_key, senses)
        for pk, shuffle_key, senses in rows.values_list("pk", "shuffle_key", "gold__senses")
    }
