"""Tests of saving, merging and drafting headword entries."""

import io
import json
from uuid import uuid4

import pytest
from django.core.management import call_command

from annotation.errors import Refusal
from annotation.models import Member, Suggestion
from annotation.services.collocations.entries import get_entries, load_dictionary
from annotation.services.collocations.judgements import CurationSession
from annotation.services.dictionary.drafting import draft_entry
from annotation.services.dictionary.editing import EditConflict
from annotation.services.dictionary.history import add_comment, list_comments, list_history
from annotation.services.dictionary.listing import EntryFilter, list_headword_ids
from annotation.services.dictionary.loading import load_headword_entry
from annotation.services.inventory.editing import add_sense, edit_sense
from annotation.text.dictionary import EntrySense, Example, Translation
from tests.support.curation import PHONE, import_curation_data, judge_collocation
from tests.support.dictionary import edit_entry, fill_entry
from tests.support.files import make_instance_row


@pytest.fixture
def word(importer, project):
    import_curation_data(importer)
    return project.words.get()


def set_definition(text, index=0):
    return lambda entry: setattr(entry.senses[index], "definition", text)


def list_senses(entry):
    return [(number, sense.definition) for number, sense, _ in entry.iter_senses()]


def test_every_field_is_stored(word, member):
    entry = edit_entry(member, word, fill_entry)
    assert (entry.reading, entry.reading_is_drafted, entry.status) == ("dǎ, dá", False, "published")
    assert list_senses(entry) == [("1", "to call"), ("2", "to play"), ("2a", "ball games")]
    call = entry.senses[0]
    assert (call.labels, call.synonyms) == (["informal", "id:1"], ["拨", "a|b"])
    assert [(item.written_form, item.relation) for _, item in entry.iter_collocations()] == [
        ("打(个)电话", "Objects"),
        ("他打篮球", "Fixed phrases"),
        ("打篮球", "Following words"),
    ]
    assert call.collocations[0].examples[0].highlights == [(2, 3), (5, 7)]
    assert (entry.examples[0].highlights, call.examples[0].reveals_gold) == ([(2, 3)], True)
    assert {item.sense for item in load_dictionary(word.project)[entry.word]} == {"call", "打.3"}
    assert ("Status", "Draft", "Published") in list_history(member, word)[0].changes
    event_count = word.events.count()
    assert edit_entry(member, word, lambda entry: None) == entry
    assert word.events.count() == event_count


def test_edits_of_different_fields_are_merged(word, member):
    judge_collocation(member, PHONE, "call")
    base = load_headword_entry(word)
    edit_sense(member, word.senses.get(source_id="play"), gloss="theirs")
    add_sense(member, word, gloss="their sense")
    CurationSession(member, word.pk).update_entry_details(uuid4(), PHONE, example="我打电话。")

    def change(entry):
        entry.senses[0].definition = "mine"
        entry.senses[0].collocations[0].examples.append(Example("快打电话！"))
        entry.senses.insert(0, EntrySense("", "my sense"))

    # The second save is the retry after a lost reply.
    for _ in range(2):
        entry = edit_entry(member, word, change, base)
        definitions = [definition for _, definition in list_senses(entry)]
        assert definitions == ["my sense", "mine", "theirs", "their sense"]
        examples = entry.senses[1].collocations[0].examples
        assert [example.text for example in examples] == ["快打电话！", "我打电话。"]


@pytest.mark.parametrize(("keeps_mine", "expected"), [(True, "mine"), (False, "later")])
def test_edits_of_one_field_conflict_until_resolved(word, member, keeps_mine, expected):
    base = load_headword_entry(word)

    def change(entry):
        entry.senses[0].definition, entry.status = "mine", "in-review"

    resolutions = {}
    for theirs in ("theirs", "later"):
        edit_entry(member, word, set_definition(theirs))
        with pytest.raises(EditConflict) as raised:
            edit_entry(member, word, change, base, resolutions)
        (conflict,) = raised.value.conflicts
        assert conflict[1:] == ("Sense 1: Definition", "mine", theirs)
        assert load_headword_entry(word).status == "draft"
        resolutions[conflict.key] = keeps_mine
    entry = edit_entry(member, word, change, base, resolutions)
    assert (entry.senses[0].definition, entry.status) == (expected, "in-review")


def test_edit_of_a_collocation_that_was_rejected_meanwhile_conflicts(word, member):
    judge_collocation(member, PHONE, "call")
    base = load_headword_entry(word)
    judge_collocation(member, PHONE, "rejected")
    with pytest.raises(EditConflict) as raised:
        edit_entry(member, word, lambda e: setattr(e.senses[0].collocations[0], "note", "n"), base)
    assert raised.value.conflicts[0][1:] == ("打电话: Note", "n", "(removed)")


def test_senses_are_renumbered_only_when_their_order_changes(word, member):
    edit_entry(member, word, lambda e: e.senses[0].subsenses.append(EntrySense("dial", "to dial")))
    assert list(word.senses.values_list("source_id", flat=True)) == ["call", "play", "dial"]
    edit_entry(member, word, lambda e: e.senses.insert(1, e.senses[0].subsenses.pop()))
    assert list(word.senses.values_list("source_id", flat=True)) == ["call", "dial", "play"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda entry: entry.senses.pop(), 'lacks the sense "play"'),
        (lambda entry: entry.senses.append(EntrySense("")), "needs a definition"),
        (lambda entry: setattr(entry, "status", "done"), 'The status is "done"'),
        (lambda entry: setattr(entry, "assignee_id", 10**6), "assignee"),
        (set_definition("a\0"), "NUL"),
        (lambda entry: entry.senses[0].translations.append(Translation("e n", "x")), "code"),
    ],
)
def test_invalid_entry_is_refused(word, member, change, cause):
    with pytest.raises(Refusal, match=cause):
        edit_entry(member, word, change)
    assert not word.events.exists()


def test_search_follows_edits_and_hides_gold_examples_from_annotators(word, member, client_factory):
    annotator = client_factory(Member.Role.ANNOTATOR).member
    assert list_headword_ids(member, EntryFilter("ring")) == []
    edit_entry(member, word, fill_entry)
    for text in ("ring", "da", "カケル", "他打电话来"):
        assert list_headword_ids(member, EntryFilter(text)) == [word.pk]
    assert list_headword_ids(annotator, EntryFilter("他打电话来")) == []
    assert list_headword_ids(member, EntryFilter(status="draft")) == []


def test_comment_is_stored_once_and_read_only_by_curators(word, member, client_factory):
    for _ in range(2):
        add_comment(member, word, " Check sense 2. ")
    assert [(c.author, c.text) for c in list_comments(member, word)] == [
        ("owner", "Check sense 2.")
    ]
    with pytest.raises(Refusal, match="curator"):
        list_comments(client_factory(Member.Role.ANNOTATOR).member, word)


@pytest.fixture
def tagged_word(importer, project):
    importer("inventory", [{"lemma": "打", "sense": name} for name in ("call", "play", "knit")])
    lines = ["他/r 打/v 电话/n 。/w", "我们/r 打/v 篮球/n 。/w", "她/r 打/v 毛衣/n 。/w"]
    lines += ["你/r 打/v 人/n 。/w", *["天/n 很/d 蓝/a 。/w"] * 5]
    importer("background", "\n".join(lines * 3), name="Daily.txt")
    gold = {"电话": ["call"] * 2, "篮球": ["play"] * 2, "人": ["call", "play"]}
    rows = [
        make_instance_row(f"第{index}天[打]{noun}。", sense)
        for noun, senses in gold.items()
        for index, sense in enumerate(senses)
    ]
    rows += [make_instance_row(f"{who}[打]毛衣。", "knit", split="test") for who in "甲乙"]
    importer("instances", rows)
    return project.words.get()


def test_draft_takes_unambiguous_collocations_from_training_gold_only(tagged_word, member):
    assert draft_entry(member, tagged_word) == (2, 2)
    entry = load_headword_entry(tagged_word)
    drafts = [(sense.id, item.written_form) for sense, item in entry.iter_collocations()]
    assert drafts == [("call", "打电话"), ("play", "打篮球")]
    phone = entry.senses[0].collocations[0]
    assert (phone.model_labelled, len(phone.seen), entry.senses[2].examples) == (True, 2, [])
    (example,) = phone.examples
    assert (example.text, example.highlights, example.model_labelled) == (
        "他打电话。",
        [(1, 4)],
        True,
    )
    assert "Daily" in example.source
    assert draft_entry(member, tagged_word) == (0, 0)


def test_annotator_sees_a_draft_from_gold_only_once_it_is_accepted(
    tagged_word, member, client_factory
):
    annotator, url = client_factory(Member.Role.ANNOTATOR), f"/p/{member.project_id}/collocations"

    def list_disclosures():
        pages = ("dictionary/", "dictionary.csv", "dictionary.tei", f"{tagged_word.pk}/entry/")
        rows = annotator.get(f"{url}/{tagged_word.pk}/standing/").json()["entries"]
        return [
            *("电话" in annotator.get(f"{url}/{page}").getvalue().decode() for page in pages),
            any(row["sense"] for row in rows),
            get_entries(annotator.member).exists(),
        ]

    draft_entry(member, tagged_word)
    assert not any(list_disclosures())
    edit_entry(
        member, tagged_word, lambda e: setattr(e.senses[0].collocations[0], "model_labelled", False)
    )
    assert all(list_disclosures())


def test_accepted_draft_loses_its_mark_and_rejected_one_is_not_drafted_again(tagged_word, member):
    draft_entry(member, tagged_word)

    def change(entry):
        entry.reading_is_drafted = entry.senses[0].collocations[0].model_labelled = False
        entry.senses[1].collocations.clear()

    entry = edit_entry(member, tagged_word, change)
    phone = entry.senses[0].collocations[0]
    assert (entry.reading, entry.reading_is_drafted, phone.model_labelled) == ("dǎ", False, False)
    assert phone.examples[0].model_labelled
    assert draft_entry(member, tagged_word).collocations == 0


def test_command_drafts_from_confident_suggestions(tagged_word, importer):
    importer("instances", [make_instance_row(f"{who}在[打]毛衣。") for who in "丙丁"])
    for instance in tagged_word.instances.filter(gold=None):
        knit = tagged_word.senses.get(source_id="knit")
        Suggestion.objects.create(instance=instance, source="method", sense=knit, confidence=0.9)
    call_command("draft_entries", "test", "--lemma=打", "--json", stdout=(output := io.StringIO()))
    assert json.loads(output.getvalue()) == {"collocations": 3, "examples": 3}
