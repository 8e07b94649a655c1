"""Generation and scheduling of suggestions and representative instances."""

import errno
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotation.errors import Refusal
from annotation.models import Event, RepresentativeInstance, Suggestion
from annotation.services.assignments.plans import create_plan
from annotation.services.labels.submission import save_label
from disambig.models import Refresh
from disambig.services.suggestions import scheduling
from disambig.services.suggestions.generation import REPRESENTATIVE_COUNT, refresh_word_suggestions
from tests.support.assistance import (
    INVENTORY,
    PHONE_SENTENCES,
    PLAY_SENTENCES,
    make_instance_rows,
    run_queued_tasks,
)

pytestmark = pytest.mark.usefixtures("encoder_registry")


@pytest.fixture
def word(project, importer):
    importer("inventory", INVENTORY)
    importer("instances", make_instance_rows(PHONE_SENTENCES + PLAY_SENTENCES))
    run_queued_tasks()
    return project.words.get()


def get_expected_sense(instance):
    return "phone" if "电话" in instance.sentence.text else "play"


def label_correctly(member, instance):
    sense = instance.word.senses.get(source_id=get_expected_sense(instance))
    save_label(member, uuid4(), instance.pk, [sense.pk], "single")


def get_representatives():
    return [
        representative.instance
        for representative in RepresentativeInstance.objects.order_by("rank")
    ]


def count_ready_tasks():
    return DBTaskResult.objects.filter(status="READY").count()


def test_new_word_gets_diverse_representatives_and_no_suggestions(word):
    assert len(get_representatives()) == REPRESENTATIVE_COUNT
    assert {get_expected_sense(instance) for instance in get_representatives()[:2]} == {
        "phone",
        "play",
    }
    assert not Suggestion.objects.exists()


def test_two_labels_produce_suggestions_for_unlabelled_instances_only(word, member):
    labelled = get_representatives()[:2]
    for instance in labelled:
        label_correctly(member, instance)
    assert (count_ready_tasks(), Suggestion.objects.count()) == (1, 0)
    run_queued_tasks()
    suggestions = Suggestion.objects.all()
    assert {suggestion.instance for suggestion in suggestions} == set(word.instances.all()) - set(
        labelled
    )
    assert all(
        suggestion.sense.source_id == get_expected_sense(suggestion.instance)
        for suggestion in suggestions
    )
    assert {suggestion.reason for suggestion in suggestions} == {"Learnt from 2 tagged lines"}
    assert len(get_representatives()) == REPRESENTATIVE_COUNT - 2
    assert not set(get_representatives()) & set(labelled)


def test_non_gold_label_produces_no_suggestion(word, member, project):
    create_plan(member, [], None, 2)
    label_correctly(member, get_representatives()[0])
    run_queued_tasks()
    assert not Suggestion.objects.exists()


def test_suggestions_use_imported_training_gold_but_not_test_gold(word, importer):
    importer("instances", make_instance_rows(["请[打]电话。"], "phone", split="test"))
    run_queued_tasks()
    assert not Suggestion.objects.exists()
    importer("instances", make_instance_rows(["爱[打]篮球。"], "play"))
    run_queued_tasks()
    assert set(Suggestion.objects.values_list("sense__source_id", flat=True)) == {"play"}


def test_withdrawing_a_label_removes_its_suggestions(word, member):
    label_correctly(member, instance := get_representatives()[0])
    run_queued_tasks()
    assert Suggestion.objects.exists()
    save_label(member, uuid4(), instance.pk, [], "single")
    run_queued_tasks()
    assert not Suggestion.objects.exists()


def test_pending_refresh_with_a_lost_task_is_requeued(word, member):
    first, second, *_ = get_representatives()
    label_correctly(member, first)
    DBTaskResult.objects.all().delete()
    Refresh.objects.update(since=timezone.now() - timedelta(minutes=1))
    label_correctly(member, second)
    assert count_ready_tasks() == 1


def test_unchanged_word_is_not_recomputed(word, project):
    RepresentativeInstance.objects.all().delete()
    scheduling.scan_stale_words(project.pk)
    run_queued_tasks()
    assert get_representatives() == []


def test_instances_are_encoded_in_batches_with_interim_suggestions(
    word, member, encoder_registry, encoder
):
    encoder_registry.add_encoder(encoder.name, "zh")
    for instance in get_representatives()[:2]:
        label_correctly(member, instance)
    assert [refresh_word_suggestions(word, max_encoded=10) for _ in range(2)] == [True, True]
    before = dict(Suggestion.objects.values_list("instance", "confidence"))
    assert refresh_word_suggestions(word, max_encoded=10) is False
    after = dict(Suggestion.objects.values_list("instance", "confidence"))
    assert len(before) == len(after) == 22
    assert before != after


def test_refresh_stays_pending_after_a_full_disk(word, member, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    for instance in get_representatives()[:2]:
        label_correctly(member, instance)
    with monkeypatch.context() as patch:
        patch.setattr(scheduling, "refresh_word_suggestions", raise_disk_full)
        with pytest.raises(OSError, match="No space"):
            scheduling.refresh_marked_words()
    run_queued_tasks()
    assert Suggestion.objects.exists()


def test_corrupt_corpus_is_logged_without_a_traceback(word, member, monkeypatch, caplog):
    def raise_refusal(*_):
        raise Refusal("It is damaged.")

    label_correctly(member, get_representatives()[0])
    monkeypatch.setattr(scheduling, "refresh_word_suggestions", raise_refusal)
    scheduling.refresh_marked_words()
    assert "could not be refreshed: It is damaged." in caplog.text
    assert "Traceback" not in caplog.text


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has many writers")
def test_refresh_is_deferred_until_a_burst_of_labels_ends(word, member, monkeypatch):
    monkeypatch.setattr(scheduling, "_BURST_EVENT_COUNT", 1)
    for instance in get_representatives()[:2]:
        label_correctly(member, instance)
    Event.objects.update(created_at=timezone.now() + timedelta(minutes=1))
    scheduling.refresh_marked_words()
    assert not Suggestion.objects.exists()
    Event.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    run_queued_tasks()
    assert Suggestion.objects.exists()
