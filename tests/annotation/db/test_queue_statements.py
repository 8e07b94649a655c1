"""The SQL that selects queue items and suggestions agrees with the equivalent querysets."""

import random
from itertools import product

import pytest
from django.utils import timezone

from annotation.core.i18n import make_message
from annotation.db import statements
from annotation.models import Instance, Label, RepresentativeInstance, Sense, Suggestion
from annotation.models.labels import Assignment
from annotation.services.assignments.availability import (
    LEASE_DURATION,
    QueueFilter,
    build_queue_query,
    get_available_instances,
)
from annotation.services.assignments.ordering import order_representatives_first
from annotation.services.instances.display import load_suggestions
from annotation.services.projects.creation import create_project
from tests.support.tagging import create_instances, create_member


@pytest.fixture
def annotator(project, member, importer):
    """Return an annotator whose project has instances in a random mixture of every state."""
    annotator = create_member(project, "li")
    ids = create_instances(importer, 90) + create_instances(importer, 90, lemma="花")
    other_project = create_project("other", "zh", None)
    rng = random.Random(0)
    Sense.objects.filter(source_id="play").update(retired=True)
    senses = list(Sense.objects.all())
    for rank, instance in enumerate(rng.sample(list(Instance.objects.order_by("pk")), len(ids))):
        instance.project = rng.choice([project] * 9 + [other_project])
        instance.state = rng.choice([*Instance.State, *[Instance.State.OPEN] * 6])
        instance.planned = rng.random() < 0.8
        instance.required = rng.choice([0, 0, 2])
        instance.split = rng.choice(["train", "test"])
        instance.save()
        if rng.random() < 0.6:
            RepresentativeInstance.objects.create(instance=instance, word=instance.word, rank=rank)
        for author in (member, annotator):
            if rng.random() < 0.15:
                Label.objects.create(instance=instance, member=author, senses=[senses[0].pk])
            if rng.random() < 0.6:
                instance.assignments.create(
                    member=author,
                    state=rng.choice([Assignment.State.HELD, Assignment.State.SKIPPED]),
                    renewed_at=timezone.now() - rng.choice([0, 2]) * LEASE_DURATION,
                )
        for source in rng.sample(list(Suggestion.Source), rng.randrange(3)):
            instance.suggestions.create(
                source=source,
                sense=rng.choice(senses),
                confidence=rng.random(),
                reason=rng.choice(["plain text", make_message("From the inventory alone")]),
            )
    return annotator


def test_queue_statements_agree_with_get_available_instances(project, annotator):
    all_ids = list(Instance.objects.order_by("pk").values_list("pk", flat=True))
    excluded_ids = all_ids[::7]
    for labels_required, word_id, order, skipped in product(
        (0, 2), (None, project.words.last().pk), ("", "picks"), (False, True)
    ):
        project.labels_required = labels_required
        queue_filter = QueueFilter(word_id, order, skipped)
        query = build_queue_query(annotator, queue_filter)
        available = get_available_instances(annotator, queue_filter).exclude(pk__in=excluded_ids)
        rows = available.values_list("word", "pk")
        shuffled = list(rows.order_by("word", "shuffle_key", "pk"))
        representatives = list(
            rows.filter(representative__isnull=False).order_by("word", "representative__rank")
        )
        ordered_ids = [instance.pk for instance in order_representatives_first(available, "word")]
        assert representatives
        first_word_id = representatives[0][0]
        for limit in (2, len(all_ids)):
            assert statements.select_shuffled_queue(query, excluded_ids, limit) == shuffled[:limit]
            assert (
                statements.select_representative_queue(query, None, excluded_ids, limit)
                == representatives[:limit]
            )
            assert (
                statements.select_representative_queue(query, [first_word_id], excluded_ids, limit)
                == [row for row in representatives if row[0] == first_word_id][:limit]
            )
            candidate_ids = list(set(all_ids) - set(excluded_ids))
            assert (
                statements.select_ordered_queue(query, candidate_ids, limit) == ordered_ids[:limit]
            )


def test_load_suggestions_agrees_with_filter_visible(project, member, annotator):
    ids = list(Instance.objects.order_by("pk").values_list("pk", flat=True))[::2]
    visible_counts = set()
    for viewer, *options in product((member, annotator), (False, True), (False, True), (0, 5)):
        viewer.project = project
        project.show_suggestions, project.suggest_on_test, project.check_every = options
        expected = {}
        for row in Suggestion.objects.filter_visible(viewer).filter(instance__in=ids):
            expected.setdefault(row.instance_id, (row.sense_id, row.confidence, str(row.reason)))
        assert load_suggestions(viewer, ids) == expected
        visible_counts.add(len(expected))
    # None, and each combination of the conditions on split and state.
    assert len(visible_counts) == 5
