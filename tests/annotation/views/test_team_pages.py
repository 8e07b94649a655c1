"""Invitations, role permissions and input validation in the team views."""

from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotation.models import Instance, Label, Member
from annotation.services.projects.members import create_invitation
from tests.support.server import PASSWORD
from tests.support.tagging import create_instances, get_sense_id, get_state_and_gold

Role = Member.Role


def register_with_invitation(invitation, name):
    account = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return Client().post(f"/join/{invitation.token}/", account)


def test_invitation_is_single_use(project):
    invitation = create_invitation(project, Role.CURATOR)
    assert register_with_invitation(invitation, "li").status_code == 302
    assert register_with_invitation(invitation, "wang").status_code == 404
    assert project.members.get(name="li").role == Role.CURATOR
    assert not User.objects.filter(username="wang").exists()


def test_an_invitation_expires(project):
    invitation = create_invitation(project, Role.VIEWER)
    project.invitations.update(expires_at=timezone.now())
    assert register_with_invitation(invitation, "li").status_code == 404


def test_existing_user_joins_and_member_does_not_consume_invitation(
    project, owner_client, client_factory
):
    url, outsider = f"/join/{create_invitation(project, Role.VIEWER).token}/", client_factory(None)
    owner_client.post(url)
    outsider.post(url)
    assert sorted(project.members.values_list("role", flat=True)) == [Role.VIEWER, Role.OWNER]


@pytest.mark.parametrize(
    ("role", "path"),
    [
        (Role.CURATOR, "team/people/"),
        (Role.CURATOR, "team/plan/"),
        (Role.CURATOR, "team/settings/"),
        (Role.ANNOTATOR, "agreement/"),
        (Role.VIEWER, "labels/"),
        (Role.VIEWER, "tag/queue/"),
    ],
)
def test_insufficient_role_gets_403(project, client_factory, role, path):
    assert client_factory(role).post(f"/p/{project.pk}/{path}").status_code == 403


def test_only_the_owner_sees_invitations(project, owner_client, client_factory):
    token, url = create_invitation(project, Role.OWNER).token, f"/p/{project.pk}/team/"
    assert token in owner_client.get(url).text
    assert token not in client_factory(Role.CURATOR).get(url).text


def test_valid_labels_are_saved_despite_invalid_ones_in_the_batch(project, importer, owner_client):
    valid_id, invalid_id = create_instances(importer, 2)
    invalid_submissions = [
        {"senses": [get_sense_id("flower")]},
        {"senses": "1"},
        {"seconds": -1},
        {"instance": 2**70},
    ]
    operations = [
        {"id": uuid4().hex, "view": "single", "instance": invalid_id} | submission
        for submission in [
            *invalid_submissions,
            {"instance": valid_id, "senses": [get_sense_id("hit")]},
        ]
    ]
    body = {"user": owner_client.user.pk, "operations": operations}
    response = owner_client.post(f"/p/{project.pk}/labels/", body, content_type="application/json")
    assert len(response.json()["refused"]) == len(invalid_submissions)
    assert (get_state_and_gold(valid_id), Label.objects.count()) == (("gold", "hit"), 1)


def test_malformed_input_causes_no_server_error(project, importer, owner_client):
    instance = Instance.objects.get(pk=create_instances(importer, 1)[0])
    names = "word order ids have words instance instances sense state collocate text decided"
    for value in ("", "x", "-1", "9" * 30, "²", "\0"):
        parameters = dict.fromkeys(
            [*names.split(), "member", "role", "sample", "annotators", "version", "senses"], value
        )
        for path in (
            "tag/", "review/", f"concordance/{instance.word_id}/",
            f"concordance/{instance.word_id}/lines/", f"instances/{instance.pk}/", "team/",
        ):  # fmt: skip
            assert owner_client.get(f"/p/{project.pk}/{path}", parameters).status_code == 200
        for path in (
            "tag/queue/", "team/people/", "team/plan/", "team/settings/",
            f"instances/{instance.pk}/act/", f"articles/{instance.sentence.document_id}/span/",
        ):  # fmt: skip
            assert owner_client.post(f"/p/{project.pk}/{path}", parameters).status_code < 500
