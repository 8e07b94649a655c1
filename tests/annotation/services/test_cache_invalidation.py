"""Tests that cached and derived data is refreshed when its inputs change."""

from annotation.db import bulk
from annotation.models import Instance, Suggestion
from annotation.services.assignments import plans
from annotation.services.collocations.judgements import add_entry
from annotation.services.collocations.statistics import get_word_statistics
from annotation.services.corpus.word_queries import get_word_ids_with_instances
from annotation.services.dictionary.listing import EntryFilter, list_headword_ids
from annotation.services.instances.concordance import ConcordanceFilter, list_concordance_ids
from annotation.services.instances.spans import update_instance_span
from annotation.services.inventory.editing import edit_sense
from annotation.services.labels.suggestions import replace_suggestions
from tests.support.files import make_instance_row
from tests.support.tagging import (
    INVENTORY,
    create_instances,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)


def test_word_id_cache_reflects_imports_plans_and_span_updates(project, member, importer):
    (instance_id,) = create_instances(importer, 1)
    hit, flower = (project.words.get(lemma=lemma).pk for lemma in "打花")
    assert list(get_word_ids_with_instances(project)) == [hit]
    instance = Instance.objects.get(pk=instance_id)
    update_instance_span(member, instance_id, instance.start, instance.end, "花")
    assert list(get_word_ids_with_instances(project)) == [flower]
    create_instances(importer, 1)
    assert list(get_word_ids_with_instances(project)) == [hit, flower]
    assert list(get_word_ids_with_instances(project, in_plan=True)) == []
    plans.create_plan(member, ["花"], None, 2)
    assert list(get_word_ids_with_instances(project, in_plan=True)) == [flower]


def test_sorted_concordance_includes_new_instances(project, member, importer):
    def list_right_contexts():
        ids = list_concordance_ids(
            member, project.words.get(lemma="打"), ConcordanceFilter("right")
        )
        return [Instance.objects.get(pk=pk).line.right for pk in ids]

    importer("inventory", INVENTORY)
    importer("instances", [make_instance_row("[打]c"), make_instance_row("[打]a")])
    assert list_right_contexts() == ["a", "c"]
    importer("instances", [make_instance_row("[打]b")])
    assert list_right_contexts() == ["a", "b", "c"]


def test_dictionary_statistics_and_search_reflect_gold_entry_and_sense_changes(
    project, member, importer
):
    importer("inventory", INVENTORY)
    importer(
        "instances", [make_instance_row("他[打]篮球。", "play"), make_instance_row("我[打]篮球。")]
    )
    word = project.words.get(lemma="打")
    play = word.senses.get(source_id="play")

    def count_correct_and_wrong():
        evaluation = get_word_statistics(project, [word.pk])[word.pk]
        return evaluation.right, evaluation.wrong

    assert (count_correct_and_wrong(), list_headword_ids(member, EntryFilter("玩"))) == ((0, 0), [])
    add_entry(member, word, "篮球", "right", play)
    assert (count_correct_and_wrong(), len(list_headword_ids(member, EntryFilter("玩")))) == (
        (1, 0),
        1,
    )
    label_instance(member, word.instances.get(state="open").pk, "hit")
    assert count_correct_and_wrong() == (1, 1)
    edit_sense(member, play, gloss="比赛")
    assert list_headword_ids(member, EntryFilter("玩")) == []


def test_only_changed_suggestions_are_written(project, importer):
    unchanged_id, changed_id, removed_id = create_instances(importer, 3)
    word, source = project.words.get(lemma="打").pk, Suggestion.Source.METHOD
    replace_suggestions(
        word,
        source,
        [(pk, get_sense_id("hit"), 0.5, "") for pk in (unchanged_id, changed_id, removed_id)],
    )
    suggestion_id = Suggestion.objects.get(instance=unchanged_id).pk
    rows = [
        (unchanged_id, get_sense_id("hit"), 0.5, ""),
        (changed_id, get_sense_id("call"), 0.5, ""),
        (0, get_sense_id("hit"), 1, ""),
    ]
    replace_suggestions(word, source, rows)
    stored = dict(Suggestion.objects.values_list("instance", "sense__source_id"))
    assert stored == {unchanged_id: "hit", changed_id: "call"}
    assert Suggestion.objects.get(instance=unchanged_id).pk == suggestion_id


def test_plan_written_in_many_transactions_reopens_all_instances(
    project, member, importer, monkeypatch
):
    monkeypatch.setattr(bulk, "_INITIAL_BATCH_SIZE", 1)
    instance_ids = create_instances(importer, 7)
    for pk in instance_ids[:5]:
        label_instance(member, pk, "hit")
    assert plans.create_plan(member, [], None, 2, include_tagged=True) == (7, 1, 5)
    assert {get_state_and_gold(pk) for pk in instance_ids} == {("open", None)}
