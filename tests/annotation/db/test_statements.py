"""The hand-written SQL returns what the equivalent querysets do."""

from uuid import uuid4

import pytest
from django.db import connection
from django.db.models import F
from django.forms import model_to_dict
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.db import statements
from annotation.models import Event, Gold, Label, Member, Project
from annotation.models.fields import pack_senses
from annotation.models.labels import Assignment
from annotation.services.assignments.allocation import assign_instances
from annotation.services.assignments.availability import LEASE_DURATION, QueueFilter
from annotation.services.labels.batch_writer import LabelRow
from annotation.services.projects.creation import create_project, get_memberships
from tests.support.tagging import create_instances, create_member, label_instance


def test_select_member_agrees_with_memberships(project, owner):
    Project.objects.update(show_suggestions=False, labels_required=3, check_every=7)
    outsider = create_member(create_project("other", "en", None), "outsider").user
    member = statements.select_member(owner.pk, project.pk)
    expected = get_memberships(owner).get()
    assert member.get_deferred_fields() == member.project.get_deferred_fields() == set()
    assert member.project.created_at == expected.project.created_at
    assert repr(model_to_dict(member)) == repr(model_to_dict(expected))
    assert repr(model_to_dict(member.project)) == repr(model_to_dict(expected.project))
    assert statements.select_member(outsider.pk, project.pk) is None

    Project.objects.update(purge_at=timezone.now())
    assert statements.select_member(owner.pk, project.pk) is None
    assert not get_memberships(owner).exists()


def test_select_labels_returns_the_fields_of_label_row(member, importer):
    [instance_id] = create_instances(importer, 1)
    label_instance(member, instance_id, "hit call", unsure=True, seconds=2.5)
    [(*key, senses, special, unsure, view, shown, seconds, reviewed, is_check, pk)] = (
        Label.objects.values_list("instance", "member", *LabelRow._fields)
    )
    expected = (*key, pack_senses(senses), special, unsure, view, shown, seconds, reviewed)
    assert repr(statements.select_labels([instance_id])) == repr([(*expected, is_check, pk)])


def test_inserted_rows_have_the_defaults_of_their_models(project, member, importer):
    instance_ids = create_instances(importer, 250)
    operation_ids = [uuid4() for _ in instance_ids]
    start_time = timezone.now()
    statements.insert_labels([(pk, member.pk, *LabelRow("|1|")[:-1]) for pk in instance_ids])
    statements.insert_derived_gold([(pk, "|1|", "") for pk in instance_ids])
    statements.insert_assignments([(pk, member.pk, "held") for pk in instance_ids])
    statements.insert_events(
        [
            (project.pk, member.pk, "label", pk, operation_id.hex, "{}")
            for pk, operation_id in zip(instance_ids, operation_ids, strict=True)
        ]
    )
    event = Event(project=project, member=member, action="label", operation=operation_ids[-1])
    for expected, time_field in (
        (Label(member=member, senses=(1,)), "updated_at"),
        (Gold(senses=(1,), source=Gold.Source.LABELS), "updated_at"),
        (Assignment(member=member), "renewed_at"),
        (event, "created_at"),
    ):
        rows = type(expected).objects.filter(instance__isnull=False).order_by("instance")
        assert list(rows.values_list("instance", flat=True)) == instance_ids
        stored, excluded = rows.last(), ("id", "instance", time_field)
        assert model_to_dict(stored, exclude=excluded) == model_to_dict(expected, exclude=excluded)
        assert start_time <= getattr(stored, time_field) <= timezone.now()


def test_select_recorded_operations_returns_uuids(member, importer):
    label_instance(member, *create_instances(importer, 1), "hit")
    operation_id = Event.objects.get(action="label").operation
    assert statements.select_recorded_operations([uuid4(), operation_id]) == {operation_id}


@pytest.mark.parametrize("id_count", [0, 100_000])
def test_an_id_list_may_have_any_length(member, importer, id_count):
    [instance_id] = create_instances(importer, 1)
    rows = statements.select_instance_sentences(list(range(instance_id, instance_id + id_count)))
    assert [row[1] for row in rows] == [instance_id][:id_count]


def test_count_annotators_agrees_with_can_label(project):
    for role in Member.Role:
        create_member(project, role.name, role)
    project.members.create(name="imported", role=Member.Role.ANNOTATOR)
    expected = [member for member in project.members.all() if member.user and member.can_label]
    assert statements.count_annotators(project.pk) == len(expected) == 4


def test_leases_are_renewed_only_when_stale_and_deleted_when_expired(project, importer):
    create_instances(importer, 3)
    annotator = create_member(project, "li")
    instance_ids = assign_instances(annotator, QueueFilter())
    with CaptureQueriesContext(connection) as queries:
        assert assign_instances(annotator, QueueFilter(), instance_ids) == []
    assert not [query for query in queries if query["sql"].startswith(("UPDATE", "DELETE"))]

    Assignment.objects.update(renewed_at=F("renewed_at") - LEASE_DURATION / 2)
    Assignment.objects.filter(instance=instance_ids[0]).update(
        renewed_at=timezone.now() - LEASE_DURATION
    )
    start_time = timezone.now()
    assign_instances(annotator, QueueFilter(), instance_ids)
    renewal_times = dict(Assignment.objects.values_list("instance", "renewed_at"))
    assert renewal_times.keys() == set(instance_ids[1:])
    assert min(renewal_times.values()) >= start_time
