"""Draft an entry from gold, suggestions and the inventory. Importing this loads numpy.

Drafted collocations and examples are stored as model-labelled.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress, iter_with_progress
from annotation.errors import Refusal
from annotation.models import Entry, Member, Project, Sense, SenseDetail, Suggestion, Word
from annotation.services.collocations.corpus_examples import (
    iter_collocation_examples,
    list_sense_examples,
    mark_gold_examples,
)
from annotation.services.collocations.judgements import derive_entry_state
from annotation.services.collocations.matching import CollocationMatcher, load_training_gold
from annotation.services.collocations.suggestions import refresh_word_suggestions
from annotation.services.corpus.word_queries import get_active_words
from annotation.services.dictionary.editing import require_editor
from annotation.services.dictionary.examples import record_entry_event
from annotation.stats.collocations import CandidateSelection
from annotation.stats.entries import ADJACENT, Collocation, ExtractionOptions, format_fingerprint
from annotation.stats.examples import find_example_spans
from annotation.stats.patterns import match_collocations
from annotation.text.dictionary import Example
from annotation.text.model import fold_lemma
from annotation.text.tags import TAGS

COLLOCATIONS_PER_SENSE = 6
MIN_PURITY = 0.9
"""The fraction of a collocation's labelled instances that must have one sense."""
MIN_CONFIDENCE = 0.8
"""A less confident suggestion is no evidence."""
_MIN_COUNT = 2
_WEAK_COLLOCATION_LIMIT = 3
_MAX_CANDIDATES = 2000
_EXAMPLE_CANDIDATES = 4


class DraftCounts(NamedTuple):
    collocations: int
    examples: int

    @property
    def summary(self) -> str:
        if not any(self):
            return _(
                "Nothing was added. A draft needs collocations that occur in tagged instances of "
                "one sense: tag some more, or add text."
            )
        return _(
            "Drafted collocations: {collocations:,}. Drafted examples: {examples:,}.",
            collocations=self.collocations,
            examples=self.examples,
        )


class _Proposal(NamedTuple):
    collocation: Collocation
    sense_id: int
    vote_count: int
    seen: list[str]


def draft_entries(
    project: Project, lemmas: Sequence[str], progress: Progress = ignore_progress
) -> DraftCounts:
    """Draft the entries of `lemmas`, or of every word that has instances, for the operator."""
    words = get_active_words(project)
    if lemmas:
        words = project.words.filter(key__in=map(fold_lemma, lemmas))
        keys = set(words.values_list("key", flat=True))
        if missing := [lemma for lemma in lemmas if fold_lemma(lemma) not in keys]:
            raise Refusal(
                _('The inventory has no "{lemma}". A curator can add it.', lemma=missing[0])
            )
    counts = [
        draft_entry(None, word) for word in iter_with_progress(list(words), progress, _("Drafting"))
    ]
    return DraftCounts(sum(c.collocations for c in counts), sum(c.examples for c in counts))


def draft_entry(member: Member | None, word: Word) -> DraftCounts:
    """Add the top collocations of each sense of `word`, and an example wherever there is none.

    No judged collocation is changed. `member` is None for the operator.
    """
    if member:
        require_editor(member, word)
    senses = list(word.senses.filter(retired=False))
    proposals = list(_iter_proposals(word, senses))
    active_entries = word.entries.filter(status=Entry.Status.SENSE, sense__retired=False)
    bare_collocations = [entry.collocation for entry in active_entries if not entry.get_examples()]
    examples = _choose_examples(word, [*bare_collocations, *(p.collocation for p in proposals)])
    with transaction.atomic():
        Word.objects.select_for_update().get(pk=word.pk)
        collocation_count = sum(_store_proposal(word, proposal) for proposal in proposals)
        example_count = 0
        for entry in active_entries.all():
            if entry.collocation in examples and not entry.get_examples():
                entry.set_examples([examples[entry.collocation]])
                entry.updated_at = timezone.now()
                entry.save()
                example_count += 1
        illustrated_ids = set(active_entries.values_list("sense", flat=True))
        example_count += sum(_add_sense_example(s) for s in senses if s.pk not in illustrated_ids)
        counts = DraftCounts(collocation_count, example_count)
        if any(counts):
            record_entry_event(member, word, counts.summary)
    refresh_word_suggestions(word)
    return counts


def _iter_proposals(word: Word, senses: list[Sense]) -> Iterator[_Proposal]:
    """Yield the unjudged collocations that have one sense, by descending logDice.

    A single labelled instance suffices only for a sense that would have few collocations otherwise.
    """
    matcher = CollocationMatcher(word)
    judged = list(word.entries.exclude(status="", conflict=False))
    sense_counts = Counter(entry.sense_id for entry in judged)
    # One collocate is a candidate under several patterns, of which the first is enough.
    used_collocates = {entry.collocate for entry in judged} | {word.lemma}
    proposals = list(_iter_unambiguous_candidates(matcher, senses))
    for min_votes, limit in ((_MIN_COUNT, COLLOCATIONS_PER_SENSE), (1, _WEAK_COLLOCATION_LIMIT)):
        for proposal in proposals:
            if (
                proposal.vote_count >= min_votes
                and sense_counts[proposal.sense_id] < limit
                and proposal.collocation.collocate not in used_collocates
                and not _is_name(matcher, proposal.collocation)
            ):
                sense_counts[proposal.sense_id] += 1
                used_collocates.add(proposal.collocation.collocate)
                yield proposal


def _iter_unambiguous_candidates(
    matcher: CollocationMatcher, senses: list[Sense]
) -> Iterator[_Proposal]:
    """Yield the candidates whose gold has one sense. Other evidence supplements scarce gold."""
    word, candidates = matcher.word, _list_candidates(matcher)
    instance_ids = defaultdict(list)
    rows, indices = match_collocations(matcher.instances.contexts, candidates)
    for index, pk in zip(indices.tolist(), matcher.instances.ids[rows].tolist(), strict=True):
        instance_ids[index].append(pk)
    gold = load_training_gold(None, word)
    suggestions = Suggestion.objects.filter(
        instance__word=word,
        instance__gold=None,
        source=Suggestion.Source.METHOD,
        confidence__gte=MIN_CONFIDENCE,
    )
    suggested_senses = dict(suggestions.values_list("instance", "sense"))
    cue_senses, active_ids = _index_inventory_cues(matcher, senses), {sense.pk for sense in senses}
    for index, collocation in enumerate(candidates):
        matched_gold = [gold[pk] for pk in instance_ids[index] if pk in gold]
        votes = [pk for answer in matched_gold for pk in answer.senses]
        if len(votes) < _MIN_COUNT:
            votes += filter(None, map(suggested_senses.get, instance_ids[index]))
            described_ids = active_ids if len(senses) == 1 else cue_senses[collocation.collocate]
            votes += [*described_ids] * _MIN_COUNT
        for sense_id, vote_count in Counter(votes).most_common(1):
            if vote_count >= MIN_PURITY * len(votes) and sense_id in active_ids:
                seen = sorted({format_fingerprint(answer.shuffle_key) for answer in matched_gold})
                yield _Proposal(collocation, sense_id, vote_count, seen)


def _list_candidates(matcher: CollocationMatcher) -> list[Collocation]:
    """Return the candidates in grammatical relations, then the adjacent nouns."""
    word = matcher.word.to_text_model()
    return [
        candidate.collocation
        for kind in ("grammar", ADJACENT)
        for candidate in CandidateSelection(
            matcher.corpus, word, ExtractionOptions(kind, min_count=_MIN_COUNT)
        ).rank_candidates("log_dice", _MAX_CANDIDATES)
    ]


def _is_name(matcher: CollocationMatcher, collocation: Collocation) -> bool:
    """Return whether the collocate is a proper noun, which a dictionary does not list."""
    spans = find_example_spans(matcher.corpus, matcher.word.to_text_model(), collocation, 1)[0]
    return any(
        TAGS[span.shard.tags[span.first if collocation.side == "left" else span.last]] == "PROPN"
        for span in spans
    )


def _index_inventory_cues(matcher: CollocationMatcher, senses: list[Sense]) -> dict[str, set[int]]:
    """Return, for each content lemma of the inventory's examples, the ids of their senses."""
    sense_ids = defaultdict(set)
    for sense in senses:
        for example in sense.examples:
            for lemma in matcher.corpus.analyser.extract_content_lemmas(example):
                sense_ids[lemma].add(sense.pk)
    return sense_ids


def _choose_examples(word: Word, collocations: list[Collocation]) -> dict[Collocation, Example]:
    """Return a distinct line for each of `collocations`, preferably one without gold."""
    chosen: dict[Collocation, Example] = {}
    texts = {example.text for entry in word.entries.all() for example in entry.get_examples()}
    for collocation in collocations:
        candidates = iter_collocation_examples(word, collocation, _EXAMPLE_CANDIDATES)
        if unused := mark_gold_examples(
            word, (item for item in candidates if item.text not in texts)
        ):
            example = chosen[collocation] = min(unused, key=lambda item: item.reveals_gold)
            example.model_labelled = True
            texts.add(example.text)
    return chosen


def _store_proposal(word: Word, proposal: _Proposal) -> bool:
    """Store `proposal` like an imported decision, unless it was judged meanwhile."""
    entry = word.entries.get_or_create(**proposal.collocation._asdict())[0]
    if entry.judgements.exists():
        return False
    ruling = entry.judgements.create(
        status=Entry.Status.SENSE, sense_id=proposal.sense_id, ruling=True, model_labelled=True
    )
    derive_entry_state(entry, [ruling])
    entry.seen, entry.updated_at = sorted({*entry.seen, *proposal.seen}), timezone.now()
    entry.save()
    return True


def _add_sense_example(sense: Sense) -> bool:
    if SenseDetail.objects.filter(sense=sense).exclude(examples=[]).exists():
        return False
    for example in list_sense_examples(sense, 1):
        example.model_labelled = True
        values = {"examples": [example.to_json()], "updated_at": timezone.now()}
        SenseDetail.objects.update_or_create(sense=sense, defaults=values)
        return True
    return False
