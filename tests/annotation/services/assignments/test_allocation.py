"""Tests of queue order, leases, plans and check items."""

from collections import Counter

import pytest
from django.db.models import F

from annotation.errors import Refusal
from annotation.models import Instance, Label, Member, RepresentativeInstance, Suggestion
from annotation.models.labels import Assignment
from annotation.services.assignments import plans
from annotation.services.assignments.allocation import assign_instances
from annotation.services.assignments.availability import (
    LEASE_DURATION,
    QueueFilter,
    count_available_instances,
    get_available_instances,
)
from annotation.services.labels.gold_examples import get_check_pool, get_gold_examples
from annotation.services.projects import members
from annotation.services.reports.team_progress import get_member_progress, get_word_progress
from tests.support.tagging import (
    create_instances,
    create_member,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)


def label_all_assigned(member, answer="hit"):
    labelled_ids = []
    while batch := assign_instances(member, QueueFilter()):
        for pk in batch:
            label_instance(member, pk, answer, seconds=2)
        labelled_ids += batch
    return labelled_ids


def test_single_annotator_queue_follows_the_requested_order(member, importer):
    create_instances(importer, 6)
    shuffled_ids = list(Instance.objects.order_by("shuffle_key").values_list("pk", flat=True))
    representative = Instance.objects.get(pk=shuffled_ids[4])
    RepresentativeInstance.objects.create(instance=representative, word=representative.word, rank=0)
    for pk, confidence in ((shuffled_ids[1], 0.9), (shuffled_ids[3], 0.4)):
        Suggestion.objects.create(
            instance_id=pk, sense_id=get_sense_id("hit"), confidence=confidence
        )
    assert assign_instances(member, QueueFilter()) == [shuffled_ids[n] for n in (4, 0, 1, 2, 3, 5)]
    assert assign_instances(member, QueueFilter(order="uncertain")) == [shuffled_ids[3]]
    assert assign_instances(member, QueueFilter(order="uncertain"), [shuffled_ids[3]]) == [
        shuffled_ids[1],
        shuffled_ids[4],
    ]
    assert assign_instances(member, QueueFilter(order="picks")) == [shuffled_ids[4]]
    assert (
        assign_instances(member, QueueFilter(), excluded_ids=shuffled_ids[1:]) == shuffled_ids[:1]
    )


def test_each_planned_instance_is_assigned_exactly_as_often_as_required(project, member, importer):
    create_instances(importer, 30)
    create_instances(importer, 5, lemma="花")
    assert plans.create_plan(member, ["打"], 12, 3) == (12, 1, 0)
    annotators = [create_member(project, f"p{n}") for n in range(8)]
    first_batches = [assign_instances(annotator, QueueFilter()) for annotator in annotators]
    assert list(Counter(pk for batch in first_batches for pk in batch).values()) == [3] * 12
    assert [sorted(assign_instances(annotator, QueueFilter())) for annotator in annotators] == [
        sorted(b) for b in first_batches
    ]
    for annotator in annotators:
        label_all_assigned(annotator)
    assert list(Counter(Label.objects.values_list("instance", flat=True)).values()) == [3] * 12
    [row] = get_word_progress(project, project.words.filter(lemma="打"))
    assert (row.instances, row.gold, row.output.labels, row.output.per_hour) == (12, 12, 36, 1800)


def test_instance_is_reassigned_after_skip_release_or_lease_expiry(project, importer):
    [instance_id] = create_instances(importer, 1)
    li, wang, chen = (create_member(project, name) for name in ("li", "wang", "chen"))
    assert (assign_instances(li, QueueFilter()), assign_instances(wang, QueueFilter())) == (
        [instance_id],
        [],
    )
    label_instance(li, instance_id, skipped=True)
    assert (assign_instances(li, QueueFilter()), assign_instances(wang, QueueFilter())) == (
        [],
        [instance_id],
    )
    Assignment.objects.update(renewed_at=F("renewed_at") - LEASE_DURATION)
    assert (assign_instances(chen, QueueFilter()), assign_instances(wang, QueueFilter())) == (
        [instance_id],
        [],
    )
    members.release_assignments(chen)
    assert assign_instances(li, QueueFilter(skipped=True)) == [instance_id]


def test_withdrawing_a_label_keeps_the_lease(project, importer):
    [instance_id] = create_instances(importer, 1)
    li, wang = create_member(project, "li"), create_member(project, "wang")
    label_all_assigned(li)
    label_instance(li, instance_id)
    assert (assign_instances(wang, QueueFilter()), assign_instances(li, QueueFilter())) == (
        [],
        [instance_id],
    )


def test_plan_reopens_gold_only_with_include_tagged(project, member, importer):
    old, new = create_instances(importer, 2)
    label_instance(member, old, "hit")
    assert plans.create_plan(member, [], None, 2) == (1, 1, 0)
    label_instance(member, old, "call")
    label_instance(member, new, "call")
    assert (get_state_and_gold(old), get_state_and_gold(new)) == (("gold", "call"), ("open", None))
    assert plans.create_plan(member, [], None, 2, include_tagged=True) == (2, 1, 1)
    plans.end_plan(member)
    assert get_state_and_gold(old) == get_state_and_gold(new) == ("open", None)


def test_replanning_keeps_partly_labelled_instances(member, importer):
    create_instances(importer, 9)
    plans.create_plan(member, [], 6, 2)
    labelled_id = Instance.objects.filter(planned=True).latest("shuffle_key").pk
    label_instance(member, labelled_id, "hit")
    plans.create_plan(member, [], 2, 2)
    planned = Instance.objects.filter(planned=True).values_list("pk", flat=True)
    assert len(planned) == 2
    assert labelled_id in planned


def test_check_items_measure_accuracy_without_changing_gold(project, member, importer):
    gold = create_instances(importer, 20, "hit")
    create_instances(importer, 16)
    plans.create_plan(member, [], None, 2)
    project.refresh_from_db()
    project.check_every = 5
    project.save()
    li, wang = create_member(project, "li"), create_member(project, "wang")
    checks = set(label_all_assigned(li, "hit")) & set(gold)
    label_all_assigned(wang, "call")
    rows = get_member_progress(project.members.filter(role=Member.Role.ANNOTATOR))
    assert [(row.checks, row.checks_correct) for row in rows] == [(4, 4), (4, 0)]
    assert {get_state_and_gold(pk) for pk in checks} == {("gold", "hit")}
    examples = get_gold_examples(li, [Instance.objects.first().word_id])[get_sense_id("hit")]
    assert examples
    assert set(examples).isdisjoint(get_check_pool(project))


def test_removed_member_keeps_labels_and_last_owner_cannot_be_demoted(project, member, importer):
    [instance_id] = create_instances(importer, 1)
    li = create_member(project, "li")
    label_instance(li, instance_id, "hit")
    members.set_member_role(member, li, None)
    assert (Label.objects.get().member.user, get_state_and_gold(instance_id)) == (
        None,
        ("gold", "hit"),
    )
    with pytest.raises(Refusal, match="needs an owner"):
        members.set_member_role(member, member, Member.Role.CURATOR)


def test_available_count_equals_queryset_count_at_every_step(project, member, importer):
    ids = create_instances(importer, 40) + create_instances(importer, 4, lemma="花")
    first = Instance.objects.get(pk=ids[0])
    RepresentativeInstance.objects.create(instance=first, word=first.word, rank=0)
    annotators = [create_member(project, name) for name in ("li", "wang", "chen")]
    queue_filters = (
        QueueFilter(),
        QueueFilter(first.word_id),
        QueueFilter(skipped=True),
        QueueFilter(order="picks"),
    )
    distinct_counts = set()
    for step in (
        lambda: plans.create_plan(member, ["打"], 35, 2),
        lambda: plans.end_plan(member),
    ):
        step()
        for annotator in annotators:
            annotator.refresh_from_db()
            annotator.project.refresh_from_db()
            labelled, skipped, *_ = assign_instances(annotator, QueueFilter(first.word_id))
            label_instance(annotator, labelled, "hit")
            label_instance(annotator, skipped, skipped=True)
            for other in (annotator, member):
                counts = [
                    count_available_instances(other, queue_filter) for queue_filter in queue_filters
                ]
                assert counts == [
                    get_available_instances(other, queue_filter).count()
                    for queue_filter in queue_filters
                ]
                distinct_counts.update(counts)
    assert len(distinct_counts) > 4
