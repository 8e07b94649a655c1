"""Tests for editing, restructuring and undoing changes to the sense inventory."""

from uuid import uuid4

import pytest
from django.utils import translation

from annotation.errors import Refusal
from annotation.models import Entry, Gold, Instance, Label, Member, Sense, Word
from annotation.models.labels import BlindLabel
from annotation.services.collocations.judgements import add_entry
from annotation.services.counters import get_project_counts
from annotation.services.inventory import editing, history, restructuring
from annotation.services.inventory.changes import preview_change
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.services.labels.submission import save_label
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.services.runs.execution import run_method
from disambig.services.runs.snapshot import create_snapshot
from tests.support.files import make_instance_row
from tests.support.tagging import create_instances


@pytest.fixture
def word(importer):
    """A word with imported gold on instances 1 and 2, conflicting labels on 3, and one entry."""
    importer("inventory", [{"lemma": "打", "sense": name} for name in ("hit", "play", "call")])
    rows = [
        make_instance_row("他[打]球", "play", id="1"),
        make_instance_row("他[打]架", "hit|play", id="2"),
    ]
    rows += [
        make_instance_row("他[打]鼓", sense_id, id="3", annotator=annotator)
        for annotator, sense_id in (("A", "hit"), ("B", "play"))
    ]
    importer("instances", rows)
    importer("collocations", [{"lemma": "打", "collocate": "球", "side": "right", "sense": "play"}])
    return Word.objects.get()


def get_sense(source_id):
    return Sense.objects.get(source_id=source_id)


def dump_state():
    source_ids = dict(Sense.objects.values_list("pk", "source_id"))
    format_senses = lambda ids: "|".join(sorted(source_ids[pk] for pk in ids))  # noqa: E731
    return {
        "offered": [active_sense.source_id for active_sense in Sense.objects.filter(retired=False)],
        "gold": {
            gold.instance.source_id: format_senses(gold.senses) for gold in Gold.objects.all()
        },
        "labels": {label.member.name: format_senses(label.senses) for label in Label.objects.all()},
        "states": dict(Instance.objects.values_list("source_id", "state")),
        "entries": [entry.sense.source_id for entry in Entry.objects.all()],
    }


def undo_latest_change(member, word):
    history.undo_change(member, word, history.get_undoable_event(word).pk)


def test_merge_moves_labels_gold_and_entries_and_resolves_conflict(member, word):
    restructuring.merge_sense(member, get_sense("play"), get_sense("hit"))
    assert dump_state() == {
        "offered": ["hit", "call"],
        "gold": {"1": "hit", "2": "hit", "3": "hit"},
        "labels": {"A": "hit", "B": "hit"},
        "states": {"1": "gold", "2": "gold", "3": "gold"},
        "entries": ["hit"],
    }


def test_preview_reports_effects_and_changes_nothing(member, word):
    before = dump_state()
    change = preview_change(
        lambda: restructuring.merge_sense(member, get_sense("play"), get_sense("hit"))
    )
    assert change.effects[0].startswith("1 label, 2 gold labels and 1 dictionary entry move")
    assert (dump_state(), history.get_undoable_event(word)) == (before, None)


def test_split_sends_only_instances_of_that_sense_to_review(member, word):
    before = dump_state()
    restructuring.split_sense(member, get_sense("hit"), gloss="敲")
    after = dump_state()
    assert after["offered"] == ["hit", "play", "call", "打.4"]
    assert after["states"] == {"1": "gold", "2": "conflict", "3": "conflict"}
    assert (after["labels"], after["gold"]) == (before["labels"], before["gold"])


def test_changes_are_undone_in_reverse_order(member, word):
    changes = [
        lambda: editing.add_sense(member, word, gloss="买"),
        lambda: editing.move_sense(member, get_sense("call"), upwards=True),
        lambda: restructuring.split_sense(member, get_sense("hit"), gloss="敲"),
        lambda: restructuring.merge_sense(member, get_sense("play"), get_sense("hit")),
        lambda: restructuring.merge_sense(member, get_sense("hit"), get_sense("call")),
        lambda: editing.edit_sense(member, get_sense("call"), source_id="phone", synonyms=["拨"]),
        lambda: restructuring.retire_sense(member, get_sense("phone")),
    ]
    states = []
    for change in changes:
        states.append(dump_state())
        change()
    assert len({repr(snapshot) for snapshot in states}) == len(changes)
    for expected_state in reversed(states):
        undo_latest_change(member, word)
        assert dump_state() == expected_state
    assert (history.get_undoable_event(word), get_sense("call").synonyms) == (None, [])


def test_undoing_merge_keeps_later_label(member, word):
    instance = Instance.objects.get(source_id="1").pk
    save_label(member, uuid4(), instance, [get_sense("play").pk], "single")
    restructuring.merge_sense(member, get_sense("play"), get_sense("hit"))
    save_label(member, uuid4(), instance, [get_sense("call").pk], "single")
    save_label(member, uuid4(), instance, [get_sense("hit").pk], "single")
    undo_latest_change(member, word)
    assert dump_state()["labels"] == {"A": "hit", "B": "play", "owner": "hit"}


def test_undoing_split_moves_labels_to_original_sense(member, word):
    restructuring.split_sense(member, get_sense("hit"), source_id="beat")
    instance = Instance.objects.get(source_id="3").pk
    save_label(member, uuid4(), instance, [get_sense("beat").pk], "single")
    undo_latest_change(member, word)
    assert dump_state()["labels"]["owner"] == "hit"


def test_sense_history_excludes_unrelated_changes(member, word):
    editing.edit_sense(member, get_sense("hit"), gloss="敲击")
    editing.set_guidelines(member, word, "看宾语")
    (event,) = history.list_sense_changes(get_sense("hit"))
    assert event.detail["effects"] == ["Gloss: “” → “敲击”"]
    with translation.override("zh-hans"):
        assert str(event.detail["effects"][0]) == "释义：“” → “敲击”"
    assert history.list_sense_changes(get_sense("play")) == []


def test_invalid_changes_are_refused(member, word, importer, client_factory):
    importer("inventory", [{"lemma": "花", "sense": "flower"}])
    annotator = client_factory(Member.Role.ANNOTATOR).member
    for invalid_change in (
        lambda: restructuring.merge_sense(member, get_sense("hit"), get_sense("flower")),
        lambda: editing.add_sense(member, word, source_id="hit"),
        lambda: editing.edit_sense(member, get_sense("play"), source_id="hit"),
        lambda: restructuring.retire_sense(annotator, get_sense("hit")),
        lambda: history.undo_change(member, word, 12345),
    ):
        with pytest.raises(Refusal):
            invalid_change()


@pytest.mark.parametrize("is_split", [False, True])
def test_undo_deletes_the_added_sense_and_frees_its_id_and_number(member, word, is_split):
    before = dump_state()
    for _ in range(2):
        if is_split:
            restructuring.split_sense(member, get_sense("hit"), source_id="beat")
        else:
            editing.add_sense(member, word, source_id="beat")
        assert get_sense("beat").number == 4
        undo_latest_change(member, word)
        assert (dump_state(), get_project_counts(member.project).senses) == (before, 3)


def test_undo_renumbers_senses_that_were_imported_later(member, word, importer):
    editing.add_sense(member, word, source_id="beat")
    importer("inventory", [{"lemma": "打", "sense": "buy"}])
    undo_latest_change(member, word)
    assert list(word.senses.values_list("source_id", "number"))[2:] == [("call", 3), ("buy", 4)]


def test_undoing_split_moves_entries_and_adjudicated_gold_to_original_sense(member, word):
    restructuring.split_sense(member, get_sense("hit"), source_id="beat")
    adjudicate_instance(member, Instance.objects.get(source_id="3").pk, [get_sense("beat").pk])
    add_entry(member, word, "鼓", "right", get_sense("beat"))
    undo_latest_change(member, word)
    state = dump_state()
    assert (state["gold"]["3"], sorted(state["entries"])) == ("hit", ["hit", "play"])
    assert word.senses.count() == 3


def test_undo_retires_a_sense_that_a_stored_run_references(member, importer):
    gold_ids = create_instances(importer, 2, "hit", split="test")
    create_instances(importer, 2, "hit", split="train")
    word = get_sense("hit").word
    restructuring.split_sense(member, get_sense("hit"), source_id="beat")
    adjudicate_instance(member, gold_ids[0], [get_sense("beat").pk])
    run = run_method(create_snapshot(member.project), METHODS["mfs"](), Protocol())
    undo_latest_change(member, word)
    assert get_sense("beat").retired
    assert run.predictions.get(instance=gold_ids[0]).gold == (get_sense("beat").pk,)


def test_undo_retires_a_sense_that_undoing_an_import_would_restore(member, word, importer):
    editing.add_sense(member, word, source_id="beat")
    for source_id in ("beat", "play"):
        importer("instances", [make_instance_row("他[打]鼓", source_id, id="3", annotator="A")])
    undo_latest_change(member, word)
    assert get_sense("beat").retired


def test_undoing_split_moves_blind_labels_to_original_sense(member, word):
    restructuring.split_sense(member, get_sense("hit"), source_id="beat")
    instance = Instance.objects.get(source_id="3").pk
    save_label(member, uuid4(), instance, [get_sense("beat").pk], "single")
    undo_latest_change(member, word)
    assert BlindLabel.objects.get(member=member).senses == (get_sense("hit").pk,)
    assert not Label.objects.get(member=member).revised
