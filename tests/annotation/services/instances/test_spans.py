"""Tests of adding and editing instance spans, and of concordance sorting and filtering."""

import pytest

from annotation.errors import Refusal
from annotation.models import Gold, Instance, Label, Sense, Sentence, Word
from annotation.services.archive.reading import read_archive
from annotation.services.archive.writing import write_archive
from annotation.services.instances.concordance import ConcordanceFilter, list_concordance_ids
from annotation.services.instances.history import get_instance_history
from annotation.services.instances.removal import remove_instance
from annotation.services.instances.spans import add_instance, update_instance_span
from annotation.services.inventory.restructuring import merge_sense
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.text.model import Tokens
from tests.support.files import make_instance_row
from tests.support.tagging import (
    INVENTORY,
    create_member,
    get_sense_id,
    get_state_and_gold,
    label_instance,
)


@pytest.fixture
def sentence(importer):
    importer("inventory", INVENTORY)
    importer("articles", [{"text": "𠮷先生打电话买花。"}])
    return Sentence.objects.get()


def test_a_curators_span_becomes_a_token(member, sentence):
    instance = add_instance(member, sentence, 3, 4)
    assert (instance.word.lemma, instance.line) == ("打", ("𠮷先生", "打", "电话买花。"))
    tokens = Tokens.from_bytes(Sentence.objects.get().tokens)
    pieces = [sentence.text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(pieces) == sentence.text
    assert tokens.lemmas[pieces.index("打") :][:2] == ["打", "电话"]


def test_answers_survive_a_new_span_but_not_a_new_word(member, sentence):
    pk = add_instance(member, sentence, 3, 6, "打").pk
    label_instance(member, pk, "call")
    update_instance_span(member, pk, 3, 4, "打")
    assert get_state_and_gold(pk) == ("gold", "call")
    updated_instance = update_instance_span(member, pk, 7, 8)
    assert (get_state_and_gold(pk), Label.objects.count()) == (("open", None), 0)
    history = get_instance_history(member, updated_instance)
    assert [str(sense) for sense in history[1].senses] == ["call"]
    assert history[-1].note == "打 as 打 → 花 as 花"


@pytest.fixture
def adjudicated_id(project, member, sentence):
    """An instance of 打 with two conflicting labels and adjudicated gold."""
    pk = add_instance(member, sentence, 3, 4).pk
    label_instance(member, pk, "call", seconds=3)
    label_instance(create_member(project, "li"), pk, "hit", unsure=True)
    adjudicate_instance(member, pk, [get_sense_id("call")])
    return pk


def test_changing_the_word_back_restores_each_words_labels_and_gold(member, adjudicated_id):
    def read_answers():
        labels = [row | {"id": None} for row in Label.objects.order_by("member").values()]
        return labels, list(Gold.objects.values()), Instance.objects.get().state

    original_answers = read_answers()
    update_instance_span(member, adjudicated_id, 3, 4, "花")
    assert read_answers() == ([], [], "open")
    label_instance(member, adjudicated_id, "spend")
    update_instance_span(member, adjudicated_id, 3, 4, "打")
    assert read_answers() == original_answers
    update_instance_span(member, adjudicated_id, 3, 4, "花")
    assert get_state_and_gold(adjudicated_id) == ("gold", "spend")

    label_instance(member, adjudicated_id)
    for lemma in ("打", "花"):
        update_instance_span(member, adjudicated_id, 3, 4, lemma)
    assert read_answers() == ([], [], "open")


def test_restored_answers_follow_merges_and_report_retired_senses(member, adjudicated_id):
    update_instance_span(member, adjudicated_id, 3, 4, "花")
    merge_sense(member, *(Sense.objects.get(source_id=name) for name in ("call", "play")))
    Sense.objects.filter(source_id="hit").update(retired=True)
    instance = update_instance_span(member, adjudicated_id, 3, 4, "打")
    assert get_state_and_gold(adjudicated_id) == ("conflict", "play")
    assert Label.objects.get().senses == (get_sense_id("play"),)
    assert "not restored" in instance.review_reason


def test_answers_are_restored_in_an_imported_archive(project, member, adjudicated_id, tmp_path):
    update_instance_span(member, adjudicated_id, 3, 4, "花")
    with (path := tmp_path / "project.zip").open("wb") as file:
        write_archive(project, file)
    copy = read_archive(path, "copy", member.user)
    owner, senses = copy.members.get(user=member.user), copy.words.get(lemma="打").senses
    instance = update_instance_span(owner, copy.instances.get().pk, 3, 4, "打")
    assert instance.labels.get(member=owner).senses == (senses.get(source_id="call").pk,)
    assert instance.labels.get(member__name="li").member.project == copy
    assert Gold.objects.get(pk=instance.pk).senses == (senses.get(source_id="call").pk,)


def test_removal_deletes_the_instance_its_new_word_and_its_token(member, sentence):
    original_tokens = bytes(sentence.tokens)
    pk = add_instance(member, sentence, 2, 4).pk
    update_instance_span(member, pk, 2, 5)
    assert {word.lemma for word in Word.objects.all()} == {"打", "花", "生打电"}
    label_instance(member, pk, special="wrong-word")
    remove_instance(member, pk)
    assert {word.lemma for word in Word.objects.all()} == {"打", "花"}
    assert (Instance.objects.count(), Label.objects.count(), Gold.objects.count()) == (0, 0, 0)
    assert bytes(Sentence.objects.get().tokens) == original_tokens


def test_removal_never_deletes_imported_instances_or_a_third_members_work(
    project, member, sentence, importer
):
    li, wang = create_member(project, "li"), create_member(project, "wang")
    pk = add_instance(li, sentence, 3, 4).pk
    label_instance(wang, pk, skipped=True)
    with pytest.raises(Refusal, match="by its author or a curator"):
        remove_instance(wang, pk)
    remove_instance(li, pk)

    pk = add_instance(li, sentence, 3, 4).pk
    label_instance(wang, pk, "hit")
    with pytest.raises(Refusal, match="Someone else has worked"):
        remove_instance(member, pk)
    importer("instances", [make_instance_row("他[打]了")])
    with pytest.raises(Refusal, match="added by hand"):
        remove_instance(member, Instance.objects.latest("pk").pk)


def test_invalid_spans_are_refused(project, member, sentence):
    li = create_member(project, "li")
    pk = add_instance(li, sentence, 3, 4).pk
    for attempt, message in [
        (lambda: add_instance(member, sentence, 3, 4), "already"),
        (lambda: add_instance(member, sentence, 8, 99), "within one sentence"),
        (lambda: add_instance(li, sentence, 1, 3), "inventory has no"),
        (lambda: update_instance_span(li, pk, 3, 6), "Only a curator"),
    ]:
        with pytest.raises(Refusal, match=message):
            attempt()


def test_concordance_sorts_and_filters_by_context(member, importer):
    importer("inventory", INVENTORY)
    texts = ["a c [打] z", "b a [打] y", "a b [打] x 1 2 3 4 far"]
    importer("instances", [make_instance_row(text) for text in texts])
    first, second, third = instances = list(Instance.objects.order_by("pk"))
    label_instance(member, first.pk, "hit", unsure=True)

    def list_instances(**selection):
        by_id = {instance.pk: instance for instance in instances}
        return [
            by_id[pk]
            for pk in list_concordance_ids(member, first.word, ConcordanceFilter(**selection))
        ]

    assert list_instances(order="left") == [second, third, first]
    assert list_instances(order="right") == [third, second, first]
    assert list_instances(order="right", collocate="B") == [third, second]
    assert (list_instances(collocate="far"), list_instances(text="far")) == ([], [third])
    assert (
        list_instances(state="unsure")
        == list_instances(sense=str(Label.objects.get().senses[0]))
        == [first]
    )
    assert list_instances(state="todo", order="left") == [second, third]
