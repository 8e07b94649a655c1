"""Tests of deriving gold from labels, and of adjudication."""

from uuid import uuid4

import pytest

from annotation.errors import Refusal
from annotation.models import Event, Instance, Label, Sense
from annotation.services.assignments.plans import create_plan
from annotation.services.labels import adjudication
from annotation.services.labels.submission import save_label
from tests.support.tagging import (
    create_instances,
    create_member,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)


@pytest.fixture
def instance_id(importer):
    return create_instances(importer, 1)[0]


@pytest.fixture
def annotators(project, member, instance_id):
    create_plan(member, [], None, 3)
    return [create_member(project, name) for name in ("li", "wang", "chen")]


@pytest.fixture
def conflict_id(annotators, instance_id):
    for annotator, answer in zip(annotators, ("hit", "hit", "call"), strict=True):
        label_instance(annotator, instance_id, answer)
    return instance_id


def test_single_annotator_label_is_gold_and_can_be_replaced(member, instance_id):
    label_instance(member, instance_id, "hit")
    assert get_state_and_gold(instance_id) == ("gold", "hit")
    label_instance(member, instance_id, "call play")
    assert (get_state_and_gold(instance_id), Label.objects.count()) == (("gold", "call play"), 1)
    label_instance(member, instance_id, special="name")
    assert get_state_and_gold(instance_id) == ("gold", "name")
    label_instance(member, instance_id)
    assert get_state_and_gold(instance_id) == ("open", None)


def test_single_unsure_label_is_a_conflict(member, instance_id):
    label_instance(member, instance_id, "hit", unsure=True)
    assert get_state_and_gold(instance_id) == ("conflict", None)


def test_repeated_operation_does_not_restore_an_old_label(member, instance_id):
    operation_id = uuid4()
    save_label(member, operation_id, instance_id, [get_sense_id("hit")], "single")
    label_instance(member, instance_id, "call")
    save_label(member, operation_id, instance_id, [get_sense_id("hit")], "single")
    assert get_state_and_gold(instance_id) == ("gold", "call")
    assert Event.objects.filter(action="label").count() == 2


@pytest.mark.parametrize(
    ("names", "special"), [("flower", ""), ("hit flower", ""), ("hit", "name"), ("", "other")]
)
def test_invalid_answers_are_refused(member, instance_id, names, special):
    with pytest.raises(Refusal):
        label_instance(member, instance_id, names, special=special)
    assert not Label.objects.exists()


def test_label_with_merged_sense_resolves_to_the_merge_target(member, instance_id):
    Sense.objects.filter(source_id="play").update(retired=True, merged_into=get_sense_id("hit"))
    label_instance(member, instance_id, "play")
    assert get_state_and_gold(instance_id) == ("gold", "hit")


def test_gold_requires_all_labels_and_is_deleted_on_disagreement(annotators, instance_id):
    for annotator in annotators:
        assert get_state_and_gold(instance_id) == ("open", None)
        label_instance(annotator, instance_id, "hit")
    assert get_state_and_gold(instance_id) == ("gold", "hit")
    label_instance(annotators[0], instance_id, "call")
    assert get_state_and_gold(instance_id) == ("conflict", None)


def test_imported_gold_is_kept_during_a_conflict(member, importer):
    [instance_id] = create_instances(importer, 1, "hit|call")
    label_instance(member, instance_id, "call")
    assert get_state_and_gold(instance_id) == ("gold", "hit call")
    label_instance(member, instance_id, "play")
    assert get_state_and_gold(instance_id) == ("conflict", "hit call")


def test_adjudication_alters_no_label(member, conflict_id):
    before = list(Label.objects.values_list("member", "senses", "updated_at"))
    adjudication.adjudicate_instance(member, conflict_id, [get_sense_id("play")])
    assert get_state_and_gold(conflict_id) == ("gold", "play")
    assert list(Label.objects.values_list("member", "senses", "updated_at")) == before


@pytest.mark.parametrize(
    ("answer", "state"), [("call", "gold"), ("hit", "conflict"), ("", "conflict")]
)
def test_a_later_change_reopens_adjudicated_gold(member, annotators, conflict_id, answer, state):
    adjudication.adjudicate_instance(member, conflict_id, [get_sense_id("hit")])
    label_instance(annotators[2], conflict_id, answer)
    assert get_state_and_gold(conflict_id) == (state, "hit")


def test_adjudications_are_undone_in_reverse_order(member, conflict_id):
    adjudication.adjudicate_instance(member, conflict_id, [get_sense_id("hit")])
    adjudication.adjudicate_instance(member, conflict_id, [], "no-sense")
    adjudication.undo_adjudication(member, conflict_id)
    assert get_state_and_gold(conflict_id) == ("gold", "hit")
    adjudication.undo_adjudication(member, conflict_id)
    assert get_state_and_gold(conflict_id) == ("conflict", None)
    with pytest.raises(Refusal, match="no decision"):
        adjudication.undo_adjudication(member, conflict_id)


def test_a_stale_or_unauthorised_decision_is_refused(member, annotators, conflict_id):
    version = adjudication.get_instance_version(Instance.objects.get())
    label_instance(annotators[0], conflict_id, "play")
    with pytest.raises(Refusal, match="changed"):
        adjudication.adjudicate_instance(
            member, conflict_id, [get_sense_id("hit")], version=version
        )
    with pytest.raises(Refusal, match="curator"):
        adjudication.adjudicate_instance(annotators[0], conflict_id, [get_sense_id("hit")])


def test_gold_under_review_is_kept_until_adjudication(member, importer):
    unchanged_id, changed_id = create_instances(importer, 2, "hit")
    adjudication.request_reviews(member, [unchanged_id, changed_id], "Doubted")
    assert get_state_and_gold(unchanged_id) == get_state_and_gold(changed_id) == ("conflict", "hit")
    adjudication.cancel_review_requests(member, [unchanged_id])
    adjudication.adjudicate_instance(member, changed_id, [get_sense_id("call")])
    assert (get_state_and_gold(unchanged_id), get_state_and_gold(changed_id)) == (
        ("gold", "hit"),
        ("gold", "call"),
    )
    adjudication.undo_adjudication(member, changed_id)
    assert get_state_and_gold(changed_id) == ("conflict", "hit")
