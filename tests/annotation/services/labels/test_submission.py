"""Tests of saving label submissions in batches."""

from uuid import UUID, uuid4

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Event, Gold, Instance, Label
from annotation.models.labels import Assignment
from annotation.services.assignments.allocation import assign_instances
from annotation.services.assignments.availability import QueueFilter
from annotation.services.assignments.plans import create_plan
from annotation.services.labels import adjudication
from annotation.services.labels.submission import LabelSubmission, save_valid_submissions
from tests.support.tagging import (
    create_instances,
    create_member,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)

COMPARED_FIELDS = {
    Label: "instance member senses special unsure view suggestion_shown is_check reviewed seconds",
    Assignment: "instance member state is_check",
    Gold: "instance senses special source",
    Instance: "pk state",
}


def capture_state_after(batches):
    with transaction.atomic():
        refusals = [str(refusal) for batch in batches for refusal in save_valid_submissions(batch)]
        rows = [
            set(model.objects.values_list(*names.split()))
            for model, names in COMPARED_FIELDS.items()
        ]
        history = Event.objects.order_by("pk").values_list("member", "operation", "detail")
        state = refusals, rows, list(history)
        transaction.set_rollback(True)
    return state


def test_batched_and_individual_saves_are_equivalent(project, member, importer):
    instance_ids = create_instances(importer, 3)
    create_plan(member, [], None, 2)
    li, wang = create_member(project, "li"), create_member(project, "wang")
    assign_instances(li, QueueFilter())
    label_instance(li, instance_ids[0], "hit", seconds=3)
    label_instance(wang, instance_ids[0], "call", suggestion_shown=True)
    adjudication.adjudicate_instance(member, instance_ids[0], [get_sense_id("hit")])
    submission_strategy = st.builds(
        LabelSubmission,
        st.sampled_from([li, wang]),
        st.integers(0, 30).map(lambda number: UUID(int=number)),
        st.sampled_from([*instance_ids, instance_ids[-1] + 1000]),
        st.sampled_from(
            [[], [], [get_sense_id("hit")], [get_sense_id("call")], [get_sense_id("flower")]]
        ),
        st.sampled_from(["single", "article"]),
        special=st.sampled_from(["", "", "", "name"]),
        unsure=st.booleans(),
        skipped=st.booleans(),
        suggestion_shown=st.booleans(),
        seconds=st.sampled_from([0, 1.5, 500]),
        comment=st.sampled_from([None] * 6 + ["why?", " "]),
    )

    @settings(suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(submission_strategy, min_size=4, max_size=14))
    def assert_equivalent(submissions):
        assert capture_state_after([submissions]) == capture_state_after(
            [[submission] for submission in submissions]
        )

    assert_equivalent()


def test_refused_submission_does_not_affect_others_in_its_batch(member, importer):
    first, second = create_instances(importer, 2)
    answers = [(first, "hit", 2), (second, "flower", 1), (first, "call", 300)]
    refusals = save_valid_submissions(
        [
            LabelSubmission(member, uuid4(), pk, [get_sense_id(name)], "single", seconds=s)
            for pk, name, s in answers
        ]
    )
    assert [refusal is None for refusal in refusals] == [True, False, True]
    assert (get_state_and_gold(first), get_state_and_gold(second)) == (
        ("gold", "call"),
        ("open", None),
    )
    assert Label.objects.get().seconds == 2 + 120


def test_query_count_is_independent_of_batch_size(member, importer):
    instance_ids, hit = create_instances(importer, 52), get_sense_id("hit")

    def count_queries(ids):
        with CaptureQueriesContext(connection) as captured:
            save_valid_submissions(
                [LabelSubmission(member, uuid4(), pk, [hit], Label.View.ARTICLE) for pk in ids]
            )
        return len(captured)

    count_queries(instance_ids[:1])
    assert count_queries(instance_ids[1:2]) == count_queries(instance_ids[2:])
    assert Gold.objects.count() == Label.objects.filter(view="article").count() == 52
