"""Tests that the trigger-maintained counters equal a recount after every kind of write."""

import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F

from annotation.db import triggers
from annotation.models import Entry, Gold, Instance, Label, Project, Sense
from annotation.models.counters import (
    Derived,
    EntryCounter,
    GoldCounter,
    InstanceCounter,
    LabelCounter,
    SenseCounter,
    StaleAgreement,
)
from annotation.models.labels import BlindLabel
from annotation.services.assignments import plans
from annotation.services.collocations.judgements import add_entry
from annotation.services.corpus.splits import create_test_split
from annotation.services.counters import count_instances, get_gold_summary, list_splits
from annotation.services.importing.undo import undo_import
from annotation.services.instances.spans import update_instance_span
from annotation.services.inventory import history, restructuring
from annotation.services.labels import adjudication
from annotation.services.labels.gold_examples import get_check_pool
from annotation.services.reports.agreement import (
    compute_agreement_report,
    recompute_stale_agreement,
)
from annotation.services.reports.team_progress import count_check_pool
from annotation.stats.agreement import (
    compute_agreement_measures,
    compute_agreement_sums,
    compute_pairwise_measures,
)
from tests.support.tagging import create_instances, create_member, get_sense_id, label_instance


def sum_counters(model, *keys, sum_field="count"):
    totals = Counter()
    for *key, count in model.objects.values_list("project", *keys, sum_field):
        totals[tuple(key)] += count
    return {key: count for key, count in totals.items() if count}


def assert_counters_match_recount(project):
    instances = Instance.objects.values_list("project", "split", "state", "planned")
    assert sum_counters(InstanceCounter, "split", "state", "planned") == Counter(instances)
    gold = Gold.objects.values_list("instance__project", "instance__split", "source")
    assert sum_counters(GoldCounter, "split", "source") == Counter(gold)
    times = Gold.objects.filter(instance__project=project).values_list("updated_at", flat=True)
    assert get_gold_summary(project)[1] == sum(
        int(timestamp.timestamp()) + timestamp.microsecond for timestamp in times
    )
    labels = Label.objects.values_list("member__project", "member")
    assert sum_counters(LabelCounter, "member") == Counter(labels)
    assert sum_counters(LabelCounter, "member", sum_field="timed") == Counter(
        labels.filter(seconds__gt=0)
    )
    milliseconds = sum(sum_counters(LabelCounter, sum_field="milliseconds").values())
    assert milliseconds == 1000 * sum(Label.objects.values_list("seconds", flat=True))

    assert count_check_pool(project) == get_check_pool(project).count()
    senses = Sense.objects.values_list("word__project", "retired")
    assert sum_counters(SenseCounter, "retired") == Counter(senses)
    entries = Entry.objects.values_list("word__project", "status")
    assert sum_counters(EntryCounter, "status") == Counter(entries)

    by_word = defaultdict(lambda: defaultdict(dict))
    for label in Label.objects.filter(member__project=project).select_related("instance"):
        word = label.instance.word_id
        by_word[word][label.instance_id][label.member_id] = (word, label.senses, label.special)
    for blind in BlindLabel.objects.filter(member__project=project, instance__word=F("word")):
        if not blind.instance.labels.filter(member=blind.member, revised=False).exists():
            senses = Sense.objects.filter(pk__in=blind.senses)
            sense_ids = tuple(sorted({sense.merged_into_id or sense.pk for sense in senses}))
            answer = (blind.word_id, sense_ids, blind.special)
            by_word[blind.word_id][blind.instance_id][blind.member_id] = answer
    sums = compute_agreement_sums(
        i for word_answers in by_word.values() for i in word_answers.values()
    )
    report = compute_agreement_report(project)
    assert asdict(compute_agreement_measures(sums)).items() <= vars(report).items()
    assert [measures for *_, measures in report.pairs] == list(
        compute_pairwise_measures(sums).values()
    )
    words = {
        word: compute_agreement_measures(compute_agreement_sums(word_answers.values()))
        for word, word_answers in by_word.items()
    }
    assert {word.pk: measures for word, measures in report.words} == {
        word: measures for word, measures in words.items() if measures.instances
    }


def test_counters_equal_a_recount_after_every_kind_of_write(project, member, importer):
    hits, flowers = create_instances(importer, 6), create_instances(importer, 4, lemma="花")
    ann, bob = create_member(project, "ann"), create_member(project, "bob")
    word = project.words.get(lemma="打")
    target = Instance.objects.get(pk=hits[2])
    span = target.start, target.end
    writes = [
        lambda: create_instances(importer, 5, "hit"),
        lambda: plans.create_plan(member, [], 4, 2),
        lambda: [label_instance(ann, pk, "hit", seconds=2) for pk in hits],
        lambda: [
            label_instance(bob, pk, n)
            for pk, n in zip(hits, ["hit", "call", "play"] * 2, strict=True)
        ],
        lambda: [
            label_instance(annotator, pk, "flower") for pk in flowers for annotator in (ann, bob)
        ],
        lambda: label_instance(bob, flowers[0], special="name", seconds=1.5),
        lambda: label_instance(member, hits[0], "hit call"),
        lambda: label_instance(bob, hits[0]),
        lambda: adjudication.adjudicate_instance(member, hits[1], [get_sense_id("call")]),
        lambda: adjudication.undo_adjudication(member, hits[1]),
        lambda: adjudication.request_review(member, flowers[1], "Why?"),
        lambda: add_entry(member, word, "人", "left", word.senses.first()),
        lambda: restructuring.merge_sense(member, *word.senses.all()[:2]),
        lambda: history.undo_change(member, word, history.get_undoable_event(word).pk),
        lambda: restructuring.retire_sense(member, word.senses.first()),
        lambda: update_instance_span(member, hits[2], *span, lemma="花"),
        lambda: create_test_split(member),
        lambda: plans.end_plan(member),
        lambda: [label_instance(member, pk, "play") for pk in create_instances(importer, 6)],
        lambda: create_instances(importer, 3, "call", annotator="cy"),
        lambda: undo_import(project.imports.order_by("pk").last()),
        lambda: Instance.objects.filter(pk=flowers[2]).update(word=word),
        lambda: project.words.get(lemma="花").delete(),
        lambda: bob.delete(),
        triggers.install_triggers,
    ]
    for write in writes:
        write()
        assert_counters_match_recount(project)
    assert list_splits(project) == ["test", "train"]
    assert count_instances(project, split="test") == project.instances.filter(split="test").count()
    project.delete()
    assert not any(model.objects.exists() for model in Derived.__subclasses__())


def test_counters_are_independent_of_deletion_order(project, member, importer):
    instance_ids = create_instances(importer, 3)
    for annotator in (member, create_member(project, "ann")):
        label_instance(annotator, instance_ids[0], "hit")
    assert_counters_match_recount(project)
    with connection.cursor() as cursor:
        for table in ("instance", "gold", "label", "event", "assignment"):
            cursor.execute(f"DELETE FROM annotation_{table}")
    assert_counters_match_recount(project)
    assert (count_instances(project), compute_agreement_report(project).instances) == (0, 0)


def test_agreement_is_recomputed_only_for_stale_words(project, member, importer):
    hit, flower = create_instances(importer, 1)[0], create_instances(importer, 1, lemma="花")[0]
    label_instance(member, hit, "hit")
    label_instance(member, flower, "flower")
    assert recompute_stale_agreement(project, max_words=1)
    assert not recompute_stale_agreement(project, max_words=1)
    label_instance(member, flower, "spend")
    assert {stale_row.word.lemma for stale_row in StaleAgreement.objects.all()} == {"花"}


def test_migrate_reinstalls_missing_triggers_and_recounts(transactional_db, project, importer):
    triggers.drop_triggers()
    create_instances(importer, 3, "hit")
    assert (triggers.has_all_triggers(), count_instances(project)) == (False, 0)
    call_command("migrate", verbosity=0)
    assert (triggers.has_all_triggers(), count_instances(project)) == (True, 3)
    assert_counters_match_recount(project)


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer.")
def test_counters_are_exact_with_concurrent_writers(transactional_db, project, member, importer):
    instance_ids = create_instances(importer, 12)
    annotators = [create_member(project, f"p{number}") for number in range(4)]
    plans.create_plan(member, [], None, 2)

    def label_randomly(annotator):
        rng = random.Random(annotator.pk)
        try:
            for iteration in range(20):
                with transaction.atomic():
                    for pk in sorted(rng.sample(instance_ids, 2)):
                        label_instance(annotator, pk, rng.choice(["hit", "call", ""]), seconds=1)
                if iteration % 3 == 0:
                    recompute_stale_agreement(Project.objects.get())
        finally:
            connection.close()

    with ThreadPoolExecutor(len(annotators)) as pool:
        list(pool.map(label_randomly, annotators))
    assert_counters_match_recount(project)
