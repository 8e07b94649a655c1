"""Glosses, fallbacks, notes and confidences in the API's disambiguation results."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Member
from tests.support.assistance import (
    INVENTORY,
    PHONE_SENTENCES,
    PLAY_SENTENCES,
    encoder_registry,
    make_instance_rows,
    run_queued_tasks,
)
from tests.support.files import make_instance_row

__all__ = ["encoder_registry"]
pytestmark = pytest.mark.usefixtures("encoder_registry")


@pytest.fixture
def viewer(api_client_factory):
    return api_client_factory(Member.Role.VIEWER)


def request_answers(client, project, text, method="auto"):
    url = f"/api/v1/projects/{project.pk}/disambiguate"
    return client.post(url, {"text": text, "method": method}, "application/json").json()


def tag_file(client, project, content, file_name):
    """Run a tagging job on `content`, and return the job's notes and its rows."""
    base_url = f"/api/v1/projects/{project.pk}"
    file = SimpleUploadedFile(file_name, content.encode())
    job_id = client.post(f"{base_url}/disambiguations", {"files": file}).json()["id"]
    run_queued_tasks()
    lines = client.get(f"{base_url}/disambiguations/{job_id}").getvalue().splitlines()
    return client.get(f"{base_url}/jobs/{job_id}").json()["notes"], list(map(json.loads, lines))


def test_first_sense_without_evidence_is_a_fallback(viewer, project, importer):
    importer("inventory", INVENTORY)
    fallback, supported = request_answers(viewer, project, "外面打了雷。他去操场打了篮球。")
    assert [(a["sense"], a["gloss"], a["fallback"]) for a in (fallback, supported)] == [
        ("phone", "拨号通话", "first-sense"),
        ("play", "做球类运动", None),
    ]
    notes, [row] = tag_file(viewer, project, "外面打了雷。", "news.txt")
    assert (row["gloss"], row["fallback"]) == ("拨号通话", "first-sense")
    assert notes[0].startswith("1 answer is a fallback")


def test_answers_have_the_methods_notes_and_score_description(viewer, project, importer):
    importer(
        "instances",
        make_instance_rows(PHONE_SENTENCES, "phone") + make_instance_rows(PLAY_SENTENCES, "play"),
    )
    [answer] = request_answers(viewer, project, "他去操场打了篮球。", "dictionary-svm")
    assert (answer["sense"], answer["fallback"], answer["confidence"]) == ("play", None, None)
    assert "margins, not probabilities" in answer["score_description"]
    assert answer["notes"][0].startswith("The dictionary is empty")


def test_five_unanimous_labels_without_an_inventory_are_not_certain(viewer, project, importer):
    importer("instances", make_instance_rows(PHONE_SENTENCES[:5], "phone"))
    content = json.dumps(make_instance_row(PLAY_SENTENCES[0]))
    _, [row] = tag_file(viewer, project, content, "instances.jsonl")
    assert (row["sense"], row["confidence"], row["fallback"]) == ("phone", 0.713, "labels-only")
