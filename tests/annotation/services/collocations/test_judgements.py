"""Tests of collocation judgements, their suggestions, and their use in evaluation."""

from uuid import uuid4

import pytest

from annotation.errors import Refusal
from annotation.models import Member, Suggestion
from annotation.services.collocations.entries import load_dictionary
from annotation.services.collocations.judgements import add_entry, recompute_entries, save_judgement
from annotation.services.collocations.suggestions import refresh_word_suggestions
from annotation.services.corpus.splits import create_test_split
from annotation.services.instances.extraction import find_instances
from annotation.stats.entries import Collocation, compute_dictionary_version
from disambig.evaluation.splits import Protocol
from disambig.methods.dictionary_svm import DictionarySvm
from disambig.services.runs.execution import run_method
from disambig.services.runs.snapshot import create_snapshot
from tests.support.curation import BALL, HE, PHONE, import_curation_data, judge_collocation
from tests.support.files import make_instance_row


@pytest.fixture
def word(importer, project):
    import_curation_data(importer)
    return project.words.get()


@pytest.fixture
def annotators(client_factory):
    return [client_factory(Member.Role.ANNOTATOR).member for _ in range(2)]


def get_entry_state(entry):
    return entry.sense.source_id if entry.sense else entry.status, entry.conflict


def get_suggested_senses():
    return {s.instance.sentence.text.strip(): s.sense.source_id for s in Suggestion.objects.all()}


def run_dictionary_svm(project, **protocol):
    return run_method(create_snapshot(project), DictionarySvm(), Protocol(**protocol))


def test_differing_judgements_conflict_until_a_curator_rules(word, member, annotators):
    ann, bob = annotators
    assert get_entry_state(judge_collocation(ann, PHONE, "call")) == ("call", False)
    assert get_entry_state(judge_collocation(bob, PHONE, "several")) == ("", True)
    assert load_dictionary(word.project) == {}
    assert get_suggested_senses() == {}
    with pytest.raises(Refusal, match="Only a curator"):
        judge_collocation(ann, PHONE, "call", settle=True)
    assert get_entry_state(judge_collocation(member, PHONE, "call")) == ("", True)
    assert get_entry_state(judge_collocation(member, PHONE, "call", settle=True)) == ("call", False)
    assert get_entry_state(judge_collocation(ann, PHONE, "play")) == ("call", True)
    assert get_entry_state(judge_collocation(member, PHONE, "")) == ("", True)
    assert get_entry_state(judge_collocation(ann, PHONE, "")) == ("several", False)


def test_repeated_operation_does_not_overwrite_a_later_one(word, member):
    operation = uuid4()
    save_judgement(member, operation, word.pk, PHONE, "rejected", None)
    judge_collocation(member, PHONE, "call")
    save_judgement(member, operation, word.pk, PHONE, "rejected", None)
    assert get_entry_state(word.entries.get()) == ("call", False)


@pytest.mark.parametrize(
    ("collocation", "status", "sense"),
    [
        (PHONE, "sense", None),
        (PHONE, "sense", 10**6),
        (PHONE, "maybe", None),
        (Collocation("电话", "either"), "several", None),
        (Collocation("电话", "left", "particle-ni"), "several", None),
        (Collocation("电话 ~", "left", "phrase"), "several", None),
        (Collocation(" ", "left"), "several", None),
    ],
)
def test_invalid_judgement_is_refused_and_creates_no_entry(
    word, member, collocation, status, sense
):
    with pytest.raises(Refusal):
        save_judgement(member, uuid4(), word.pk, collocation, status, sense)
    assert not word.entries.exists()


def test_suggestions_are_created_and_deleted_with_their_entry(word, member):
    judge_collocation(member, BALL, "play")
    assert get_suggested_senses() == {"今天打篮球。": "play", "明天打篮球。": "play"}
    assert Suggestion.objects.first().reason == "打 篮球"
    assert judge_collocation(member, BALL, "") is None
    assert get_suggested_senses() == {}


def test_later_imports_keep_entries_and_get_suggestions(word, member, importer):
    judge_collocation(member, BALL, "play")
    importer("background", "我/r 买/v 篮球/n 。/w\n", name="more.txt")
    importer("instances", [make_instance_row("后天[打]篮球。")])
    assert "后天打篮球。" in get_suggested_senses()
    importer("articles", "孩子/n 打/v 篮球/n 。/w\n")
    find_instances(word.project)
    assert get_suggested_senses()["孩子打篮球。"] == "play"
    assert get_entry_state(word.entries.get()) == ("play", False)


def test_merged_sense_is_resolved_and_retired_sense_is_excluded(word, member):
    call, play = word.senses.all()
    word.senses.filter(pk=play.pk).update(retired=True, merged_into=call)
    assert get_entry_state(judge_collocation(member, BALL, "play")) == ("call", False)
    word.senses.update(retired=True)
    recompute_entries(word)
    refresh_word_suggestions(word)
    assert (load_dictionary(word.project), get_suggested_senses()) == ({}, {})


def test_entry_is_withheld_when_scoring_its_source_instance(word, member):
    play, test_instance = word.senses.get(source_id="play"), word.instances.get(split="test")
    add_entry(member, word, "电话", "right", play)
    assert run_dictionary_svm(word.project).tallies["entry"] == 1
    add_entry(member, word, "电话", "right", play, from_instance=test_instance)
    judge_collocation(member, PHONE, "")
    judge_collocation(member, PHONE, "play")
    counts = run_dictionary_svm(word.project).tallies
    assert (counts["entry"], counts["withheld"]) == (0, 1)


def test_cross_validation_withholds_entries_whose_judge_saw_the_gold(word, member, annotators):
    judge_collocation(annotators[0], PHONE, "call")
    assert run_dictionary_svm(word.project, folds=2).tallies["entry"] == 4
    judge_collocation(member, PHONE, "call")
    counts = run_dictionary_svm(word.project, folds=2).tallies
    assert (counts["entry"], counts["withheld"]) == (1, 3)


def test_a_run_records_the_dictionary_version(word, member):
    versions = set()
    for collocation in (PHONE, HE):
        judge_collocation(member, collocation, "call")
        versions.add(version := compute_dictionary_version(load_dictionary(word.project)))
        assert f"dictionary#{version}" in run_dictionary_svm(word.project).signature
    assert len(versions) == 2


def test_test_split_takes_a_fifth_of_the_documents_unsplit(importer, project, member):
    rows = [
        make_instance_row(f"第{document}天第{line}次[打]球。", "play", document=f"d{document}")
        for document in range(10)
        for line in range(3)
    ]
    importer("instances", rows)
    assert create_test_split(member) == (2, 6)
    splits = set(project.instances.values_list("sentence__document", "split"))
    assert len(splits) == 10
    with pytest.raises(Refusal, match="already"):
        create_test_split(member)


def test_one_document_cannot_be_split(importer, member):
    importer("instances", [make_instance_row("他[打]球。", "play")])
    with pytest.raises(Refusal, match="two or more"):
        create_test_split(member)
