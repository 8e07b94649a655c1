"""Leases, membership changes, plans and the test split, through the pages."""

from uuid import uuid4

import pytest
from django.db.models import F

from annotation.models import Instance, Member
from annotation.models.labels import Assignment
from annotation.services.assignments.availability import IDLE_TIMEOUT
from annotation.services.assignments.plans import create_plan
from annotation.services.corpus.opaque_ids import OpaqueIdCodec
from annotation.services.projects.members import create_invitation, set_member_role
from tests.support.tagging import create_instances, get_state_and_gold, label_instance

Role = Member.Role


def open_tagging_page(client):
    """Return the ids of the page's first items, and the count of open instances that it shows."""
    data = client.get(f"/p/{client.member.project_id}/tag/").context["data"]
    return sorted(OpaqueIdCodec().decode_id(item["id"]) for item in data["items"]), data["open"]


def post_plan(client, **fields):
    return client.post(f"/p/{client.member.project_id}/team/plan/", fields, follow=True)


def get_planned_ids():
    return set(Instance.objects.filter(planned=True).values_list("pk", flat=True))


def test_owner_who_only_opens_the_page_blocks_no_annotator(importer, owner_client, client_factory):
    ids = create_instances(importer, 8)
    annotators = [client_factory(Role.ANNOTATOR) for _ in range(3)]
    create_plan(owner_client.member, [], None, 3)
    for client in (owner_client, *annotators):
        assert open_tagging_page(client) == (ids, 8)
    assert open_tagging_page(owner_client) == ([], 0)


@pytest.mark.parametrize("role", [Role.ANNOTATOR, Role.CURATOR])
def test_leases_yield_only_once_their_holder_is_idle(importer, client_factory, role):
    labelled_id, leased_id = create_instances(importer, 2)
    holder, annotator = client_factory(role), client_factory(Role.ANNOTATOR)
    open_tagging_page(holder)
    label_instance(holder.member, labelled_id, "hit")
    assert open_tagging_page(annotator) == ([], 0)
    Assignment.objects.update(renewed_at=F("renewed_at") - IDLE_TIMEOUT)
    assert open_tagging_page(annotator) == ([leased_id], 1)


def test_member_who_rejoins_is_one_annotator(project, member, importer, client_factory):
    [instance_id] = create_instances(importer, 1)
    client = client_factory(Role.ANNOTATOR, "li")
    create_plan(member, [], None, 2)
    label_instance(client.member, instance_id, "hit")
    set_member_role(member, client.member, None)
    client.post(f"/join/{create_invitation(project, Role.CURATOR).token}/")
    rejoined = project.members.get(user=client.user)
    assert (rejoined.pk, rejoined.name, rejoined.role) == (client.member.pk, "li", Role.CURATOR)
    label_instance(rejoined, instance_id, "hit")
    assert get_state_and_gold(instance_id) == ("open", None)


@pytest.mark.parametrize("path", ["labels/", "collocations/decisions/"])
@pytest.mark.parametrize(("role", "cause"), [(None, "removed"), (Role.VIEWER, "Your role")])
def test_outbox_of_a_removed_or_demoted_member_gets_a_permanent_error(
    project, member, client_factory, path, role, cause
):
    def post_outbox(client, user):
        body = {"user": user.pk, "operations": [{"id": uuid4().hex}]}
        return client.post(f"/p/{project.pk}/{path}", body, content_type="application/json")

    client, outsider = client_factory(Role.ANNOTATOR), client_factory(None)
    set_member_role(member, client.member, role)
    response = post_outbox(client, client.user)
    assert (response.status_code, response.json()["permanent"]) == (403, True)
    assert cause in response.json()["error"]
    assert "permanent" not in post_outbox(client, member.user).text
    assert post_outbox(outsider, outsider.user).status_code == 404


def test_curator_label_outside_the_plan_is_gold(importer, owner_client, client_factory):
    owner, annotator = owner_client.member, client_factory(Role.ANNOTATOR).member
    ids = create_instances(importer, 4)
    post_plan(owner_client, sample=4, annotators=2)
    post_plan(owner_client, sample=1, annotators=2)
    [planned_id] = get_planned_ids()
    curator_id, annotator_id, _ = set(ids) - {planned_id}
    for author, pk in ((owner, planned_id), (owner, curator_id), (annotator, annotator_id)):
        label_instance(author, pk, "hit")
    for fields in ({"sample": 1, "annotators": 2}, {"end": "", "confirmed": ""}, {"resume": ""}):
        post_plan(owner_client, **fields)
        assert get_state_and_gold(curator_id) == ("gold", "hit")
        label_instance(owner, curator_id, "hit")
        states = [get_state_and_gold(pk)[0] for pk in (curator_id, planned_id, annotator_id)]
        assert states == ["gold", "open", "open"]


def test_plan_form_shows_the_current_plan(importer, owner_client, client_factory):
    create_instances(importer, 5)
    client_factory(Role.ANNOTATOR)
    response = post_plan(owner_client, lemmas="打", sample=3, annotators=2)
    assert response.context["plan"].initial == {"lemmas": "打", "sample": 3, "annotators": 2}
    assert "Instances in the current plan: 3, with 3 still open" in response.text


def test_plan_needs_enough_members_or_invitations(project, importer, owner_client):
    create_instances(importer, 2)
    for role in (Role.ANNOTATOR, Role.CURATOR, Role.VIEWER):
        create_invitation(project, role)
    assert "which is 3 with open" in post_plan(owner_client, sample=1, annotators=4).text
    assert not get_planned_ids()
    assert "Planned 1 instance" in post_plan(owner_client, sample=1, annotators=3).text


def test_plan_without_a_sample_size_needs_confirmation(importer, owner_client):
    ids = create_instances(importer, 5)
    assert "Plan 5 instances of 1 word" in post_plan(owner_client, annotators=1).text
    assert not get_planned_ids()
    post_plan(owner_client, annotators=1, confirmed="")
    assert get_planned_ids() == set(ids)


def test_ending_a_plan_is_previewed_and_reversible(member, importer, owner_client):
    create_instances(importer, 6)
    create_plan(member, [], 3, 2)
    started_id, later_id, untouched_id = planned_ids = get_planned_ids()
    label_instance(member, started_id, "hit")
    assert "labels: 3. Those that already have one (1)" in post_plan(owner_client, end="").text
    assert get_planned_ids() == planned_ids
    for _ in range(2):
        assert "Resume the last plan" in post_plan(owner_client, end="", confirmed="").text
    assert not get_planned_ids()
    label_instance(member, later_id, "hit")
    post_plan(owner_client, resume="")
    assert get_planned_ids() == planned_ids
    for pk in planned_ids:
        label_instance(member, pk, "call")
    states = [get_state_and_gold(pk)[0] for pk in (started_id, later_id, untouched_id)]
    assert states == ["open", "gold", "open"]
    assert "no ended plan" in post_plan(owner_client, resume="").text


def test_test_split_is_previewed_and_reversible(project, importer, owner_client):
    def post_split(**fields):
        url = f"/p/{project.pk}/collocations/test-split/?word={project.words.get(lemma='打').pk}"
        text = owner_client.post(url, fields, follow=True).text
        return text, Instance.objects.filter(split="test").count()

    create_instances(importer, 10, "hit")
    for fields, expected_text, expected_count in (
        ({}, "2 instances in 2 documents move", 0),
        ({"confirmed": ""}, "Undo the test split", 2),
        ({"undo": ""}, "Moved 2 instances back", 0),
        ({"undo": ""}, "no test split to undo", 0),
    ):
        text, test_count = post_split(**fields)
        assert expected_text in text
        assert test_count == expected_count
