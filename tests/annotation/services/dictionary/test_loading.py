"""Tests of loading headword entries and of keeping examples."""

from uuid import uuid4

import pytest

from annotation.errors import Refusal
from annotation.models import Member
from annotation.services.collocations.judgements import CurationSession
from annotation.services.dictionary.examples import keep_example
from annotation.services.dictionary.loading import load_headword_entry, load_published_dictionary
from annotation.services.inventory.editing import add_sense
from annotation.services.inventory.history import get_undoable_event, undo_change
from annotation.services.inventory.restructuring import merge_sense
from annotation.text.dictionary import Example
from annotation.text.model import ConcordanceLine
from tests.support.curation import PHONE, import_curation_data, judge_collocation

CORPUS_LINE = ConcordanceLine(" 你 \n", "打电话", "。")
GOLD_LINE = ConcordanceLine("他", "打电话", "来。")


@pytest.fixture
def word(importer, project, member):
    import_curation_data(importer)
    judge_collocation(member, PHONE, "call")
    return project.words.get()


def test_entry_has_reading_written_form_shares_and_senses_without_collocations(word, member):
    add_sense(member, word, gloss="to dial", parent=word.senses.first())
    word.senses.filter(source_id="play").update(parent=word.senses.first())
    (entry,) = load_published_dictionary(word.project).entries
    assert (entry.reading, entry.reading_is_drafted, entry.status) == ("dǎ", True, "draft")
    senses = [(number, sense.definition, sense.share) for number, sense, _ in entry.iter_senses()]
    assert senses == [("1", "to call", 1.0), ("1a", "to play", 0.5), ("1b", "to dial", 0.0)]
    assert entry.senses[0].collocations[0].written_form == "打电话"
    assert load_published_dictionary(word.project, status="published").entries == []


def test_examples_of_the_curation_page_and_kept_lines_are_combined(word, member):
    CurationSession(member, word.pk).update_entry_details(uuid4(), PHONE, example="打个电话")
    for _ in range(2):
        keep_example(member, word, CORPUS_LINE, "Daily", collocation=PHONE)
    assert load_headword_entry(word).senses[0].collocations[0].examples == [
        Example("打个电话", [(0, 1), (2, 4)]),
        Example("你 打电话。", [(2, 5)], "Daily"),
    ]
    assert word.entries.get().examples == ["打个电话", "你 打电话。"]


def test_line_kept_on_the_curation_page_gets_its_source(word, member, importer):
    importer("background", [{"title": "晚报", "text": "大家都在打电话。"}])
    CurationSession(member, word.pk).update_entry_details(
        uuid4(), PHONE, example="大家都在打电话。"
    )
    assert word.entries.get().get_examples() == [Example("大家都在打电话。", [(4, 7)], "晚报")]


def test_annotator_sees_no_share_and_no_example_that_quotes_gold(word, member, client_factory):
    for line in (GOLD_LINE, CORPUS_LINE):
        keep_example(member, word, line, collocation=PHONE)
        keep_example(member, word, line, sense=word.senses.first())
    sense = load_headword_entry(word, client_factory(Member.Role.ANNOTATOR).member).senses[0]
    assert sense.share is None
    assert [example.text for example in sense.examples] == ["你 打电话。"]
    assert sense.collocations[0].examples == sense.examples
    assert word.entries.get().examples == ["你 打电话。"]
    assert len(load_headword_entry(word, member).senses[0].examples) == 2


def test_viewer_cannot_keep_an_example(word, client_factory):
    with pytest.raises(Refusal, match="viewer"):
        keep_example(client_factory(Member.Role.VIEWER).member, word, CORPUS_LINE)


def test_merge_moves_the_examples_of_a_sense_until_it_is_undone(word, member):
    call, play = word.senses.all()
    keep_example(member, word, CORPUS_LINE, sense=call)
    merge_sense(member, call, play)
    assert [len(sense.examples) for sense in load_headword_entry(word).senses] == [1]
    undo_change(member, word, get_undoable_event(word).pk)
    assert [len(sense.examples) for sense in load_headword_entry(word).senses] == [1, 0]
