"""Tests for the adjudications and undos that the review page queues."""

from uuid import uuid4

from annotation.models import Event, Member
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.services.labels.decisions import Decision, save_decisions
from tests.support.tagging import create_instances, create_member, get_sense_id, get_state_and_gold


def test_resent_batch_changes_nothing(member, importer):
    [pk] = create_instances(importer, 1)
    first = Decision(uuid4(), pk, 0, senses=[get_sense_id("hit")])
    undo = Decision(uuid4(), pk, 0, first.id, undo=True)
    second = Decision(uuid4(), pk, 0, undo.id, senses=[get_sense_id("call")])
    for _ in range(2):
        assert save_decisions(member, [first, undo, second]) == [None] * 3
    assert get_state_and_gold(pk) == ("gold", "call")
    assert Event.objects.filter(instance=pk).count() == 3


def test_undo_of_a_refused_decision_keeps_the_earlier_one(member, importer):
    [pk] = create_instances(importer, 1)
    adjudicate_instance(member, pk, [get_sense_id("hit")])
    invalid = Decision(uuid4(), pk, senses=[get_sense_id("flower")])
    assert all(save_decisions(member, [invalid, Decision(uuid4(), pk, None, invalid.id, True)]))
    assert get_state_and_gold(pk) == ("gold", "hit")


def test_undo_keeps_the_decision_of_another_curator(project, member, importer):
    [pk] = create_instances(importer, 1)
    curator = create_member(project, "wang", Member.Role.CURATOR)
    adjudicate_instance(curator, pk, [get_sense_id("hit")])
    [refusal] = save_decisions(member, [Decision(uuid4(), pk, undo=True)])
    assert "Another curator" in str(refusal)
    assert get_state_and_gold(pk) == ("gold", "hit")
