"""Tests for accepting clusters on the Discover page."""

import re

import pytest
from django.urls import reverse

from annotation.models import Instance, Label, Sense
from disambig.models import ClusterMember
from tests.support.tagging import (
    create_instances,
    create_member,
    get_state_and_gold,
    label_instance,
)


@pytest.fixture
def instance_ids(importer):
    """One cluster of an instance with the imported gold "hit" and four open ones."""
    ids = create_instances(importer, 1, "hit") + create_instances(importer, 4)
    for pk in ids:
        ClusterMember.objects.create(instance_id=pk, cluster=1, typicality=1)
    return ids


@pytest.fixture
def url(project, instance_ids):
    word_id = Instance.objects.get(pk=instance_ids[0]).word_id
    return reverse("disambig:discover", args=[project.pk, word_id])


def get_checkbox_states(response):
    checkboxes = re.findall(r'name="line" value="(\d+)"([^>]*)>', response.text)
    return {int(pk): "checked" in attributes for pk, attributes in checkboxes}


def accept_cluster(client, url, name, ids):
    return client.post(url, {"accept": "", "name-1": name, "line": ids}, follow=True)


def test_answered_instances_are_neither_offered_nor_changed(
    project, member, owner_client, instance_ids, url
):
    label_instance(member, instance_ids[1], "call")
    label_instance(create_member(project, "wang"), instance_ids[2], "call")
    assert get_checkbox_states(owner_client.get(url)) == dict.fromkeys(instance_ids[3:], True)
    response = accept_cluster(owner_client, url, "玩", instance_ids)
    assert "3 ticked lines had an answer" in response.text
    assert [get_state_and_gold(pk) for pk in instance_ids] == [
        ("gold", sense) for sense in ("hit", "call", "call", "play", "play")
    ]


def test_reopened_page_shows_what_was_accepted(owner_client, instance_ids, url):
    accept_cluster(owner_client, url, "买", instance_ids[1:3])
    response = owner_client.get(url)
    assert 'name="name-1" value="买"' in response.text
    assert get_checkbox_states(response) == dict.fromkeys(instance_ids[3:], False)
    accept_cluster(owner_client, url, "买", instance_ids[3:4])
    assert (Sense.objects.filter(gloss="买").count(), Label.objects.count()) == (1, 3)


@pytest.mark.parametrize("name", ["2", "２", "call", "通话"])
def test_existing_sense_is_chosen_by_number_id_or_gloss(owner_client, instance_ids, url, name):
    assert "Added 0 senses" in accept_cluster(owner_client, url, name, instance_ids[1:2]).text
    assert get_state_and_gold(instance_ids[1]) == ("gold", "call")


@pytest.mark.parametrize(("name", "message"), [("4", "has no sense 4"), ("1", "several senses")])
def test_unknown_or_ambiguous_number_is_refused(owner_client, instance_ids, url, name, message):
    Sense.objects.filter(source_id="play").update(source_id="1")
    sense_count = Sense.objects.count()
    assert message in accept_cluster(owner_client, url, name, instance_ids[1:]).text
    assert (Sense.objects.count(), Label.objects.count()) == (sense_count, 0)
