"""Collect the evidence for judging one collocation. Importing this loads numpy."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.db.pagination import fetch_in_order
from annotation.models import Member, Word
from annotation.models.collocations import Judgement
from annotation.models.fields import SenseIds
from annotation.services.collocations.entries import find_hidden_collocations
from annotation.services.collocations.evaluation import DictionaryEvaluator
from annotation.services.collocations.judgements import normalise_collocation
from annotation.services.collocations.matching import CollocationMatcher, load_training_gold
from annotation.services.corpus.sense_queries import get_sense_ids_by_source_id
from annotation.stats.entries import Collocation
from annotation.stats.examples import find_examples
from annotation.text.model import ConcordanceLine

_MAX_OVERLAPPING_RULES = 4


class CollocationEvidence(NamedTuple):
    """What the corpus, the dictionary, other members and gold say about a collocation."""

    lines: Sequence[ConcordanceLine]
    occurrence_count: int
    overlapping_rules: list[dict[str, Any]]
    judgements: list[dict[str, Any]]
    """Empty unless the reader is a curator."""
    gold_counts: list[tuple[SenseIds, int]]
    """The number of matched training instances with each gold answer, most frequent first."""
    gold_lines: list[tuple[ConcordanceLine, SenseIds]]


def collect_evidence(
    member: Member, matcher: CollocationMatcher, collocation: Collocation, limit: int
) -> CollocationEvidence:
    """Return the evidence that `member` may see, with at most `limit` corpus and gold lines."""
    word = matcher.word
    collocation = normalise_collocation(collocation, member.project.language)
    lines, occurrence_count = find_examples(
        matcher.corpus, word.to_text_model(), collocation, limit
    )
    return CollocationEvidence(
        lines,
        occurrence_count,
        _list_overlapping_rules(member, matcher, collocation),
        _list_judgements(word, collocation) if member.can_curate else [],
        *_match_training_gold(member, matcher, collocation, limit),
    )


def _list_overlapping_rules(
    member: Member, matcher: CollocationMatcher, collocation: Collocation
) -> list[dict[str, Any]]:
    word, language = matcher.word, member.project.language
    sense_ids = get_sense_ids_by_source_id(word)
    overlaps = DictionaryEvaluator(member, matcher).find_overlapping_rules(collocation)
    hidden_collocations = find_hidden_collocations(member, word.pk)
    overlaps = [item for item in overlaps if item.rule.collocation not in hidden_collocations]
    return [
        overlap._asdict()
        | {
            "rule": overlap.rule.collocation.format_with_lemma(word.lemma, language),
            "sense": sense_ids[overlap.rule.sense],
            "why": str(overlap.why),
        }
        for overlap in overlaps[:_MAX_OVERLAPPING_RULES]
    ]


def _list_judgements(word: Word, collocation: Collocation) -> list[dict[str, Any]]:
    entries = word.entries.filter(**collocation._asdict())
    judgements = Judgement.objects.filter(entry__in=entries).order_by("updated_at")
    return [dict(row) for row in judgements.values("member__name", "status", "sense", "ruling")]


def _match_training_gold(
    member: Member, matcher: CollocationMatcher, collocation: Collocation, limit: int
) -> tuple[list[tuple[SenseIds, int]], list[tuple[ConcordanceLine, SenseIds]]]:
    gold = load_training_gold(member, matcher.word)
    matched_ids = (
        [pk for pk in matcher.find_instance_ids(collocation) if pk in gold] if gold else []
    )
    answer_counts = Counter(gold[pk].senses for pk in matched_ids)
    # List the rarest answers first, since they are the likely counterexamples to the entry.
    matched_ids.sort(key=lambda pk: (answer_counts[gold[pk].senses], gold[pk].shuffle_key))
    instances = fetch_in_order(
        matcher.word.instances.select_related("sentence"), matched_ids[:limit]
    )
    gold_lines = [(instance.line, gold[instance.pk].senses) for instance in instances]
    return answer_counts.most_common(), gold_lines
