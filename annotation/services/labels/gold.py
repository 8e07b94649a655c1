"""The rule that derives an instance's gold and state from its labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.db import statements
from annotation.db.bulk import iter_chunks
from annotation.models import Gold, Instance, Label, Sense
from annotation.models.fields import SenseIds, pack_senses, unpack_senses

State = Instance.State


class Answer(NamedTuple):
    """A set of senses or a special tag. With neither, the answer is empty."""

    senses: SenseIds = ()
    special: str = ""

    @property
    def is_present(self) -> bool:
        return bool(self.senses or self.special)

    def is_subset_of(self, gold: Answer) -> bool:
        """Return whether this answer has the special tag of `gold` and a subset of its senses."""
        return self.special == gold.special and set(self.senses) <= set(gold.senses)


class Vote(NamedTuple):
    answer: Answer
    unsure: bool
    reviewed: bool
    revised: bool = False
    uncopied_label_id: int | None = None
    """The id of the label, unless it was imported or already has a `BlindLabel`."""


def resolve_votes(votes: Sequence[Vote], required_count: int) -> tuple[State, Answer | None]:
    """Return the state and gold, if any, of an instance without imported or adjudicated gold.

    The instance stays open until it has `required_count` votes, so that the last annotator is as
    blind as the first. In a one-member project, that member's label is gold. A revised vote is not
    independent, so it leaves the decision to a curator.
    """
    if len(votes) < max(required_count, 1):
        return State.OPEN, None
    if any(vote.revised for vote in votes):
        return State.CONFLICT, None
    if len({vote.answer for vote in votes}) > 1 or all(vote.unsure for vote in votes):
        return State.CONFLICT, None
    return State.GOLD, votes[0].answer


def is_gold_uncontested(gold: Answer, reviewed_label_count: int, votes: Sequence[Vote]) -> bool:
    """Return whether `votes` leave imported or adjudicated `gold` uncontested.

    The gold is kept in either case.
    """
    unreviewed_answers = [vote.answer for vote in votes if not vote.reviewed]
    return len(votes) - len(unreviewed_answers) == reviewed_label_count and all(
        answer.is_subset_of(gold) for answer in unreviewed_answers
    )


def recompute_gold(instance_ids: Iterable[int]) -> None:
    """Recompute the gold and state of the instances from their labels."""
    for chunk in iter_chunks(instance_ids):
        _recompute_gold_chunk(chunk)


def _load_votes(instance_ids: list[int]) -> dict[int, list[Vote]]:
    """Update `Label.revised` on the instances, and return their votes by instance id."""
    votes, label_ids_by_revised = defaultdict(list), defaultdict(list)
    for row in statements.select_votes(instance_ids):
        pk, label_id, senses, special, unsure, reviewed, is_uncopied, was_revised, *blind = row
        answer = Answer(unpack_senses(senses), special)
        revised = blind[0] is not None and _is_revision(answer, unsure, *blind)
        votes[pk].append(Vote(answer, unsure, reviewed, revised, label_id if is_uncopied else None))
        if revised != was_revised:
            label_ids_by_revised[revised].append(label_id)
    for revised, label_ids in label_ids_by_revised.items():
        Label.objects.filter(pk__in=label_ids).update(revised=revised)
    return votes


def _is_revision(
    answer: Answer, unsure: bool, blind_senses: str, blind_special: str, blind_unsure: bool
) -> bool:
    """Return whether a label differs from its `BlindLabel` by more than a merge of senses."""
    if (answer.special, unsure) != (blind_special, blind_unsure):
        return True
    if (blind_sense_ids := unpack_senses(blind_senses)) == answer.senses:
        return False
    merge_targets = Sense.objects.filter(pk__in=blind_sense_ids).values_list("pk", "merged_into")
    return {target or pk for pk, target in merge_targets} != set(answer.senses)


def _list_disclosed_label_ids(votes: list[Vote], state: State, source: str | None) -> list[int]:
    """Return the labels that need a `BlindLabel`, because their authors can now see the others.

    Must match `InstanceQuerySet.filter_discussed`. `source` is that of the instance's gold.
    """
    is_pending = state == State.CONFLICT and source in (None, Gold.Source.LABELS)
    return [
        vote.uncopied_label_id
        for vote in votes
        if vote.uncopied_label_id and len(votes) > 1 and (is_pending or vote.reviewed)
    ]


def _recompute_gold_chunk(ids: list[int]) -> None:
    votes = _load_votes(ids)
    ids_by_new_state: dict[State, list[int]] = defaultdict(list)
    stale_gold_ids, new_gold_rows = [], []
    disclosed_label_ids: list[int] = []
    for row in statements.select_instance_states(ids):
        pk, state, review_reason, required, senses, special, source, reviewed_label_count = row
        gold = Answer(unpack_senses(senses), special) if source else None
        if gold and source != Gold.Source.LABELS:
            new_state = (
                State.GOLD
                if is_gold_uncontested(gold, reviewed_label_count, votes[pk])
                else State.CONFLICT
            )
        else:
            new_state, agreed_answer = resolve_votes(votes[pk], required)
            if gold and agreed_answer != gold:
                stale_gold_ids.append(pk)
            if agreed_answer and agreed_answer != gold:
                new_gold_rows.append((pk, pack_senses(agreed_answer.senses), agreed_answer.special))
        if review_reason:
            new_state = State.CONFLICT
        disclosed_label_ids += _list_disclosed_label_ids(votes[pk], new_state, source)
        if new_state != state:
            ids_by_new_state[new_state].append(pk)
    if disclosed_label_ids:
        statements.insert_blind_labels(disclosed_label_ids)
    if stale_gold_ids:
        Gold.objects.filter(pk__in=stale_gold_ids).delete()
    statements.insert_derived_gold(new_gold_rows)
    for new_state, changed_ids in ids_by_new_state.items():
        statements.update_instance_states(changed_ids, new_state.value)
